"""Word and subword vectors beside plain gensim: python benchmarks/embeddings.py FOLDER [ROW...]

A row is a corpus and units, such as en_wiki:char or ko_text:gensim. Each is trained with the
default options, unless FOLDER has it already. All rows together take about 40 CPU minutes.
"""

import json
import sys
import time
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from harness import DATA, ROAD, print_table

from malgil.pipeline.files import read_lines
from malgil.plugins.embeddings import measures, word_tests
from malgil.plugins.embeddings.algebra import products, unit_rows
from malgil.plugins.embeddings.segment import split_words
from malgil.plugins.embeddings.skipgram import SkipGram
from malgil.plugins.embeddings.store import load_monolingual, save_vectors
from malgil.plugins.embeddings.training import Units, train_monolingual
from malgil.plugins.embeddings.vectors import WordVectors, counts_from_ranks

ROWS = {
    "en_wiki": ["gensim", "word", "char"],
    "ko_text": ["gensim", "word", "char", "jamo", "phoneme"],
}


def train_gensim(paths, output):
    """gensim's skip-gram with its own defaults, on lower-cased words without punctuation."""
    from gensim.models import Word2Vec

    lines = (line for path in paths for line in read_lines(path))
    sentences = [list(map(sys.intern, split_words(line))) for line in lines]
    keyed = Word2Vec(sentences, sg=1, workers=1).wv
    vectors = WordVectors(keyed.index_to_key, keyed.vectors, counts_from_ranks(len(keyed)))
    save_vectors(vectors, output)


def trained(folder, corpus, units):
    """The row's folder, which holds `default`, the paper's `plain`, and the time taken."""
    row = folder / f"{corpus}-{units}"
    if not (row / "seconds").exists():
        paths = sorted((DATA / corpus).iterdir())
        started = time.process_time()
        if units == "gensim":
            train_gensim(paths, row / "default")
        else:
            weights = train_monolingual(paths, Units(units), SkipGram())
            save_vectors(weights.refined(), row / "default")
            save_vectors(weights.plain(), row / "plain")
        (row / "seconds").write_text(f"{time.process_time() - started:.0f}")
    return row


def show(score):
    if score.covered == score.total:
        return f"{score.on_all:.3f}"
    return f"{score.on_all:.3f} ({score.on_covered:.3f} on {score.covered / score.total:.0%})"


def english(vectors):
    folder = DATA / "en_wordsim"
    names = ["ws353", "men3000", "rw2034", "simlex999"]
    ratings = [word_tests.read_ratings(folder / f"{name}.tsv") for name in names]
    questions = word_tests.read_analogies(folder / "google_analogies.txt")
    scores = [measures.similarity(vectors, each) for each in ratings]
    return [*map(show, scores), show(measures.analogies(vectors, questions))]


def misheard_words():
    """The distinct (heard, said) where one word stands for one other in a `harsh` hypothesis."""
    references = {id: words for id, *words in map(str.split, read_lines(ROAD / "dev/text"))}
    pairs = set()
    for utterance in map(json.loads, read_lines(ROAD / "dev/harsh.nbest.jsonl.gz")):
        said = references[utterance["id"]]
        for heard in (entry["text"].split() for entry in utterance["nbest"]):
            for kind, a, a_end, b, b_end in SequenceMatcher(None, heard, said).get_opcodes():
                if kind == "replace" and a_end - a == b_end - b == 1:
                    pairs.add((heard[a], said[b]))
    return sorted(pairs), sorted({word for words in references.values() for word in words})


def recovered(vectors, pairs, reference_words):
    """How often the word said is among the 5 nearest: of all words, and of the references' own."""
    shares = []
    queries = unit_rows(vectors.lookup([heard for heard, _ in pairs]))
    for candidates in (list(dict.fromkeys(reference_words + vectors.words)), reference_words):
        keys = unit_rows(vectors.lookup(candidates))
        position = {word: at for at, word in enumerate(candidates)}
        hits = 0
        for block, cosines in products(queries, keys):
            for (heard, said), scores in zip(pairs[block], cosines, strict=True):
                if heard in position:
                    scores[position[heard]] = -np.inf
                hits += np.count_nonzero(scores >= scores[position[said]]) <= 5
        shares.append(f"{hits / len(pairs):.3f}")
    return shares


def korean(vectors):
    ratings = word_tests.read_ratings(DATA / "ko_wordsim/ws353_ko.tsv")
    return [show(measures.similarity(vectors, ratings)), *recovered(vectors, *misheard_words())]


TABLES = {
    "en_wiki": (english, ["WS-353", "MEN", "RW", "SimLex", "analogies"]),
    "ko_text": (korean, ["WS-353", "misheard, all words", "misheard, domain's words"]),
}


def main(folder, *chosen):
    for corpus, (measure, header) in TABLES.items():
        rows = []
        for units in ROWS[corpus]:
            if not chosen or f"{corpus}:{units}" in chosen:
                row = trained(Path(folder), corpus, units)
                seconds = (row / "seconds").read_text()
                for kind in sorted((each for each in row.iterdir() if each.is_dir()), reverse=True):
                    rows.append([units, kind.name, *measure(load_monolingual(kind)), seconds])
        if rows:
            print_table([corpus, "", *header, "CPU s"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
