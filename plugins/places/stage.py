"""The stage that proposes listed names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from ...pipeline.compiled import Doubles, Ints, Longs, kernel
from ...pipeline.frame import Place
from ...pipeline.protocols import Normalizer, Phonemizer
from ...pipeline.stage import Stage
from ...pipeline.utterance import Position, Proposal, Utterance
from .cache import open_index
from .evidence import Ear, Evidence, Mishearing
from .index import PlaceIndex
from .search import END, SCORE, START, search

_MIN_SCORE = -3.5
_RIVALS = 6  # proposals that share most of a stretch
_MARGIN = 8.0  # how far below the best of them a rival may be
_NARROWING = 0.4  # hypotheses that agree hide no badly misheard name, so the beam shrinks
_OWN_BONUS = 1.0  # the driver's own 집 comes before any list's


class ProposePlaces(Stage):
    """Match `defaults` and the user's `lists` (in `encoding`) against the hypotheses.

    `added` are the lists of `--places`, each with its encoding, which come before the others.
    `beam` and `max_active` trade speed against finding badly misheard names.
    """

    needs = frozenset({"phonemes", "tokens"})
    gives = frozenset({"proposals"})

    def __init__(
        self,
        normalizer: Normalizer,
        phonemizer: Phonemizer,
        defaults: Sequence[Path] = (),
        lists: Sequence[Path] = (),
        encoding: str = "utf-8",
        added: Sequence[tuple[Path, str]] = (),
        beam: Annotated[float, msgspec.Meta(gt=0)] = 14.0,
        max_active: Annotated[int, msgspec.Meta(ge=10, le=100_000)] = 80,
        mishearing: Mishearing = Mishearing(),  # noqa: B008 (it is frozen)
    ) -> None:
        self.beam = beam
        self.mishearing = mishearing
        self.max_active = max_active
        sources = [*added, *((p, encoding) for p in lists), *((p, None) for p in defaults)]
        self.indexes = [open_index(*source, normalizer, phonemizer) for source in sources]
        size = len(phonemizer.inventory)
        trigrams = np.zeros((size + 1, size + 1, size), np.float32)
        for index in self.indexes:
            trigrams += index.trigrams
        vowel = np.array([symbol in phonemizer.vowels for symbol in phonemizer.inventory], np.uint8)
        self.ear = Ear(phonemizer.distances(), vowel, trigrams, mishearing)

        @lru_cache(maxsize=2048)
        def own_index(packed: bytes) -> PlaceIndex:
            places = msgspec.msgpack.decode(packed, type=list[Place])
            index = PlaceIndex.build(places, normalizer, phonemizer)
            return replace(index, trigrams=trigrams)  # unused, and most of a small index's size

        self._own_index = own_index

    def process(self, utterance: Utterance) -> None:
        tokens, context = utterance.tokens, utterance.context
        assert tokens is not None
        posteriors = np.array([hypothesis.posterior for hypothesis in utterance.hypotheses])
        evidence = self.ear.listen(tokens, posteriors)
        indexes = self.indexes
        if context.places:
            indexes = [self._own_index(msgspec.msgpack.encode(context.places)), *indexes]
        if not indexes:
            return
        matches = [self._match(index, evidence, context.position) for index in indexes]
        if context.places:
            matches[0][:, SCORE] += _OWN_BONUS
        rows = np.concatenate(matches)
        order = (-rows[:, SCORE]).argsort(kind="stable")
        kept, spans = _choose(rows, order, evidence.middle, tokens.first)
        owners = np.repeat(np.arange(len(matches)), [len(each) for each in matches])[kept].tolist()
        how = self.mishearing
        slope = 1 - evidence.spread / how.look_alike_spread
        found = []
        for owner, row, each in zip(owners, rows[kept].tolist(), spans, strict=True):
            score, entry, _, _, loss = row
            name, letters, place = indexes[owner].record(int(entry))
            found.append(Proposal(name, letters, place, score, how.look_alike - slope * loss, each))
        # A name on several lists adds up their odds, but the row is the user's, not ours.
        preferred: dict[str, int] = {}
        for at in sorted(range(len(found)), key=owners.__getitem__):
            first = preferred.setdefault(found[at].letters, at)
            if owners[first] != owners[at]:
                found[at] = found[at]._replace(name=found[first].name, place=found[first].place)
        utterance.proposals = found

    def _match(self, index: PlaceIndex, evidence: Evidence, position: Position | None) -> Doubles:
        lat, lon = (position.lat, position.lon) if position else (np.nan, np.nan)
        return search(
            index.first_child,
            index.phone,
            index.lookahead,
            index.entries,
            index.log_prior,
            index.coordinates,
            evidence.gain,
            evidence.edge_gain,
            evidence.skip,
            evidence.drop,
            evidence.begin,
            evidence.finish,
            float(lat),
            float(lon),
            self.beam * (evidence.spread / self.mishearing.noisy) ** _NARROWING,
            self.max_active,
            _MIN_SCORE,
        )


@kernel
def _choose(rows: Doubles, order: Longs, middle: Ints, first: Ints) -> tuple[Ints, Ints]:
    """The rows worth proposing, best first, and their tokens in each hypothesis."""
    kept = np.empty(len(rows), np.int32)
    count = 0
    for row in order:
        score, start, end = rows[row, SCORE], rows[row, START], rows[row, END]
        rivals = 0
        for other in kept[:count]:
            shared = min(end, rows[other, END]) - max(start, rows[other, START])
            if shared > 0.7 * max(end - start, rows[other, END] - rows[other, START]):
                rivals += _RIVALS if rows[other, SCORE] - score > _MARGIN else 1
        if rivals < _RIVALS:
            kept[count] = row
            count += 1
    spans = np.empty((count, len(first) - 1, 2), np.int32)
    for at in range(count):
        for hypothesis in range(len(first) - 1):
            for side in range(2):
                low, high = int(first[hypothesis]), int(first[hypothesis + 1])
                while low < high:  # `searchsorted`, which is slow to compile
                    half = (low + high) // 2
                    is_before = middle[half] < rows[kept[at], START + side]
                    low, high = (half + 1, high) if is_before else (low, half)
                spans[at, hypothesis, side] = low
    return kept[:count], spans
