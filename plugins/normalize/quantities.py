"""Reading Korean numbers: counts, measures, money, ranges, addresses, times, dates and phones."""

import re

from .counters import (
    CLINGING,
    CURRENCIES,
    MONTHS,
    NATIVE,
    ORDINALS,
    PER,
    REPEATED,
    SINO,
    UNITS,
)
from .numerals import NATIVE_ONES, native, one_by_one, sino
from .rewriting import Piece, Rule, piece, rewrite, scan
from .tables import NUMBER, either, words

TILDES = "~∼〜"
DASHES = "-‐‑–−"
# Numbers that are dialled, and so said digit by digit.
HOTLINES = ("112", "113", "114", "119", "911", "1330", "1339", "1388")

_COUNTER = re.compile(f"( ?)({either([*NATIVE, *SINO])})")
_UNIT = re.compile(f" ?((?i:{either(UNITS)}))(?![A-Za-z])(?!(?<=M)(?:\\d|버스))")
_RATE_START = re.compile(f"[\\d{''.join(CURRENCIES)}]")
_MULTIPLIER = re.compile("[십백천]?[만억조](?![큼각])|[십백천]")
_ROAD = ("로", "길", "동", "리", "가", "산", "번지")
_LABEL = re.compile(" ?(?:번|호|동|구역|게이트|출구|승강장|블록)")
_CALL = re.compile(" ?(?:신고|구급|구조|전화|안전|상황|불러|연결|눌러)")
_ALONE = re.compile(r"(?:에|로|를|을|가|는)?(?!\w)")
# Numbers that are part of a name, and said digit by digit.
_IN_NAME = re.compile("88 ?(?:올림픽|고속|대로|도로|서울)")
_LENGTHS = ("높이", "폭", "너비", "길이", "깊이", "거리", "전방", "약", "제한")
_VEHICLES = ("차", "차량", "버스", "택시", "트럭")
# 제 is the prefix of ordinals, which takes Sino-Korean numerals, unless it ends one of these.
_WORDS_IN_JE = ("어제", "이제", "그제", "문제", "국제", "경제", "결제", "실제")
_AFTER_JE = re.compile(r"(?<=\b제)|(?<=\b제 )(?!\d+ ?시)")


def _plain(written: str) -> str:
    """A number with no counter to mind."""
    whole, _, fraction = written.replace(",", "").partition(".")
    said = one_by_one(whole) if len(whole) > 1 and int(whole[0]) == 0 else sino(whole)
    return f"{said} 점 {one_by_one(fraction, '영')}" if fraction else said


def _counted(written: str, counter: str) -> str:
    """A number as it is said before `counter`."""
    if not written.isdecimal() or len(written) > 2:
        return _plain(written)
    number = int(written)
    if counter == "월":
        return MONTHS.get(number) or sino(written)
    if number == 1 and counter in ("번째", "째"):
        return ORDINALS[1]
    if counter == "째" and 0 < number < len(NATIVE_ONES):
        return ORDINALS.get(number) or native(number)
    if 0 < number <= NATIVE.get(counter, 0):
        return native(number)
    return sino(written) if counter in ("일", "시") else _plain(written)


def _follows(words: tuple[str, ...], text: str, at: int) -> bool:
    return text.endswith(words, 0, at - text.endswith(" ", 0, at))


def _counter_at(text: str, at: int) -> re.Match[str] | None:
    """After a space, only a whole word counts: the 시 of 427 시청 is no counter."""
    found = _COUNTER.match(text, at)
    if found and found[1]:
        end = found.end()
        if text[end : end + 1].isalpha() and not CLINGING.match(text, end):
            return None
    return found


def _class_of(counter: re.Match[str], written: str, start: int) -> str:
    """The counter whose numerals to use, or "" for plain Sino-Korean ones."""
    text, word, end = counter.string, counter[2], counter.end()
    if _AFTER_JE.match(text, start):
        return ""
    if word == "번" and REPEATED.match(text, end):
        return "개"
    # 20대 is an age, and 3대 2 a score.
    is_age = written[1:] == "0" and not _follows(_VEHICLES, text, start)
    if word == "대" and (is_age or text[end : end + 2].strip()[:1].isdecimal()):
        return ""
    return word


