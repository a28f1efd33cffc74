import runpy

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.frame import Component, Frame, Label
from malgil.pipeline.scoring import Counts, Gold, Outcome, Scores, Value


def frame(surface, action, *values, confidence=1.0):
    labels = [name and Label(name, confidence) for name in (surface, action)]
    components = [Component(slot, text, text, 0, 0, confidence) for slot, text in values]
    return Frame("1", True, "", *labels, components)


def gold(surface, action, *values):
    return Gold(surface, action, "", [Value(slot, tuple(forms)) for slot, *forms in values])


SCORES = Scores(
    [
        (gold("ask", "go", ("to", "2호선", "이호선")), frame("ask", "go", ("to", "이 호선!"))),
        (
            gold(None, "go", ("to", "a"), ("from", "b"), ("time", "c")),
            frame("ask", "stop", ("via", "a"), ("from", "x"), ("avoid", "y"), ("avoid", "y")),
        ),
        (gold("tell", "stop"), frame(None, None)),
    ]
)


def test_counts():
    assert SCORES.surface.counts() == Counts(1, 2, 2)
    assert SCORES.action.counts() == Counts(1, 3, 3)
    counts = SCORES.components.counts()
    assert (counts.precision, counts.recall, counts.f) == (1 / 5, 1 / 4, 2 / 9)
    assert SCORES.micro() == Counts(3, 10, 9)
    assert SCORES.whole_frames() == pytest.approx(1 / 3)


def test_labels_and_confusions():
    assert SCORES.action.by_label() == {"go": Counts(1, 1, 2), "stop": Counts(0, 1, 1)}
    assert SCORES.components.by_label()["to"] == Counts(1, 1, 2)
    assert SCORES.components.confusions() == [
        (Outcome(None, "avoid", False), 2),
        (Outcome("to", "via", False), 1),
        (Outcome("from", "from", False), 1),
        (Outcome("time", None, False), 1),
    ]
    assert [(m.number, len(m.missed), len(m.spurious)) for m in SCORES.mistakes] == [
        (2, 3, 4),
        (3, 0, 0),
    ]


def test_calibration_error_weighs_bins_by_their_answers():
    answers = [(1.0, "go"), (0.9, "go"), (0.95, "stop"), (0.95, "go"), (0.3, "go")]
    task = Scores((gold(None, "go"), frame(None, a, confidence=c)) for c, a in answers).action
    assert task.reliability() == [(0.3, 1, 0.3, 1.0), (0.9, 4, pytest.approx(0.95), 0.75)]
    assert task.calibration_error() == pytest.approx((0.7 + 4 * 0.2) / 5)


labels, slots = st.sampled_from("ab"), st.sampled_from("xy")
texts = st.sampled_from(["가 나", "가나!", "Ａb", "ab", "ß", "SS"])
golds = st.tuples(st.none() | labels, labels, st.lists(st.tuples(slots, texts, texts), max_size=3))
frames = st.tuples(
    st.none() | labels, st.none() | labels, st.lists(st.tuples(slots, texts), max_size=3)
)


@given(pairs=st.lists(st.tuples(golds, frames), min_size=1, max_size=5))
def test_agrees_with_the_independent_scorer(shared, tmp_path_factory, pairs):
    paths = [tmp_path_factory.getbasetemp() / name for name in ("written.tsv", "spoken.tsv")]
    for form, path in enumerate(paths, 1):
        with path.open("w", encoding="utf-8") as file:
            for (surface, action, values), _ in pairs:
                markup = " ".join(f"[{value[form]}]({value[0]})" for value in values)
                print(surface or "-", action, f"so {markup}", sep="\t", file=file)
    found = [frame(*labels, *values) for _, (*labels, values) in pairs]
    wanted = [gold(*labels, *values) for (*labels, values), _ in pairs]
    theirs = runpy.run_path(shared / "tools/score.py")["score_frames"]
    scores = Scores(zip(wanted, found, strict=True))
    ours = {
        "surface": scores.surface.counts().f if scores.surface.outcomes else None,
        "action": scores.action.counts().f,
        "components": scores.components.counts().f,
        "micro": scores.micro().f,
        "whole_frame": scores.whole_frames(),
    }
    assert ours == pytest.approx(theirs(msgspec.to_builtins(found), *paths), abs=1e-4)
