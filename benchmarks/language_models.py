"""The table of Kim et al. (2015), and the cost of training.

    python benchmarks/language_models.py [ptb] [plain] [road] [large]

ptb: perplexity of a 3-gram and of the network with learnt and with word2vec inputs (5 minutes).
plain: the time to reach a plain full-softmax network's perplexity (10 minutes).
road: the same three models by WER on the harsh lattices (5 minutes).
large: one pass with a vocabulary of 200,000 words (3 minutes).
"""

import gzip
import itertools
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from harness import DATA, MALGIL, ROAD, print_table, run

from malgil.adapters.formats import ReadOptions
from malgil.pipeline.files import read_lines
from malgil.plugins.embeddings.store import load_vectors
from malgil.plugins.lm.model import TokenModel
from malgil.plugins.lm.training.corpus import histories
from malgil.plugins.lm.training.options import TrainingOptions
from malgil.plugins.lm.training.train import train_language_model

PTB = DATA / "en_ptb"
PTB_TEXT = [PTB / "train.txt.gz"]
PTB_OPTIONS = {"units": "word", "min_count": 1, "validation": PTB / "dev.txt"}


def timed_training(texts, folder, *, symbols=None, vectors=None, **options):
    """The model, and the CPU seconds of everything from reading the text to saving."""
    started = time.process_time()
    trained = train_language_model(
        texts, folder, TrainingOptions(**options), symbols=symbols, vectors=vectors
    )
    return trained.model, time.process_time() - started


def three_models(texts, work, **options):
    """The rows of the paper's table: a name, a folder, the model and its training time."""
    word2vec = run([*MALGIL, "train", "vectors", *texts, "--units", "word", "--output", work / "v"])
    network = {"kind": "feedforward"}
    rows = {
        "3-gram, Kneser-Ney": {"kind": "ngram"},
        "network, learnt inputs": network,
        f"network, word2vec inputs (+{word2vec.cpu:.0f} s)": network
        | {"vectors": load_vectors(work / "v")},
    }
    for number, (name, extra) in enumerate(rows.items()):
        folder = work / f"model{number}"
        yield name, folder, *timed_training(texts, folder, **options, **extra)


def probabilities(model, path):
    encoded = model.encode(list(read_lines(path)))
    return np.exp(-model.token_costs(encoded, exact=True)[0].astype(np.float64))


def perplexity(each):
    return float(np.exp(-np.log(each).mean()))


def ptb(work):
    rows, trigram = [], None
    for name, _, model, seconds in three_models(PTB_TEXT, work, **PTB_OPTIONS):
        dev, test = (probabilities(model, PTB / part) for part in ("dev.txt", "test.txt"))
        trigram = trigram or (dev, test)
        share = min(np.linspace(0, 1, 21), key=lambda s: perplexity(s * dev + (1 - s) * trigram[0]))
        figures = [perplexity(test), perplexity(share * test + (1 - share) * trigram[1])]
        gains = [f"{each:.1f} ({1 - each / perplexity(trigram[1]):.1%})" for each in figures]
        rows.append([name, *gains, f"{seconds:.0f}"])
    print_table(["model", "test perplexity (gain)", "mixed with the 3-gram", "CPU s"], rows)


def plain_recipe(model):
    """Bengio's network as it is usually written: tanh, a full softmax, Adam, early stopping.

    It has our model's vocabulary, order and hidden size. Gives each epoch's validation
    perplexity, and the CPU seconds of training so far.
    """
    size, context, hidden = len(model.vocabulary), model.quick.network.context, 256

    def examples(path):
        tokens = model.encode(list(read_lines(path))).tokens
        return torch.tensor(histories(tokens, context)), torch.tensor(tokens).long()

    (inputs, targets), dev = examples(PTB_TEXT[0]), examples(PTB / "dev.txt")
    torch.manual_seed(0)
    nn, loss = torch.nn, torch.nn.functional.cross_entropy
    network = nn.Sequential(
        nn.Embedding(size, 100),
        nn.Flatten(),
        nn.Linear(context * 100, hidden),
        nn.Tanh(),
        nn.Linear(hidden, size),
    )
    nn.init.normal_(network[0].weight, std=0.1)
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True)
    seconds = 0.0
    while True:
        started = time.process_time()
        for batch in torch.randperm(len(targets)).split(512):
            optimizer.zero_grad()
            loss(network(inputs[batch]), targets[batch]).backward()
            optimizer.step()
        seconds += time.process_time() - started
        with torch.no_grad():
            parts = zip(*(each.split(512) for each in dev), strict=True)
            total = sum(loss(network(x), y, reduction="sum") for x, y in parts)
        print(f"plain: {np.exp(float(total) / len(dev[1])):.1f}", file=sys.stderr)
        yield float(np.exp(float(total) / len(dev[1]))), seconds


def plain(work):
    model, seconds = timed_training(PTB_TEXT, work, kind="feedforward", epochs=3, **PTB_OPTIONS)
    ours = perplexity(probabilities(model, PTB / "dev.txt"))
    pairs = itertools.pairwise(plain_recipe(model))
    best, plain_seconds = next(before for before, after in pairs if after[0] > 0.99 * before[0])
    rows = [
        [
            "plain full softmax, until an epoch gains under 1%",
            f"{best:.1f}",
            f"{plain_seconds:.0f}",
        ],
        ["`--kind feedforward --epochs 3`", f"{ours:.1f}", f"{seconds:.0f}"],
    ]
    print_table(["recipe", "dev perplexity", "CPU s"], rows)


def road(work):
    texts, words = sorted((ROAD / "lm_text").iterdir()), ROAD / "words.txt"
    rows = []
    for name, folder, _, seconds in three_models(texts, work, symbols=ReadOptions(words).table):
        inputs = [ROAD / "dev/harsh.lat.gz", "--references", ROAD / "dev/text", "--words", words]
        models = ["--lm", folder, "--old-lm", ROAD / "first_pass.arpa.gz"]
        report = run([*MALGIL, "tune", *inputs, *models]).output.decode()
        rows.append([name, *re.findall(r"tuned +([\d.]+)", report), f"{seconds:.0f}"])
    print_table(["model", "WER, untuned", "WER, tuned", "CPU s"], rows)


def large(work):
    """Korean words with their endings are many, so film reviews fill the vocabulary."""
    text = work / "reviews.txt"
    with gzip.open(DATA / "ko_text/nsmc.txt.gz") as reviews:
        text.write_bytes(b"".join(itertools.islice(reviews, 150_000)))
    options = ["--kind", "feedforward", "--units", "word", "--min-count", "1", "--epochs", "1"]
    training = run([*MALGIL, "train", "lm", text, *options, "--output", work / "model"])
    lists = ROAD / "dev/harsh.nbest.jsonl.gz"
    rescoring = run([*MALGIL, "rescore", lists, "--lm", work / "model"], repeat=2)
    size, words = len(TokenModel.load(work / "model").vocabulary), len(text.read_bytes().split())
    rows = [
        [f"one pass over {words:,} words", f"{training.cpu:.0f}", f"{training.megabytes:.0f}"],
        ["rescoring 600 20-best lists", f"{rescoring.cpu:.1f}", f"{rescoring.megabytes:.0f}"],
    ]
    print_table([f"{size:,} tokens", "CPU s", "peak MB"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (ptb, plain, road, large)}
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[chosen](Path(scratch))
