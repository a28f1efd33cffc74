import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from malgil.adapters.cli.main import app
from malgil.adapters.formats import ReadOptions, read
from malgil.pipeline.errors import MalgilError
from malgil.pipeline.search import best_path
from malgil.pipeline.wer import count_errors

STORED = Path(__file__).parents[1] / "stored"
LISTS = [
    {"id": "a", "ref": "잠실로 가자", "nbest": [{"text": "잠시로 가자"}, {"text": "잠실로 가자"}]},
    {"id": "b", "ref": "", "nbest": []},
    {"id": "c", "ref": "집으로", "nbest": [{"text": "집으로"}]},
]


def command(*words):
    """In this process, which spares each test the start-up."""
    return app([str(word) for word in words], exit_on_error=False)


def texts(path):
    return [line.partition(" ")[2] for line in path.read_text("utf-8").splitlines()]


@pytest.fixture
def lists(tmp_path):
    (tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, LISTS)))
    return tmp_path / "dev.jsonl"


@pytest.fixture(scope="module")
def road(shared):
    return shared / "data/road_ko"


def test_train_tune_and_rescore(tmp_path, lists, capsys):
    lm, saved, out = tmp_path / "lm", tmp_path / "tuned.json", tmp_path / "out.txt"
    command("train", "lm", STORED / "lm_text.txt", "--kind=ngram", "--units=char", "--output", lm)
    assert command("tune", lists, "--lm", lm, "--output", saved) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"first pass 33.33 12.50", "rescored, tuned 0.00 0.00", "oracle 0.00 0.00"} < set(rows)
    assert command("rescore", lists, "--lm", lm, "--settings", saved, "--output", out) == 0
    assert out.read_text("utf-8") == "a 잠실로 가자\nb\nc 집으로\n"
    command("rescore", lists, "--output", out)
    assert texts(out)[0] == "잠시로 가자"


@pytest.mark.parametrize(("lines", "measured"), [(20, "training-text"), (400, "validation")])
def test_training_says_what_it_measured_and_which_settings_stay(tmp_path, caplog, lines, measured):
    (tmp_path / "text").write_text("".join(f"go to {number}\n" for number in range(lines)))
    (tmp_path / "settings.json").write_text("{}")
    with caplog.at_level("INFO", "malgil"):
        command("train", "lm", tmp_path / "text", "--kind=ngram", "--output", tmp_path)
    assert f"{measured} perplexity" in caplog.text
    assert "settings.json still applies" in caplog.text


@pytest.mark.parametrize("separator", ",;")
def test_tune_names_a_wrong_separator(tmp_path, lists, separator):
    (tmp_path / "said").write_text(f"id{separator}text\na{separator}잠실로 가자\n", "utf-8")
    with pytest.raises(MalgilError, match=f"said, line 2: `{separator}` follows the id a"):
        command("tune", lists, "--lm", STORED / "lm", "--ref", tmp_path / "said")


def test_tune_plots_the_surface(tmp_path, lists):
    pytest.importorskip("matplotlib")
    command("tune", lists, "--lm", STORED / "lm", "--plot", tmp_path / "surface.svg")
    assert "LM weight" in (tmp_path / "surface.svg").read_text()


def test_lists_and_ctm_come_out_rescored(tmp_path, lists):
    for name in ("out.jsonl", "out.ctm"):
        command("rescore", lists, "--lm", STORED / "lm", "--mbr", "--output", tmp_path / name)
    entries = json.loads((tmp_path / "out.jsonl").read_bytes().splitlines()[0])["nbest"]
    assert [entry["text"] for entry in entries] == ["잠실로 가자", "잠시로 가자"]
    *_, word, confidence = (tmp_path / "out.ctm").read_text("utf-8").splitlines()[0].split()
    assert word == "잠실로"
    gap = entries[1]["score"] - entries[0]["score"]
    assert float(confidence) == pytest.approx(1 / (1 + np.exp(gap)), abs=1e-3)


def test_a_bad_utterance_does_not_stop_the_rest(malgil, lists):
    given = '{"id": "x", "nbest": 3}\n' + lists.read_text()
    done = malgil("rescore", "-", "--lm", "road_ko", stdin=given, check=False)
    assert (done.returncode, done.stdout) == (1, "a 잠실로 가자\nb\nc 집으로\n")
    assert "line 1" in done.stderr


def test_mistakes_are_named(tmp_path, lists):
    (tmp_path / "text").write_text("a 잠실로 가자\n", "utf-8")
    lm = ["--lm", STORED / "lm"]
    for words, message in [
        (["rescore", lists, "--lm", tmp_path / "absent"], "absent: no such language model"),
        (["rescore", lists, "--old-lm", lists], "--lm"),
        (["rescore", lists, *lm, "--beam", "-1"], "beam"),
        (["tune", lists, *lm, "--references", tmp_path / "text"], "no line for utterance b"),
        (["tune", tmp_path / "text", *lm], "--references"),
    ]:
        with pytest.raises(MalgilError, match=message):
            command(*words)


def test_the_first_pass_model_is_subtracted_as_kaldi_does(road, tmp_path):
    models = ["--lm", "road_ko", "--old-lm", road / "first_pass.arpa.gz"]
    only_subtract = ["--lm-weight=0", "--old-weight=1", "--beam=100", "--histories=100"]
    inputs, out = [road / "formats/compact.ark", "--words", road / "words.txt"], tmp_path / "o.ark"
    command("rescore", *inputs, *models, *only_subtract, "--output", out)
    lattices = [each.lattice for each in read([str(out)], ReadOptions(road / "words.txt"))]
    ours = [lattice.costs[best_path(lattice)].sum() for lattice in lattices]
    graph, acoustic = (texts(road / f"formats/nolm.{part}_cost") for part in ("lm", "ac"))
    assert ours == pytest.approx(np.array(graph, float) + 0.1 * np.array(acoustic, float), abs=0.01)


def test_kaldi_reads_the_rescored_lattices_back(road, kaldi, tmp_path):
    def best_paths(archive):
        program = [kaldi / "lattice-best-path", "--acoustic-scale=0.1", f"ark:{archive}"]
        outputs = [f"ark,t:{tmp_path / name}" for name in ("units", "alignments")]
        subprocess.run([*program, *outputs], check=True, capture_output=True)
        return texts(tmp_path / "units"), [len(a.split()) for a in texts(tmp_path / "alignments")]

    given, table = road / "formats/compact.ark", ReadOptions(road / "words.txt").table
    for name in ("out.ark", "out.txt"):
        options = ["--words", road / "words.txt", "--lm", "road_ko", "--output", tmp_path / name]
        command("rescore", given, *options)
    (before, frames), (after, rescored_frames) = map(best_paths, [given, tmp_path / "out.ark"])
    assert after != before
    assert rescored_frames == frames
    assert [table.text(list(map(int, ids.split()))) for ids in after] == texts(tmp_path / "out.txt")


@pytest.mark.parametrize(("condition", "most"), [("harsh", 27), ("mild", 10)])
def test_the_shipped_model_improves_on_the_first_pass(road, tmp_path, condition, most):
    inputs = [road / f"dev/{condition}.lat.gz", "--words", road / "words.txt"]
    command("rescore", *inputs, "--lm", "road_ko", "--output", tmp_path / "out.txt")
    assert count_errors(texts(road / "dev/text"), texts(tmp_path / "out.txt")).rate < most
