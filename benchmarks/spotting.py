"""Accuracy and speed of road-guidance frames, beside the classic recipe and Kaldi.

python benchmarks/spotting.py [accuracy] [classic] [million]

`classic` needs python-crfsuite, and Kaldi on PATH or in $KALDI_BIN.
"""

import csv
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from harness import MALGIL, ROAD, SHARED, cpu_seconds, print_table, run
from rescoring import kaldi_rescore

from malgil.adapters.api import Lattice, Utterance, load
from malgil.adapters.formats import ReadOptions, read
from malgil.pipeline.config import shipped_folder
from malgil.pipeline.place_list import read_places
from malgil.plugins.spotter.corpus import read_examples

PLACES = ROAD / "places.csv.gz"
OLD_LM = ROAD / "first_pass.arpa.gz"
DEV = [ROAD / "dev/written.tsv", ROAD / "dev/spoken.tsv"]
LATTICES = ["--words", ROAD / "words.txt", "--old-lm", OLD_LM]
HELD_OUT = Path(__file__).parent / "data/road_ko_heldout.tsv"
ENGLISH = Path(__file__).parent / "data/road_en_heldout.tsv"


def sentences(gold: Path) -> list[str]:
    return [example.text for example in read_examples(gold)]


def best_paths(condition: str) -> list[str]:
    lines = (ROAD / f"dev/{condition}.1best.txt").read_text("utf-8").splitlines()
    return [line.partition(" ")[2] for line in lines]


def as_file(lines: list[str], path: Path) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def score(frames: bytes, golds: list[Path], scratch: Path) -> dict:
    (scratch / "frames.jsonl").write_bytes(frames)
    command = [sys.executable, SHARED / "tools/score.py", "frames", scratch / "frames.jsonl"]
    return json.loads(run([*command, *golds]).output)


def accuracy(scratch: Path) -> None:
    random = Random(0)
    unspaced = [text.replace(" ", "") for text in sentences(DEV[0])]
    scrambled = ["".join(c + " " * (random.random() < 0.3) for c in text) for text in unspaced]
    text = as_file(sentences(DEV[0]), scratch / "dev.txt")
    places = ["--places", PLACES]
    human, english = [ROAD / "human.tsv"], [ENGLISH]
    inputs = [
        ("dev text", text, places, DEV),
        ("dev text, no `--places`", text, [], DEV),
        ("dev text, spaces removed", as_file(unspaced, scratch / "a.txt"), places, DEV),
        ("dev text, spaces scrambled", as_file(scrambled, scratch / "b.txt"), places, DEV),
        ("`mild` lattices", ROAD / "dev/mild.lat.gz", places + LATTICES, DEV),
        ("`harsh` lattices", ROAD / "dev/harsh.lat.gz", places + LATTICES, DEV),
        ("`harsh` lattices, no `--places`", ROAD / "dev/harsh.lat.gz", LATTICES, DEV),
        ("`harsh` 20-best lists", ROAD / "dev/harsh.nbest.jsonl.gz", places, DEV),
        ("`harsh` best paths", ROAD / "dev/harsh.1best.txt", places, DEV),
        ("second text set", as_file(sentences(HELD_OUT), scratch / "e.txt"), places, [HELD_OUT]),
        ("`human.tsv`", as_file(sentences(human[0]), scratch / "c.txt"), places, human),
        ("English", as_file(sentences(ENGLISH), scratch / "d.txt"), ["--config=road_en"], english),
    ]
    rows = []
    for name, source, options, golds in inputs:
        scores = score(run([*MALGIL, "parse", source, *options]).output, golds, scratch)
        spoken = ["--spoken", golds[1]] if golds[1:] else []
        command = [*MALGIL, "eval", golds[0], *spoken, "--input", source, "--json", *options]
        ours = json.loads(run(command).output)
        errors = [ours[task]["calibration_error"] for task in ("action", "components")]
        figures = [scores[key] for key in ("surface", "action", "components", "micro")] + errors
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    tasks = ["surface", "action", "components", "micro F", "action ECE", "component ECE"]
    print_table(["input", *tasks], rows)


