"""A language model's own input vectors beside skip-gram's, both from the Penn Treebank."""

import tempfile
from pathlib import Path

from embeddings import show
from harness import DATA, MALGIL, print_table, run

from malgil.plugins.embeddings import measures, word_tests
from malgil.plugins.embeddings.store import load_vectors
from malgil.plugins.embeddings.vectors import WordVectors, counts_from_ranks
from malgil.plugins.lm.model import TokenModel

TEXT = DATA / "en_ptb/train.txt.gz"
TESTS = {"WS-353": "ws353", "MEN": "men3000", "RW": "rw2034"}


def language_model(folder):
    options = ["--kind", "feedforward", "--units", "word", "--embedding", 100, "--epochs", 3]
    run([*MALGIL, "train", "lm", TEXT, *options, "--output", folder])
    model = TokenModel.load(folder)
    words = list(model.vocabulary.tokens)
    matrix = model.networks["feedforward"]["embedding"][: len(words)]
    return WordVectors(words, matrix, counts_from_ranks(len(words)))


def skipgram(folder):
    run([*MALGIL, "train", "vectors", TEXT, "--units", "word", "--output", folder])
    return load_vectors(folder)


def main():
    ratings = [word_tests.read_ratings(DATA / f"en_wordsim/{name}.tsv") for name in TESTS.values()]
    rows = []
    for name, train in [("feed-forward LM", language_model), ("skip-gram, word", skipgram)]:
        with tempfile.TemporaryDirectory() as folder:
            vectors = train(Path(folder))
        rows.append([name, *(show(measures.similarity(vectors, each)) for each in ratings)])
    print_table(["en_ptb", *TESTS], rows)


if __name__ == "__main__":
    main()