def _quantity(text: str, start: int, end: int) -> list[Piece]:
    """The number at `text[start:end]`, with its unit or counter."""
    written = text[start:end]
    glued = text.endswith("제", 0, start) and not text.endswith(_WORDS_IN_JE, 0, start)
    if not glued and (multiplier := _MULTIPLIER.match(text, end)):
        bare = written == "1" and multiplier[0][0] in "십백천만"
        said = ("" if bare else _plain(written)) + multiplier[0]
        return [Piece(start, multiplier.end(), said), *_unit(text, multiplier.end())]
    if counter := _counter_at(text, end):
        said = _counted(written, _class_of(counter, written, start))
        # 로 and 가 are particles, unless the number is inside a name such as 종로3가.
        is_particle = counter[2] in ("로", "가", "과") and not text[start - 1 : start].isalpha()
        word = piece(counter, 2, counter[2], glued=is_particle or counter[2] in ("월", "째"))
        return [Piece(start, end, said, glued), word]
    padded_minutes = len(written) == 2 and text.startswith(("분", "초"), end)
    said = sino(written) if padded_minutes else _plain(written)
    return [Piece(start, end, said, glued), *_unit(text, end)]


def _unit_name(written: str) -> str | None:
    """One letter is a unit only in its own case: 5g is a weight, 5G a network."""
    return UNITS.get(written) or (UNITS.get(written.lower()) if written[1:] else None)


def _unit(text: str, at: int) -> list[Piece]:
    found = _UNIT.match(text, at)
    said = found and _unit_name(found[1])
    return [piece(found, 1, said)] if found and said else []


def _number(found: re.Match[str]) -> list[Piece]:
    if _IN_NAME.match(found.string, found.start()) or (found[0] in HOTLINES and _is_dialled(found)):
        return [piece(found, 0, one_by_one(found[0]))]
    return _quantity(found.string, *found.span())


def _is_dialled(found: re.Match[str]) -> bool:
    """119에 전화해 holds a phone number, but 테헤란로 119 a house's."""
    text, (start, end) = found.string, found.span()
    after_road = _follows(_ROAD, text, start)
    return bool(_CALL.match(text, end) or (_ALONE.match(text, end) and not after_road))


def _range(found: re.Match[str]) -> list[Piece]:
    """3~4시 gives 세 시에서 네 시, and 3~5km gives 삼에서 오 킬로미터."""
    text = found.string
    upper = _quantity(text, *found.span(3))
    counter = _counter_at(text, found.end())
    word = _class_of(counter, found[3], found.start()) if counter else ""
    lower = _counted(found[1], word)
    if counter and (word == "월" or lower != _plain(found[1])):
        lower += counter[2] if word == "월" else f" {counter[2]}"
    return [piece(found, 1, lower), piece(found, 2, "에서", glued=True), *upper]


def _hyphenated(found: re.Match[str]) -> list[Piece]:
    """A range before a counter or unit (3-4개); otherwise a lot or a label (123-4, 7-1번)."""
    text, end = found.string, found.end()
    label = _LABEL.match(text, end)
    counter = _counter_at(text, end)
    measured = text.startswith(("분", "초", "년", "주", "층", "원", "만", "월", "일"), end)
    if not label and (measured or _unit(text, end) or (counter and counter[2] in NATIVE)):
        return _range(found)
    is_lot = not label or text.startswith("번지", label.end() - 1)
    return [
        piece(found, 1, _plain(found[1])),
        piece(found, 2, "의" if is_lot else "다시", glued=is_lot),
        piece(found, 3, _plain(found[3])),
    ]


def _phone(found: re.Match[str]) -> list[Piece]:
    """Digit by digit, a word for each group."""
    return [
        Piece(
            found.start() + group.start(),
            found.start() + group.end(),
            "플러스" if group[0] == "+" else one_by_one("".join(filter(str.isdecimal, group[0]))),
        )
        for group in re.finditer(r"\+|\(?\d+\)?[^\d(]?", found[0])
    ]


