import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from malgil.pipeline.lattice import Lattice
from malgil.pipeline.speech import Spoken
from malgil.pipeline.utterance import Hypothesis, Utterance
from malgil.plugins.g2p.korean import KoreanG2p
from malgil.plugins.g2p.stage import G2p
from malgil.plugins.normalize.api import canonical, normalize
from malgil.plugins.normalize.english import EnglishNormalizer
from malgil.plugins.normalize.korean import KoreanNormalizer
from malgil.plugins.normalize.stage import Normalize

NORMALIZER = KoreanNormalizer()
TOKENS = [
    *"0123456789-~:/.,·%$+()㎞℃３ ㄱ시월번만제대째로의",
    "010",
    "12",
    "km",
    "IC",
    "pm",
    "th",
    "ave",
]
TRICKY = st.lists(st.sampled_from(TOKENS), max_size=14).map("".join)

READINGS = {
    "counters": """
        2번 출구=이 번 출구 | 1번 국도=일 번 국도 | 2번 눌러=두 번 눌러 | 4시=네 시 | 15시=십오 시
        20살=스무 살 | 21살=스물한 살 | 1번째=첫 번째 | 3째=셋째 | 6개월=육 개월 | 6개=여섯 개
        21세기=이십일 세기 | 200명=이백 명 | 30대 남자=삼십 대 남자 | 버스 10대=버스 열 대
        제2권=제이 권 | 3 개를=세 개를 | 42 시청=사십이 시청 | 7을=칠을 | 60여명=육십여명""",
    "large numbers and money": """
        113,000원=십일만 삼천 원 | 10000=만 | 100010000=일억 일만 | 1만 2천원=만 이천 원
        $7=칠 달러 | ₩3,500=삼천오백 원 | 0.25=영 점 이오 | 007=공공칠
        10000000000000000005=천경 오
        100000000000000000005=일공공공공공공공공공공공공공공공공공공공오""",
    "units": """
        400m 앞=사백 미터 앞 | 400m앞=사백 미터 앞 | 2.7km를=이 점 칠 킬로미터를
        90km/h=시속 구십 킬로미터 | 시속 90km/h=시속 구십 킬로미터 | -7℃=영하 칠 도
        9㎡=구 제곱미터 | 2µm=이 마이크로미터
        5g=오 그램 | 5G=파이브지 | 35%=삼십오 퍼센트 | 3/4=사분의 삼 | 2:1=이 대 일""",
    "capital M": """
        100M 앞=백 미터 앞 | 2.5M=이 점 오 미터 | 3M 본사=쓰리엠 본사 | 높이 3M=높이 삼 미터
        13M=십삼 미터 | 5 M버스=오 엠 버스""",
    "rates": """
        1,650원/L=리터당 천육백오십 원 | 리터당 1,650원/ℓ=리터당 천육백오십 원
        $3/kg=킬로그램당 삼 달러
        347원/kWh에=킬로와트시당 삼백사십칠 원에 | 1만 2천원/시간=시간당 만 이천 원
        500원/10분=십 분당 오백 원 | 5만원/월=월 오만 원 | 3회/일=하루 삼 회
        9mm/h=시간당 구 밀리미터
        3km/10분=삼 킬로미터/십 분 | 900원/일반=구백 원/일반""",
    "days of history": """
        6.25 참전비=육이오 참전비 | 4.19 민주묘지=사일구 민주묘지 | 4.3 평화공원=사삼 평화공원
        5.18 국립묘지=오일팔 국립묘지 | 4.5 공원=사 점 오 공원 | 6.25km=육 점 이오 킬로미터""",
    "times and dates": """
        6월 6일=유월 육 일 | 10월=시월 | 11월=십일월 | 07:05=일곱 시 오 분 | 19:00에=십구 시에
        2031-10-09=이천삼십일 년 시월 구 일 | 12/24=십이월 이십사 일 | 4·19=사일구""",
    "ranges": """
        5~6시=다섯 시에서 여섯 시 | 7~9km=칠에서 구 킬로미터 | 9시~11시=아홉 시에서 열한 시
        5-7분=오에서 칠 분 | 가자~=가자~""",
    "phones": """
        010-0000-0123=공일공 공공공공 공일이삼 | (02) 000-0123=공이 공공공 공일이삼
        1500-0012=일오공공 공공일이 | 112에 전화해=일일이에 전화해 | 중앙로 112=중앙로 백십이""",
    "addresses": """
        57-3번지=오십칠의 삼 번지 | 중앙로57번길 8=중앙로 오십칠 번길 팔 | 종로5가=종로 오 가
        9-1번 버스=구 다시 일 번 버스""",
    "letters": """
        신갈JC=신갈 제이씨 | SRT로=에스알티로 | IKEA=이케아 | Starbucks에=스타벅스에 | ㄱ자=기역 자
        Grand Bridge=그랜드 브리지 | KingStation=킹스테이션 | little garden=리틀 가든 | R&D=알 앤 디
        ＢＲＴ　７번=비알티 칠 번""",
    "what stays": "도착할 수 있어=도착할 수 있어 | 漢江 🚗 «가»=漢江 🚗 «가»",
}


