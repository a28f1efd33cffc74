"""Segmenting, spelling and looking up words, and measuring vectors."""

import math
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.errors import InputError
from malgil.pipeline.protocols import Vectors
from malgil.plugins.embeddings import measures, word_tests
from malgil.plugins.embeddings.segment import cut_ending, language_of, learn_stems, split_words
from malgil.plugins.embeddings.subwords import Spelling, Subwords, choose_inventory
from malgil.plugins.embeddings.vectors import WordVectors, counts_from_ranks


def vectors_of(table, subwords=None):
    matrix = np.array(list(table.values()), np.float32)
    return WordVectors(list(table), matrix, counts_from_ranks(len(table)), subwords)


def test_words_lose_case_and_punctuation():
    text = unicodedata.normalize("NFD", "CCTV가 3개, Città!! ㅋㅋ ▁잠실")
    assert split_words(text) == ["cctv", "가", "3", "개", "città", "잠실"]


def test_language_goes_by_the_majority():
    assert language_of({"길": 3, "road": 2}) == "ko"
    assert language_of({"길": 2, "road": 3}) == "en"


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("잠실까지는", ("잠실", "까지는")),
        ("잠실입니다", ("잠실", "입니다")),
        ("고양이", ("고양이",)),
        ("고양이들을", ("고양이", "들을")),
        ("고양에서", ("고양", "에서")),
        ("잠실대교", ("잠실대교",)),
        ("무인도", ("무인도",)),
    ],
)
def test_endings_come_off_learnt_stems(word, pieces):
    text = "잠실이 잠실을 고양에 고양의 고양이가 고양이를 고양이들이 고양이들은 무인도"
    assert cut_ending(word, learn_stems(dict.fromkeys(text.split(), 1))) == pieces


@given(st.text("잠실이가는을들하다", min_size=1, max_size=8))
def test_a_cut_changes_no_letter(word):
    assert "".join(cut_ending(word, {"잠", "잠실", "이"})) == word


def test_the_papers_ngrams():
    assert set(Spelling("char", "en", 3, 4).ngrams("she")) == {"<sh", "<she", "she", "she>", "he>"}
    assert Spelling("char", "ko", 3, 4).ngrams("독립문") == [
        *("<독립", "독립문", "립문>", "<독립문", "독립문>")
    ]
    phonemes = Spelling("phoneme", "ko", 3, 4)
    assert phonemes.ngrams("독립문")[:4] == ["<_d_o", "d_o_N", "o_N_n", "N_n_i"]
    assert phonemes.ngrams("독립문") == phonemes.ngrams("동님문")


def test_jamo_ngrams_see_inside_syllables():
    assert Spelling("jamo", "ko", 2, 2).ngrams("길") == [
        *("<\u1100", "\u1100\u1175", "\u1175\u11af", "\u11af>")
    ]


def test_all_pronunciations_add_ngrams():
    standard, every = (
        set(Spelling("phoneme", "ko", 2, 3, choice).ngrams("시계"))
        for choice in ("standard", "all")
    )
    assert standard < every


def test_inventory_keeps_the_commonest_shared_ngrams():
    words = [["a", "b", "x"], ["a", "b", "c"], ["a", "b", "c"], ["a"], ["a"]]
    assert choose_inventory(words) == ["a", "b", "c"]
    assert choose_inventory(words, limit=1) == ["a"]
    assert choose_inventory(words, share=0.8) == ["a", "b"]
    assert choose_inventory([["a"], ["b"]]) == []


def test_lookup_falls_back_from_word_to_stem_to_ngrams():
    ngrams = np.array([[4, 0], [0, 2]], np.float32)
    subwords = Subwords(
        Spelling("char", "ko", 2, 2), ["<한", "교>"], ngrams, np.zeros(2, np.float32)
    )
    vectors = vectors_of({"잠실": [1, 0], "까지": [0, 1], "ic": [1, 1]}, subwords)
    assert isinstance(vectors, Vectors)
    found = vectors.lookup(["잠실", "IC", "▁잠실", "잠실까지", "한남대교", "모름", "", "잠실 모름"])
    expected = [[1, 0], [1, 1], [1, 0], [0.7, 0.3], [0.8, 0.4], [0, 0], [0, 0], [0, 0]]
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert vectors.lookup([]).shape == (0, 2)


ROYALS = {
    "man": [1, 0, 0],
    "woman": [1, 1, 0],
    "king": [1, 0, 2],
    "queen": [1, 1, 2],
    "road": [-1, 0, 0],
}


def test_neighbours_leave_out_the_word_itself():
    known, unknown = vectors_of(ROYALS).nearest(["King", "bus"])
    assert [word for word, _ in known] == ["queen", "man", "woman", "road"]
    assert known[1][1] == pytest.approx(1 / math.sqrt(5))
    assert unknown == []


def test_similarity_counts_unknown_pairs_only_among_all():
    ratings = [("king", "queen", 9), ("man", "king", 5), ("man", "road", 1), ("bus", "road", 10)]
    assert measures.similarity(vectors_of(ROYALS), ratings) == pytest.approx((1, 0.4, 3, 4))
    assert math.isnan(measures.similarity(vectors_of(ROYALS), ratings[3:]).on_covered)


def test_analogies_report_coverage():
    questions = ["Man Woman King Queen", "man woman king road", "man woman bus queen", "a b c d"]
    score = measures.analogies(vectors_of(ROYALS), [each.split() for each in questions])
    assert score == (0.5, 0.25, 2, 4)


def test_test_files_are_read_or_refused_by_line(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_bytes('\ufeff# one\ttwo\r\n\r\n"bus stop"\troad\t7.5\r\ncar van 3\r\n'.encode())
    assert word_tests.read_ratings(path) == [("bus stop", "road", 7.5), ("car", "van", 3)]
    path.write_text("car\tvan\t3\ncar\tbus\tnan\n")
    with pytest.raises(InputError, match=r"pairs.tsv, line 2: 'nan' is not a score"):
        word_tests.read_ratings(path)
    with pytest.raises(InputError, match=r"pairs.tsv, line 1: expected four words"):
        word_tests.read_analogies(path)
