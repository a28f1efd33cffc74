"""Rescoring against Kaldi's RNNLM: accuracy, and the CPU time of the whole process.

    python benchmarks/rescoring.py [--model DIR] [accuracy] [speed] [atis]

Without --model, one is first trained on road_ko/lm_text with the default options (6 minutes).
"""

import argparse
import json
import shlex
import tempfile
from pathlib import Path

from harness import DATA, MALGIL, ROAD, kaldi, print_table, run

from malgil.adapters.formats import ReadOptions
from malgil.pipeline.files import read_lines
from malgil.pipeline.wer import count_errors

WORDS = ["--words", ROAD / "words.txt"]
OLD_LM = ["--old-lm", ROAD / "first_pass.arpa.gz"]
REFERENCES = [line.partition(" ")[2] for line in read_lines(ROAD / "dev/text")]
# The RNNLM's weight and the acoustic scale that Kaldi does best with.
KALDI_WEIGHTS = {"harsh": (0.65, 0.08), "mild": (0.5, 0.2)}
COPIES = 10
# OpenBLAS takes some AVX-512 processors for Haswell, and Kaldi is then six times slower.
HAS_AVX512 = "avx512vl" in Path("/proc/cpuinfo").read_text()
KALDI_BLAS = {"OPENBLAS_CORETYPE": "SkylakeX"} if HAS_AVX512 else {}


def error_rate(texts, references=REFERENCES):
    return f"{count_errors(references, texts[: len(references)]).rate:.2f}"


def rescore(lattices, *options, repeat=1):
    done = run([*MALGIL, "rescore", lattices, *options], repeat=repeat)
    return [line.partition(" ")[2] for line in done.output.decode().splitlines()], done.cpu


def kaldi_rescore(lattices, condition, beam):
    weight, scale = KALDI_WEIGHTS[condition]
    command = (
        f"gunzip -c {shlex.quote(str(lattices))} | {kaldi('lattice-lmrescore-kaldi-rnnlm-pruned')} "
        f"--lm-scale={weight} --acoustic-scale={scale} --max-ngram-order=4 "
        f"--lattice-compose-beam={beam} --bos-symbol=9746 --eos-symbol=9747 --brk-symbol=9748 "
        "G.fst word_embedding.mat final.raw ark:- ark:- | "
        f"{kaldi('lattice-best-path')} --acoustic-scale={scale} ark:- ark,t:-"
    )
    done = run(command, cwd=ROAD / "kaldi_rnnlm", env=KALDI_BLAS)
    table = ReadOptions(ROAD / "words.txt").table
    ids = [line.split()[1:] for line in done.output.splitlines()]
    return [table.text([int(each) for each in line]) for line in ids], done.cpu


def accuracy(model, work):
    columns = []
    for condition, (_, scale) in KALDI_WEIGHTS.items():
        lattices, saved = ROAD / f"dev/{condition}.lat.gz", work / f"{condition}.json"
        ours = [*WORDS, *OLD_LM, "--lm", model]
        run(
            [*MALGIL, "tune", lattices, "--references", ROAD / "dev/text", *ours, "--output", saved]
        )
        systems = {
            "first pass": WORDS,
            "defaults": ours,
            "defaults, at Kaldi's acoustic scales": [*ours, "--acoustic-scale", scale],
            "defaults, `--mbr`": [*ours, "--mbr"],
            "defaults, no `--old-lm`": [*WORDS, "--lm", model],
            "feed-forward alone": [*ours, "--recurrent-share", 0],
            "tuned": [*ours, "--settings", saved],
            "shipped `road_ko`": [*WORDS, *OLD_LM, "--lm", "road_ko"],
            "shipped `road_ko`, no `--old-lm`": [*WORDS, "--lm", "road_ko"],
        }
        column = {name: rescore(lattices, *options) for name, options in systems.items()}
        column |= {
            f"Kaldi, beam {beam}": kaldi_rescore(lattices, condition, beam) for beam in (4, 8)
        }
        columns.append({name: error_rate(texts) for name, (texts, _) in column.items()})
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["WER %", *KALDI_WEIGHTS], rows)


def speed(model, work):
    lattices = work / "harsh.lat.gz"
    lattices.write_bytes((ROAD / "dev/harsh.lat.gz").read_bytes() * COPIES)
    ours = [lattices, *WORDS, *OLD_LM, "--lm", model]
    results = {
        "Kaldi, beam 4": min(
            (kaldi_rescore(lattices, "harsh", 4) for _ in range(2)), key=lambda r: r[1]
        ),
        "cascade": rescore(*ours, repeat=2),
        "feed-forward alone": rescore(*ours, "--recurrent-share", 0, repeat=2),
        "no LM: reading and best path": rescore(lattices, *WORDS, repeat=2),
    }
    peer = results["Kaldi, beam 4"][1]
    rows = [
        [name, error_rate(texts), f"{seconds:.2f}", f"{peer / seconds:.1f}"]
        for name, (texts, seconds) in results.items()
    ]
    print_table([f"`harsh` × {COPIES}", "WER %", "CPU s", "times faster"], rows)


def atis(_, work):
    """The model learns from four fifths of the training file, and is tuned on the rest."""
    lines = list(read_lines(DATA / "nbest_atis/train.jsonl.gz"))
    text, dev, test = work / "atis.txt", work / "dev.jsonl", DATA / "nbest_atis/test.jsonl"
    text.write_text("\n".join(json.loads(line)["ref"] for at, line in enumerate(lines) if at % 5))
    dev.write_text("\n".join(lines[::5]))
    run([*MALGIL, "train", "lm", text, "--output", work / "atis"])
    run([*MALGIL, "tune", dev, "--lm", work / "atis", "--output", work / "atis.json"])
    systems = {
        "first pass": [],
        "defaults": ["--lm", work / "atis"],
        "tuned": ["--lm", work / "atis", "--settings", work / "atis.json"],
    }
    references = [json.loads(line)["ref"] for line in read_lines(test)]
    rows = [
        [n, error_rate(rescore(test, *options)[0], references)] for n, options in systems.items()
    ]
    print_table(["`nbest_atis/test`", "WER %"], rows)


def main():
    parts = {part.__name__: part for part in (accuracy, speed, atis)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, model = Path(scratch), arguments.model
        if model is None and arguments.parts != ["atis"]:
            model, texts = work / "model", sorted((ROAD / "lm_text").iterdir())
            training = run([*MALGIL, "train", "lm", *texts, *WORDS, "--output", model])
            print(f"Training took {training.cpu:.0f} s of CPU and {training.megabytes:.0f} MB.\n")
        for name in arguments.parts:
            parts[name](model, work)


if __name__ == "__main__":
    main()
