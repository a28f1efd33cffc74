from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from malgil.pipeline.errors import InputError
from malgil.pipeline.storage import save_model
from malgil.pipeline.symbols import Symbols
from malgil.plugins.lm.model import TokenModel
from malgil.plugins.lm.training import batches, corpus
from malgil.plugins.lm.training.options import TrainingOptions
from malgil.plugins.lm.training.text import TrainingText
from malgil.plugins.lm.training.train import WORK_FOLDER, train_language_model
from malgil.plugins.lm.training.vocabularies import build_vocabulary
from malgil.plugins.lm.vocabulary import UNKNOWN

torch = pytest.importorskip("torch")

from malgil.plugins.lm.training import networks  # noqa: E402
from malgil.plugins.lm.training.objective import Sampler, exact_loss, sampled_loss  # noqa: E402

TEXT = Path(__file__).parents[1] / "stored/lm_text.txt"
SENTENCES = TEXT.read_text("utf-8").splitlines()
TINY = TrainingOptions(units="char", embedding=8, hidden=24, cells=18, epochs=3, samples=20)
VOCABULARY = build_vocabulary(Counter(" ".join(SENTENCES).split()), TINY, None)
TOKENS = np.concatenate(list(corpus.encode(SENTENCES, VOCABULARY)))
NETWORKS = {"feedforward": networks.FeedForwardNetwork, "recurrent": networks.RecurrentNetwork}


def random_network(name, pretrained=None, **options):
    torch.manual_seed(0)
    unigram = torch.ones(len(VOCABULARY))
    network = NETWORKS[name](
        networks.Blueprint(VOCABULARY, replace(TINY, **options), unigram, pretrained)
    )
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return network.eval()


def train(folder, options=TINY, report=lambda _: None, **parts):
    return train_language_model([TEXT], folder, options, report=report, **parts)


def saved_bytes(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(("layers", "order", "inputs"), [(1, 5, None), (3, 2, None), (2, 4, 5)])
@torch.no_grad()
def test_the_kernels_agree_with_torch(name, layers, order, inputs):
    pretrained = inputs and torch.ones(len(VOCABULARY), inputs)
    network = random_network(name, pretrained, layers=layers, order=order)
    model = TokenModel(VOCABULARY, networks={name: network.export()})
    vectors = network.embedding(torch.arange(len(VOCABULARY)))
    for sentence in SENTENCES:
        encoded = model.encode([sentence])
        before = corpus.histories(encoded.tokens, order - 1 if name == "feedforward" else 1)
        logits = network(torch.tensor(before)) @ vectors.T + network.bias
        for exact, scores in [(False, logits), (True, logits.log_softmax(dim=1))]:
            expected = -scores.numpy()[np.arange(len(before)), encoded.tokens]
            assert model.token_costs(encoded, exact=exact)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "regroup"), [("feedforward", True), ("feedforward", False), ("recurrent", True)]
)
@torch.no_grad()
def test_batches_hold_every_token_once(name, regroup):
    network, tokens = random_network(name, regroup=regroup), np.tile(TOKENS, 11)
    blocks = list(network.batches(tokens, tokens, 32, np.random.default_rng(0)))
    vectors = network.embedding(torch.arange(len(VOCABULARY)))
    loss = sum(exact_loss(network, block, vectors)[0] for block in blocks) / len(tokens)
    model = TokenModel(VOCABULARY, networks={name: network.export()})
    assert np.exp(loss) == pytest.approx(model.perplexity(SENTENCES), rel=1e-3)
    if name == "feedforward":
        assert (sum(len(block.inputs) for block in blocks) < len(tokens) / 4) == regroup


@torch.no_grad()
def test_the_sampled_loss_estimates_the_full_one():
    network, random = random_network("feedforward"), np.random.default_rng(0)
    (batch,) = batches.history_batches(TOKENS, TOKENS, 4, 1000, True, random)
    unigram = 1 / np.arange(1.0, len(VOCABULARY) + 1)
    full, sampler = Sampler(unigram, 0), Sampler(unigram, 50)
    assert len(sampler.draw(random)) == 50
    estimates = [sampled_loss(network, batch, sampler, sampler.draw(random)) for _ in range(50)]
    exact = float(sampled_loss(network, batch, full, full.draw(random)))
    assert np.mean(estimates) == pytest.approx(exact, rel=0.02)


def test_training_learns_the_text_and_normalises_itself(tmp_path):
    options = replace(TINY, embedding=16, epochs=60, patience=60, learning_rate=0.03, dropout=0.0)
    model, perplexity = train(tmp_path, options)
    assert perplexity < 3.5  # of 81 tokens
    encoded = model.encode(SENTENCES)
    assert np.abs(model.token_costs(encoded) - model.token_costs(encoded, exact=True)).mean() < 0.5


class Killed(Exception):
    pass


