import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.errors import InputError
from malgil.pipeline.lattice import Lattice
from malgil.pipeline.search import arc_posteriors, best_path, best_text, k_best, prune
from malgil.pipeline.symbols import Symbols

UNITS = Symbols(["<eps>", "▁가", "나", "▁가나", "▁나", "▁"])


def build(arcs, start=0, final=1):
    return Lattice.from_arcs(UNITS, *zip(*arcs, strict=True), start=start, final=final)


@st.composite
def lattices(draw):
    """Shuffled states, with dead ends, epsilons and texts that are spelled in several ways."""
    count = draw(st.integers(2, 6))
    name = draw(st.permutations(range(count)))
    pairs = st.lists(st.integers(0, count - 1), min_size=2, max_size=2, unique=True).map(sorted)
    cost = st.integers(-8, 8).map(lambda n: n / 4)
    ends = [(0, count - 1), *draw(st.lists(pairs, max_size=12))]
    arcs = [(name[a], name[b], draw(st.integers(0, 5)), draw(cost), draw(cost)) for a, b in ends]
    return build(arcs, name[0], name[count - 1])


def every_path(lattice, state=0):
    if state == lattice.states - 1:
        yield []
    for arc in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
        yield from ([arc, *rest] for rest in every_path(lattice, lattice.target[arc]))


def cost_by_text(lattice, key=lambda text: text):
    best = defaultdict(lambda: math.inf)
    for path in every_path(lattice):
        text = key(UNITS.text(lattice.label[path]))
        best[text] = min(best[text], lattice.costs[path].sum())
    return best


@given(lattices(), st.integers(1, 8), st.booleans())
def test_k_best_equals_exhaustive_search(lattice, k, ignore_spaces):
    key = (lambda text: text.replace(" ", "")) if ignore_spaces else (lambda text: text)
    expected = cost_by_text(lattice, key)
    found = k_best(lattice, k, ignore_spaces=ignore_spaces)
    assert found.costs.tolist() == sorted(expected.values())[:k]
    assert len(set(map(key, found.texts))) == len(found.texts)
    for path, text in enumerate(found.texts):
        assert lattice.costs[found.arcs_of(path)].sum() == expected[key(text)]
        assert UNITS.text(lattice.label[found.arcs_of(path)]) == text
    assert lattice.costs[best_path(lattice)].sum() == found.costs[0]


@given(lattices())
def test_posteriors_equal_sums_over_paths(lattice):
    expected, total = np.zeros(lattice.arcs), 0.0
    for path in every_path(lattice):
        weight = math.exp(-lattice.costs[path].sum())
        expected[path] += weight
        total += weight
    assert arc_posteriors(lattice) == pytest.approx(expected / total)


@given(lattices(), st.integers(0, 4))
def test_pruning_keeps_every_text_within_the_beam(lattice, beam):
    before, after = cost_by_text(lattice), cost_by_text(prune(lattice, beam))
    limit = min(before.values()) + beam
    assert all(after[text] == cost for text, cost in before.items() if cost <= limit)
    assert prune(lattice, max_arcs=1).costs.size >= len(best_path(lattice))


def test_ties_do_not_make_the_search_explode():
    arcs = [(state, state + 1, label, 0, 0) for state in range(200) for label in (1, 1, 4)]
    assert len(k_best(build(arcs, final=200), 20).texts) == 20


@pytest.mark.parametrize(
    ("arcs", "cause"),
    [
        ([(0, 2, 1, 0, 0), (2, 0, 1, 0, 0), (2, 1, 1, 0, 0)], "cycle"),
        ([(0, 1, 99, 0, 0)], "label 99 is not in the symbol table"),
        ([(0, 1, 1, math.nan, 0)], "NaN"),
        ([(-1, 1, 1, 0, 0)], "negative"),
    ],
)
def test_bad_arcs_are_refused(arcs, cause):
    with pytest.raises(InputError, match=cause):
        build(arcs)


def test_huge_state_numbers_are_only_names():
    assert best_text(build([(0, 2_000_000_000, 1, 0, 0), (2_000_000_000, 1, 2, 0, 0)])) == "가나"


@pytest.mark.parametrize("texts", [[], [""], ["  "]])
def test_nothing_heard_is_the_empty_text(texts):
    assert k_best(Lattice.from_texts(texts), 5).texts == [""]


def test_texts_keep_their_order_and_become_nfc():
    found = k_best(Lattice.from_texts(["\u1100\u1161  나", "나", "가 나"]), 5)
    assert found.texts == ["가 나", "나"]
