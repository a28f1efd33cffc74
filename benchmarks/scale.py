"""The batch runner: what it adds to a bare loop, its memory, and `--jobs`."""

import gzip
import sys
import tempfile
from pathlib import Path

from harness import MALGIL, ROAD, print_table, run

ARCHIVE, WORDS = ROAD / "dev/harsh.lat.gz", ROAD / "words.txt"
BARE_LOOP = """
import sys
import malgil.adapters.cli.main
from malgil.adapters.formats import ReadOptions, read
from malgil.adapters.formats.writers import WriteOptions, encode
writing = WriteOptions(format="transcripts")
for utterance in read(sys.argv[2:], ReadOptions(words=sys.argv[1])):
    sys.stdout.buffer.write(encode(utterance, writing))
"""


def row(name, done):
    return [name, f"{done.cpu:.2f}", f"{done.wall:.2f}", f"{done.megabytes:.0f}"]


def main():
    header = ["run", "CPU s", "wall s", "peak MB"]
    rescore = [*MALGIL, "rescore", "--words", WORDS]
    with tempfile.TemporaryDirectory() as folder:
        archives, output = {}, Path(folder, "output.txt")
        for times in (1, 10, 100):
            archives[times] = Path(folder, f"{times}.ark")
            with archives[times].open("wb") as stream:
                stream.writelines([gzip.decompress(ARCHIVE.read_bytes())] * times)
        rows = []
        for times, archive in archives.items():
            bare = run([sys.executable, "-c", BARE_LOOP, WORDS, archive], repeat=3)
            ours = run([*rescore, archive], repeat=3)
            assert ours.output == bare.output
            rows += [row(f"× {times}, bare loop", bare), row(f"× {times}, malgil rescore", ours)]
        resumable = run([*rescore, archives[100], archives[1], "--output", output])
        print_table(header, [*rows, row("× 101 in two archives, resumable --output", resumable)])

        with_lm = [*rescore, archives[10], "--lm", sys.argv[1] if sys.argv[1:] else "road_ko"]
        runs = {jobs: run([*with_lm, "--jobs", jobs], repeat=2) for jobs in (1, 2)}
        assert runs[1].output == runs[2].output
        print_table(header, [row(f"× 10 with an LM, --jobs {n}", done) for n, done in runs.items()])


if __name__ == "__main__":
    main()
