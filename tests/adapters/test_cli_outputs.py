"""No command writes over what it reads, or over a model of another kind."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from malgil.adapters.cli.main import app
from malgil.pipeline.errors import InputError
from malgil.pipeline.storage import save_model

PIPELINE = "language: ko\nstages: [nbest, {use: places, lists: [poi.csv]}]\n"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(command):
    return app(command, result_action="return_value")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("said.txt").write_text("가자\n", "utf-8")
    Path("poi.csv").write_text("name\n잠실\n", "utf-8")
    Path("words.txt").write_text("<eps> 0\n")
    Path("lat.scp").write_text("u1 said.txt:3\n")
    Path("lm_cost.txt").write_text("u1-1 0.5\n")
    Path("my.yaml").write_text(PIPELINE)
    save_model(Path("model"), "toy", 1, {}, {})
    Path("model/pipeline.yaml").write_text("language: ko\nstages: [nbest]\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("parse said.txt --places poi.csv --output ./poi.csv", "is also an input"),
        ("parse --text 가자 --config my.yaml --output my.yaml", "is also an input"),
        ("parse said.txt --config my.yaml --output poi.csv", "is also an input"),
        ("parse said.txt --model model --output model/model.json", "is also an input"),
        ("parse said.txt --output poi.csv/frames", "poi.csv: not a folder"),
        ("rescore said.txt --words words.txt --output words.txt", "is also an input"),
        ("rescore said.txt --lm model --output model/model.json", "is also an input"),
        ("rescore scp:lat.scp --output said.txt", "is also an input"),
        ("convert words.txt --to nbest -o lm_cost.txt", "is also an input"),
        ("tune said.txt --ref words.txt --lm model --output words.txt", "is also an input"),
        ("tune said.txt --lm model --output a.svg --plot a.svg", "two outputs"),
        ("train lm said.txt --output model", "kind toy, not language-model"),
        ("train lm said.txt --output said.txt", "is a file"),
        ("train vectors said.txt --output model", "kind toy, not vectors"),
        ("train bilingual said.txt --output model", "kind toy, not bilingual"),
        ("vectors convert model --output model/model.json", "is also an input"),
        ("vectors plot model --output said.txt", "must end in .png"),
        ("eval said.txt --words words.txt --report words.txt", "is also an input"),
        ("convert said.txt --words words.txt --to nbest -o words.txt", "is also an input"),
        ("convert said.txt --to kaldi -o new --write-words ./new", "two outputs"),
    ],
)
def test_nothing_is_lost(command, cause):
    before = contents()
    with pytest.raises(InputError, match=cause):
        run(command)
    assert contents() == before


@pytest.mark.parametrize(
    "command", ["parse --model model", "rescore", "rescore in.jsonl", "convert --to nbest"]
)
@pytest.mark.parametrize(
    ("given", "cause"), [("", "has no utterance"), ('{"nbest": 3}\n', "every utterance failed")]
)
def test_a_run_without_a_success_keeps_the_earlier_output(command, given, cause):
    Path("in.jsonl").write_text(given)
    before = contents()
    with pytest.raises(InputError, match=f"said.txt: .*{cause}, so the earlier file is kept"):
        run(f"{command} in.jsonl --output said.txt")
    assert contents() == before
    assert run(f"{command} in.jsonl --output new") == bool(given)
    assert Path("new").exists()


def test_sigterm_clears_away_the_unfinished_output():
    before = contents()
    command = [sys.executable, "-m", "malgil.adapters.cli", "rescore", "-", "--output", "said.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while contents() == before and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert contents() == before


def test_an_earlier_output_is_replaced_even_in_a_models_folder():
    Path("model/frames").write_text("earlier")
    assert run("parse said.txt --model model --output model/frames") == 0
    assert '"text":"가자"' in Path("model/frames").read_text("utf-8")


def test_a_shipped_name_gives_way_to_the_users_folder(caplog):
    Path("model").rename("road_en")
    assert run("parse --text home --model ./road_en --output frames") == 0
    assert '"action":null' in Path("frames").read_text()
    assert "road_en/pipeline.yaml: no stage gives a frame" in caplog.text
