"""The letters of a Hangul syllable, and the phoneme symbols that stand for them."""

from functools import cache

FIRST_SYLLABLE = 0xAC00
ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
CODAS = ("", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")
SILENT = "ㅇ"

ONSET_SYMBOLS = {
    "ㄱ": "g", "ㄲ": "gg", "ㅋ": "k", "ㄷ": "d", "ㄸ": "dd", "ㅌ": "t", "ㅂ": "b", "ㅃ": "bb",
    "ㅍ": "p", "ㅈ": "j", "ㅉ": "jj", "ㅊ": "ch", "ㅅ": "s", "ㅆ": "ss", "ㅎ": "h", "ㄴ": "n",
    "ㅁ": "m", "ㄹ": "r",
}  # fmt: skip
VOWEL_SYMBOLS = {
    "ㅏ": "a", "ㅐ": "ae", "ㅓ": "eo", "ㅔ": "e", "ㅗ": "o", "ㅜ": "u", "ㅡ": "eu", "ㅣ": "i",
    "ㅑ": "ya", "ㅒ": "yae", "ㅕ": "yeo", "ㅖ": "ye", "ㅛ": "yo", "ㅠ": "yu",
    "ㅘ": "wa", "ㅙ": "wae", "ㅚ": "oe", "ㅝ": "wo", "ㅞ": "we", "ㅟ": "wi", "ㅢ": "ui",
}  # fmt: skip
# Article 8: only seven sounds can end a syllable.
CODA_SYMBOLS = {"ㄱ": "xg", "ㄴ": "xn", "ㄷ": "xd", "ㄹ": "xl", "ㅁ": "xm", "ㅂ": "xb", "ㅇ": "N"}

INVENTORY = (*ONSET_SYMBOLS.values(), *VOWEL_SYMBOLS.values(), *CODA_SYMBOLS.values())
ONSET_IDS = {letter: INVENTORY.index(symbol) for letter, symbol in ONSET_SYMBOLS.items()}
VOWEL_IDS = {letter: INVENTORY.index(symbol) for letter, symbol in VOWEL_SYMBOLS.items()}
CODA_IDS = {letter: INVENTORY.index(symbol) for letter, symbol in CODA_SYMBOLS.items()}


@cache
def split(syllable: str) -> tuple[str, str, str]:
    """The onset, vowel and coda ("" for none) of a precomposed syllable."""
    rest, coda = divmod(ord(syllable) - FIRST_SYLLABLE, len(CODAS))
    onset, vowel = divmod(rest, len(VOWELS))
    return ONSETS[onset], VOWELS[vowel], CODAS[coda]


def compose(onset: str, vowel: str, coda: str = "") -> str:
    """The syllable that `split` would take apart into these letters."""
    open_syllable = ONSETS.index(onset) * len(VOWELS) + VOWELS.index(vowel)
    return chr(FIRST_SYLLABLE + open_syllable * len(CODAS) + CODAS.index(coda))
