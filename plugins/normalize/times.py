"""Korean times of day, dates and delays, as fields."""

import re

from .numerals import NATIVE_VALUES, SINO_PATTERN, sino_value
from .tables import either
from .timefields import WEEKDAYS, TimeFields, clock_fields

DAYS = {"그저께": -2, "그제": -2, "어제": -1, "오늘": 0, "이따": 0, "이따가": 0,
        "내일": 1, "낼": 1, "모레": 2, "내일모레": 2, "낼모레": 2, "글피": 3}  # fmt: skip
WEEKS = {"지난": -1, "저번": -1, "이번": 0, "다음": 1, "담": 1, "다다음": 2}
PERIODS = {"새벽": "dawn", "아침": "morning", "오전": "morning", "낮": "daytime", "점심": "daytime",
           "오후": "afternoon", "저녁": "evening", "밤": "night"}  # fmt: skip
DAY_COUNTS = {
    "하루": 1,
    "이틀": 2,
    "사흘": 3,
    "나흘": 4,
    "닷새": 5,
    "일주일": 7,
    "열흘": 10,
    "보름": 15,
}
IRREGULAR = {"유": 6, "시": 10, "영": 0, "공": 0, "반": 0}
NAMED_HOURS = {"정오": 12, "자정": 24}


_SINO = f"(?=[일이삼사오육칠팔구십백천]){SINO_PATTERN}"
_NUMBER = f"(?:{either(NATIVE_VALUES)}|{_SINO}|영|공)"
_TIME = re.compile(
    f"(?:(?P<day>{either(DAYS)})|(?:(?P<week>{either(WEEKS)})주?)?(?:(?P<weekday>[월화수목금토일])요일|(?P<weekend>주말))?)"
    f"(?:(?P<month>유|시|{_SINO})월)?(?:(?P<date>{_SINO})일(?![뒤후전]))?"
    f"(?P<period>{either(PERIODS)})?때?"
    f"(?:(?P<named>정오|자정)|(?P<hour>{_NUMBER})시(?!간)(?:(?P<half>반)|정각|(?P<minute>{_NUMBER})분?)?)?"
    f"(?:(?P<days>{either(DAY_COUNTS)})|(?P<count>{_SINO})일)?"
    f"(?:(?P<hours>{_NUMBER}|반)시간(?P<half_more>반)?)?(?:(?P<minutes>{_SINO})분)?"
    "(?:쯤|정도|경)?(?:(?P<later>뒤|후|이후|있다가|안|이내|내)|(?P<earlier>전|이전))?(?:쯤|경|께|정도|까지|으로|로|에|는)*"
)


def parse_time(spoken: str) -> TimeFields | None:
    """The fields of a time that is written in Hangul, or None unless all of it is understood."""
    found = _TIME.fullmatch("".join(filter(str.isalnum, spoken)))
    if not found:
        return None
    clock = _clock(found)
    return None if clock is None else (_date(found) | clock | _delay(found)) or None


def _value(words: str | None) -> int:
    if words in IRREGULAR:
        return IRREGULAR[words]
    return NATIVE_VALUES.get(words or "") or sino_value(words or "")


def _date(found: re.Match[str]) -> TimeFields:
    weekday = found["weekday"] and WEEKDAYS["월화수목금토일".index(found["weekday"])]
    fields = {
        "day_offset": DAYS.get(found["day"]),
        "week_offset": WEEKS.get(found["week"]),
        "weekday": weekday or (found["weekend"] and "weekend"),
        "month": _value(found["month"]) or None,
        "day": _value(found["date"]) or None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _clock(found: re.Match[str]) -> TimeFields | None:
    period = PERIODS.get(found["period"])
    if found["named"]:
        return clock_fields(NAMED_HOURS[found["named"]], 0, period)
    if not found["hour"]:
        return {"period": period} if period else {}
    minute = 30 if found["half"] else _value(found["minute"])
    # 여덟 시 십 분 전 is ten to eight.
    to_the_hour = found["earlier"] and found["minute"] and minute < 30
    return clock_fields(_value(found["hour"]), -minute if to_the_hour else minute, period)


def _delay(found: re.Match[str]) -> TimeFields:
    sign = -1 if found["earlier"] else 1
    days = DAY_COUNTS.get(found["days"]) or _value(found["count"])
    half = 30 if found["half_more"] or found["hours"] == "반" else 0
    minutes = 60 * _value(found["hours"]) + half + _value(found["minutes"])
    fields = {"day_offset": sign * days, "minute_offset": sign * minutes}
    return {name: value for name, value in fields.items() if value}
