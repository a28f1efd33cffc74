"""`malgil vectors`: looking at vectors, and measuring them."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from ...pipeline.files import read_lines
from ...pipeline.pictures import check_picture
from ...pipeline.storage import check_model_output
from ...plugins.embeddings import measures, word_tests
from ...plugins.embeddings.bilingual import Retrieval
from ...plugins.embeddings.foreign import write_word2vec
from ...plugins.embeddings.mapping import seed_lexicon
from ...plugins.embeddings.plot import plot_words
from ...plugins.embeddings.store import (
    MONOLINGUAL,
    Side,
    load_bilingual,
    load_monolingual,
    load_vectors,
    save_vectors,
)
from ...plugins.embeddings.vectors import Match
from .outputs import check_output

log = logging.getLogger(__name__)
app = App(
    name="vectors",
    help="Look at word vectors, measure them and convert them.\n\n"
    "Example: `echo 고속도로 | malgil vectors near ko-vectors`",
)

Model = Annotated[Path, Parameter(help="A folder of vectors, or a word2vec or fastText file.")]
Bilingual = Annotated[Path, Parameter(help="A folder from `malgil train bilingual`.")]
Count = Annotated[int, Parameter(help="Matches a word.", validator=validators.Number(gte=1))]
Scores = Annotated[bool, Parameter(help="Follow each match with its score.")]
Language = Annotated[Side, Parameter(help="Which language of a bilingual folder.")]
Reverse = Annotated[bool, Parameter(help="Translate from the second language to the first.")]
Ranking = Annotated[
    Retrieval,
    Parameter(help="csls marks down hubs; informed also weighs frequency and like spelling."),
]
Encoding = Annotated[str, Parameter(help="Encoding of the words or tests, such as cp949.")]

_BATCH = 256


@app.command
def near(
    model: Model,
    /,
    *,
    count: Count = 10,
    scores: Scores = False,
    side: Language = "source",
    encoding: Encoding = "utf-8",
) -> None:
    """Read words, one a line, and print each with its nearest neighbours, tab-separated.

    Example: `echo 고속도로 | malgil vectors near ko-vectors`
    """
    vectors = load_monolingual(model, side)
    _answer(lambda words: vectors.nearest(words, count), scores, encoding)


@app.command
def translate(
    model: Bilingual,
    /,
    *,
    count: Count = 10,
    scores: Scores = False,
    reverse: Reverse = False,
    retrieval: Ranking = "informed",
    encoding: Encoding = "utf-8",
) -> None:
    """Read words, one a line, and print each with its best translations, tab-separated.

    Example: `echo strada | malgil vectors translate it-en`
    """
    vectors = load_bilingual(model).reversed() if reverse else load_bilingual(model)
    _answer(lambda words: vectors.translate(words, count, retrieval), scores, encoding)


def _read_words(encoding: str) -> Iterator[str]:
    """A tab inside a word would shift the columns of the answer."""
    return (" ".join(line.split()) for line in read_lines("-", encoding))


def _answer(
    search: Callable[[Sequence[str]], Iterator[list[Match]]], scores: bool, encoding: str
) -> None:
    words = _read_words(encoding)
    while batch := list(islice(words, 1 if sys.stdin.isatty() else _BATCH)):
        for word, matches in zip(batch, search(batch), strict=True):
            fields = [f"{match}\t{score:.4f}" if scores else match for match, score in matches]
            print(word, *fields, sep="\t")


@app.command
def lexicon(model: Bilingual, /) -> None:
    """Print the pairs of words that are each other's best translation.

    Example: `malgil vectors lexicon it-en > seeds.tsv`
    """
    for pair in seed_lexicon(load_bilingual(model)):
        print(*pair, sep="\t")


@app.command
def similarity(
    model: Model, tests: list[Path], /, *, side: Language = "source", encoding: Encoding = "utf-8"
) -> None:
    """Spearman's correlation with ratings, from lines of two words and a score.

    Example: `malgil vectors similarity en-vectors ws353.tsv men3000.tsv`
    """
    ratings = {test: word_tests.read_ratings(test, encoding) for test in tests}
    vectors = load_monolingual(model, side)
    _report({str(test): measures.similarity(vectors, ratings[test]) for test in tests})


@app.command
def analogies(
    model: Model, tests: list[Path], /, *, side: Language = "source", encoding: Encoding = "utf-8"
) -> None:
    """Accuracy on lines of four words: the first is to the second as the third is to the fourth.

    Example: `malgil vectors analogies en-vectors questions-words.txt`
    """
    questions = {test: word_tests.read_analogies(test, encoding) for test in tests}
    vectors = load_monolingual(model, side)
    _report({str(test): measures.analogies(vectors, questions[test]) for test in tests})


@app.command
def accuracy(
    model: Bilingual,
    dictionary: Path,
    /,
    *,
    reverse: Reverse = False,
    retrieval: Ranking = "informed",
    encoding: Encoding = "utf-8",
) -> None:
    """Top-1 and top-5 translation accuracy, from lines of a word and one of its translations.

    Example: `malgil vectors accuracy it-en muse_test.tsv`
    """
    gold = word_tests.read_dictionary(dictionary, encoding)
    vectors = load_bilingual(model).reversed() if reverse else load_bilingual(model)
    scores = measures.translation(vectors, gold, retrieval)
    _report({f"top-{top}": score for top, score in scores.items()})


def _report(scores: dict[str, measures.Score]) -> None:
    print("test", *measures.Score._fields, sep="\t")
    for name, score in scores.items():
        print(f"{name}\t{score.on_covered:.3f}\t{score.on_all:.3f}\t{score.covered}\t{score.total}")


@app.command
def plot(model: Model, /, *, output: Path, encoding: Encoding = "utf-8") -> None:
    """Read words, one a line, and draw them on a plane. Needs the plot extra.

    Example: `malgil vectors plot ko-en --output words.png < words.txt`

    Parameters
    ----------
    output
        The picture to write: .png, .svg or .pdf.
    """
    check_picture(output)
    words = list(dict.fromkeys(filter(None, _read_words(encoding))))
    matrix = load_vectors(model).lookup(words)
    known = [at for at, vector in enumerate(matrix) if vector.any()]
    if unknown := [word for word, vector in zip(words, matrix, strict=True) if not vector.any()]:
        log.warning("left out, without a vector: %s", ", ".join(unknown))
    plot_words([words[at] for at in known], matrix[known], output)


@app.command
def convert(
    model: Model,
    /,
    *,
    output: Path,
    to: Literal["text", "binary", "folder"] = "text",
    side: Language = "source",
) -> None:
    """Write vectors in word2vec's text or binary format, or as one of our folders.

    Example: `malgil vectors convert ko-vectors --to binary --output ko.bin`

    Parameters
    ----------
    output
        The file or folder to write.
    to
        word2vec's formats hold the vocabulary alone. A folder keeps the n-grams too.
    """
    if to == "folder":
        check_model_output(output, MONOLINGUAL)
        save_vectors(load_monolingual(model, side), output)
    else:
        check_output("--output", output, [model])
        write_word2vec(load_monolingual(model, side), output, binary=to == "binary")
