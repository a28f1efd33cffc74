"""How unlike two phonemes sound to a recogniser in noise, from how they are made."""

from collections.abc import Mapping, Sequence
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ACROSS_CLASSES = 2.0
SLIGHT = 0.1
PHONATION = 0.3
GLIDE = 0.3
# Manners that noise confuses; any other two are UNRELATED_MANNERS apart.
MANNERS = {
    frozenset(pair.split()): distance
    for pair, distance in {
        "stop affricate": 0.45, "affricate fricative": 0.4, "stop fricative": 0.55,
        "stop nasal": 0.55, "stop liquid": 0.6, "nasal liquid": 0.45, "liquid glide": 0.45,
    }.items()
}  # fmt: skip
UNRELATED_MANNERS = 0.8
LIPS, TEETH, RIDGE, PALATE, VELUM, GLOTTIS = 0.0, 0.5, 1.0, 1.2, 2.0, 2.5


class Consonant(NamedTuple):
    manner: str
    place: float
    phonation: str = "plain"
    coda: bool = False


class Vowel(NamedTuple):
    """The tongue's position, scaled so that neighbouring vowels lie about 0.45 apart."""

    back: float
    low: float
    glide: str = ""


Features = Mapping[str, Consonant | Vowel]


def _series(symbols: str, manner: str, place: float, phonations: str) -> dict[str, Consonant]:
    pairs = zip(symbols.split(), phonations.split(), strict=False)
    return {symbol: Consonant(manner, place, phonation) for symbol, phonation in pairs}


_I, _E, _AE, _A = (0.0, 0.0), (0.12, 0.43), (0.16, 0.52), (0.55, 0.82)
_EO, _O, _U, _EU = (0.8, 0.5), (1.12, 0.22), (0.9, -0.11), (0.48, 0.04)
_THREE_WAY = "plain tense aspirated"
KOREAN: Features = {
    **_series("g gg k", "stop", VELUM, _THREE_WAY),
    **_series("d dd t", "stop", RIDGE, _THREE_WAY),
    **_series("b bb p", "stop", LIPS, _THREE_WAY),
    **_series("j jj ch", "affricate", PALATE, _THREE_WAY),
    **_series("s ss", "fricative", RIDGE, _THREE_WAY),
    "h": Consonant("fricative", GLOTTIS), "r": Consonant("liquid", RIDGE),
    "n": Consonant("nasal", RIDGE), "m": Consonant("nasal", LIPS),
    "xg": Consonant("stop", VELUM, coda=True), "N": Consonant("nasal", VELUM, coda=True),
    "xd": Consonant("stop", RIDGE, coda=True), "xn": Consonant("nasal", RIDGE, coda=True),
    "xb": Consonant("stop", LIPS, coda=True), "xm": Consonant("nasal", LIPS, coda=True),
    "xl": Consonant("liquid", RIDGE, coda=True),
    "i": Vowel(*_I), "e": Vowel(*_E), "ae": Vowel(*_AE), "a": Vowel(*_A),
    "eo": Vowel(*_EO), "o": Vowel(*_O), "u": Vowel(*_U), "eu": Vowel(*_EU),
    "ye": Vowel(*_E, "y"), "yae": Vowel(*_AE, "y"), "ya": Vowel(*_A, "y"),
    "yeo": Vowel(*_EO, "y"), "yo": Vowel(*_O, "y"), "yu": Vowel(*_U, "y"),
    "wi": Vowel(*_I, "w"), "we": Vowel(*_E, "w"), "oe": Vowel(*_E, "w"), "wae": Vowel(*_AE, "w"),
    "wa": Vowel(*_A, "w"), "wo": Vowel(*_EO, "w"), "ui": Vowel(*_I, "eu"),
}  # fmt: skip

_TWO_WAY = "plain voiceless"
ENGLISH: Features = {
    **_series("B P", "stop", LIPS, _TWO_WAY),
    **_series("D T", "stop", RIDGE, _TWO_WAY),
    **_series("G K", "stop", VELUM, _TWO_WAY),
    **_series("JH CH", "affricate", PALATE, _TWO_WAY),
    **_series("V F", "fricative", LIPS, _TWO_WAY),
    **_series("DH TH", "fricative", TEETH, _TWO_WAY),
    **_series("Z S", "fricative", RIDGE, _TWO_WAY),
    **_series("ZH SH", "fricative", PALATE, _TWO_WAY),
    "HH": Consonant("fricative", GLOTTIS, "voiceless"),
    "M": Consonant("nasal", LIPS), "N": Consonant("nasal", RIDGE), "NG": Consonant("nasal", VELUM),
    "L": Consonant("liquid", RIDGE), "R": Consonant("liquid", PALATE),
    "W": Consonant("glide", LIPS), "Y": Consonant("glide", PALATE),
    "IY": Vowel(*_I), "IH": Vowel(0.25, 0.2), "EH": Vowel(0.2, 0.55), "AE": Vowel(0.25, 0.9),
    "AH": Vowel(0.55, 0.45), "AA": Vowel(0.75, 0.85), "AO": Vowel(0.92, 0.72),
    "UH": Vowel(0.8, 0.15), "UW": Vowel(*_U), "ER": Vowel(0.55, 0.4, "r"),
    "EY": Vowel(0.1, 0.35, "y"), "AY": Vowel(*_A, "y"), "OY": Vowel(1.0, 0.55, "y"),
    "AW": Vowel(*_A, "w"), "OW": Vowel(0.95, 0.45, "w"),
}  # fmt: skip


def distance_table(inventory: Sequence[str], features: Features) -> NDArray[np.float32]:
    sounds = [features[symbol] for symbol in inventory]
    table = np.array([[_distance(one, other) for other in sounds] for one in sounds], np.float32)
    np.fill_diagonal(table, 0)
    return table


def _distance(one: Consonant | Vowel, other: Consonant | Vowel) -> float:
    if isinstance(one, Consonant) and isinstance(other, Consonant):
        distance = _consonant_distance(one, other)
    elif isinstance(one, Vowel) and isinstance(other, Vowel):
        glide = GLIDE * (one.glide != other.glide)
        distance = hypot(one.back - other.back, one.low - other.low) + glide
    else:
        return ACROSS_CLASSES
    return min(max(distance, SLIGHT), 1.0)


def _consonant_distance(one: Consonant, other: Consonant) -> float:
    apart = abs(one.place - other.place)
    if one.manner == other.manner:
        manner, place = 0.0, 0.4 + 0.04 * apart if apart else 0.0
    else:
        manner = MANNERS.get(frozenset((one.manner, other.manner)), UNRELATED_MANNERS)
        place = 0.3 * min(apart, 1.0)
    # Phonation is the first thing that noise hides, so it adds little once anything else differs.
    phonation = (one.phonation != other.phonation) * (
        PHONATION / 2 if manner or place else PHONATION
    )
    return manner + place + phonation + SLIGHT * (one.coda != other.coda)
