"""Korean addresses and place names with their numbers in digits, as a map search wants them.

Spaces are not trusted, so numerals are found in the text without them, by what stands around
them. A space only tips the balance where a syllable could belong to the name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .numerals import SINO_PATTERN, sino_value

_NUMERAL = (
    rf"(?:(?=[일이삼사오육칠팔구십백천]){SINO_PATTERN}(?<=[일이삼사오육칠팔구십백천])|\d{{1,5}})"
)
_SMALL = r"(?:[이삼사]?십[일이삼사오육칠팔구]?|[일이삼사오육칠팔구]|\d{1,2})"
_LOT = rf"{_NUMERAL}(?:(?:의|다시|-){_NUMERAL})?"
_END = r"(?=$|번지|앞|근처|부근|건물|지하|\d)"
_DISTRICT = "(?:[동리가산]|[읍면])"


class Form(NamedTuple):
    """`pattern` finds a number, and its word if it has one; `layout` writes the two."""

    pattern: str
    layout: str
    doubtful: bool = False
    """Whether names often hold such syllables."""


FORMS = (
    Form(rf"(?<=.로)(?P<n>{_NUMERAL})(?P<word>번?[가나다라마바]?길)", "{n}{word} ", doubtful=True),
    Form(rf"(?P<n>{_NUMERAL})(?P<word>번[가나다라마바]?길)", "{n}{word} "),
    Form(rf"(?P<n>{_SMALL}(?:(?:의|다시|-){_SMALL})?)번(?P<word>출구|출입구|게이트|승강장|입구)", " {n}번 {word}"),
    Form(rf"(?P<n>{_NUMERAL})번(?P<word>국도|지방도|고속도로|고속국도|도로|버스)", " {n}번 {word}"),
    Form(rf"(?P<n>{_LOT})(?P<word>번지)", " {n}{word}"),
    Form(rf"(?P<n>{_SMALL})(?P<word>호선|호터널)", " {n}{word} "),
    Form(rf"(?<=제)(?P<n>{_SMALL})(?P<word>여객|터미널|주차장|순환|경인|중부|자유로|공영|캠퍼스|청사|공장|터널)", "{n}{word}"),
    Form(r"(?<=.[로동])(?P<n>[일이삼사오육칠팔])(?P<word>가)(?=$|역|[일이삼사오육칠팔구십백천\d])", "{n}{word}"),
    Form(rf"(?<=..)(?P<n>{_SMALL})(?P<word>단지)", " {n}{word}", doubtful=True),
    Form(rf"(?<=..)(?P<n>{_NUMERAL})(?P<word>동|층|호)(?=$|주민|행정|{_NUMERAL}(?:호|번지|$))", " {n}{word}", doubtful=True),
    Form(rf"(?<=.[로길])(?P<n>{_LOT})(?P<word>){_END}", " {n}", doubtful=True),
    Form(rf"(?<=.{_DISTRICT})(?P<n>{_LOT})(?P<word>){_END}", " {n}", doubtful=True),
)  # fmt: skip
_PATTERNS = [re.compile(form.pattern) for form in FORMS]
_STARTS = re.compile(r"[일이삼사오육칠팔구십백천]|(?<!\d)\d")


def canonical_address(text: str) -> str:
    """테헤란로 사백이십칠 gives 테헤란로 427. What is not a number keeps its letters and spaces."""
    words = text.split()
    solid = "".join(words)
    word_starts, at = set(), 0
    for word in words:
        word_starts.add(at)
        at += len(word)

    def as_written(start: int, end: int) -> str:
        return "".join(" " * (at in word_starts) + solid[at] for at in range(start, end))

    pieces, done = [], 0
    for found, form in _numbers(solid, word_starts):
        number = form.layout.format(n=_in_digits(found["n"]), word=found["word"])
        pieces += [as_written(done, found.start()), number]
        done = found.end()
    return " ".join("".join([*pieces, as_written(done, len(solid))]).split())


def _numbers(solid: str, word_starts: set[int]) -> Iterator[tuple[re.Match[str], Form]]:
    done = 0
    for start in _STARTS.finditer(solid):
        for pattern, form in zip(_PATTERNS, FORMS, strict=True):
            found = pattern.match(solid, start.start()) if start.start() >= done else None
            if found and _is_number(
                found, form, word_starts, follows_number=0 < done == found.start()
            ):
                yield found, form
                done = found.end()


def _is_number(
    found: re.Match[str], form: Form, word_starts: set[int], follows_number: bool
) -> bool:
    """Whether the syllables are a number, and not a name's own as in 구로구, 신사동 or 인천 십 번."""
    start, end = found.span("n")
    numeral, solid = found["n"], found.string
    begins_word = start in word_starts
    if numeral[0].isdecimal() or follows_number:
        return True
    after_road = solid.endswith(("로", "길", "동", "리", "역"), 0, start)
    if not begins_word and not after_road and start + 1 in word_starts and end > start + 1:
        return False
    if not form.doubtful:
        return True
    if len(numeral) > 1:
        return begins_word or after_road or len(numeral) > 2
    if solid.endswith(("로", "길"), 0, start):
        return found["word"] not in ("동", "호") and (
            numeral not in "구천백" or begins_word or bool(found["word"])
        )
    return (
        begins_word
        and (end in word_starts or end == len(solid))
        and not solid.endswith(("시", "구", "군"), 0, start)
    )


def _in_digits(numeral: str) -> str:
    parts = re.split("의|다시|-", numeral)
    return "-".join(part if part.isdecimal() else str(sino_value(part)) for part in parts)
