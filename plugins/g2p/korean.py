"""Korean grapheme to phoneme conversion."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...pipeline.speech import Phonemes
from . import automaton
from .features import KOREAN, distance_table
from .fingerprint import fingerprint
from .hangul import INVENTORY, VOWEL_SYMBOLS
from .lexicon import PAUSE
from .user_lexicon import UserLexicon
from .variants import MAX_PRONUNCIATIONS, vowel_variants

_IRREGULAR = re.compile("[^가-힣 ]")
_DECOMPOSED = re.compile("[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|.", re.DOTALL)


class KoreanG2p:
    """Pronounces Hangul by 표준 발음법. Digits and Latin letters need a normalizer first.

    `lexicons` are files of `word<TAB>pronunciation` rows, in `encoding`. With `ignore_spaces`,
    a text is said as if it had no spaces or punctuation.
    """

    inventory: tuple[str, ...] = INVENTORY
    vowels = frozenset(VOWEL_SYMBOLS.values())

    def __init__(
        self, lexicons: Sequence[Path] = (), ignore_spaces: bool = False, encoding: str = "utf-8"
    ) -> None:
        self.ignore_spaces = ignore_spaces
        self._user = UserLexicon(lexicons, encoding, ignore_spaces) if lexicons else None
        self.fingerprint = fingerprint("ko", ignore_spaces, self._user and self._user.respellings)

    def phonemize(self, spoken: str) -> Phonemes:
        letters, positions = self._letters(spoken)
        letters, settled = self._user.respell(letters) if self._user else (letters, ())
        return Phonemes(*automaton.read(letters, positions, settled))

    def pronunciations(self, word: str) -> list[Phonemes]:
        """The standard pronunciation, then the permitted ones: MAX_PRONUNCIATIONS at most."""
        written, positions = self._letters(word)
        found: dict[bytes, list[int]] = {}
        for choice in range(self._user.choices if self._user else 1):
            letters, settled = self._user.respell(written, choice) if self._user else (written, ())
            for permitted in (False, True):
                ids, offsets = automaton.read(letters, positions, settled, permitted=permitted)
                for variant in islice(vowel_variants(letters, ids), MAX_PRONUNCIATIONS // 2):
                    found.setdefault(variant, offsets)
        return [Phonemes(*each) for each in islice(found.items(), MAX_PRONUNCIATIONS)]

    def distances(self) -> NDArray[np.float32]:
        return distance_table(self.inventory, KOREAN)

    def _letters(self, text: str) -> tuple[str, Sequence[int]]:
        """The text as syllables, spaces and pauses, and where each of them stood."""
        if _IRREGULAR.search(text):
            return self._irregular_letters(text)
        if self.ignore_spaces and " " in text:
            return text.replace(" ", ""), [at for at, letter in enumerate(text) if letter != " "]
        return text, range(len(text))

    def _irregular_letters(self, text: str) -> tuple[str, list[int]]:
        letters, positions = [], []
        for at, letter in _composed(text):
            if not "가" <= letter <= "힣":
                if self.ignore_spaces and not letter.isalnum():
                    continue
                letter = " " if letter.isspace() else PAUSE
            letters.append(letter)
            positions.append(at)
        return "".join(letters), positions


def _composed(text: str) -> Sequence[tuple[int, str]]:
    if unicodedata.is_normalized("NFC", text):
        return list(enumerate(text))
    return [
        (unit.start(), unicodedata.normalize("NFC", unit[0])[0])
        for unit in _DECOMPOSED.finditer(text)
    ]
