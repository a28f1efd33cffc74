"""What the benchmarks share: where things are, timing, and tables."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
ROAD = DATA / "road_ko"
MALGIL = [sys.executable, "-m", "malgil.adapters.cli"]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Run(NamedTuple):
    cpu: float  # user and system seconds, children included
    wall: float
    megabytes: float  # peak resident memory
    output: bytes


def kaldi(program: str) -> str:
    found = shutil.which(program, path=os.environ.get("KALDI_BIN"))
    return found or sys.exit(f"{program} is not on PATH or in $KALDI_BIN")


def run(command: str | list, *, stdin: bytes = b"", repeat: int = 1, env=None, cwd=None) -> Run:
    """Time a whole process on one thread; a string is a shell pipeline. The fastest run counts."""
    words = ["bash", "-o", "pipefail", "-c", command] if isinstance(command, str) else command
    runs = []
    for _ in range(repeat):
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            given.write(stdin)
            given.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(
                [str(word) for word in words],
                stdin=given,
                stdout=output,
                stderr=errors,
                env=os.environ | ONE_THREAD | (env or {}),
                cwd=cwd,
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                sys.exit(f"{command} failed:\n{errors.read().decode()[-2000:]}")
            cpu = usage.ru_utime + usage.ru_stime
            runs.append(Run(cpu, wall, usage.ru_maxrss / 1024, output.read()))
    return min(runs)


@contextmanager
def serving(*arguments, env=None):
    """`malgil serve` on a free port, once it is ready: its URL and its process id."""
    command = [*MALGIL, "serve", "--port", "0", *arguments]
    environment = os.environ | (env or {})
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            ready = next(line for line in server.stderr if "ready at" in line)
            yield re.search(r"ws://\S+", ready)[0], server.pid
        finally:
            server.terminate()


def ten_best_lists(condition: str) -> list[list[dict]]:
    with gzip.open(ROAD / f"dev/{condition}.nbest.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)["nbest"][:10] for line in lines]


def cpu_seconds(work, repeat: int = 3) -> float:
    """The least CPU time that calling `work` took in this process."""
    times = []
    for _ in range(repeat):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def print_table(header: list[str], rows: list[list]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
