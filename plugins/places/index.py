"""A place list as a trie of pronunciations."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from msgspec.structs import astuple

from ...pipeline.compiled import Bytes, Floats, Ints, Longs, kernel
from ...pipeline.errors import ModelError
from ...pipeline.frame import Place
from ...pipeline.protocols import Normalizer, Phonemizer
from ...pipeline.storage import load_model, save_model
from ...pipeline.tokens import letters_of

FORMAT_VERSION = 2
_KIND = "place index"
# A kind's share of what is said grows as this power of its size: the few airports are each
# named more often than one of the many villages.
_KIND_GROWTH = 0.4
# However short a list is, most of what is said is not on it.
_HIGHEST_LOG_PRIOR = -5.0
_LEAST_WEIGHT = 0.02


class _Row(Place, frozen=True, array_like=True):
    """A place as it is stored: without its fields' names, which would double the records."""


# A row is stored with its first entry. Its other entries give the number of that record.
_RECORD = msgspec.msgpack.Decoder(tuple[str | None, str | None, _Row | int])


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
    record_starts: Longs  # record r is records[record_starts[r]:record_starts[r + 1]]
    record_of: Ints  # by entry

    @classmethod
    def build(cls, places: Iterable[Place], normalizer: Normalizer, phonemizer: Phonemizer) -> Self:
        sounds: list[bytes] = []
        # Packed, since a million rows of Python objects would take a gigabyte.
        kinds, numbers, ends, records = array("i"), array("f"), array("q", [0]), bytearray()
        kind_ids: dict[str | None, int] = {}
        encoder = msgspec.msgpack.Encoder()
        for place in places:
            first = len(sounds)
            for name in dict.fromkeys((place.name, *place.aliases)):
                spoken = normalizer.normalize(name).text
                if sound := phonemizer.phonemize(spoken).ids:
                    row = first if len(sounds) > first else _Row(*astuple(place))
                    sounds.append(sound)
                    kinds.append(kind_ids.setdefault(place.kind, len(kind_ids)))
                    known = place.lat, place.lon, place.popularity
                    numbers.extend([np.nan if each is None else each for each in known])
                    # Most names are their row's, and are spelled as they are spoken.
                    texts = [None if t == place.name else t for t in (name, letters_of(spoken))]
                    encoder.encode_into((*texts, row), records, -1)
                    ends.append(len(records))
        table = np.array(numbers, np.float32).reshape(-1, 3)
        order = sorted(range(len(sounds)), key=sounds.__getitem__)
        log_prior = _log_priors(np.array(kinds, np.int32), table[:, 2])[order]
        phones = np.frombuffer(bytearray().join([sounds[entry] for entry in order]), np.uint8)
        starts = np.cumsum([0, *(len(sounds[entry]) for entry in order)])
        sounds.clear()
        return cls(
            *_build_trie(phones, starts, np.exp(log_prior)),
            log_prior,
            np.ascontiguousarray(table[order, :2]),
            _count_trigrams(phones, starts, len(phonemizer.inventory)),
            np.frombuffer(records, np.uint8),
            np.frombuffer(ends, np.int64),
            np.array(order, np.int32),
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
        name, letters, row = self._decode(self.record_of.item(entry))
        while isinstance(row, int):
            row = self._decode(row)[2]
        return name or row.name, letters or row.name, Place(*astuple(row))

    def _decode(self, record: int) -> tuple[str | None, str | None, _Row | int]:
        start, end = self.record_starts.item(record), self.record_starts.item(record + 1)
        return _RECORD.decode(self.records.data[start:end])


def _log_priors(kinds: Ints, popularity: Floats) -> Floats:
    weights = np.bincount(kinds)[kinds] ** (_KIND_GROWTH - 1)
    if (known := popularity[popularity > 0]).size:
        weights *= np.fmax(popularity, known.min())
        # Even the least popular name must stay within the search's beam when it is heard clearly.
        weights = np.maximum(weights, _LEAST_WEIGHT * weights.mean())
    log_prior = np.minimum(np.log(weights / weights.sum()), _HIGHEST_LOG_PRIOR)
    return np.asarray(log_prior, np.float32)


@kernel
def _build_trie(phones: Bytes, starts: Longs, prior: Floats) -> tuple[Ints, Bytes, Floats, Ints]:
    """Breadth first, so that siblings lie together. A node begins as the range below it."""
    size = len(phones) + 1
    first_child = np.empty(size + 1, np.int32)
    phone = np.empty(size, np.uint8)
    depth = np.zeros(size, np.int32)
    lookahead = np.empty(size, np.float32)
    entries = np.zeros((size, 2), np.int32)
    phone[0], entries[0, 1] = 0, len(prior)
    node, nodes = 0, 1
    while node < nodes:
        entry, end = entries[node, 0], entries[node, 1]
        mass = 1e-30
        for below in range(entry, end):
            mass += prior[below]
        lookahead[node] = np.log(mass)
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