def _date(found: re.Match[str]) -> list[Piece]:
    return [piece(found, "year", f"{sino(found['year'][:-1])} 년"), *_month_and_day(found)]


def _month_and_day(found: re.Match[str]) -> list[Piece]:
    month, day = (found[name].strip(" ./-일") for name in ("month", "day"))
    return [
        piece(found, "month", _counted(month, "월") + "월"),
        piece(found, "day", f"{sino(day)} 일"),
    ]


def _clock(found: re.Match[str]) -> list[Piece]:
    hour = f"{_counted(found[1], '시')} 시"
    rest = [
        (group, f"{sino(found[group][1:])} {unit}")
        for group, unit in ((2, "분"), (3, "초"))
        if found[group] and int(found[group][1:])
    ]
    pieces = [piece(found, 1, hour), *(piece(found, group, said) for group, said in rest)]
    return [*pieces[:-1], pieces[-1]._replace(end=found.end())]


def _ratio(found: re.Match[str]) -> list[Piece]:
    return [piece(found, 1, _plain(found[1])), piece(found, 2, "대")]


def _fraction(found: re.Match[str]) -> list[Piece]:
    said = f"{sino(found[2])}분의 {sino(found[1])}"
    return [piece(found, 0, said), *_unit(found.string, found.end())]


def _anniversary(found: re.Match[str]) -> list[Piece]:
    """6·25 gives 육이오, and 3·1절 gives 삼일절."""
    month, day = found[1], found[2]
    said = sino(month) + (sino(day) if day in ("10", "12") else one_by_one(day))
    return [piece(found, 0, said + (found[3] or ""))]


def _dotted(found: re.Match[str]) -> list[Piece]:
    """A version or a network address."""
    return [piece(found, 0, " 점 ".join(map(_plain, found[0].split("."))))]


def _money(found: re.Match[str]) -> list[Piece]:
    amount = _quantity(found.string, *found.span(2))[0]
    return [Piece(found.start(), amount.end, f"{amount.said} {CURRENCIES[found[1]]}")]


def _sign(found: re.Match[str]) -> list[Piece]:
    is_cold = found[2] and not _follows(("영하",), found.string, found.start())
    minus = "영하" if is_cold else "마이너스"
    return [piece(found, 1, {"+": "플러스", "±": "플러스마이너스"}.get(found[1], minus))]


def _speed(found: re.Match[str]) -> list[Piece]:
    """60km/h gives 시속 육십 킬로미터."""
    per, unit = ("시속", "킬로미터") if found[2].lower().endswith("h") else ("초속", "미터")
    said_already = _follows((per,), found.string, found.start())
    amount = _plain(found[1]) if said_already else f"{per} {_plain(found[1])}"
    return [piece(found, 1, amount), piece(found, 2, unit)]


def _said(text: str) -> str:
    return rewrite(text, lambda part: scan(part, _RATE_START, RULES), CLINGING).text


def _rate(found: re.Match[str]) -> list[Piece]:
    """1,650원/L gives 리터당 천육백오십 원, and 500원/10분 gives 십 분당 오백 원."""
    amount, count, per = found["amount"], found["count"], found["per"]
    unit = _unit_name(per)
    said = PER.get(per) or (unit and f"{unit}당")
    if count:  # 3km/10분 is a distance and a time, and no rate
        is_price = amount[0] in CURRENCIES or amount.endswith(tuple(CURRENCIES.values()))
        said = f"{_said(count + per)}당" if is_price and (unit or not per.isascii()) else None
    if not said or found[0].lower().endswith("km/l"):  # which is a unit of its own
        return []
    said_already = _follows((said,), found.string, found.start())
    return [piece(found, 0, _said(amount) if said_already else f"{said} {_said(amount)}")]


def _company(found: re.Match[str]) -> list[Piece]:
    is_length = _follows(_LENGTHS, found.string, found.start())
    return [] if is_length else [piece(found, 0, "쓰리엠")]


