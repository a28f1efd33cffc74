"""Phonemes written out as symbols, IPA or Hangul, with whatever had no sound left in place."""

from collections import defaultdict
from collections.abc import Sequence

from ...pipeline.speech import Phonemes
from .english import WORD
from .hangul import CODA_IDS, FIRST_SYLLABLE, INVENTORY, ONSET_IDS, VOWEL_IDS, compose


def _pairs(table: str) -> dict[str, str]:
    fields = table.split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


KOREAN_IPA = _pairs(
    "g k  gg k͈  k kʰ  d t  dd t͈  t tʰ  b p  bb p͈  p pʰ  j tɕ  jj t͈ɕ  ch tɕʰ  s s  ss s͈  h h "
    "n n  m m  r ɾ  xg k̚  xn n  xd t̚  xl l  xm m  xb p̚  N ŋ "
    "a a  ae ɛ  eo ʌ  e e  o o  u u  eu ɯ  i i  ya ja  yae jɛ  yeo jʌ  ye je  yo jo  yu ju "
    "wa wa  wae wɛ  oe ø  wo wʌ  we we  wi wi  ui ɰi"
)
ENGLISH_IPA = _pairs(
    "AA ɑ  AE æ  AH ʌ  AO ɔ  AW aʊ  AY aɪ  EH ɛ  ER ɝ  EY eɪ  IH ɪ  IY i  OW oʊ  OY ɔɪ  UH ʊ  UW u "
    "B b  CH tʃ  D d  DH ð  F f  G ɡ  HH h  JH dʒ  K k  L l  M m  N n  NG ŋ  P p  R ɹ  S s  SH ʃ "
    "T t  TH θ  V v  W w  Y j  Z z  ZH ʒ"
)
_FIRST_VOWEL, _FIRST_CODA = min(VOWEL_IDS.values()), min(CODA_IDS.values())
# A syllable's code point is the sum of what its three letters add.
_CODES = [
    *(ord(compose(onset, "ㅏ")) for onset in ONSET_IDS),
    *(ord(compose("ㄱ", vowel)) - FIRST_SYLLABLE for vowel in VOWEL_IDS),
    *(ord(compose("ㄱ", "ㅏ", coda)) - FIRST_SYLLABLE for coda in CODA_IDS),
]
_NO_ONSET = ord("아")


def as_hangul(spoken: str, phonemes: Phonemes) -> str:
    """`spoken`, which is in NFC, with each syllable written as it sounds: 독립문 gives 동님문."""
    letters = list(spoken)
    onset, code, at = _NO_ONSET, 0, 0
    for sound, offset in zip(*phonemes, strict=True):
        if sound < _FIRST_VOWEL:
            onset = _CODES[sound]
        elif sound < _FIRST_CODA:
            onset, code, at = _NO_ONSET, onset + _CODES[sound], offset
            letters[at] = chr(code)
        else:
            letters[at] = chr(code + _CODES[sound])
    return "".join(letters)


def as_symbols(spoken: str, phonemes: Phonemes, inventory: Sequence[str]) -> str:
    """Symbols between spaces. A run of characters that has no sound stands as one token."""
    sounds = _sounds_by_letter(phonemes, inventory)
    pieces = (
        f" {' '.join(sounds[at])} " if at in sounds else text for at, text in _units(spoken, sounds)
    )
    return " ".join("".join(pieces).split())


def as_ipa(spoken: str, phonemes: Phonemes, inventory: Sequence[str]) -> str:
    """A broad transcription, with the spaces and punctuation of `spoken`."""
    table = KOREAN_IPA if tuple(inventory) == INVENTORY else ENGLISH_IPA
    sounds = _sounds_by_letter(phonemes, [table[symbol] for symbol in inventory])
    pieces = ("".join(sounds.get(at, text)) for at, text in _units(spoken, sounds))
    return "".join(pieces).replace("lɾ", "ll")


def _sounds_by_letter(phonemes: Phonemes, names: Sequence[str]) -> dict[int, list[str]]:
    sounds = defaultdict(list)
    for sound, offset in zip(*phonemes, strict=True):
        sounds[offset].append(names[sound])
    return sounds


def _units(spoken: str, sounds: dict[int, list[str]]) -> list[tuple[int, str]]:
    """Each character with its offset, but not the silent letters of a word that was read."""
    silent: set[int] = set()
    for word in WORD.finditer(spoken):
        if any(at in sounds for at in range(*word.span())):
            silent.update(at for at in range(*word.span()) if at not in sounds)
    return [(at, letter) for at, letter in enumerate(spoken) if at not in silent]
