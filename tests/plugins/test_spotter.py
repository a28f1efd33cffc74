import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.adapters.api import Parser, load
from malgil.pipeline.config import Config
from malgil.pipeline.errors import ConfigError
from malgil.pipeline.runner import Pipeline
from malgil.plugins.spotter.spans import ADJACENT, AFTER_GAP, marginals

PAPER = "여기서 잠실까지 가는데 한남대교를 거치나요?"


def meaning(frame):
    values = [(each.slot, each.value.replace(" ", "")) for each in frame.components]
    return frame.surface.value, frame.action.value, values


def test_the_papers_example(parser):
    expected = [("source", "여기"), ("destination", "잠실"), ("via", "한남대교")]
    assert meaning(parser.parse(PAPER)) == ("yn_question", "confirm_route", expected)


def test_a_misheard_name_keeps_its_text_and_offsets(parser):
    frame = parser.parse("여기서 잠실까지 가는데 한남 대고를 거치나요")
    via = frame.components[2]
    assert (via.value, via.text, via.start, via.end) == ("한남대교", "한남 대고", 13, 18)


@given(st.lists(st.booleans(), min_size=30, max_size=30))
def test_spacing_changes_nothing(parser, spaces):
    letters = PAPER.replace(" ", "")
    text = "".join(letter + " " * space for letter, space in zip(letters, spaces, strict=False))
    assert meaning(parser.parse(text)) == meaning(parser.parse(PAPER))


def test_values_get_the_forms_that_a_map_search_needs(parser):
    time, address = parser.parse("여덟 시 반에 봉은사로 오백이십사로 출발하자").components
    assert (time.slot, time.normalized) == ("time", {"hour": 8, "minute": 30})
    assert (address.slot, address.normalized) == ("destination", "봉은사로 524")


def test_spans_map_back_through_digits(parser):
    (found,) = parser.parse("선릉역 10번 출구로 가 줘").components
    assert (found.value, found.start, found.end) == ("선릉역 10번 출구", 0, 10)


@pytest.mark.parametrize("text", ["냉장고에 우유가 남았던가", "라디오 소리 조금만 키워 봐"])
def test_off_topic_speech_is_other(parser, text):
    assert meaning(parser.parse(text))[1:] == ("other", [])


@pytest.mark.parametrize("heard", ["", "  ", "?!", "🚗", []])
def test_nothing_heard_gives_an_empty_frame(parser, heard):
    frame = parser.parse(heard)
    assert (frame.surface, frame.action, frame.components) == (None, None, [])


words = st.sampled_from(
    ["잠실", "로 ", "가자", " ", "3번", "GS25", "?", "ㄱ", "\u1100\u1161", "🚗"]
)
texts = st.lists(words | st.text(st.characters(), max_size=3), max_size=8).map("".join)


@given(st.lists(texts, min_size=1, max_size=4))
def test_any_input_gives_a_frame_that_keeps_the_contract(parser, hypotheses):
    frame = parser.parse(hypotheses)
    reached = 0
    for each in frame.components:
        assert reached <= each.start < each.end
        assert frame.text[each.start : each.end] == each.text
        assert each.value in ((each.place.name, *each.place.aliases) if each.place else [each.text])
        assert 0 <= each.confidence <= 1
        reached = each.end
    assert frame.to_json().startswith('{"type":"frame"')


def test_another_unit_than_the_models_is_refused():
    parser = Parser(Pipeline(Config.find("road_ko").with_options("tokenize", {"unit": "word"})))
    with pytest.raises(ConfigError, match="unit: character"):
        parser.parse(PAPER)


@pytest.mark.parametrize("text", ["길 안내 취소하지 마요", "경로는 바꾸지 말아 줘"])
def test_a_negated_command_is_not_the_command(parser, text):
    assert meaning(parser.parse(text))[1:] == ("deny", [])


def test_english():
    frame = load("road_en").parse("take me to Denver but stay off the highway")
    assert meaning(frame)[2] == [("destination", "Denver"), ("avoid", "highway")]


def labellings(count, longest, slots, start=0):
    yield []
    for first in range(start, count):
        for extent in range(min(longest, count - first)):
            for slot in range(slots):
                for rest in labellings(count, longest, slots, first + extent + 1):
                    yield [(first, extent, slot), *rest]


@given(st.integers(1, 5), st.integers(0, 1000), st.sampled_from([1.0, 8.0]))
def test_span_probabilities_equal_a_sum_over_all_labellings(count, seed, spread):
    random = np.random.default_rng(seed)
    scores = random.normal(0, spread, (count, 3, 2)).astype(np.float32)
    transitions = np.exp(random.normal(size=(2, 3, 2)))
    spans, uses, total = defaultdict(float), np.zeros((2, 3, 2)), 0.0
    for labelling in labellings(count, 3, 2):
        weight, before, reached, steps = 1.0, 2, 0, []
        for first, extent, slot in labelling:
            steps.append((ADJACENT if first == reached else AFTER_GAP, before, slot))
            weight *= math.exp(scores[first, extent, slot]) * transitions[steps[-1]]
            before, reached = slot, first + extent + 1
        total += weight
        for span, step in zip(labelling, steps, strict=True):
            spans[span] += weight
            uses[step] += weight
    counts = np.zeros_like(uses)
    found = marginals(scores, transitions, counts)
    assert [found[span] for span in spans] == pytest.approx(
        [weight / total for weight in spans.values()], abs=1e-3
    )
    assert counts == pytest.approx(uses / total, abs=1e-3)
