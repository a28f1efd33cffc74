import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from malgil.adapters.api import load
from malgil.adapters.cli.main import app, train
from malgil.pipeline.config import shipped_folder


def frames(output):
    return [json.loads(line) for line in output.splitlines()]


def micro_f(shared, tmp_path, output, *golds):
    (tmp_path / "frames.jsonl").write_text(output, "utf-8")
    command = [sys.executable, shared / "tools/score.py", "frames", tmp_path / "frames.jsonl"]
    return json.loads(subprocess.check_output([*command, *golds]))["micro"]


@pytest.mark.parametrize(("condition", "target"), [("mild", 0.91), ("harsh", 0.83)])
def test_real_lattices_reach_the_targets(malgil, shared, tmp_path, condition, target):
    road = shared / "data/road_ko"
    done = malgil(
        *("parse", road / f"dev/{condition}.lat.gz", "--words", road / "words.txt"),
        *("--old-lm", road / "first_pass.arpa.gz", "--places", road / "places.csv.gz"),
    )
    golds = road / "dev/written.tsv", road / "dev/spoken.tsv"
    assert micro_f(shared, tmp_path, done.stdout, *golds) >= target


def test_every_utterance_gets_a_frame_and_a_bad_one_is_reported(malgil):
    lines = ['{"id": "a", "nbest": [{"text": "잠실로 가자"}]}', '{"id": "b", "nbest": 3}']
    lines.append('{"id": "c", "nbest": []}')
    done = malgil("parse", "-", stdin="\n".join(lines), check=False)
    good, bad, empty = frames(done.stdout)
    assert good["components"][0]["value"] == "잠실"
    assert bad["id"] == "b" and "line 2" in bad["error"] and "line 2" in done.stderr
    assert (empty["action"], empty["components"], done.returncode) == (None, [], 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["--text", "가", "--places", "missing.csv"], "missing.csv: No such file"),
        (["--text", "가", "--model", "."], ".: not a spotter's or domain's folder"),
        (["--text", "가" * 2001], "over the limit of 2000"),
        (["--text", "잠실\udcff"], "--text: not UTF-8"),
        (["--text", "가", "a.txt"], "--text takes the place of inputs"),
    ],
)
def test_bad_input_is_one_line(malgil, tmp_path, arguments, message):
    done = malgil("parse", *arguments, check=False, cwd=tmp_path)
    assert done.returncode == 1 and not done.stdout
    assert len(done.stderr.splitlines()) == 1 and message in done.stderr


def test_a_text_may_start_with_a_hyphen_and_go_to_a_file(malgil, tmp_path):
    malgil("parse", "--text", "- 잠실 가자", "--model", "road_ko", "--output", "o", cwd=tmp_path)
    (frame,) = frames((tmp_path / "o").read_text("utf-8"))
    assert (frame["text"], frame["components"][0]["value"]) == ("- 잠실 가자", "잠실")


def test_a_list_from_excel_goes_with_utf8_sentences(malgil, tmp_path):
    (tmp_path / "poi.csv").write_text("name,kind\n달빛목장,farm\n", "cp949")
    arguments = "parse", "--places", "poi.csv", "--places-encoding", "cp949"
    (frame,) = frames(malgil(*arguments, stdin="달삔목짱으로 가자\n", cwd=tmp_path).stdout)
    assert frame["components"][0]["value"] == "달빛목장"


def test_serving_imports_no_training_library():
    code = (
        "import sys; from malgil.adapters.api import load; load().parse(['잠실로', '잠시로']);"
        "print({'torch', 'sklearn', 'gensim'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_head_ends_it_quietly(tmp_path):
    (tmp_path / "many.txt").write_text("잠실로 가자\n" * 3000, "utf-8")
    command = f'"{sys.executable}" -m malgil.adapters.cli parse many.txt | head -n 1'
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (len(frames(done.stdout)), done.stderr) == (1, "")


def test_version(malgil):
    assert malgil("--version").stdout.strip() == version("malgil")


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [([], "parse Print one frame"), (["train", "-h"], "lm Train a language model")],
)
def test_a_list_of_commands_describes_them(malgil, arguments, summary):
    shown = " ".join(malgil(*arguments).stdout.split())
    assert summary in shown and "Example: malgil" in shown


COMMANDS = [[name] for name in app if name[0] != "-" and name not in ("train", "vectors")]
COMMANDS += [["train", name] for name in train if name[0] != "-"]
COMMANDS += [["vectors", name] for name in app["vectors"] if name[0] != "-"]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_help_has_an_example(command, capsys):
    app.help_print(command)
    assert " ".join(capsys.readouterr().out.split()).count(" ".join(["malgil", *command])) >= 2


def test_places_add_to_the_pipelines_own_lists_each_in_its_encoding(tmp_path):
    (tmp_path / "ours.csv").write_text("name\n달빛목장\n", "cp949")
    (tmp_path / "more.csv").write_text("name\n별빛농원\n", "utf-8")
    config = (shipped_folder() / "road_ko/pipeline.yaml").read_text("utf-8")
    keys = "use: places\n    lists: [ours.csv]\n    encoding: cp949"
    (tmp_path / "my.yaml").write_text(config.replace("use: places", keys), "utf-8")
    parser = load(tmp_path / "my.yaml", places=[tmp_path / "more.csv"])
    frame = parser.parse("달삔목짱에서 별삔농원까지 가자")
    assert [each.place.name for each in frame.components] == ["달빛목장", "별빛농원"]


@pytest.mark.parametrize(("given", "text"), [([], "강남"), (["--acoustic-scale=10"], "잠실")])
def test_a_given_acoustic_scale_overrides_the_tuned_one(malgil, tmp_path, given, text):
    (tmp_path / "tuned.json").write_text('{"acoustic_scale": 0.001, "lm_weight": 0}')
    lattice = "u\n0 1 잠실 9,1,\n0 1 강남 1,9,\n1\n\n"
    done = malgil("parse", "--settings", tmp_path / "tuned.json", *given, stdin=lattice)
    assert frames(done.stdout)[0]["text"] == text
