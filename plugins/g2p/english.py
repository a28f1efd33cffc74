"""English grapheme to phoneme conversion, by the CMU dictionary that PocketSphinx ships."""

import re
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...pipeline.speech import Phonemes
from .features import ENGLISH, Vowel, distance_table
from .fingerprint import fingerprint
from .spelling import align, guess
from .variants import MAX_PRONUNCIATIONS

INVENTORY = tuple(sorted(ENGLISH))
WORD = re.compile(
    r"\b[ap]\.m\.|" "[A-Za-zÀ-ÖØ-öø-ɏ][A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f]*(?:['’][A-Za-z]+)*"
)
LONGEST_COMPOUND = 30
SHORTEST_PART = 4
LONGEST_ACRONYM = 4


class EnglishG2p:
    """Pronounces Latin words in ARPAbet, without stress. Digits need a normalizer first."""

    inventory: tuple[str, ...] = INVENTORY
    vowels = frozenset(symbol for symbol, sound in ENGLISH.items() if isinstance(sound, Vowel))

    def __init__(self) -> None:
        self.fingerprint = fingerprint("en", version("pocketsphinx"))

    def phonemize(self, spoken: str) -> Phonemes:
        words = list(WORD.finditer(spoken))
        return _joined(words, [_readings(word[0])[0] for word in words])

    def pronunciations(self, word: str) -> list[Phonemes]:
        """The dictionary's first pronunciation, then its others: MAX_PRONUNCIATIONS at most."""
        words = list(WORD.finditer(word))
        choices = product(*(_readings(each[0]) for each in words))
        return [_joined(words, list(choice)) for choice in islice(choices, MAX_PRONUNCIATIONS)]

    def distances(self) -> NDArray[np.float32]:
        return distance_table(self.inventory, ENGLISH)


def _joined(words: list[re.Match[str]], readings: list[Phonemes]) -> Phonemes:
    offsets: list[int] = []
    for word, reading in zip(words, readings, strict=True):
        start = word.start()
        offsets += [start + offset for offset in reading.offsets]
    return Phonemes(b"".join([reading.ids for reading in readings]), offsets)


@lru_cache(maxsize=20_000)
def _readings(written: str) -> list[Phonemes]:
    # Accents go, and each letter keeps its place.
    bare = (unicodedata.normalize("NFD", letter)[0].lower() for letter in written.replace("’", "'"))
    letters = {at: letter for at, letter in enumerate(bare) if letter.isascii()}
    word, places = "".join(letters.values()), list(letters)
    is_acronym = written.isupper() and len(word) <= LONGEST_ACRONYM
    return [
        Phonemes(bytes(map(INVENTORY.index, sounds)), [places[at] for at in align(word, sounds)])
        for sounds in _listed(word) or [_unlisted(word, is_acronym)]
    ]


def _unlisted(word: str, is_acronym: bool) -> list[str]:
    """Spelled out, or as a listed word with an s, or as two listed words, or else by rule."""
    if is_acronym or set(word).isdisjoint("aeiouy"):
        return [sound for letter in word if letter.isalpha() for sound in _listed(f"{letter}.")[0]]
    if word.endswith("s") and (stem := _listed(word[:-1].removesuffix("'"))):
        return stem[0] + _plural(stem[0][-1])
    if len(word) <= LONGEST_COMPOUND:
        for cut in range(len(word) - SHORTEST_PART, SHORTEST_PART - 1, -1):
            if (first := _listed(word[:cut])) and (second := _listed(word[cut:])):
                return first[0] + second[0]
    return guess(word.replace("'", ""))


def _plural(last_sound: str) -> list[str]:
    if last_sound in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return ["IH", "Z"]
    return ["S"] if last_sound in ("P", "T", "K", "F", "TH") else ["Z"]


def _listed(word: str) -> list[list[str]]:
    """The rows `word A B` and `word(2) A C`. Bisecting them is quicker to start than a dict."""
    rows = _dictionary()
    return [
        row.split()[1:]
        for after, beyond in (" !", "()")
        for row in rows[bisect_left(rows, word + after) : bisect_left(rows, word + beyond)]
    ]


@cache
def _dictionary() -> list[str]:
    from pocketsphinx import get_model_path

    path = get_model_path("en-us/cmudict-en-us.dict")
    return sorted(Path(path).read_text("utf-8").splitlines())
