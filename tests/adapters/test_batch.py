import gzip
import os
import signal
import socket
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

from malgil.adapters.batch import BatchOptions, run_batch
from malgil.adapters.batch.fingerprint import input_key
from malgil.adapters.batch.inputs import examine
from malgil.adapters.batch.job import CHUNK_UTTERANCES, Chunk, Result
from malgil.adapters.batch.workers import _in_order
from malgil.adapters.formats import ReadOptions
from malgil.pipeline.errors import InputError, MalgilError
from malgil.pipeline.search import best_text

HERE = Path(__file__).parent
JOB = [sys.executable, str(HERE / "batch_job.py")]
seen = []


def job(*arguments, cwd=None, **variables):
    command = [*JOB, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | variables, cwd=cwd, timeout=120
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def echo(*_options):
    """A job for this process. It notes what it works on, and stops at a file named `stop`."""

    def work(utterances):
        texts = [best_text(each.lattice) for each in utterances]
        if "last" in texts and Path("stop").exists():
            raise KeyboardInterrupt
        seen.extend(texts)
        for utterance, text in zip(utterances, texts, strict=True):
            utterance.error = "it is bad" if text == "bad" else None
        return "".join(f"{text}\n" for text in texts).encode()

    return work


def run(inputs, *options, output="out.txt", **reading):
    seen.clear()
    make_work = partial(echo, *options)
    return run_batch(inputs, ReadOptions(**reading), make_work, BatchOptions(Path(output)))


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """Three files in the working folder; the last one is the line `last`."""
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        Path(f"{name}.txt").write_text("".join(f"{name} {count}\n" for count in range(300)))
    Path("c.txt").write_text("last\n")
    return ["a.txt", "b.txt", "c.txt"]


def joined(inputs):
    return "".join(Path(name).read_text() for name in inputs)


def hidden():
    return sorted(path.name for path in Path().glob(".*"))


def interrupted(inputs, *options):
    Path("stop").touch()
    with pytest.raises(KeyboardInterrupt):
        run(inputs, *options)
    Path("stop").unlink()


def test_output_is_in_order_and_may_be_gzipped_or_repeat_an_input(inputs):
    assert run([*inputs, "a.txt"], output="new/out.gz") == 0
    assert gzip.decompress(Path("new/out.gz").read_bytes()).decode() == joined([*inputs, "a.txt"])
    assert os.listdir("new") == ["out.gz"]  # noqa: PTH208


def test_a_bad_utterance_is_reported_and_the_rest_come_out(inputs, caplog):
    Path("b.txt").write_text("x\nbad\ny\n")
    assert run(["b.txt"]) == 1
    assert Path("out.txt").read_text() == "x\nbad\ny\n"
    assert caplog.messages == ["it is bad", "1 of 3 utterances failed"]


def test_a_missing_input_is_refused_before_any_work(inputs):
    with pytest.raises(InputError, match=r"d\.txt: No such file"):
        run([*inputs, "d.txt"])
    assert (seen, hidden()) == ([], [])


@pytest.mark.parametrize(("output", "cause"), [(".", "is a folder"), ("./b.txt", "also an input")])
def test_an_output_that_must_not_be_replaced_is_refused(inputs, output, cause):
    with pytest.raises(InputError, match=cause):
        run(inputs, output=output)


@pytest.mark.parametrize("count", [1, 3])
def test_a_broken_input_leaves_the_old_output(inputs, count):
    Path("out.txt").write_text("old")
    Path("c.txt").write_bytes(gzip.compress(os.urandom(5000).hex().encode())[:-20])
    with pytest.raises(InputError, match="truncated"):
        run(inputs[-count:])
    assert Path("out.txt").read_text() == "old"
    assert hidden() == ([".out.txt.resume"] if count > 1 else [])


def test_a_resumed_run_still_reports_earlier_failures(inputs, caplog):
    Path("b.txt").write_text("bad\n")
    interrupted(inputs)
    caplog.clear()
    assert run(inputs) == 1
    assert seen == ["last"]
    assert caplog.messages[-2:] == ["it is bad", "1 of 302 utterances failed"]
    assert (Path("out.txt").read_text(), hidden()) == (joined(inputs), [])


def test_only_a_changed_input_is_done_again(inputs):
    interrupted(inputs)
    Path("a.txt").write_text("new\n")
    run(inputs)
    assert seen == ["new", "last"]
    assert Path("out.txt").read_text() == joined(inputs)


@pytest.mark.parametrize("change", ["none", "option", "reading", "model", "named in yaml"])
def test_nothing_is_reused_under_other_options(inputs, change):
    Path("model").mkdir()
    Path("model/weights").write_text("1")
    Path("places.csv").write_text("1")
    Path("my.yaml").write_text("language: ko\nstages: [{use: places, lists: [places.csv]}]")
    options = [0.1, Path("model"), "my.yaml"]
    interrupted(inputs, *options)
    options[0] = 0.2 if change == "option" else 0.1
    if file := {"model": "model/weights", "named in yaml": "places.csv"}.get(change):
        Path(file).write_text("22")
    run(inputs, *options, acoustic_scale=1.0 if change == "reading" else None)
    assert len(seen) == (1 if change == "none" else 601)


def test_two_runs_cannot_share_a_journal(inputs):
    from malgil.adapters.batch.journal import open_journal

    with open_journal(Path("out.txt")), pytest.raises(MalgilError, match="another run"):
        run(inputs)


def test_reading_stays_only_a_few_chunks_ahead():
    submitted = []

    def submit(chunk):
        submitted.append(chunk)
        return partial(Result, b"", len(submitted), [], False)

    for result in _in_order(submit, 2, (Chunk([None]) for _ in range(100))):
        assert len(submitted) - result.utterances <= 6


def test_a_killed_run_leaves_no_output_and_resumes_in_several_processes(inputs):
    killed = job(*inputs, "--output", "out.txt", DIE_ON="b 200")
    assert killed.returncode == -signal.SIGKILL
    assert not Path("out.txt").exists()
    Path(".out.txt.0123abcd.partial").touch()  # as a kill while the output is put together leaves
    resumed = job(*inputs, "--output", "out.txt", "--jobs", 2, WORK_LOG="log")
    assert "resuming: 1 of 3 inputs" in resumed.stderr
    assert Path("out.txt").read_text() == joined(inputs)
    assert len(Path("log").read_text().splitlines()) == 301
    assert hidden() == []


def test_a_dead_worker_is_one_clear_error(inputs):
    done = job(*inputs, "--jobs", 2, DIE_ON="b 200")
    assert done.returncode == 1
    assert done.stderr.startswith("error: a worker was killed")
    assert joined(inputs).startswith(done.stdout)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_pipe_is_answered_line_by_line_and_workers_die_with_their_parent(inputs, jobs):
    with subprocess.Popen(
        [*JOB, "--jobs", str(jobs)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"WORK_LOG": "log"},
    ) as process:
        for count in (1, 1, 3 * CHUNK_UTTERANCES + 1):
            lines = [f"line {number}\n".encode() for number in range(count)]
            process.stdin.write(b"".join(lines))
            process.stdin.flush()
            assert [process.stdout.readline() for _ in lines] == lines
        process.kill()
        assert process.stdout.read() == b""  # which ends only when no worker holds it
    assert len(Path("log").read_text().splitlines()) == 3 * CHUNK_UTTERANCES + 3


@pytest.fixture(scope="module")
def loopback_ray():
    """The environment that keeps Ray on loopback."""
    pytest.importorskip("ray")
    with tempfile.TemporaryDirectory() as folder:  # short, for the sake of Unix socket names
        yield {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_TMPDIR": folder,
            "PYTHONPATH": str(HERE),
        }


def test_a_ray_cluster_gives_the_same_output(inputs, loopback_ray, malgil):
    Path("suffix").write_text("!")
    with subprocess.Popen(
        [sys.executable, HERE / "ray_head.py"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | loopback_ray,
        cwd=HERE,
    ) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        done = job(*inputs, "--ray", address, "--suffix", "suffix", **loopback_ray)
        assert (done.returncode, done.stdout) == (0, joined(inputs).replace("\n", "!\n"))
        Path("c.txt").write_text("refuse\n")
        refused = job("c.txt", "--ray", address, **loopback_ray)
        assert refused.stderr.splitlines()[-1] == "error: the job refuses"
        heard = '{"id": "u", "nbest": [{"text": "잠시로 가자"}, {"text": "잠실로 가자"}]}'
        Path("d.jsonl").write_text(heard, "utf-8")
        command = "rescore", "d.jsonl", "--lm", "road_ko", "--ray", address
        assert malgil(*command, env=os.environ | loopback_ray).stdout == "u 잠실로 가자\n"


def test_a_wrong_ray_address_is_refused_at_once(inputs):
    pytest.importorskip("ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        causes = {f"127.0.0.1:{deaf.getsockname()[1]}": "refused", "local": "use --jobs"}
        for address, cause in causes.items():
            with pytest.raises(MalgilError, match=cause):
                run_batch(inputs, ReadOptions(), echo, BatchOptions(ray=address))


def test_an_input_is_done_again_when_a_file_behind_it_changes(inputs):
    Path("words.ark").write_text("u-1 a\n")
    Path("all.scp").write_text("u lat.ark:2\n")
    for given, behind in {"words.ark": "lm_cost.ark", "scp:all.scp": "lat.ark"}.items():
        Path(behind).write_text("1")
        before = input_key(b"", given, examine(given).files)
        assert input_key(b"", given, examine(given).files) == before
        Path(behind).write_text("22")
        assert input_key(b"", given, examine(given).files) != before
