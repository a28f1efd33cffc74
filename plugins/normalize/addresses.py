"""Korean addresses and place names with their numbers in digits, as a map search wants them.

Spaces are not trusted, so numerals are found in the text without them, by what stands around
them. A space only tips the balance where a syllable could belong to the name.
"""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from .numerals import SINO_PATTERN, sino_value

_DIGIT = "[일이삼사오육칠팔구]"
_SYLLABLE = "[일이삼사오육칠팔구십백천]"
_NUMERAL = rf"(?:(?={_SYLLABLE}){SINO_PATTERN}(?<={_SYLLABLE})|\d{{1,5}})"
_SMALL = rf"(?:[이삼사]?십{_DIGIT}?|{_DIGIT}|\d{{1,2}})"
_DASH = "의|다시|-"
_LOT = rf"{_NUMERAL}(?:(?:{_DASH}){_NUMERAL})?"
_END = r"(?=$|앞|근처|부근|건물|지하)"
_STARTS = re.compile(rf"{_SYLLABLE}|(?<!\d)\d")


class Candidate(NamedTuple):
    """Syllables that spell a number, and how the speaker's text spaced them."""

    numeral: str
    before: str
    space_before: bool
    space_after: bool


def _always(_: Candidate) -> bool:
    return True


def _is_house(number: Candidate) -> bool:
    """After a road, all but the endings of 종로구 and 불로천."""
    if number.before in ("종로", "구로") and number.numeral == "구":
        return False
    return number.space_before or number.numeral not in ("구", "천", "백")


def _is_set_apart(number: Candidate) -> bool:
    """Where names often hold such syllables (신사동, 구로, 이천동), the number must stand out."""
    if number.numeral.endswith("천") or number.numeral in ("구", "백"):
        return False
    if len(number.numeral) > 1:
        return number.space_before or len(number.numeral) > 2
    return (
        number.space_before
        and number.space_after
        and not number.before.endswith(("시", "구", "군"))
    )


class Form(NamedTuple):
    """`pattern` finds a number and the word after it, and `layout` writes the two."""

    pattern: re.Pattern[str]
    layout: str
    accepts: Callable[[Candidate], bool]


def _form(
    before: str,
    numeral: str,
    word: str,
    layout: str,
    accepts: Callable[[Candidate], bool] = _always,
) -> Form:
    return Form(re.compile(f"(?<={before})({numeral})({word})"), layout, accepts)


FORMS = (
    _form(".로", _NUMERAL, "[가나다라마바]?길", "{}{} "),
    _form("", _NUMERAL, "번[가나다라마바]?길", "{}{} "),
    _form("", f"{_SMALL}(?:(?:{_DASH}){_SMALL})?", "번(?=출입?구|게이트|승강장|입구)", " {}{} "),
    _form("", _NUMERAL, "번(?=국도|지방도|고속도로|고속국도|도로|버스)", " {}{} "),
    _form("", _LOT, "번지", " {}{}"),
    _form("", _SMALL, "호선|호터널", " {}{} "),
    _form(
        "제",
        _SMALL,
        "여객|터미널|주차장|순환|경인|중부|영동|자유로|공영|캠퍼스|청사|공장|터널",
        "{}{}",
    ),
    _form(".[로동]", "[일이삼사오육칠팔]", rf"가(?=$|역|{_NUMERAL})", "{}{}"),
    _form("..", _SMALL, f"동(?=$|주민|행정|{_NUMERAL})", "{}{}", _is_set_apart),
    _form("..", _NUMERAL, f"(?:대로|번?로|(?<![이사])길)(?=$|{_NUMERAL})", "{}{}", _is_set_apart),
    _form("..", _NUMERAL, f"단지|(?:동|층|호)(?=$|{_NUMERAL})", " {}{}", _is_set_apart),
    _form(".[로길]", _LOT, _END, " {}{}", _is_house),
    _form(".[동리가산읍면]", _LOT, _END, " {}{}", _is_set_apart),
)


def canonical_address(text: str) -> str:
    """테헤란로 사백이십칠 gives 테헤란로 427. What is not a number keeps its letters and spaces."""
    words = text.split()
    solid = "".join(words)
    spaces = set(accumulate(map(len, words)))

    def as_written(start: int, end: int) -> str:
        return "".join(" " * (at in spaces) + solid[at] for at in range(start, end))

    pieces, done = [], 0
    for found, layout in _numbers(solid, spaces):
        pieces += [as_written(done, found.start()), layout.format(_in_digits(found[1]), found[2])]
        done = found.end()
    return " ".join("".join([*pieces, as_written(done, len(solid))]).split())


def _numbers(solid: str, spaces: set[int]) -> Iterator[tuple[re.Match[str], str]]:
    done = 0
    for start in (found.start() for found in _STARTS.finditer(solid)):
        if start < done or _ends_name(solid, start, spaces):
            continue
        for pattern, layout, accepts in FORMS:
            if found := pattern.match(solid, start):
                before = solid[max(start - 2, 0) : start]
                number = Candidate(found[1], before, start in spaces, found.end(1) in spaces)
                if found[1][0].isdecimal() or 0 < done == start or accepts(number):
                    yield found, layout
                    done = found.end()
                    break


def _ends_name(solid: str, at: int, spaces: set[int]) -> bool:
    """The 천 of 인천 십 번 버스: it closes a word, and another numeral opens the next."""
    closes_word = at > 0 and at not in spaces and at + 1 in spaces
    return closes_word and solid[at - 1] not in "로길동리역" and bool(_STARTS.match(solid, at + 1))


def _in_digits(numeral: str) -> str:
    parts = re.split(_DASH, numeral)
    return "-".join(part if part.isdecimal() else str(sino_value(part)) for part in parts)
