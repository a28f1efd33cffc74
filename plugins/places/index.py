"""A place list as a trie of pronunciations."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ...pipeline.compiled import Bytes, Floats, Ints, Longs, kernel
from ...pipeline.errors import ModelError
from ...pipeline.frame import Place
from ...pipeline.protocols import Normalizer, Phonemizer
from ...pipeline.storage import load_model, save_model
from ...pipeline.tokens import letters_of

FORMAT_VERSION = 1
_KIND = "place index"
# A kind's share of what is said grows as this power of its size: the few airports are each
# named more often than one of the many villages.
_KIND_GROWTH = 0.4
# However short a list is, most of what is said is not on it.
_HIGHEST_LOG_PRIOR = -5.0
_LEAST_WEIGHT = 0.02
_RECORD = msgspec.msgpack.Decoder(tuple[str, str, Place])


@dataclass(frozen=True)
class PlaceIndex:
    """An entry is one name or alias. Entries are sorted by pronunciation; node 0 is the root."""

    first_child: Ints  # node n's children are first_child[n]:first_child[n + 1]
    phone: Bytes  # the phoneme that leads into the node
    lookahead: Floats  # log of the summed priors of the entries below the node
    entries: Ints  # the entries that end at node n are entries[n, 0]:entries[n, 1]
    log_prior: Floats
    coordinates: Floats  # lat and lon by entry, NaN if unknown
    trigrams: Floats  # phoneme counts, where the inventory's size stands for a name's start
    records: Bytes
    record_spans: Longs

    @classmethod
    def build(cls, places: Iterable[Place], normalizer: Normalizer, phonemizer: Phonemizer) -> Self:
        sounds: list[bytes] = []
        kinds: list[str | None] = []
        numbers: list[tuple[float | None, float | None, float | None]] = []
        records, ends = bytearray(), [0]
        encoder = msgspec.msgpack.Encoder()
        for place in places:
            for name in dict.fromkeys((place.name, *place.aliases)):
                spoken = normalizer.normalize(name).text
                if sound := phonemizer.phonemize(spoken).ids:
                    sounds.append(sound)
                    kinds.append(place.kind)
                    numbers.append((place.lat, place.lon, place.popularity))
                    encoder.encode_into((name, letters_of(spoken), place), records, -1)
                    ends.append(len(records))
        table = np.array(numbers, np.float32).reshape(-1, 3)
        order = sorted(range(len(sounds)), key=sounds.__getitem__)
        log_prior = _log_priors(kinds, table[:, 2])[order]
        phones = np.frombuffer(bytearray().join([sounds[entry] for entry in order]), np.uint8)
        starts = np.cumsum([0, *(len(sounds[entry]) for entry in order)])
        return cls(
            *_build_trie(phones, starts, log_prior),
            log_prior,
            np.ascontiguousarray(table[order, :2]),
            _count_trigrams(phones, starts, len(phonemizer.inventory)),
            np.frombuffer(records, np.uint8),
            np.column_stack([ends[:-1], ends[1:]])[order],
        )

    @classmethod
    def load(cls, folder: Path, source: str) -> Self:
        settings, arrays = load_model(folder, _KIND, FORMAT_VERSION)
        if settings["source"] != source:
            raise ModelError(f"{folder}: was built from another list")
        return cls(**arrays)

    def save(self, folder: Path, source: str) -> None:
        save_model(folder, _KIND, FORMAT_VERSION, {"source": source}, vars(self))

    def record(self, entry: int) -> tuple[str, str, Place]:
        """The entry's name, the letters of its spoken form, and its row."""
        start, end = self.record_spans[entry].tolist()
        return _RECORD.decode(self.records.data[start:end])


def _log_priors(kinds: list[str | None], popularity: Floats) -> Floats:
    sizes = Counter(kinds)
    weights = np.array([sizes[kind] for kind in kinds], np.float64) ** (_KIND_GROWTH - 1)
    if (known := popularity[popularity > 0]).size:
        weights *= np.fmax(popularity, known.min())
        # Even the least popular name must stay within the search's beam when it is heard clearly.
        weights = np.maximum(weights, _LEAST_WEIGHT * weights.mean())
    log_prior = np.minimum(np.log(weights / weights.sum()), _HIGHEST_LOG_PRIOR)
    return np.asarray(log_prior, np.float32)


@kernel
def _build_trie(
    phones: Bytes, starts: Longs, log_prior: Floats
) -> tuple[Ints, Bytes, Floats, Ints]:
    """Breadth first, so that siblings lie together. A node begins as the range below it."""
    size = len(phones) + 1
    first_child = np.empty(size + 1, np.int32)
    phone = np.zeros(size, np.uint8)
    depth = np.zeros(size, np.int32)
    lookahead = np.zeros(size, np.float32)
    entries = np.zeros((size, 2), np.int32)
    entries[0, 1] = len(log_prior)
    prior = np.exp(log_prior)
    node, nodes = 0, 1
    while node < nodes:
        entry, end = entries[node, 0], entries[node, 1]
        lookahead[node] = np.log(prior[entry:end].sum() + 1e-30)
        while entry < end and starts[entry + 1] - starts[entry] == depth[node]:
            entry += 1
        entries[node, 1] = entry
        first_child[node] = nodes
        while entry < end:
            phone[nodes], depth[nodes] = phones[starts[entry] + depth[node]], depth[node] + 1
            entries[nodes, 0] = entry
            while entry < end and phones[starts[entry] + depth[node]] == phone[nodes]:
                entry += 1
            entries[nodes, 1] = entry
            nodes += 1
        node += 1
    first_child[nodes] = nodes
    return first_child[: nodes + 1], phone[:nodes], lookahead[:nodes], entries[:nodes]


@kernel
def _count_trigrams(phones: Bytes, starts: Longs, inventory: int) -> Floats:
    counts = np.zeros((inventory + 1, inventory + 1, inventory), np.float32)
    for entry in range(len(starts) - 1):
        before = last = inventory
        for phone in phones[starts[entry] : starts[entry + 1]]:
            counts[before, last, phone] += 1
            before, last = last, phone
    return counts
