"""Each feature through the CLI, the Python API and the websocket, on 600 and 6,000 utterances.

python benchmarks/interfaces.py [cold] [--small 600]

Texts are distinct lines of public corpora. Lists (10 best) and lattices are the 600 `mild` ones,
ten times over for the larger size. The API and the websocket get one utterance at a time, and the
websocket's figures are the server's. Times include start-up, except that for each further
utterance, which is the slope between the two sizes. Each job runs once beforehand, to
compile. `cold` times that compilation instead, in a read-only copy. It needs Linux.
"""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import sys
import tempfile
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from harness import DATA, MALGIL, ONE_THREAD, ROAD, print_table, run, serving, ten_best_lists

WORDS, OLD_LM = ROAD / "words.txt", ROAD / "first_pass.arpa.gz"
LATTICES = ROAD / "dev" / "mild.lat.gz"
PLACES = ROAD / "places.csv.gz"
DECODER = ["--words", WORDS, "--old-lm", OLD_LM]


class Job(NamedTuple):
    command: list
    kind: str  # of input, as the websocket's messages name it


JOBS = {
    "parse text": Job(["parse"], "text"),
    "parse text, 75,849 places": Job(["parse", "--places", PLACES], "text"),
    "parse n-best": Job(["parse"], "nbest"),
    "parse lattices": Job(["parse", *DECODER], "lattice"),
    "rescore": Job(["rescore", "--lm", "road_ko", *DECODER], "lattice"),
    "convert to 20 best": Job(["convert", "--to", "nbest", "--words", WORDS], "lattice"),
    "normalize": Job(["normalize"], "text"),
    "g2p": Job(["g2p"], "text"),
}


def sentences():
    files = [DATA / "ko_text" / name for name in ("chatbot.txt", "klue_dev.txt", "parakqc.txt")]
    lines = {line.strip() for file in files for line in file.read_text("utf-8").split("\n")}
    ordered = sorted(lines - {""})
    random.Random(0).shuffle(ordered)
    return ordered


def archive_of(lattices, size):
    """A binary archive of `size` lattices; gzip files may be joined."""
    copies, rest = divmod(size, len(lattices))
    text = "".join(f"{lattice}\n\n" for lattice in lattices[:rest]).encode()
    tail = run([*MALGIL, "convert", "-", "--to", "kaldi"], stdin=text).output if rest else b""
    return LATTICES.read_bytes() * copies + gzip.compress(tail)


def write_inputs(folder, sizes):
    """Files named KIND.SIZE, and `messages.KIND` with a message a line."""
    as_text = run([*MALGIL, "convert", LATTICES, "--to", "kaldi-text"]).output.decode()
    texts, lists, lattices = sentences(), ten_best_lists("mild"), as_text.strip().split("\n\n")
    rows = {"text": texts, "nbest": [json.dumps({"nbest": each}) for each in lists]}
    for size in sizes:
        (folder / f"lattice.{size}").write_bytes(archive_of(lattices, size))
        for kind, lines in rows.items():
            content = "".join(f"{line}\n" for line in islice(cycle(lines), size))
            (folder / f"{kind}.{size}").write_text(content, "utf-8")
    heard = {"text": texts, "nbest": lists, "lattice": lattices}
    for kind, values in heard.items():
        with (folder / f"messages.{kind}").open("w", encoding="utf-8") as file:
            for id, value in enumerate(values[: sizes[-1]]):
                message = {"type": "hypothesis", "id": id, "final": True, kind: value}
                print(json.dumps(message, ensure_ascii=False), file=file)


