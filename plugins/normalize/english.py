"""The English normalizer."""

import re
from collections.abc import Iterator
from typing import Any

from ...pipeline.speech import Spoken
from .english_numerals import cardinal, in_pairs, one_by_one, ordinal
from .english_slots import canonical_address, parse_time
from .rewriting import Piece, Rule, piece, rewrite, scan
from .tables import NUMBER, either, table

# Singular and plural.
UNITS = table("""
    mph=mile_per_hour/miles_per_hour km/h=kilometer_per_hour/kilometers_per_hour mi=mile/miles
    km=kilometer/kilometers m=meter/meters ft=foot/feet yd=yard/yards min=minute/minutes
    mins=minute/minutes hr=hour/hours hrs=hour/hours kg=kilogram/kilograms lb=pound/pounds
    lbs=pound/pounds gal=gallon/gallons %=percent/percent °=degree/degrees
    °f=degree_fahrenheit/degrees_fahrenheit °c=degree_celsius/degrees_celsius $=dollar/dollars
    €=euro/euros £=pound/pounds
""")
# St and Dr each stand for two words, so the dictionary's two pronunciations are left to say them.
ABBREVIATIONS = table("""
    ave=avenue blvd=boulevard rd=road ln=lane hwy=highway fwy=freeway pkwy=parkway expy=expressway
    rte=route mt=mount apt=apartment intl=international &=and @=at
""")
_ABBREVIATION = rf"(?<![\w'])(?i:{either(ABBREVIATIONS)})(?![\w'])|&"
_UNIT = re.compile(f" ?((?i:{either(UNITS.keys() - set('$€£'))}))(?![A-Za-z])")
_NEEDS_READING = re.compile(rf"[^A-Za-z ,.?!']|{_ABBREVIATION}")
_HALF_OF_DAY = re.compile(r" ?([AaPp][Mm])\b")
_CLINGING = re.compile(r"s\b")


class EnglishNormalizer:
    """Writes numbers, units and street abbreviations as words."""

    def normalize(self, text: str) -> Spoken:
        if not _NEEDS_READING.search(text):
            return Spoken.unchanged(text)
        return rewrite(text, _pieces, _CLINGING)

    def canonical(self, text: str, kind: str) -> str | dict[str, Any] | None:
        """An `address` with its numbers in digits, or a `time` as fields; else None."""
        if kind == "time":
            return parse_time(self.normalize(text).text)
        return canonical_address(text) if kind == "address" else None


def _pieces(text: str) -> Iterator[Piece]:
    return scan(text, _NEEDS_READING, _RULES)


def _plain(written: str) -> str:
    whole, _, fraction = written.replace(",", "").partition(".")
    said = one_by_one(whole) if len(whole) > 1 and int(whole[0]) == 0 else cardinal(whole)
    return f"{said} point {one_by_one(fraction)}" if fraction else said


def _unit_name(unit: str, amount: str) -> str:
    return UNITS[unit].split("/")[amount != "1"]


def _number(found: re.Match[str]) -> list[Piece]:
    written = found[0]
    unit = _UNIT.match(found.string, found.end())
    if unit and unit[1].lower() in UNITS:
        name = _unit_name(unit[1].lower(), written)
        return [piece(found, 0, _plain(written)), piece(unit, 1, name)]
    if written.isdecimal() and len(written) == 4 and int(written[0]):
        return [piece(found, 0, in_pairs(written))]
    return [piece(found, 0, _plain(written)), *_half_of_day(found)]


def _money(found: re.Match[str]) -> list[Piece]:
    currency, amount, cents = found.groups()
    said = f"{_plain(amount)} {_unit_name(currency, amount)}"
    return [piece(found, 0, f"{said} {cardinal(cents)}" if cents and int(cents) else said)]


def _clock(found: re.Match[str]) -> list[Piece]:
    hour, minute = cardinal(found[1]), int(found[2][-2:])
    half = _half_of_day(found)
    if not minute:
        return [piece(found, 0, hour if found[3] else f"{hour} o'clock"), *half]
    said = cardinal(str(minute))
    return [piece(found, 1, hour), piece(found, 2, said if minute > 9 else f"oh {said}"), *half]


def _half_of_day(number: re.Match[str]) -> list[Piece]:
    """Written with full stops, since "am" is a word."""
    found = _HALF_OF_DAY.match(number.string, number.end())
    return [piece(found, 1, f"{found[1][0].lower()}.m.")] if found else []


def _decade(found: re.Match[str]) -> list[Piece]:
    return [piece(found, 0, in_pairs(found[1]).removesuffix("y") + "ies")]


def _phone(found: re.Match[str]) -> list[Piece]:
    return [piece(found, 0, one_by_one("".join(filter(str.isdecimal, found[0]))))]


def _abbreviation(found: re.Match[str]) -> list[Piece]:
    said = ABBREVIATIONS.get(found[0].lower())
    return [piece(found, 0, said)] if said else []


_RULES: list[Rule] = [
    (re.compile(r"(?:\(\d{3}\) ?|\d{3}[-.])?\d{3}-\d{4}(?!\d)"), _phone),
    (
        re.compile(r"(2[0-4]|[01]?\d)( ?: ?[0-5]\d)(?!\d)(?=( ?(?i:[ap]\.? ?m\b|o.?clock))?)"),
        _clock,
    ),
    (re.compile(r"([$€£]) ?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d\d))?(?!\.?\d)"), _money),
    (re.compile(r"(\d+)(?i:st|nd|rd|th)\b"), lambda found: [piece(found, 0, ordinal(found[1]))]),
    (re.compile(r"(?<!\w)[-−](?=\d)"), lambda found: [piece(found, 0, "minus")]),
    (re.compile(r"#(?=\d)"), lambda found: [piece(found, 0, "number")]),
    (re.compile(r"((?:19|20)?[2-9]0)'?s\b"), _decade),
    (re.compile(NUMBER), _number),
    (re.compile(_ABBREVIATION), _abbreviation),
]
