"""The commands that train, show and measure vectors."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "stored"
COMPASS = "4 2\nnorth 0 1\neast 1 0\nnortheast 1 1\nsouth 0 -1\n"


def table(done):
    return [line.split("\t") for line in done.stdout.splitlines()]


@pytest.fixture
def compass(tmp_path):
    (tmp_path / "compass.vec").write_text(COMPASS)
    return tmp_path / "compass.vec"


def test_train_then_near(malgil, tmp_path):
    pytest.importorskip("gensim")
    text = "a b c d e f g h i j k l\n" * 3
    malgil("train", "vectors", "-", "--units", "word", "--output", tmp_path, stdin=text)
    known, blank, unknown = table(malgil("vectors", "near", tmp_path, stdin="A\n\nzebra\n"))
    assert known[0] == "A"
    assert len(set(known[1:]) & set("bcdefghijkl")) == 10
    assert (blank, unknown) == ([""], ["zebra"])


def test_train_bilingual_then_translate(malgil, tmp_path):
    pytest.importorskip("gensim")
    pairs = "Strada\tRoad\nPonte\tBridge\nAuto\tCar\n" * 100
    malgil("train", "bilingual", "-", "--output", tmp_path, stdin=pairs)
    rows = table(malgil("vectors", "translate", tmp_path, stdin="ponte\ntreno\n"))
    assert [sorted(row[1:]) for row in rows] == [["bridge", "car", "road"], []]


def test_another_kind_of_model_is_refused_before_training(malgil, tmp_path):
    shutil.copytree(STORED / "vectors", tmp_path / "kept")
    done = malgil("train", "bilingual", "missing.tsv", "--output", tmp_path / "kept", check=False)
    assert done.returncode == 1
    assert "kind vectors" in done.stderr


def test_translate_backwards_and_accuracy(malgil, tmp_path):
    model = STORED / "bilingual"
    done = malgil("vectors", "translate", model, "--reverse", "--count", 1, stdin="Bridge\n")
    assert table(done) == [["Bridge", "다리"]]
    (tmp_path / "gold").write_text("다리\tbridge\n다리\tleg\n기차\ttrain\n", encoding="utf-8")
    done = malgil("vectors", "accuracy", model, tmp_path / "gold")
    assert table(done)[1] == ["top-1", "1.000", "0.500", "1", "2"]
    assert ["터널", "tunnel"] in table(malgil("vectors", "lexicon", model))


def test_measures(malgil, compass, tmp_path):
    (tmp_path / "pairs").write_text("north northeast 9\nnorth east 5\nnorth south 1\n")
    done = malgil("vectors", "similarity", compass, tmp_path / "pairs")
    assert table(done)[1][1:] == ["1.000", "1.000", "3", "3"]
    (tmp_path / "questions").write_text(": turns\neast northeast south north\nup down in out\n")
    done = malgil("vectors", "analogies", compass, tmp_path / "questions")
    assert table(done)[1][1:] == ["1.000", "0.500", "1", "2"]


def test_convert_and_scores(malgil, compass, tmp_path):
    malgil("vectors", "convert", compass, "--to", "folder", "--output", tmp_path / "folder")
    done = malgil("vectors", "near", tmp_path / "folder", "--scores", "--count", 1, stdin="north")
    assert table(done) == [["north", "northeast", "0.7071"]]


def test_plot_draws_hangul(malgil, tmp_path):
    pytest.importorskip("matplotlib")
    picture = tmp_path / "words.svg"
    done = malgil(
        "vectors",
        "plot",
        STORED / "bilingual",
        "--output",
        picture,
        stdin="다리\n$bridge^$\n모름\n",
    )
    assert "left out, without a vector: 모름" in done.stderr
    assert "missing from font" not in done.stderr
    assert "NanumGothic" in picture.read_text(encoding="utf-8")


def test_looking_up_imports_no_trainer():
    script = (
        "import sys; from malgil.plugins.embeddings.store import load_vectors;"
        "assert load_vectors(sys.argv[1]).lookup(['주유쏘']).any();"
        "assert not {'gensim', 'sklearn', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, STORED / "vectors"], check=True)
