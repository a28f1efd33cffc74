"""What was decoded: transcripts, n-best lists, CTM and sausages."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import msgspec
import numpy as np

from ....pipeline.compiled import Doubles
from ....pipeline.consensus import consensus
from ....pipeline.lattice import Lattice
from ....pipeline.search import Paths, best_text, k_best
from ....pipeline.symbols import Symbols
from ..nbest import NBestEntry, NBestList
from .kaldi import key, tokens
from .options import WriteOptions


def transcript(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    lattice = _in_units(lattice, options)
    text = consensus(lattice).text if options.mbr else best_text(lattice)
    return f"{key(id)} {text}".rstrip().encode() + b"\n"


def nbest(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    paths = k_best(_in_units(lattice, options), options.nbest)
    columns = [_scores(paths.costs)]
    if lattice.acoustic.any():
        columns += [_scores(_sums(costs, paths)) for costs in (lattice.acoustic, lattice.graph)]
    entries = [NBestEntry(*row) for row in zip(paths.texts, *columns, strict=True)]
    return msgspec.json.encode(NBestList(id, entries)) + b"\n"


def ctm(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    timed = replace(_in_units(lattice, options), times=lattice.arc_times(options.frame_shift))
    found = consensus(timed, minimise=options.mbr)
    if found.sausage.times is None:  # CTM needs times, so each word gets a second
        times = np.arange(len(found.chosen))[:, None] + [0.0, 1.0]
    else:  # averages over paths may overlap, which CTM forbids
        times = np.maximum.accumulate(found.sausage.times[found.chosen].ravel()).reshape(-1, 2)
    name = key(id)
    return "".join(
        f"{name} 1 {start:.2f} {end - start:.2f} {key(word)} {confidence:.4f}\n"
        for word, (start, end), confidence in zip(
            found.words, times.round(2).tolist(), found.confidences.tolist(), strict=True
        )
    ).encode()


def sausage(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    """Kaldi's text form. It holds ids where the words are a table's, and else words."""
    bins = consensus(_in_units(lattice, options)).sausage
    words, posteriors = tokens(bins, None), np.exp(-bins.graph)
    pairs = [f"{words[arc]} {posteriors[arc]:.7g}" for arc in np.lexsort((bins.graph, bins.target))]
    parts = [" ".join(pairs[a:b]) for a, b in pairwise(bins.first_arc[:-1].tolist())]
    return "".join([key(id), *(f" [ {part} ]" for part in parts or ["0 1"]), "\n"]).encode()


def _in_units(lattice: Lattice, options: WriteOptions) -> Lattice:
    return replace(lattice, symbols=_unjoined(lattice.symbols)) if options.units else lattice


@lru_cache(maxsize=1)
def _unjoined(symbols: Symbols) -> Symbols:
    return type(symbols)(symbols.names, pieces=False)


def _sums(costs: Doubles, paths: Paths) -> Doubles:
    return np.add.reduceat(costs[paths.arcs], paths.starts[:-1])


def _scores(costs: Doubles) -> list[float]:
    return (0.0 - costs.round(6)).tolist()  # type: ignore[no-any-return]