def milliseconds(places: Path) -> tuple[float, float]:
    """One utterance at a time: a text, and a `harsh` lattice with its reading."""
    parser = load(places=[places], old_lm=OLD_LM)
    texts, options = sentences(DEV[0]), ReadOptions(words=ROAD / "words.txt")

    def parse(utterances):
        return [parser.pipeline.run([each])[0].result().to_json() for each in utterances]

    text = cpu_seconds(lambda: parse(Utterance("", Lattice.from_texts([t])) for t in texts))
    lattice = cpu_seconds(lambda: parse(read([ROAD / "dev/harsh.lat.gz"], options)))
    return text / len(texts) * 1e3, lattice / len(texts) * 1e3


def classic(scratch: Path) -> None:
    """One training on our corpus serves all the inputs, which it reads as one file."""
    parts = [
        ("dev text", sentences(DEV[0]), DEV),
        ("`mild` best paths", best_paths("mild"), DEV),
        ("`harsh` best paths", best_paths("harsh"), DEV),
        ("second text set", sentences(HELD_OUT), [HELD_OUT]),
        ("`human.tsv`", sentences(ROAD / "human.tsv"), [ROAD / "human.tsv"]),
    ]
    source = as_file([line for _, lines, _ in parts for line in lines], scratch / "all.txt")
    corpus = ",".join(map(str, sorted(shipped_folder().glob("road_ko/corpus/*.tsv"))))
    script, log = SHARED / "tools/classic_slu.py", scratch / "classic.log"
    frames = run(f"{sys.executable} {script} char {corpus} {source} {PLACES} 2>{log}").output
    rows, rest = [], frames.splitlines(keepends=True)
    for name, lines, golds in parts:
        scores = score(b"".join(rest[: len(lines)]), golds, scratch)
        rows.append(
            [name, *(f"{scores[k]:.3f}" for k in ("surface", "action", "components", "micro"))]
        )
        del rest[: len(lines)]
    print_table(["classic recipe, our corpus", "surface", "action", "components", "micro F"], rows)

    recipe = float(re.search(r"([\d.]+) ms an utterance", log.read_text())[1])
    # In turns, so that a slow spell of the machine falls on both sides.
    turns = [
        (*milliseconds(PLACES), kaldi_rescore(ROAD / "dev/harsh.lat.gz", "harsh", 4)[1])
        for _ in range(3)
    ]
    *ours, rescoring = map(min, zip(*turns, strict=True))
    peers = recipe, recipe + rescoring / 600 * 1e3
    rows = zip(["text to frame", "`harsh` lattice to frame"], ours, peers, strict=True)
    print_table(
        ["CPU ms an utterance", "malgil", "peer", "ratio"],
        [[name, f"{ms:.2f}", f"{peer:.2f}", f"{peer / ms:.1f}×"] for name, ms, peer in rows],
    )


def write_million(path: Path) -> None:
    """The real list, filled up with names that join one name's start to another's end."""
    real, random = list(read_places(PLACES)), Random(0)
    rows = {place.name: (place.kind, place.lat, place.lon) for place in real}
    while len(rows) < 1_000_000:
        first, second = random.choices(real, k=2)
        name = first.name.split()[-1][: random.randint(2, 4)] + second.name[-random.randint(2, 5) :]
        rows.setdefault(name, (second.kind, random.uniform(34, 38), random.uniform(126, 129)))
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["name", "kind", "lat", "lon"])
        csv.writer(file).writerows((name, *row) for name, row in rows.items())


def million(scratch: Path) -> None:
    # A child's peak memory counts its parent's, so this process stays small until the runs end.
    lists = {"75,849": PLACES, "1,000,000": scratch / "million.csv"}
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_million, lists["1,000,000"]).result()
    os.environ["MALGIL_CACHE"] = str(scratch / "cache")
    command = [*MALGIL, "parse", ROAD / "dev/harsh.lat.gz", *LATTICES]
    run(command)
    runs = [[run([*command, "--places", path]) for _ in range(2)] for path in lists.values()]
    bare = cpu_seconds(load)
    rows = [
        [
            name,
            f"{first.cpu - later.cpu:.1f} s, {first.megabytes:.0f} MB",
            f"{cpu_seconds(partial(load, places=[path])) - bare:.2f} s",
            f"{later.megabytes:.0f} MB",
            f"{milliseconds(path)[1]:.2f} ms",
            f"{score(later.output, DEV, scratch)['micro']:.3f}",
        ]
        for (name, path), (first, later) in zip(lists.items(), runs, strict=True)
    ]
    header = ["places", "indexing, once", "opening", "peak memory", "a `harsh` lattice", "micro F"]
    print_table(header, rows)


if __name__ == "__main__":
    for measure in (million, accuracy, classic):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder))