_MONTH, _DAY = r"(?:1[0-2]|0?[1-9])", r"(?:3[01]|[12]\d|0?[1-9])"
_GAP = f"[{DASHES}. ]"
_AREA_CODE = rf"(?:\+\d{{1,3}}{_GAP}?\d{{1,2}}{_GAP}|\(?0\d{{1,3}}(?:\) ?|{_GAP}))"
_YEAR = r"(?P<year>[12]\d{3}[-./]) ?"
_EVENT = "절|운동|전쟁|사변|민주|혁명|광복|묘지|기념"
# Before these words a decimal may be a rating, so they count only after a day of history.
_HISTORIC = either(words("2.28 3.1 3.15 4.3 4.19 5.16 5.18 6.10 6.15 6.25 8.15 12.12"))
_MEMORIAL = either(
    words("""
        참전 전적 전투 전사 전몰 격전 동란 납북 피난 국립 추모 위령 희생 유공 평화 자유 의거 항쟁
        사건 학생 만세 독립 해방 공원 광장 묘역 탑 때 당시
    """)
)
_SUM = rf"{NUMBER}(?:[십백천만억]{{1,2}}(?: ?{NUMBER})?){{0,3}}"
_ANY_UNIT = f"(?i:{either(UNITS)})"
_COUNTED = either([*CURRENCIES.values(), "명", "대", "회", "개", "건", "리터", "킬로", "톤"])
_AMOUNT = (
    rf"[{''.join(CURRENCIES)}] ?{_SUM}|{_SUM}(?:[{TILDES}]{_SUM})? ?(?:{_COUNTED}|{_ANY_UNIT})"
)
_PER = rf"(?P<count>{NUMBER})?(?P<per>{_ANY_UNIT}|{either(PER)})(?=(?!\w)|{CLINGING.pattern})"
_PATTERNS = (
    (rf"{_AREA_CODE}\d{{3,4}}{_GAP}\d{{4}}(?!\d)", _phone),
    (rf"(?:1[5-8]\d\d|\d{{3}})[{DASHES}]\d{{4}}(?![\d년호]|번지)", _phone),
    (rf"{_YEAR}(?P<month>{_MONTH}[-./]) ?(?P<day>{_DAY}(?:일|\.(?= ))?)(?!\d)", _date),
    (r"(2[0-4]|[01]?\d)(:[0-5]\d)(:[0-5]\d)?(?!\d)", _clock),
    (r"(\d+)( ?: ?)(?=\d)", _ratio),
    (r"([1-9]\d?)/([2-9]|10{1,3})(?![\d/])", _fraction),
    (rf"(?P<month>{_MONTH}/)(?P<day>{_DAY})(?![\d/])", _month_and_day),
    (rf"({_MONTH})(?:[·ㆍ‧・]|\.(?=\d\d? ?(?:{_EVENT})))({_DAY})(?!\d)(절)?", _anniversary),
    (rf"(?={_HISTORIC} ?{_MEMORIAL})(\d+)\.(\d+)(절)?", _anniversary),
    (r"\d+(?:\.\d+){2,}", _dotted),
    (rf"({NUMBER}) ?((?i:km/h|kph|m/s))(?![A-Za-z])", _speed),
    (rf"(?=[^/]{{1,40}}/)(?P<amount>{_AMOUNT}) ?/ ?{_PER}", _rate),
    (r"3M(?![A-Za-z\d²³])", _company),
    (rf"([{''.join(CURRENCIES)}]) ?({NUMBER})", _money),
    (rf"(?<![\w%)])([{DASHES}+±])(?=\d(?:[\d.]{{0,6}} ?(°|도))?)", _sign),
    (rf"({NUMBER})( ?[{TILDES}] ?)({NUMBER})(?![\d:/])", _range),
    (rf"({NUMBER})([{DASHES}])({NUMBER})", _hyphenated),
    (NUMBER, _number),
)  # fmt: skip
RULES: list[Rule] = [(re.compile(pattern), read) for pattern, read in _PATTERNS]
