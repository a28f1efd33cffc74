"""English numerals, from digits to words by the Unicode CLDR's rules, and back."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

LONGEST_NAMED = 15
SCALES = {"hundred": 100, "thousand": 1000}


@cache
def _engine() -> "RbnfEngine":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language("en")


def _spelled(number: int, rules: str) -> str:
    return "".join(_engine().iter_format_number(number, ruleset_name=rules)).replace("-", " ")


def one_by_one(digits: str) -> str:
    return " ".join(_spelled(int(digit), "spellout-numbering") for digit in digits)


def cardinal(digits: str) -> str:
    """A number too large to have an everyday name is read digit by digit."""
    too_long = len(digits) > LONGEST_NAMED
    return one_by_one(digits) if too_long else _spelled(int(digits), "spellout-numbering")


def ordinal(digits: str) -> str:
    too_long = len(digits) > LONGEST_NAMED
    return one_by_one(digits) if too_long else _spelled(int(digits), "spellout-ordinal")


def in_pairs(digits: str) -> str:
    """As years and house numbers are read: 1905 gives nineteen oh five."""
    return _spelled(int(digits), "spellout-numbering-year")


@cache
def number_words() -> dict[str, int]:
    """Each word of a numeral, cardinal or ordinal, and its value."""
    values = [*range(20), *range(20, 100, 10)]
    words = {spell(str(value)): value for value in values for spell in (cardinal, ordinal)}
    return words | SCALES | {"oh": 0}


def in_digits(words: Sequence[str]) -> str:
    """Words of `number_words` as digits. Groups run together: four twenty seven is 427."""
    groups: list[int] = []
    room = 0  # A value below this fills the zeros that end the last group.
    for word in words:
        value = number_words()[word]
        if word in SCALES and groups and 0 < groups[-1] % 1000 < value:
            groups[-1] += groups[-1] % 1000 * (value - 1)
        elif 0 < value < room:
            groups[-1] += value
        else:
            groups.append(value)
        room = value if word in SCALES else 10 if value >= 20 else 0
    return "".join(map(str, groups))
