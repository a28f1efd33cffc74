"""Training on a toy language whose right answers are known."""

import random

import numpy as np
import pytest

from malgil.pipeline.errors import InputError
from malgil.plugins.embeddings.skipgram import SkipGram
from malgil.plugins.embeddings.training import Units, train_monolingual

pytest.importorskip("gensim")

BRIDGES = ["한남대교", "반포대교", "성수대교", "마포대교"]
FUEL = ["주유소", "충전소", "휘발유", "경유"]
QUICK = SkipGram(dimensions=16, epochs=10, sample=0)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    choose = random.Random(0).choice
    lines = [
        " ".join(choose(topic) + choose(["", "가", "를", "는"]) for _ in range(4))
        for topic in [BRIDGES, FUEL] * 150
    ]
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def neighbours(vectors, word):
    """Without the endings."""
    return [match for match, _ in next(vectors.nearest([word])) if len(match) > 1]


@pytest.mark.parametrize("units", ["word", "char", "jamo", "phoneme"])
def test_words_of_one_topic_are_neighbours(corpus, units):
    trained = train_monolingual([corpus], Units(units), QUICK)
    assert set(trained.vocabulary) == {*BRIDGES, *FUEL, "가", "를", "는"}
    for vectors in (trained.plain(), trained.refined()):
        assert set(neighbours(vectors, "한남대교")[:3]) == set(BRIDGES[1:])
        unseen = neighbours(vectors, "잠실대교")
        assert set(unseen[:4]) == (set() if units == "word" else set(BRIDGES))


def test_training_is_repeatable(corpus):
    one, other = (train_monolingual([corpus], Units(), QUICK).refined() for _ in range(2))
    np.testing.assert_array_equal(one.matrix, other.matrix)


def test_the_papers_controls_apply(corpus):
    units = Units("char", ngrams=(2, 2), max_subwords=3, segment=False)
    trained = train_monolingual([corpus], units, QUICK)
    assert [len(gram) for gram in trained.inventory] == [2, 2, 2]
    assert "대교" in trained.inventory
    assert "주유소를" in trained.vocabulary


def test_the_end_of_a_very_long_line_is_trained_on(tmp_path):
    (tmp_path / "line").write_text("a b " * 6000 + "y z " * 200)
    settings = SkipGram(dimensions=8, window=1, epochs=1, sample=0)
    vectors = train_monolingual([tmp_path / "line"], Units("word"), settings).plain()
    assert np.linalg.norm(vectors.lookup(["z"])) > 0.5


def test_two_words_are_enough(tmp_path):
    (tmp_path / "tiny").write_text("go left")
    vectors = train_monolingual([tmp_path / "tiny"], Units(), SkipGram(epochs=2)).refined()
    assert [match for match, _ in next(vectors.nearest(["go"]))] == ["left"]


@pytest.mark.parametrize(("text", "message"), [("\n?!\n", "no words"), ("go go", "fewer than two")])
def test_too_little_text_is_refused(tmp_path, text, message):
    (tmp_path / "text").write_text(text)
    with pytest.raises(InputError, match=message):
        train_monolingual([tmp_path / "text"], Units(), QUICK)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (SkipGram, {"dimensions": 0}),
        (SkipGram, {"epochs": 10**9}),
        (SkipGram, {"sample": float("nan")}),
        (SkipGram, {"min_count": 0}),
        (SkipGram, {"seed": -1}),
        (Units, {"ngrams": (4, 3)}),
        (Units, {"max_subwords": 0}),
        (Units, {"subword_share": 90}),
    ],
)
def test_bad_options_are_named(kind, options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        kind(**options)
