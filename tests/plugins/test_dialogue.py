"""The stage on frames that are written here, with the options that the shipped configs give it."""

import re
from functools import cache

import msgspec
import numpy as np
import pytest

from malgil.pipeline.assembly import Assembly
from malgil.pipeline.config import Config
from malgil.pipeline.frame import Component, Frame, Label, Place
from malgil.pipeline.lattice import Lattice
from malgil.pipeline.speech import Spoken
from malgil.pipeline.tokens import tokenize
from malgil.pipeline.utterance import Context, Hypothesis, Proposal, Utterance
from malgil.plugins.dialogue.stage import Dialogue
from malgil.plugins.dialogue.wording import Wording

CAFES = ["스타벅스 강남점", "스타벅스 역삼점", "스타벅스 선릉점"]
STATIONS = ["Shell Main Street", "Shell Harbor Road", "Shell Airport"]
MARKUP = re.compile(r"\[(.+?)\]\((\w+)\)")


@cache
def stage_of(config):
    if config is None:
        return Dialogue()
    found = Config.find(config)
    options = {key: value for key, value in found.options("dialogue").items() if key != "use"}
    options["wording"] = msgspec.convert(options["wording"], Wording)
    parts = {name: Assembly(found).part(name) for name in ("normalizer", "phonemizer")}
    return Dialogue(**options, **parts)


def spotted(marked, asked=None, offered=(), action=("own", 0.9), rivals=()):
    """An utterance as the spotter would leave it. `rivals` are other texts with posteriors."""
    components, text = [], marked
    while found := MARKUP.search(text):
        start, value = found.start(), found[1]
        components.append(Component(found[2], value, value, start, start + len(value), 0.7))
        text = text[:start] + value + text[found.end() :]
    heard = [(text, 1 - sum(posterior for _, posterior in rivals)), *rivals]
    return Utterance(
        "u",
        Lattice.from_texts([]),
        Context(asked_slot=asked, offered=tuple(map(Place, offered))),
        hypotheses=[Hypothesis(text, share, Spoken.unchanged(text)) for text, share in heard],
        frame=Frame("u", True, text, None, Label(*action), components),
    )


def reading(utterance, config="road_ko"):
    stage_of(config).process(utterance)
    frame = utterance.frame
    assert all(frame.text[each.start : each.end] == each.text for each in frame.components)
    return frame.action.value, *(f"{each.slot}={each.value}" for each in frame.components)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[잠실](destination)", ("add_via", "via=잠실")),
        ("[잠실](place)이요.", ("add_via", "via=잠실")),
        ("음, [잠실](destination)", ("add_via", "via=잠실")),
        ("어그[잠실](destination)로해줘", ("add_via", "via=잠실")),
        ("강남 말고 [잠실](destination)", ("add_via", "via=잠실")),
        ("[주유소](category)", ("add_via", "category=주유소")),
        ("[내일 아침](time)", ("own", "time=내일 아침")),
        ("아니 [집](destination)으로 가자", ("own", "destination=집")),
        ("[잠실](source)에서", ("own", "source=잠실")),
        ("[잠실](place) 막혀?", ("own", "place=잠실")),
        ("[여기](source) [잠실](destination)", ("own", "source=여기", "destination=잠실")),
        ("취소", ("own",)),
    ],
)
def test_only_a_bare_answer_of_the_right_kind_fills_the_asked_slot(marked, expected):
    assert reading(spotted(marked, "via")) == expected


def test_a_place_does_not_answer_a_question_for_a_time():
    assert reading(spotted("[잠실](destination)", "time")) == ("own", "destination=잠실")


def test_without_context_the_frame_stays():
    assert reading(spotted("[잠실](place)")) == ("own", "place=잠실")


@pytest.mark.parametrize(
    ("text", "name"),
    [("음 은하수빌딩이요", "은하수빌딩"), ("아름관", "아름관"), ("글쎄", None), ("음 그냥", None)],
)
def test_a_name_that_the_spotter_missed_is_a_doubtful_answer(text, name):
    utterance = spotted(text, "via", action=("own", 0.3))
    assert reading(utterance) == (("add_via", f"via={name}") if name else ("own",))
    assert all(each.confidence < 0.5 for each in utterance.frame.components)


def test_blank_labels_leave_room_for_an_answer_and_a_missed_time_is_only_a_time():
    assert reading(spotted("은하수요", "via", action=("other", 0.99))) == ("add_via", "via=은하수")
    assert reading(spotted("여덟 시요", "via", action=("other", 0.99))) == ("other",)
    assert reading(spotted("은하수요", "time", action=("other", 0.99))) == ("other",)
    utterance = spotted("여덟 시요", "time", action=("other", 0.99))
    assert reading(utterance) == ("other", "time=여덟 시")
    assert utterance.frame.components[0].normalized["hour"] == 8


