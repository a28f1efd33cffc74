"""Fuzz the readers, and the searches and writers behind them, with atheris.

    python benchmarks/fuzz_formats.py interpreted -max_total_time=60 [CORPUS_FOLDER]
    python benchmarks/fuzz_formats.py compiled -max_total_time=60 [CORPUS_FOLDER]

`interpreted` runs the kernels as Python, so that coverage guides the fuzzer through them.
`compiled` runs the real machine code, built with bounds checks. Any exception but InputError,
a read out of bounds, 10 s on one input, or 2 GB of memory is a finding.
"""

import io
import logging
import os
import struct
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

MODE = sys.argv.pop(1) if len(sys.argv) > 1 else ""
if MODE == "interpreted":
    os.environ["NUMBA_DISABLE_JIT"] = "1"
elif MODE == "compiled":
    cache = Path(tempfile.gettempdir(), "malgil-bounds-checked")
    os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(cache)}
    warnings.simplefilter("error", RuntimeWarning)
else:
    sys.exit(__doc__)

import numba  # noqa: E402, F401 (imported first, so that it is not instrumented)

# Numba cannot compile instrumented functions.
WITH_KERNELS = [
    *(f"malgil.pipeline.{name}" for name in ("lattice", "search", "words", "consensus")),
    "malgil.pipeline.scanning",
    *(f"malgil.adapters.formats.{name}" for name in ("fields", "slf_links", "writers.kaldi")),
    *(f"malgil.adapters.formats.kaldi.{name}" for name in ("arcs", "binary", "text")),
]
with atheris.instrument_imports(["malgil"], WITH_KERNELS if MODE == "compiled" else []):
    from malgil.adapters.formats import Head, ReadOptions, Source
    from malgil.adapters.formats.inline import parse_lattice
    from malgil.adapters.formats.inputs import LINE_FORMATS
    from malgil.adapters.formats.writers import WriteOptions, encode
    from malgil.pipeline.errors import InputError
    from malgil.pipeline.registry import READERS
    from malgil.pipeline.utterance import Utterance

    ALL_READERS = [READERS.load(name) for name in (*LINE_FORMATS, "text")]

OPTIONS = ReadOptions(keep_ids=True)
WRITTEN = ("kaldi", "kaldi-text", "slf", "sausage", "ctm", "nbest", "transcripts")
SEEDS = [
    b"k \n0 1 3 1 1,2\n1 2 4 0\n2 3 0 2 Infinity,0\n2 1e1,-2\n\n",
    "k \n0 1 ▁가 1,2,3\n1 2 나\n1 2 <eps> .5,0,\n0 2 ▁ 3,3,\n2\n\n".encode(),
    b"k \0B" + struct.pack("<BiBiBiBfBiBf", 4, 1, 4, 2, 4, 5, 4, 0.25, 4, 6, 4, 0.75),
    b"k-1 \0B\4\2\0\0\0\4\7\0\0\0\4\3\0\0\0k-2 7 \n",
    b"base=0 wdpenalty=1\nN=2 L=1\nI=0 t=0 W='a b'\nI=1 t=1 W=\\352\\260\\200\n"
    b"J=0 S=0 E~\0\0\0\1\n",
    b"# PocketSphinx\nstart=1 end=0\nN=2 L=1\nI=0 t=1 W=a(2)\nI=1 t=0\nJ=0 S=1 E=0 a=-1 p=0.5\n",
    b"# -logbase 1.1\nFrames 9\nNodes 2\n0 a 5 1 1\n1 b 0 1 1\n"
    b"Initial 1\nFinal 0\nEdges\n1 0 -5\nEnd\n",
    b"f 1 0.0 1 a 1\nf 1 * * <ALT_BEGIN>\nf 1 1.0 1 b\n"
    b"f 1 * * <ALT>\nf 1 1.0 1 @\nf 1 * * <ALT_END>\n",
]


def attempt(data):
    """The first byte chooses the reader, as `--format` would; the second, the writer."""
    if len(data) < 2:
        return
    reader, format, content = ALL_READERS[data[0] % len(ALL_READERS)], data[1], data[2:]
    for each in ALL_READERS:
        each.recognises(Head(content))
    try:
        for utterance in reader.read(
            Source("fuzz", io.BufferedReader(io.BytesIO(content)), OPTIONS)
        ):
            assert "\n" not in (utterance.error or "")
            encode(utterance, WriteOptions(WRITTEN[format % len(WRITTEN)], mbr=True))
    except InputError as error:
        assert "\n" not in str(error)


def seed(folder):
    lattice = parse_lattice("0 1 1 1,10,3_4\n0 1 2 2,9,5\n1 2 0\n1 2 3 1,1,\n2 .5,.5,7\n", OPTIONS)
    written = [2 * encode(Utterance("u_1", lattice), WriteOptions(format)) for format in WRITTEN]
    for number, content in enumerate([*written, *SEEDS]):
        chosen = next(n for n, each in enumerate(ALL_READERS) if each.recognises(Head(content)))
        for format in range(len(WRITTEN)):
            data = bytes([chosen, format]) + content
            attempt(data)  # compiles, which must not count as a hang
            Path(folder, f"seed-{number}-{format}").write_bytes(data)


def main():
    logging.disable()
    with tempfile.TemporaryDirectory() as seeds:
        seed(seeds)
        limits = ["-timeout=10", "-rss_limit_mb=2000", "-max_len=1500", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], *limits, *sys.argv[1:], seeds], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