def used(pid):
    """CPU seconds and peak megabytes of a running process, as Linux tells them."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1024


def marks(answers, sizes, pid):
    """What the process had used when it had given each of these numbers of answers."""
    return [used(pid) for count, _ in enumerate(answers, 1) if count in sizes]


def through_cli(name, folder, sizes):
    job, found = JOBS[name], []
    for size in sizes:
        done = run([*MALGIL, *job.command, folder / f"{job.kind}.{size}"])
        assert done.output.count(b"\n") == size, name
        found.append((done.cpu, done.megabytes))
    return found


def api_answers(name, path):
    # Imported late, to keep the driver small: a child's peak memory starts from its parent's.
    if name in ("normalize", "g2p"):
        from malgil.plugins.g2p.api import g2p
        from malgil.plugins.normalize.api import normalize

        return map(g2p if name == "g2p" else normalize, path.read_text("utf-8").splitlines())

    from malgil.adapters.api import load
    from malgil.adapters.formats import ReadOptions, read

    from_decoder = JOBS[name].kind == "lattice"
    options = ReadOptions(words=WORDS if from_decoder else None)
    utterances = read([str(path)], options)
    if JOBS[name].command[0] == "convert":
        from malgil.adapters.formats.writers import WriteOptions, encode

        return (encode(utterance, WriteOptions("nbest")) for utterance in utterances)
    lattices = (utterance.lattice for utterance in utterances)
    if name == "rescore":
        return rescored(lattices)
    places = [PLACES] if PLACES in JOBS[name].command else []
    return map(load(places=places, old_lm=OLD_LM if from_decoder else None).parse, lattices)


def rescored(lattices):
    from malgil.pipeline.config import shipped_folder
    from malgil.pipeline.search import best_text
    from malgil.plugins.lm.loading import default_settings, load_lm
    from malgil.plugins.lm.rescorer import Rescorer
    from malgil.plugins.normalize.korean import KoreanNormalizer

    lm = load_lm(shipped_folder() / "road_ko" / "model" / "lm")
    rescorer, settings = Rescorer(lm, load_lm(OLD_LM), KoreanNormalizer()), default_settings(lm)
    return (best_text(rescorer.rescore([lattice], settings)[0]) for lattice in lattices)


def print_api_marks(name, path, sizes):
    print(json.dumps(marks(api_answers(name, Path(path)), sizes, os.getpid())))


def through_api(name, folder, sizes):
    arguments = name, str(folder / f"{JOBS[name].kind}.{sizes[-1]}"), sizes
    code = f"import interfaces; interfaces.print_api_marks(*{arguments!r})"
    return json.loads(run([sys.executable, "-c", code], cwd=Path(__file__).parent).output)


def replies(url, messages):
    from websockets.sync.client import connect

    with connect(url, proxy=None) as socket:
        for message in messages:
            socket.send(message)
            reply = json.loads(socket.recv())
            assert reply["type"] == "frame", reply
            yield reply


def through_websocket(name, folder, sizes):
    job = JOBS[name]
    messages = (folder / f"messages.{job.kind}").read_text("utf-8").splitlines()
    with serving("--max-rate", "100000", *job.command[1:], env=ONE_THREAD) as (url, pid):
        return marks(replies(url, islice(cycle(messages), sizes[-1])), sizes, pid)


INTERFACES = {"CLI": through_cli, "Python": through_api, "websocket": through_websocket}


def row(name, interface, folder, sizes):
    cpu, megabytes = zip(*INTERFACES[interface](name, folder, sizes), strict=True)
    slope = 1e3 * (cpu[2] - cpu[1]) / (sizes[2] - sizes[1])
    times, memory = [f"{each:.2f}" for each in cpu], [f"{each:.0f}" for each in megabytes[1:]]
    return [name, interface, *times, f"{slope:.3f}", *memory]


def warm(folder, sizes):
    cases = [
        (name, interface)
        for name, job in JOBS.items()
        for interface in INTERFACES
        if interface != "websocket" or job.command[0] == "parse"
    ]
    for name, interface in cases:
        INTERFACES[interface](name, folder, sizes[:1])
    rows = [row(name, interface, folder, sizes) for name, interface in cases]
    times = [f"CPU s, {size:,}" for size in sizes]
    memory = [f"peak MB, {size:,}" for size in sizes[1:]]
    print_table(["job", "interface", *times, "ms for each further one", *memory], rows)


def cold(folder):
    """Each job twice, in this order: later jobs compile only what earlier ones did not."""
    site, home = folder / "site", folder / "home"
    home.mkdir()
    caches = shutil.ignore_patterns("*.nbi", "*.nbc")
    for package in ("pipeline", "plugins", "adapters", "configs"):
        [source, *_] = find_spec(f"malgil.{package}").submodule_search_locations
        shutil.copytree(source, site / "malgil" / package, ignore=caches)
    run([sys.executable, "-m", "compileall", "-q", site])
    run(["chmod", "-R", "a-w", site])
    # Root may write anywhere unless it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    environment = {
        "PYTHONPATH": str(site),
        "XDG_CACHE_HOME": str(home),
        "MALGIL_CACHE": "",
        "NUMBA_CACHE_DIR": "",
    }
    rows = []
    for name, job in JOBS.items():
        command = [*unprivileged, *MALGIL, *job.command, folder / f"{job.kind}.1"]
        first, second = (run(command, env=environment, cwd=home) for _ in range(2))
        rows.append([name, f"{first.cpu:.1f}", f"{first.megabytes:.0f}", f"{second.cpu:.2f}"])
    assert any(home.rglob("*.nbi")) and not any(site.rglob("*.nbi")), "the copy was not read-only"
    header = ["read-only install", "first run (CPU s)", "its peak MB", "second run (CPU s)"]
    print_table(header, rows)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("mode", nargs="?", choices=["cold"])
    arguments.add_argument("--small", type=int, default=600)
    options = arguments.parse_args()
    sizes = [1] if options.mode else [1, options.small, 10 * options.small]
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(Path(scratch), sizes)
        if options.mode:
            cold(Path(scratch))
        else:
            warm(Path(scratch), sizes)
