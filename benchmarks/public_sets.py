"""`malgil train spotter` with default options on public sets, beside the classic recipe.

python benchmarks/public_sets.py [top_nav] [atis] [snips]     (needs python-crfsuite)
"""

import sys
import tempfile
from pathlib import Path

from harness import DATA, MALGIL, SHARED, print_table, run
from spotting import as_file, score, sentences

from malgil.adapters.formats import read
from malgil.pipeline.search import best_text

NBEST = DATA / "nbest_snips/test.jsonl.gz"


def measure(name: str, scratch: Path) -> list[list[str]]:
    training, gold = next((DATA / name).glob("train.tsv*")), DATA / name / "test.tsv"
    texts = sentences(gold)
    inputs = [(name, as_file(texts, scratch / "test.txt"))]
    everything = list(texts)
    if name == "snips":
        inputs.append(("nbest_snips", NBEST))
        everything += [best_text(each.lattice) for each in read([NBEST])]
    source, log = as_file(everything, scratch / "all.txt"), scratch / "classic.log"
    script = SHARED / "tools/classic_slu.py"
    theirs = run(f"{sys.executable} {script} word {training} {source} 2>{log}").output
    their_seconds = log.read_text().split("trained in ")[1].split()[0]
    trained = run([*MALGIL, "train", "spotter", training, "--output", scratch / "model"])
    rows = []
    for at, (label, path) in enumerate(inputs):
        ours = run([*MALGIL, "parse", path, "--model", scratch / "model"]).output
        peer = b"".join(theirs.splitlines(keepends=True)[at * len(texts) :][: len(texts)])
        scores = [score(frames, [gold], scratch) for frames in (ours, peer)]
        cells = [f"{each['action']:.3f} / {each['components']:.3f}" for each in scores]
        rows.append(
            [label, *cells, *([f"{trained.cpu:.0f}", their_seconds] if at == 0 else ["", ""])]
        )
    return rows


if __name__ == "__main__":
    table = []
    for name in sys.argv[1:] or ["top_nav", "atis", "snips"]:
        with tempfile.TemporaryDirectory() as folder:
            table += measure(name, Path(folder))
    header = ["test set", "malgil: action / components", "classic", "training, CPU s", "classic's"]
    print_table(header, table)
