"""The other vowels that the standard permits (articles 4, 5 and 22)."""

from collections.abc import Iterator
from itertools import product

from .hangul import VOWEL_IDS, split

# Choices multiply, so a long text would have more than anyone can use.
MAX_PRONUNCIATIONS = 32
# Article 5: before a last 의, these make it a noun's own syllable and not the particle.
NOUNS_IN_UI = (
    "주의",
    "회의",
    "강의",
    "협의",
    "합의",
    "논의",
    "동의",
    "문의",
    "정의",
    "토의",
    "건의",
    "결의",
)
PRONOUNS = ("나의", "너의", "저의", "그의")
# Article 22.
GLIDING = ("되어", "되었", "피어", "피었", "이오", "니오")
_GLIDED = {"ㅓ": "ㅕ", "ㅗ": "ㅛ"}
_IS_VOWEL = frozenset(VOWEL_IDS.values())


def vowel_variants(letters: str, ids: bytes) -> Iterator[bytes]:
    """`ids`, which say `letters`, and then each permitted way of changing their vowels."""
    syllables = (at for at, letter in enumerate(letters) if letter >= "가")
    options = [
        [each, *(VOWEL_IDS[vowel] for vowel in _other_vowels(letters, next(syllables)))]
        if each in _IS_VOWEL
        else [each]
        for each in ids
    ]
    return map(bytes, product(*options))


def _other_vowels(letters: str, at: int) -> str:
    onset, vowel, _ = split(letters[at])
    pair = letters[at - 1 : at + 1] if at else ""
    if vowel == "ㅚ":
        return "ㅞ"
    if vowel == "ㅖ" and onset not in "ㅇㄹ":
        return "ㅔ"
    if pair in GLIDING:
        return _GLIDED[vowel]
    if letters[at] == "의" and pair >= "가":
        return "ㅔ" if _is_particle(letters, at) else "ㅣ"
    return ""


def _is_particle(letters: str, at: int) -> bool:
    pair = letters[at - 1 : at + 1]
    ends_word = letters[at + 1 : at + 2] < "가"
    after_two_syllables = at >= 2 and letters[at - 2] >= "가"
    return ends_word and (pair in PRONOUNS or (after_two_syllables and pair not in NOUNS_IN_UI))
