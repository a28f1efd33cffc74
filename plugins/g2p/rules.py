"""표준 발음법 (the Standard Pronunciation Rules, 2017): what happens where two syllables meet.

Nothing here knows words. What depends on the word arrives as a `change`, from the lexicon.
"""

from typing import NamedTuple

from .hangul import SILENT, split


def _table(keys: str, values: str) -> dict[str, str]:
    return dict(zip(keys, values, strict=True))


# Articles 9 to 11: the sound of a coda at the end of a word or before a consonant.
NEUTRAL = {"": ""} | {
    coda: sound
    for sound, codas in {
        "ㄱ": "ㄱㄲㅋㄳㄺ", "ㄴ": "ㄴㄵㄶ", "ㄷ": "ㄷㅅㅆㅈㅊㅌㅎ", "ㄹ": "ㄹㄼㄽㄾㅀ",
        "ㅁ": "ㅁㄻ", "ㅂ": "ㅂㅍㅄㄿ", "ㅇ": "ㅇ",
    }.items()
    for coda in codas
}  # fmt: skip
# Article 12: what is left of a coda that holds ㅎ, and what ㅎ makes of its neighbour.
WITHOUT_H = {"ㅎ": "", "ㄶ": "ㄴ", "ㅀ": "ㄹ"}
ASPIRATED = _table("ㄱㄷㅂㅈㅅ", "ㅋㅌㅍㅊㅆ")
# Article 14: a double coda keeps its first letter and hands the second on.
DOUBLE_CODAS = {
    "ㄳ": "ㄱㅆ", "ㄵ": "ㄴㅈ", "ㄺ": "ㄹㄱ", "ㄻ": "ㄹㅁ", "ㄼ": "ㄹㅂ",
    "ㄽ": "ㄹㅆ", "ㄾ": "ㄹㅌ", "ㄿ": "ㄹㅍ", "ㅄ": "ㅂㅆ",
}  # fmt: skip
# Articles 13 to 15: a particle, ending or suffix begins with one of these; any other begins a word.
GRAMMATICAL = frozenset(
    "이인일임입여였야요예에엔엘의은을음읍으아어았었오옵우워웠운울움애앤앨앰앱앴"
)
# Article 17: the suffix -이 or -히, with what may be fused to it, turns ㄷ and ㅌ into ㅈ and ㅊ.
PALATALIZING = frozenset("이인일임입여였히힌힐힘힙혀혔")
PALATAL = _table("ㄷㅌ", "ㅈㅊ")
# Article 18.
NASAL = _table("ㄱㄷㅂ", "ㅇㄴㅁ")
# Articles 23 to 28.
TENSE = _table("ㄱㄷㅂㅅㅈ", "ㄲㄸㅃㅆㅉ")
# Articles 24 and 25: nearly all words with these codas are verb stems, which tense their endings.
STEM_CODAS = frozenset("ㄵㄻㄼㄾ")
# Article 29: the vowels before which a compound gains ㄴ.
FRONT_VOWELS = frozenset("ㅣㅑㅒㅕㅖㅛㅠ")
# These codas also end Sino-Korean syllables, so only the lexicon can tell if a word follows them.
SINO_CODAS = frozenset(("", *"ㄱㄴㄹㅁㅂㅇ"))


class Junction(NamedTuple):
    """The sounds between two vowels."""

    coda: str
    onset: str
    carried: bool = False
    """Whether the onset was written as the coda before it."""


def join(coda: str, syllable: str, change: str = "plain", *, spaced: bool = False) -> Junction:
    """How `coda` and the onset of `syllable` are said. `change` is explained in words.txt."""
    onset, vowel, _ = split(syllable)
    if change in NEUTRAL:
        coda = change
    if change == "drop":
        coda = ""
    if change in ("tense", "drop"):
        onset = TENSE.get(onset, onset)
    if not coda:
        return Junction("", onset)
    new_word = spaced or change in ("break", "insert")
    if (
        onset == SILENT
        and change == "plain"
        and not (spaced or coda in SINO_CODAS or syllable in GRAMMATICAL)
    ):
        new_word, change = True, "break" if syllable == "있" else "insert"
    if new_word:
        coda = NEUTRAL[coda]
    if onset == SILENT and change == "insert" and vowel in FRONT_VOWELS:
        onset = "ㄴ"
    suffix = syllable in PALATALIZING and not new_word
    if onset == SILENT:
        return _before_vowel(coda, suffix)
    if onset == "ㅎ":
        return _before_h(coda, suffix)
    if onset == "ㄹ" and coda == "ㄴ" and (new_word or change == "nasal"):
        return Junction("ㄴ", "ㄴ")  # Article 20, proviso.
    return _before_consonant(coda, onset)


def vowel_sound(syllable: str, onset: str) -> str:
    """Article 5: the vowel of `syllable`, said after the sound `onset`."""
    written_onset, vowel, _ = split(syllable)
    if (
        vowel == "ㅕ"
        and onset in "ㅈㅉㅊ"
        and (written_onset in "ㅈㅉㅊ" or syllable in PALATALIZING)
    ):
        return "ㅓ"
    if vowel == "ㅢ" and written_onset != SILENT:
        return "ㅣ"
    return vowel


def _before_vowel(coda: str, suffix: bool) -> Junction:
    """Articles 12 to 15 and 17: liaison."""
    coda = WITHOUT_H.get(coda, coda)
    if coda in ("", "ㅇ"):
        return Junction(coda, SILENT)
    letters = DOUBLE_CODAS.get(coda, coda)
    kept, moved = letters[:-1], letters[-1]
    return Junction(kept, PALATAL.get(moved, moved) if suffix else moved, carried=True)


def _before_h(coda: str, suffix: bool) -> Junction:
    """Articles 12 and 17: aspiration. A coda is neutralised first, unless -히 follows."""
    letters = DOUBLE_CODAS.get(coda, coda) if suffix and coda in "ㄵㄺㄼㅈ" else NEUTRAL[coda]
    kept, last = letters[:-1], letters[-1]
    if last not in ASPIRATED:
        return Junction(last, "ㅎ")
    merged = ASPIRATED[last]
    return Junction(
        kept, PALATAL.get(merged, merged) if suffix and coda in "ㄷㅌ" else merged, carried=True
    )


def _before_consonant(coda: str, onset: str) -> Junction:
    if coda in WITHOUT_H and onset in "ㄱㄷㅈㅅ":  # Article 12.
        return Junction(WITHOUT_H[coda], ASPIRATED[onset])
    if coda == "ㄺ" and onset == "ㄱ":  # Article 11, proviso.
        return Junction("ㄹ", "ㄲ")
    sound = NEUTRAL[coda]
    if sound + onset in ("ㄴㄹ", "ㄹㄴ", "ㄹㄹ"):  # Article 20.
        return Junction("ㄹ", "ㄹ")
    if onset in "ㄴㅁㄹ":  # Articles 18 and 19.
        return Junction(NASAL.get(sound, sound), "ㄴ" if onset == "ㄹ" else onset)
    if sound in NASAL or coda in STEM_CODAS:  # Articles 23 to 25.
        return Junction(sound, TENSE.get(onset, onset))
    return Junction(sound, onset)
