"""English addresses with their numbers in digits, and English times as fields."""

import re
from functools import cache

from .english_numerals import in_digits, number_words
from .tables import either, words
from .timefields import WEEKDAYS, TimeFields, clock_fields

STREETS = words("""
    street st avenue ave road rd boulevard blvd drive dr lane ln way court place parkway highway
    circle terrace broadway
""")
NUMBERED = either(["highway", "route", "interstate", "exit", "terminal", "gate", "pier", "i", "us"])
DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
WEEKS = {"last": -1, "this": 0, "next": 1}
PERIODS = {"morning": "morning", "am": "morning", "afternoon": "afternoon", "pm": "afternoon",
           "evening": "evening", "night": "night", "tonight": "night"}  # fmt: skip
NAMED_HOURS = {"noon": 12, "midnight": 24}
FRACTIONS = {"half": 30, "quarter": 15}
_FILLERS = re.compile(r"\b(?:at|by|on|the|around|about|before|after|for|in|this|o'?clock)\b")


@cache
def _numeral() -> str:
    word = either(number_words())
    return rf"\b{word}(?:[ -]{word}){{0,7}}\b"


def _digits(numeral: str) -> str:
    return in_digits(re.split("[ -]", numeral))


def _value(numeral: str) -> int:
    return int(_digits(numeral))


def canonical_address(text: str) -> str | None:
    """Only numerals next to a street or a numbered thing change, so Five Guys stays."""
    pattern = (
        rf"({_numeral()})(?=(?: \w+){{0,3}} {either(STREETS)}\b)"
        rf"|(\b{NUMBERED}[ -])({_numeral()})"
    )
    address = re.sub(pattern, _written_number, text, flags=re.IGNORECASE | re.ASCII)
    return None if address == text else address


def _written_number(found: re.Match[str]) -> str:
    said = re.split("[ -]", (found[1] or found[3]).lower())
    if not re.search("(?:st|nd|rd|th)$", said[-1]) or said[-1] == "thousand":
        return (found[2] or "") + in_digits(said)
    # The ordinal names the street, and what stands before it is the house: ten fifth avenue.
    is_compound = len(said) > 1 and said[-2].endswith("ty") and number_words()[said[-1]] < 10
    house, street = said[: -1 - is_compound], said[-1 - is_compound :]
    number = f"{in_digits(house)} {in_digits(street)}{said[-1][-2:]}"
    return (found[2] or "") + number.lstrip()


def parse_time(spoken: str) -> TimeFields | None:
    """The fields of a time that is written in words, or None unless all of it is understood."""
    text = " ".join(re.findall("[a-z']+", spoken.lower().replace(".", "")))
    text = re.sub(r"\b([ap]) m\b", r"\1m", text)
    return _delay(text) or _moment(text) or None


def _delay(text: str) -> TimeFields | None:
    found = re.fullmatch(
        rf"(?:in |within )?(?:about )?"
        rf"(?:(?P<half>half an hour)|(?:an|(?P<hours>{_numeral()})) hours?(?P<more> and a half)?)?"
        rf"(?: and)? ?(?:(?P<minutes>{_numeral()}) minutes?)?(?: from now| later)?",
        text,
    )
    if not found:
        return None
    hours = _value(found["hours"]) if found["hours"] else "hour" in text and not found["half"]
    minutes = _value(found["minutes"]) if found["minutes"] else 0
    total = 60 * hours + minutes + 30 * bool(found["half"] or found["more"])
    return {"minute_offset": total} if total else None


def _moment(text: str) -> TimeFields | None:
    fields: TimeFields = {}
    parts = (
        ("week_offset", WEEKS, rf"(?: week\b|(?= (?:weekend|{either(WEEKDAYS)})))"),
        ("weekday", {day: day for day in (*WEEKDAYS, "weekend")}, r"\b"),
        ("day_offset", DAYS, r"\b"),
        ("period", PERIODS, r"\b"),
    )
    rest = text
    for name, values, after in parts:
        pattern = rf"\b({either(values)}){after}"
        if found := re.search(pattern, text):
            fields[name], rest = values[found[1]], re.sub(pattern, "", rest)
    rest = " ".join(_FILLERS.sub("", rest).split())
    if not rest:
        return fields
    clock = _clock(rest)
    period = str(fields["period"]) if "period" in fields else None
    timed = clock and clock_fields(*clock, period)
    return fields | timed if timed else None


def _clock(text: str) -> tuple[int, int] | None:
    if text in NAMED_HOURS:
        return NAMED_HOURS[text], 0
    if found := re.fullmatch(rf"(?:a )?(half|quarter|{_numeral()}) (past|to) ({_numeral()})", text):
        minute = FRACTIONS.get(found[1]) or _value(found[1])
        return _value(found[3]), minute if found[2] == "past" else -minute
    if re.fullmatch(_numeral(), text) and not re.search(r"(?:st|nd|rd|th)\b", text):
        digits = _digits(text)
        return divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return None
