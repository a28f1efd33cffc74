import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.lattice import Lattice
from malgil.pipeline.symbols import Symbols
from malgil.pipeline.wer import Errors, count_errors, edit_count, gain_interval, oracle_errors

UNITS = Symbols(["<eps>", "▁a", "▁ab", "b", "a", "▁", "▁b"])


def test_words_and_characters_are_counted_apart():
    said, heard = ["서울역으로 가자", "잠실"], ["서울 역으로 가자", "잠시"]
    assert count_errors(said, heard).edits.tolist() == [2, 1]
    assert count_errors(said, heard).rate == 100
    assert count_errors(said, heard, characters=True).rate == pytest.approx(100 / 9)


@given(
    st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=3), max_size=5),
    st.text("ab ", max_size=8),
    st.booleans(),
)
def test_the_oracle_is_the_least_wrong_path(bins, said, characters):
    arcs = np.array([(at, at + 1, u) for at, units in enumerate(bins) for u in units]).reshape(
        -1, 3
    )
    costs = np.zeros(len(arcs))
    lattice = Lattice.from_arcs(UNITS, *arcs.T, costs, costs, start=0, final=len(bins))
    texts = map(UNITS.text, itertools.product(*bins))
    least = min(edit_count(said, text, characters=characters) for text in texts)
    assert oracle_errors([said], [lattice], characters=characters).edits.tolist() == [least]


def test_the_interval_matches_the_binomial_one():
    lengths = np.ones(400, np.int64)
    before, after = Errors(lengths, lengths), Errors(np.arange(400) % 2, lengths)
    assert gain_interval(before, after) == pytest.approx((45.1, 54.9), abs=0.6)
    assert gain_interval(after, after) == (0, 0)
