import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.consensus import consensus
from malgil.pipeline.errors import InputError
from malgil.pipeline.lattice import Lattice
from malgil.pipeline.search import best_text, k_best
from malgil.pipeline.symbols import Symbols
from malgil.pipeline.words import word_lattice

PIECES = Symbols(["<eps>", "▁가", "나", "▁가나", "▁나", "▁", "<sil>"])


def listed(**probabilities):
    texts = [text.replace("_", " ") for text in probabilities]
    return Lattice.from_texts(texts, [-math.log(p) for p in probabilities.values()])


def build(arcs, final):
    columns = [*zip(*arcs, strict=True), [0] * len(arcs)]
    return Lattice.from_arcs(PIECES, *columns, start=0, final=final)


@st.composite
def lattices(draw):
    pairs = st.lists(st.integers(0, 4), min_size=2, max_size=2, unique=True).map(sorted)
    ends = [(0, 4), *draw(st.lists(pairs, max_size=10))]
    return build([(*end, draw(st.integers(0, 6)), draw(st.integers(0, 8)) / 4) for end in ends], 4)


def test_the_consensus_may_be_a_text_that_no_path_has():
    lattice = listed(a_x=0.4, b_y=0.3, c_y=0.3)
    found = consensus(lattice)
    assert (found.text, found.risk) == ("a y", pytest.approx(1.0))
    assert found.confidences == pytest.approx([0.4, 0.6])


def test_the_best_path_can_be_kept_and_given_confidences():
    found = consensus(listed(a_x=0.4, b_y=0.3, c_y=0.3), minimise=False)
    assert (found.text, found.risk) == ("a x", pytest.approx(1.2))
    assert found.confidences == pytest.approx([0.4, 0.4])


def test_words_are_inserted_and_deleted():
    assert consensus(listed(a_b=0.4, a_x_b=0.3, c_x_b=0.3)).text == "a x b"
    assert consensus(listed(p_a_x=0.4, p_a=0.3, q_a=0.3)).text == "p a"


def test_two_ways_to_spell_a_word_add_up():
    lattice = build([(0, 2, 4, 0.5), (0, 2, 3, 1), (0, 1, 1, 1), (1, 2, 2, 0)], 2)
    assert (best_text(lattice), consensus(lattice).text) == ("나", "가나")


@given(lattices())
def test_joining_pieces_keeps_texts_and_costs(lattice):
    before, after = (
        dict(zip(*k_best(one, 999)[:2], strict=True)) for one in (lattice, word_lattice(lattice))
    )
    assert after == before


@given(lattices())
def test_each_position_is_a_distribution_and_the_risk_does_not_rise(lattice):
    found = consensus(lattice)
    sausage = found.sausage
    assert np.bincount(sausage.source, np.exp(-sausage.graph)) == pytest.approx(1)
    assert found.risk <= consensus(lattice, minimise=False).risk + 1e-3


def test_pieces_that_spell_too_many_words_leave_the_best_path():
    lattice = build([(state, state + 1, unit, 0) for state in range(60) for unit in (0, 2)], 60)
    assert consensus(lattice).text == best_text(lattice)


def test_nothing_heard_gives_no_words():
    assert consensus(Lattice.from_texts([])).words == []


def test_an_alignment_that_would_not_fit_is_refused():
    with pytest.raises(InputError, match="too many"):
        consensus(Lattice.from_texts(["a " * 2000, "b"]))