@pytest.mark.parametrize("kind", READINGS)
def test_readings(kind):
    expected = dict(each.strip().split("=") for each in re.split(r"[|\n]", READINGS[kind].strip()))
    assert {written: normalize(written) for written in expected} == expected


def test_spans_are_piece_by_piece():
    written = unicodedata.normalize("NFD", "약") + " 8시 ５㎞"
    said, starts, ends = NORMALIZER.normalize(written)
    assert said == "약 여덟 시 오 킬로미터"
    sources = [written[start:end] for start, end in zip(starts, ends, strict=True)]
    assert sources == [written[:3], " ", "8", "8", "", "시", " ", "５", "", *"㎞㎞㎞㎞"]


@pytest.mark.parametrize("normalizer", [NORMALIZER, EnglishNormalizer()])
@settings(max_examples=300)
@given(text=TRICKY | st.text())
def test_any_text_is_read_in_order_and_nothing_is_lost(normalizer, text):
    said, starts, ends = normalizer.normalize(text)
    assert len(said) == len(starts) == len(ends)
    assert list(starts) == sorted(starts)
    assert not any(letter.isdecimal() for letter in said)
    covered = {at for start, end in zip(starts, ends, strict=True) for at in range(start, end)}
    assert covered == set(range(len(text)))
    for kind in ("address", "time", "other"):
        normalizer.canonical(text, kind)


def test_a_huge_number_is_read():
    assert normalize("7" * 10_000) == "칠" * 10_000


@pytest.mark.parametrize(
    ("spoken", "address"),
    [
        ("테헤란로 사백이십칠", "테헤란로 427"),
        ("테헤란로사백 이십 칠", "테헤란로 427"),
        ("테헤란로427", "테헤란로 427"),
        ("강남역 삼 번 출구", "강남역 3번 출구"),
        ("사당역사번출구", "사당역 4번 출구"),
        ("중앙로 오십칠 번길 팔", "중앙로57번길 8"),
        ("구로동 오십칠 다시 삼", "구로동 57-3"),
        ("일산동오십칠의삼번지", "일산동 57-3번지"),
        ("인천 십 번 버스", "인천 10번 버스"),
        ("종로오가", "종로5가"),
        ("역삼 일 동", "역삼1동"),
        ("래미안 백일 동 천이백삼 호", "래미안 101동 1203호"),
        *((name, None) for name in ("사당", "일산", "구로", "구로구", "종로 구", "서울 구로")),
        *(
            (name, None)
            for name in ("강남구 신사동", "안동시 이천동", "오이도", "테헤란로 427", "")
        ),
    ],
)
def test_addresses(spoken, address):
    assert canonical(spoken, "address") == address


@given(st.integers(1, 9999), st.booleans())
def test_house_numbers_come_back(number, spaced):
    spoken = normalize(f"세종대로 {number}")
    if spaced or number not in (9, 100, 1000):
        spoken = spoken if spaced else spoken.replace(" ", "")
        assert canonical(spoken, "address") == f"세종대로 {number}"


@pytest.mark.parametrize(
    ("spoken", "fields"),
    [
        ("여덟 시 반", {"hour": 8, "minute": 30}),
        ("오후세 시이십분", {"period": "afternoon", "hour": 15, "minute": 20}),
        ("내일 아침 7시", {"day_offset": 1, "period": "morning", "hour": 7, "minute": 0}),
        ("밤 열두 시", {"period": "night", "hour": 24, "minute": 0}),
        ("낮 한 시", {"period": "daytime", "hour": 13, "minute": 0}),
        ("한 시 십 분 전", {"hour": 12, "minute": 50}),
        ("밤 한 시 십 분 전", {"period": "night", "hour": 24, "minute": 50}),
        ("영 시 십 분 전", {"hour": 23, "minute": 50}),
        ("한 시간 반 뒤", {"minute_offset": 90}),
        ("삼십 분 전", {"minute_offset": -30}),
        ("삼 일 후", {"day_offset": 3}),
        ("다음 주 일요일", {"week_offset": 1, "weekday": "sunday"}),
        ("시월 구 일", {"month": 10, "day": 9}),
        ("서른 시", None),
        ("퇴근할 때", None),
        ("", None),
    ],
)
def test_times(spoken, fields):
    assert canonical(spoken, "time") == fields


def test_the_stages_fill_each_hypothesis():
    utterance = Utterance("1", Lattice.from_texts(["2번"]))
    utterance.hypotheses = [Hypothesis("2번", 1.0, Spoken.unchanged("2번"))]
    phonemizer = KoreanG2p()
    Normalize(NORMALIZER).process(utterance)
    G2p(phonemizer).process(utterance)
    (hypothesis,) = utterance.hypotheses
    assert hypothesis.spoken.text == "이 번"
    assert [phonemizer.inventory[each] for each in hypothesis.phonemes.ids] == [
        "i",
        "b",
        "eo",
        "xn",
    ]
    assert hypothesis.phonemes.offsets == [0, 2, 2, 2]
