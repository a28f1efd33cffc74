import gzip
import math
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from malgil.pipeline.errors import ModelError
from malgil.plugins.lm.loading import load_lm
from malgil.plugins.lm.model import Sentences, TokenModel
from malgil.plugins.lm.training import corpus
from malgil.plugins.lm.training.options import TrainingOptions
from malgil.plugins.lm.training.train import train_language_model
from malgil.plugins.lm.vocabulary import RARE

STORED = Path(__file__).parents[1] / "stored"
ARPA = """a comment

\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1.0\t</s>
-0.7\t집\t-0.3
-8e-1 가자 -0.2
-2\t<unk>

\\2-grams:
-0.2\t<s> 집\t-0.1
-0.4\t집 가자\t-0.25
-0.3\t가자 </s>

\\3-grams:
-0.05\t<s> 집 가자

\\end\\
"""
LOG10_SCORES = {
    "집 가자": -0.2 - 0.05 - (0.25 + 0.3),
    "가자": -(0.5 + 0.8) - 0.3,
    "집 집": -0.2 - (0.1 + 0.3 + 0.7) - (0.3 + 1.0),
    "": -(0.5 + 1.0),
    "<unk>": -(0.5 + 2) - 1.0,
}


def arpa(tmp_path, data):
    (tmp_path / "lm.arpa").write_bytes(data)
    return load_lm(tmp_path / "lm.arpa")


@pytest.mark.parametrize(
    "data",
    [
        ARPA.encode(),
        gzip.compress(ARPA.encode()),
        ARPA.replace("\n", "\r\n").encode("utf-8-sig"),
        ARPA.replace("\n", " \n\n").encode(),
        unicodedata.normalize("NFD", ARPA).encode(),
    ],
    ids=["plain", "gzip", "windows", "blanks", "nfd"],
)
def test_arpa_backs_off_as_worked_by_hand(tmp_path, data):
    scores = arpa(tmp_path, data).score(list(LOG10_SCORES))
    assert scores / math.log(10) == pytest.approx(list(LOG10_SCORES.values()), abs=1e-6)


def test_an_unknown_word_pays_for_its_length_even_without_unk(tmp_path):
    without = ARPA.replace("-2\t<unk>\n", "").replace("1=5", "1=4")
    known, short, long = arpa(tmp_path, without.encode()).score(["가자", "역", "서울역"])
    assert known > short > long > -math.inf


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"hello", "not an ARPA"),
        (ARPA.encode("cp949"), "convert it to UTF-8"),
        (ARPA[: ARPA.index("-0.3\t가자")].encode(), "line 18: .*2-grams"),
        (ARPA.replace("2=3", "2=2").encode(), "line 18: .*2-grams"),
        (ARPA.replace("-0.4\t", "x\t").encode(), "line 17: expected"),
        (ARPA.replace("집 가자\t", "집 가요\t").encode(), "line 17: a word is not"),
        (ARPA.replace("2=3", "2=99999999999").encode(), "more n-grams than"),
    ],
    ids=["other", "cp949", "cut", "count", "number", "word", "huge"],
)
def test_a_bad_arpa_names_the_place(tmp_path, data, message):
    with pytest.raises(ModelError, match=f"lm.arpa.*{message}"):
        arpa(tmp_path, data).score(["집"])


def total_probability(model, prefix):
    """Of every token after the prefix, for each part of the model."""
    history = model.encode([prefix]).tokens[:-1]
    every = np.delete(np.arange(len(model.vocabulary)), RARE)
    previous = np.r_[-1 : len(history) - 1, np.full(len(every), len(history) - 1)]
    tree = Sentences(np.r_[history, every].astype(np.int32), previous.astype(np.int32), None, None)
    return np.exp(-model.token_costs(tree, exact=True)[:, len(history) :]).sum(axis=1)


PREFIXES = ["", "서", "서울역으로", "가자 가자", "뷁"]


@pytest.mark.parametrize("order", [2, 3, 5])
def test_kneser_ney_sums_to_one(tmp_path, order):
    options = TrainingOptions(kind="ngram", units="char", order=order)
    model, _ = train_language_model([STORED / "lm_text.txt"], tmp_path, options)
    for prefix in PREFIXES:
        assert total_probability(model, prefix) == pytest.approx([1], abs=1e-5)


def test_kneser_ney_as_worked_by_hand(tmp_path):
    (tmp_path / "text").write_text("a b\na b\nb\n")
    options = TrainingOptions(kind="ngram", units="word", order=2)
    model, _ = train_language_model([tmp_path / "text"], tmp_path / "lm", options)
    # a, b and </s> follow 1, 2 and 1 distinct words; half of the mass is shared out among 4.
    a, b, end = 0.5 / 4 + 1 / 8, 1 / 4 + 1 / 8, 0.5 / 4 + 1 / 8
    expected = (1 / 3 + a / 2) * (1 / 2 + b / 2) * (1.5 / 3 + end / 2)
    assert model.score(["a b"]) == pytest.approx([math.log(expected)])


def test_counting_in_chunks_changes_nothing(tmp_path, monkeypatch):
    def scores():
        options = TrainingOptions(kind="ngram", units="char")
        return train_language_model([STORED / "lm_text.txt"], tmp_path, options)[0].score(PREFIXES)

    whole = scores()
    monkeypatch.setattr(corpus, "CHUNK_TOKENS", 20)
    monkeypatch.setattr(corpus, "_RUN_TOKENS", 5)
    assert scores() == pytest.approx(whole)


def test_a_shortlist_and_its_back_off_sum_to_one():
    model = TokenModel.load(STORED / "lm")
    assert (model.quick.classes == RARE).sum() > 10
    for prefix in PREFIXES:
        assert total_probability(model, prefix) == pytest.approx([1, 1], abs=1e-4)
