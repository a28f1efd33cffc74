"""Reading and searching lattices, beside Kaldi: python benchmarks/formats.py"""

import gzip
import tempfile
from functools import partial
from pathlib import Path

from harness import MALGIL, ROAD, cpu_seconds, kaldi, print_table, run

from malgil.adapters.formats import ReadOptions, read
from malgil.adapters.formats.writers import WriteOptions, encode
from malgil.pipeline.consensus import consensus
from malgil.pipeline.search import best_text, k_best

COPIES = 10
WORDS = ROAD / "words.txt"
OPTIONS = ReadOptions(words=WORDS)
# What is measured, our options, the same work in this process, and Kaldi's program.
TASKS = [
    ("best path", ["--to=transcripts"], best_text, ["lattice-best-path"]),
    ("20 best", ["--to=nbest"], partial(k_best, k=20), ["lattice-to-nbest", "--n=20"]),
    ("minimum Bayes risk", ["--to=transcripts", "--mbr"], consensus, ["lattice-mbr-decode"]),
]


def each_lattice(path, work=lambda lattice: None, options=OPTIONS):
    for utterance in read([path], options):
        assert not utterance.error, utterance.error
        work(utterance.lattice)


def beside_kaldi(archive, count):
    rows = []
    for name, arguments, work, (program, *flags) in TASKS:
        ours = run([*MALGIL, "rescore", archive, "--words", WORDS, *arguments], repeat=5)
        command = [
            kaldi(program),
            "--acoustic-scale=0.1",
            *flags,
            f"ark:{archive}",
            "ark:/dev/null",
        ]
        theirs = run(command, repeat=5 if name == "best path" else 1)
        inside = cpu_seconds(partial(each_lattice, archive, work))
        rows.append(
            [
                name,
                f"`{program}`",
                f"{theirs.cpu:.2f}",
                f"{ours.cpu:.2f}",
                f"{theirs.cpu / ours.cpu:.1f}×",
                f"{1e6 * theirs.cpu / count:.0f}",
                f"{1e6 * inside / count:.0f}",
            ]
        )
    header = ["Reading plus", "Kaldi's program", "Kaldi, s", "malgil, s", "Speed-up"]
    print_table([*header, "Kaldi, µs a lattice", "malgil without start-up, µs a lattice"], rows)


def per_arc(binary, folder):
    """The same lattices in each form. Words are read without a table, so each lattice makes one."""
    text, words, slf = folder / "text", folder / "words", folder / "slf"
    run([kaldi("lattice-copy"), f"ark:{binary}", f"ark,t:{text}"])
    spell_out(text, words)
    utterances = list(read([binary], OPTIONS))
    slf.write_bytes(b"".join(encode(utterance, WriteOptions("slf")) for utterance in utterances))
    arcs = sum(utterance.lattice.arcs for utterance in utterances)
    forms = {
        "Kaldi binary": (binary, OPTIONS),
        "Kaldi text, ids": (text, OPTIONS),
        "Kaldi text, words": (words, ReadOptions()),
        "SLF": (slf, ReadOptions()),
    }
    seconds = {
        name: cpu_seconds(partial(each_lattice, path, options=options), repeat=7)
        for name, (path, options) in forms.items()
    }
    rows = [
        [name, f"{1e9 * taken / arcs:.0f}", f"{taken / seconds['Kaldi binary']:.1f}×"]
        for name, taken in seconds.items()
    ]
    print_table(["Form", "ns an arc", "Against binary"], rows)


def spell_out(text, words):
    """As `int2sym.pl -f 3` does."""
    with words.open("w", encoding="utf-8") as out:
        for fields in map(str.split, text.read_text().splitlines()):
            if len(fields) > 2:
                fields[2] = OPTIONS.table.names[int(fields[2])]
            print(*fields, file=out)


def main():
    data = gzip.decompress((ROAD / "dev/harsh.lat.gz").read_bytes())
    with tempfile.TemporaryDirectory() as name:
        once, many = Path(name, "once.ark"), Path(name, "many.ark")
        once.write_bytes(data)
        many.write_bytes(data * COPIES)
        beside_kaldi(many, COPIES * sum(1 for _ in read([once], OPTIONS)))
        per_arc(once, Path(name))


if __name__ == "__main__":
    main()