@pytest.mark.parametrize("network", NETWORKS)
def test_a_killed_run_resumes_to_the_same_model(tmp_path, monkeypatch, network):
    monkeypatch.setattr(corpus, "CHUNK_TOKENS", 40)
    monkeypatch.setattr(corpus, "_RUN_TOKENS", 10)

    def kill(epoch):
        if (epoch.network, epoch.number) == (network, 2):
            raise Killed

    train(tmp_path / "whole")
    with pytest.raises(Killed):
        train(tmp_path / "resumed", report=kill)
    assert [path.name for path in (tmp_path / "resumed").iterdir()] == [WORK_FOLDER]
    epochs = []
    train(tmp_path / "resumed", report=epochs.append)
    assert (epochs[0].network, epochs[0].number) == (network, 3)
    assert saved_bytes(tmp_path / "resumed") == saved_bytes(tmp_path / "whole")

    with pytest.raises(Killed):
        train(tmp_path / "other", report=kill)
    epochs.clear()
    train(tmp_path / "other", replace(TINY, seed=1), epochs.append)
    assert len(epochs) == 6
    assert saved_bytes(tmp_path / "other") != saved_bytes(tmp_path / "whole")


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    (tmp_path / "dev").write_text("줘 려 혀 소\n", "utf-8")
    options = replace(TINY, kind="feedforward", epochs=50, patience=2, validation=tmp_path / "dev")
    epochs = []
    _, perplexity = train(tmp_path / "lm", replace(options, learning_rate=0.05), epochs.append)
    assert len(epochs) < 50
    assert perplexity == pytest.approx(epochs[-3].perplexity, rel=0.01)


class SpellingVectors:
    dimensions = 3

    def lookup(self, words):
        return np.array([[ord(w[0]) % n for n in (5, 7, 11)] for w in words], np.float32)


def test_pretrained_inputs_move_only_when_tuned(tmp_path):
    def inputs(**options):
        options = replace(TINY, kind="feedforward", **options)
        model, _ = train(tmp_path, options, vectors=SpellingVectors())
        return model.networks["feedforward"]["inputs"]

    assert inputs().shape == (len(VOCABULARY), 3 + 1)
    assert np.array_equal(inputs(), inputs(epochs=1))
    assert not np.array_equal(inputs(), inputs(tune_vectors=True))


def test_each_kind_of_vocabulary_survives_saving(tmp_path):
    def split(word, symbols=None, **options):
        model, _ = train(tmp_path / "lm", TrainingOptions(kind="ngram", **options), symbols=symbols)
        return model.vocabulary, model.vocabulary.tokenize(word)

    assert split("잠실로", units="char")[1] == ["▁잠", "실", "로"]
    words, _ = split("", units="word")
    assert [words.ids([word]) == [UNKNOWN] for word in ("가자", "잠실로", "</s>")] == [
        False,
        True,
        True,
    ]
    units = Symbols(["<eps>", "▁잠", "▁잠실", "실", "로", "#0", "<s>"])
    assert split("잠실로", units)[1] == ["▁잠실", "로"]
    assert split("잠실로", Symbols(["<eps>", "잠실로"]))[1] == ["잠실로"]
    trained, pieces = split("서울역까지 뷁", units="piece")
    assert "".join(pieces) == "▁서울역까지▁뷁"
    (tmp_path / "given.model").write_bytes(trained.sentencepiece)
    assert split("서울역까지 뷁", sentencepiece=tmp_path / "given.model")[1] == pieces


def test_validation_lines_are_never_trained_on(tmp_path):
    (tmp_path / "text").write_text("".join(f"line {at % 500}\n\n" for at in range(1500)))
    text = TrainingText([tmp_path / "text"], TINY)
    held, rest = set(text.validation()[0]), set(text.training(tmp_path / "text"))
    assert 0 < len(held) < 30
    assert len(held) + len(rest) == len(held | rest) == 500


def test_a_text_is_never_held_out_whole(tmp_path):
    (tmp_path / "text").write_text("line 19\n" * 200)  # its hash marks it for validation
    options = TrainingOptions(kind="ngram", units="word")
    assert train_language_model([tmp_path / "text"], tmp_path / "lm", options).perplexity < 2


def test_balance_repeats_the_smaller_file(tmp_path):
    written = corpus.write_corpus([["가자"] * 16, ["줘"] * 6], VOCABULARY, tmp_path / "ids", 0.5)
    (runs,) = written.plan_pass(np.random.default_rng(0))
    counts = Counter(VOCABULARY.tokens[token] for token in written.read(runs))
    assert (counts["▁가"], counts["▁줘"]) == (16, 12)


def test_another_kind_of_model_is_not_overwritten(tmp_path):
    save_model(tmp_path, "vectors", 1, {}, {})
    before = saved_bytes(tmp_path)
    with pytest.raises(InputError, match="kind vectors"):
        train(tmp_path)
    assert saved_bytes(tmp_path) == before


def test_bad_input_is_named_and_leaves_nothing(tmp_path):
    (tmp_path / "blank").write_text("\n \n")
    for texts, options, message in [
        ([tmp_path / "blank"], TINY, "blank: no text"),
        ([tmp_path / "absent"], TINY, "absent"),
        ([TEXT], replace(TINY, sentencepiece=TEXT), "sentencepiece model"),
        ([TEXT], replace(TINY, device="abacus"), "--device abacus"),
    ]:
        with pytest.raises(InputError, match=message):
            train_language_model(texts, tmp_path / "lm", options)
        assert not (tmp_path / "lm").exists()
    with pytest.raises(InputError, match="--epochs"):
        TrainingOptions(epochs=0)
