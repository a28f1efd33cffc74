"""The other commands, on an input and on ten times as much: python benchmarks/growth.py

Training runs a fixed number of variants and epochs, since the defaults do more for less text.
"""

import tempfile
from itertools import islice
from pathlib import Path

from harness import DATA, MALGIL, ROAD, print_table, run

from malgil.pipeline.files import read_lines

SENTENCES, TEXT = DATA / "snips/train.tsv.gz", DATA / "ko_text/chatbot.txt"
PAIRS, LISTS = DATA / "parallel_it_en/tatoeba.tsv.gz", ROAD / "dev/harsh.nbest.jsonl.gz"
# The file whose first lines are the input, how many, and the command. Rows use earlier models.
JOBS = {
    "train spotter": (SENTENCES, 1_300, "train spotter {} --variants 2 --output spotter"),
    "eval": (SENTENCES, 1_300, "eval {} --model spotter"),
    "train lm": (TEXT, 1_900, "train lm {} --epochs 1 --units char --output lm"),
    "tune": (LISTS, 60, f"tune {{}} --lm lm --references {ROAD / 'dev/text'}"),
    "train vectors": (TEXT, 1_900, "train vectors {} --epochs 5 --units char --output vectors"),
    "vectors near": (TEXT, 1_900, "vectors near vectors"),
    "train bilingual": (PAIRS, 2_000, "train bilingual {} --epochs 5 --output bilingual"),
}


def measure(source, lines, command, folder):
    content = "".join(f"{line}\n" for line in islice(read_lines(source), lines))
    assert content.count("\n") == lines, f"{source} is too short"
    path = folder / source.name.removesuffix(".gz")
    path.write_text(content, "utf-8")
    words = "\n".join(content.split()[:lines]).encode()  # for the command that names no file
    return run([*MALGIL, *command.format(path).split()], stdin=words, cwd=folder)


def row(name, folder):
    source, lines, command = JOBS[name]
    _compiling, small, large = (measure(source, lines * n, command, folder) for n in (1, 1, 10))
    times, sizes = (f"{r.cpu:.1f}" for r in (small, large)), (small.megabytes, large.megabytes)
    return [name, f"{lines:,}", *times, *(f"{size:.0f}" for size in sizes)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row(name, Path(scratch)) for name in JOBS]
    print_table(["command", "lines", "CPU s", "× 10", "peak MB", "× 10"], rows)
