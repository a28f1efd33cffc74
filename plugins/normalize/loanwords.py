"""English words in Hangul, by the rules for English of 외래어 표기법 (chapter 3, section 1)."""

import unicodedata
from functools import cache

from ...pipeline.protocols import Phonemizer
from ...pipeline.registry import PARTS
from .tables import table

# An open syllable for each vowel; the second syllable of a diphthong follows it.
VOWELS = table("""
    AA=아 AE=애 AH=어 AO=오 AW=아우 AY=아이 EH=에 ER=어 EY=에이 IH=이 IY=이 OW=오 OY=오이 UH=우
    UW=우
""")
# American vowels that Korean custom reads by their letter.
BY_LETTER = table("AAo=오 AHi=이 AHe=에 IHe=에")
GLIDED = {
    "Y": table("아=야 애=얘 어=여 에=예 오=요 우=유 이=이"),
    "W": table("아=와 애=왜 어=워 에=웨 오=워 우=우 이=위"),
}
# Each consonant as it is written where no vowel follows.
CONSONANTS = table("""
    B=브 CH=치 D=드 DH=드 F=프 G=그 HH=흐 JH=지 K=크 L=르 M=므 N=느 NG=응 P=프 R=르 S=스 SH=시 T=트
    TH=스 V=브 Z=즈 ZH=지 W=우 Y=이
""")
# Conjoining jamo, so that NFC closes the syllable before them.
SONORANT_CODAS = {"L": "\u11af", "M": "\u11b7", "N": "\u11ab", "NG": "\u11bc"}
STOP_CODAS = {"P": "\u11b8", "T": "\u11ba", "K": "\u11a8"}
SHORT_VOWELS = ("AA", "AE", "AH", "EH", "IH", "UH")


@cache
def _english() -> Phonemizer:
    phonemizer: Phonemizer = PARTS.load("english_g2p")()
    return phonemizer


def transcribe(word: str) -> str:
    """A lower-case English word in Hangul: bridge gives 브리지."""
    english = _english()
    ids, offsets = english.phonemize(word)
    sounds = ["", *(english.inventory[each] for each in ids), ""]
    jamo = ""
    for at, offset in enumerate(offsets, 1):
        before, sound, after = sounds[at - 1 : at + 2]
        if sound in VOWELS:
            vowel = _vowel(before, sound, after, word, offset)
            jamo += _syllable(sounds[max(at - 2, 0)], before, vowel)
        elif after not in VOWELS:
            jamo += _closing(jamo, before, sound, after)
        elif sound == "NG" or (sound == "L" and before not in ("M", "N")):
            jamo += SONORANT_CODAS[sound] if _is_open(jamo) else ""
    return unicodedata.normalize("NFC", jamo)


def _decomposed(syllables: str) -> str:
    return unicodedata.normalize("NFD", syllables)


def _is_open(jamo: str) -> bool:
    return "\u1161" <= jamo[-1:] <= "\u1175"


def _carries_glide(consonant: str, glide: str) -> bool:
    """Article 9: [j] joins any consonant before it, and [w] only [k], [g] and [h]."""
    if glide == "W":
        return consonant in ("K", "G", "HH")
    return glide == "Y" and consonant in CONSONANTS and consonant != "NG"


def _vowel(before: str, sound: str, after: str, word: str, at: int) -> str:
    """The open syllables that write the vowel at `word[at]`."""
    is_syllabic_l = after == "L" and word[at - 1 : at + 1] == "le"
    is_syllabic_n = before in ("T", "D", "S", "Z", "V") and word[at : at + 3] in ("en", "on")
    if sound == "AH" and (is_syllabic_l or is_syllabic_n):
        return "으"
    if (before, sound) == ("AW", "ER"):
        return "워"
    if after == "R" or word.startswith("ion", at):
        return VOWELS[sound]
    written = BY_LETTER.get(sound + word[at], VOWELS[sound])
    return written[0] if (sound, after) == ("AW", "ER") else written


def _syllable(earlier: str, before: str, vowel: str) -> str:
    first, rest = vowel[0], vowel[1:]
    if before in GLIDED or before == "SH":
        first = GLIDED.get(before, GLIDED["Y"]).get(first, first)
    onset = earlier if _carries_glide(earlier, before) else "R" if before == "ER" else before
    return _decomposed(CONSONANTS.get(onset, "으"))[0] + _decomposed(first + rest)[1:]


def _closing(jamo: str, before: str, sound: str, after: str) -> str:
    """A consonant with no vowel after it."""
    if _carries_glide(sound, after) or (sound, after) in (("T", "S"), ("D", "Z")):
        return ""
    if sound == "R" and before in VOWELS:  # Article 6.
        return "" if before == "AA" or (before == "AO" and after) else _decomposed("어")
    if sound in SONORANT_CODAS:  # Articles 5 and 6.
        carrier = "" if _is_open(jamo) else _decomposed("르" if before == "L" else "으")
        return carrier + SONORANT_CODAS[sound]
    if (before, sound) == ("T", "S"):  # Article 4.
        return _decomposed("츠")
    if sound in STOP_CODAS and before in SHORT_VOWELS and after not in ("L", "R", "M", "N"):
        return STOP_CODAS[sound]  # Article 1.
    return _decomposed(CONSONANTS[sound])