def test_a_missed_name_takes_the_place_that_it_sounds_like():
    utterance = spotted("잠씰이요", "via", action=("own", 0.3))
    utterance.tokens = tokenize(["잠씰이요"], [None], "character")
    blank = dict.fromkeys(Proposal._fields, 0.0)
    known = {"name": "잠실", "place": Place("잠실"), "spans": np.array([[0, 2]])}
    utterance.proposals = [Proposal(**blank | known)]
    assert reading(utterance) == ("add_via", "via=잠실")
    assert utterance.frame.components[0].text == "잠씰"


def test_the_question_removes_doubt_about_the_slot_but_not_about_the_name():
    utterance = spotted("[잠실](destination)", "via", rivals=[("잠실요", 0.3), ("상실", 0.1)])
    utterance.frame.components[0].place = Place("잠실")
    reading(utterance)
    assert utterance.frame.components[0].confidence == 0.9


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("두 번째 거", 1),
        ("두번째거요", 1),
        ("2번", 1),
        ("삼 번이요", 2),
        ("마지막 거", 2),
        ("음 첫 번째로 가자", 0),
        ("첫 번째 거 말고 세 번째 걸로 해 줘", 2),
        ("역삼", 1),
        ("역삼에 있는 거", 1),
        ("역삼 스타벅스", 1),
        ("역상점으로 가 줘", 1),
        ("설릉", 2),
        ("네 번째 거", None),
        ("12번", None),
        ("2번 출구", None),
        ("두 번째 신호등에서 우회전", None),
        ("두 번째 거 말고", None),
        ("두 번째 거는 싫어", None),
        ("스타벅스", None),
        ("스타박스", None),
        ("강북", None),
        ("역삼역", None),
        ("네", None),
        ("점", None),
    ],
)
def test_korean_choices(text, position):
    picked = ("own",) if position is None else ("search_route", f"destination={CAFES[position]}")
    assert reading(spotted(text, offered=CAFES)) == picked


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("The second one.", 1),
        ("number 3", 2),
        ("let's take the 1st one please", 0),
        ("the last one", 2),
        ("the one on harbour road", 1),
        ("the airport one", 2),
        ("not the second one", None),
        ("wait a second", None),
        ("shell", None),
        ("another one", None),
    ],
)
def test_english_choices(text, position):
    picked = ("own",) if position is None else ("search_route", f"destination={STATIONS[position]}")
    assert reading(spotted(text, offered=STATIONS), "road_en") == picked


def test_a_whole_name_is_not_ambiguous_beside_a_longer_one():
    utterance = spotted("강남역", "via", offered=["강남역 3번 출구", "강남역"])
    assert reading(utterance) == ("add_via", "via=강남역")
    assert utterance.frame.components[0].place is utterance.context.offered[1]


@pytest.mark.parametrize(
    ("marked", "action", "components"),
    [
        ("두 번째 거 주소 알려 줘", "search_address", ["place=스타벅스 역삼점"]),
        (
            "[집](source)에서 마지막 거 얼마나 걸려",
            "ask_time",
            ["source=집", "destination=스타벅스 선릉점"],
        ),
        ("[역삼점](via) 들렀다 가자", "add_via", ["via=스타벅스 역삼점"]),
        (
            "[강남](source)에서 [집](destination)까지",
            "search_route",
            ["source=강남", "destination=집"],
        ),
    ],
)
def test_a_sentence_keeps_its_action_and_gets_the_candidate(marked, action, components):
    assert reading(spotted(marked, offered=CAFES, action=(action, 0.9))) == (action, *components)


def test_the_hypotheses_vote():
    rivals = [("두 번째 거", 0.35), ("두 번째요", 0.25)]
    utterance = spotted("세 번째 거", offered=CAFES, rivals=rivals)
    assert reading(utterance) == ("search_route", "destination=스타벅스 역삼점")
    assert (utterance.frame.text, utterance.frame.components[0].confidence) == ("두 번째 거", 0.6)
    assert reading(spotted("취소", offered=CAFES, rivals=[("첫째", 0.3)])) == ("own",)
    garbled = spotted("척째", offered=CAFES, action=("own", 0.3), rivals=[("첫째", 0.3)])
    assert reading(garbled) == ("search_route", "destination=스타벅스 강남점")


@pytest.mark.parametrize(
    ("marked", "asked", "expected"),
    [
        ("[Boston](to_city).", "from_city", "from_city=Boston"),
        ("음 [불고기](topping)이요", "pizza", "pizza=불고기"),
        ("fly to [Boston](to_city)", "from_city", "to_city=Boston"),
        ("2", None, "choice=Shell Harbor Road"),
        ("airport", "station", "station=Shell Airport"),
    ],
)
def test_without_options(marked, asked, expected):
    assert reading(spotted(marked, asked, STATIONS), None) == ("own", expected)


def test_long_runs_of_fillers_end():
    assert reading(spotted("음 어 그 " * 300 + "이요" * 300, "via", CAFES)) == ("own",)


def test_with_the_default_model(parser):
    frame = parser.parse("잠실이요", context=Context(asked_slot="via"))
    assert [(each.slot, each.value) for each in frame.components] == [("via", "잠실")]
    frame = parser.parse("두 번째 거", context=Context(offered=tuple(map(Place, CAFES))))
    assert [each.value for each in frame.components] == ["스타벅스 역삼점"]
