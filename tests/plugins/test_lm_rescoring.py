import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from malgil.pipeline.errors import InputError, ModelError
from malgil.pipeline.lattice import Alignments, Lattice
from malgil.pipeline.search import best_text, k_best
from malgil.pipeline.symbols import Symbols
from malgil.pipeline.utterance import Utterance
from malgil.plugins.lm.loading import load_lm
from malgil.plugins.lm.model import TokenModel
from malgil.plugins.lm.rescorer import Rescorer
from malgil.plugins.lm.settings import Settings
from malgil.plugins.lm.stage import Rescore
from malgil.plugins.lm.training.options import TrainingOptions
from malgil.plugins.lm.training.train import train_language_model
from malgil.plugins.lm.tuning import tune
from malgil.plugins.normalize.korean import KoreanNormalizer

STORED = Path(__file__).parents[1] / "stored"
PIECES = ["▁서울", "역", "으로", "▁가자", "▁잠", "실", "로", "까지", "▁줘", "▁뷁", "▁"]
UNITS = Symbols(["<eps>", *PIECES])
EXHAUSTIVE = Settings(
    old_weight=0.6, beam=np.inf, histories=500, merge_after=12, breadth=np.inf, paths=5000
)


@pytest.fixture(scope="module")
def model():
    return TokenModel.load(STORED / "lm")


def ngram_model(folder, symbols=None, **options):
    options = TrainingOptions(kind="ngram", **options)
    return train_language_model([STORED / "lm_text.txt"], folder, options, symbols=symbols).model


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return ngram_model(tmp_path_factory.mktemp("old"), UNITS)


def random_lattice(seed, states=7, arcs=9):
    random = np.random.default_rng(seed)
    extra = random.integers(states, size=arcs)
    source = np.r_[:states, extra]
    target = np.r_[1 : states + 1, np.minimum(extra + random.integers(1, 3, arcs), states)]
    count = len(source)
    spans = np.c_[:count, 1 : count + 1].astype(np.int32)
    return Lattice.from_arcs(
        UNITS,
        source,
        target,
        random.integers(len(UNITS), size=count),
        3 * random.random(count),
        20 * random.random(count),
        start=0,
        final=states,
        acoustic_scale=0.1,
        alignments=Alignments(np.arange(count, dtype=np.int32), spans),
    )


def all_paths(lattice, state=0):
    if state == lattice.states - 1:
        return [[]]
    arcs = range(lattice.first_arc[state], lattice.first_arc[state + 1])
    return [[arc, *rest] for arc in arcs for rest in all_paths(lattice, lattice.target[arc])]


def costs_by_alignment(lattice):
    """Each path's cost, by its alignment, which names the arcs of the random lattice."""
    names = lattice.alignments.spans[:, 0]
    return {tuple(names[path]): lattice.costs[path].sum() for path in all_paths(lattice)}


def expected_costs(lattice, model, old, settings):
    """Every path, scored by itself as text."""
    costs = {}
    for path in all_paths(lattice):
        labels = lattice.label[path]
        quick, recurrent = model.sentence_costs([UNITS.text(labels)])[:, 0]
        new = quick + settings.recurrent_share * (recurrent - quick)
        before = lattice.graph[path].sum()
        if old:
            ids = [*old.vocabulary.ids([UNITS.names[label] for label in labels if label]), 0]
            previous = np.arange(-1, len(ids) - 1, dtype=np.int32)
            before = old.quick_costs(previous, np.array(ids, np.int32)).sum()
        words = sum(UNITS.names[label].count("▁") for label in labels)
        change = settings.lm_weight * new - settings.subtracted * before
        change += settings.word_penalty * words
        costs[tuple(lattice.alignments.spans[path, 0])] = lattice.costs[path].sum() + change
    return costs


@pytest.mark.parametrize("half", [None, "feedforward", "recurrent"])
@pytest.mark.parametrize("subtract", [True, False])
def test_unpruned_search_gives_every_path_its_exact_cost(model, old, half, subtract):
    model, old = model.only(half) if half else model, old if subtract else None
    lattices = [random_lattice(seed) for seed in range(8)]
    for lattice, result in zip(
        lattices, Rescorer(model, old).rescore(lattices, EXHAUSTIVE), strict=True
    ):
        expected = expected_costs(lattice, model, old, EXHAUSTIVE)
        assert costs_by_alignment(result) == pytest.approx(expected, abs=2e-3)


def test_pruned_search_keeps_exact_costs_and_nearly_always_the_best_path(model, old):
    quick, settings, found = model.only("feedforward"), Settings(beam=12.0, merge_after=6), 0
    for seed in range(40):
        lattice = random_lattice(seed)
        kept = costs_by_alignment(Rescorer(quick, old).rescore([lattice], settings)[0])
        expected = expected_costs(lattice, quick, old, settings)
        assert kept == pytest.approx({path: expected[path] for path in kept}, abs=2e-3)
        found += min(expected, key=expected.get) in kept
    assert found >= 36


@pytest.mark.parametrize(
    "limit", [{"beam": 0.0}, {"histories": 1}, {"breadth": 1.0}, {"max_arcs": 1}]
)
def test_a_lattice_past_any_budget_is_pruned_and_not_lost(model, old, limit):
    lattice = random_lattice(1, states=300, arcs=3000)
    (result,) = Rescorer(model, old).rescore([lattice], Settings(**limit))
    assert 100 < result.arcs < lattice.arcs
    assert result.keeping(np.ones(result.arcs, bool)).arcs == result.arcs  # no dead ends
    acoustic = dict(zip(lattice.alignments.spans[:, 0], lattice.acoustic, strict=True))
    assert result.acoustic.tolist() == [acoustic[arc] for arc in result.alignments.spans[:, 0]]


def test_a_word_model_scores_the_texts_of_a_lattice_of_pieces(tmp_path, old):
    words, lattice = ngram_model(tmp_path, units="word", min_count=1), random_lattice(3)
    kept = costs_by_alignment(Rescorer(words, old).rescore([lattice], EXHAUSTIVE)[0])
    expected = expected_costs(lattice, words, old, EXHAUSTIVE)
    assert len(kept) == len(k_best(lattice, 5000).texts) > 5
    assert kept == pytest.approx({path: expected[path] for path in kept}, abs=2e-3)


def test_a_long_list_is_scored_whole_and_keeps_its_only_score(model):
    texts = [f"잠실 {'뷁' * (1 + at % 7)} {at}" for at in range(1500)] + ["", "잠실로 가자"]
    costs = np.linspace(0, 9, len(texts))
    settings = Settings(old_weight=0.0, word_penalty=0.0, recurrent_share=0.5)
    (result,) = Rescorer(model).rescore([Lattice.from_texts(texts, costs)], settings)
    paths = k_best(result, 2000)
    expected = dict(zip(texts, costs - settings.lm_weight * model.score(texts), strict=True))
    assert dict(zip(paths.texts, paths.costs, strict=True)) == pytest.approx(expected, abs=2e-3)


def test_past_its_budget_a_cascade_leaves_a_whole_list_to_the_quick_model(model):
    lattice, settings = Lattice.from_texts(["잠실로 가자", "집으로", "가자"]), Settings(max_arcs=3)
    (result,) = Rescorer(model).rescore([lattice], settings)
    (quick,) = Rescorer(model.only("feedforward")).rescore([lattice], Settings())
    assert result.graph == pytest.approx(quick.graph)


def test_digits_and_punctuation_are_scored_as_they_are_spoken(model):
    lattice = Lattice.from_texts(["삼 번 줘 가자", "3번 출구로 가자."])
    for normalizer, best in [(None, "삼 번 줘 가자"), (KoreanNormalizer(), "3번 출구로 가자.")]:
        assert (
            best_text(Rescorer(model, None, normalizer).rescore([lattice], Settings())[0]) == best
        )


def test_any_object_with_a_score_is_a_model():
    class Brevity:
        def score(self, sentences):
            return -np.array([float(len(sentence)) for sentence in sentences])

    texts = [["a long one", "short"], [], ["only one path"], ["bb", "a", "ccc"]]
    batch = [Utterance("u", Lattice.from_texts(each, [0.0] * len(each))) for each in texts]
    Rescore(Brevity()).process_batch(batch)
    assert [best_text(each.lattice) for each in batch] == ["short", "", "only one path", "a"]


def test_the_stored_model_still_opens():
    scores = load_lm(STORED / "lm").score(["잠실로 가자", "가자 잠실로", "뷁"])
    assert scores == pytest.approx([-3.42, -24.82, -11.66], abs=0.01)


def test_plain_text_loads_no_model():
    program = f"""
import sys
from malgil.pipeline.utterance import Lattice, Utterance
from malgil.plugins.lm.stage import Rescore, load_lm
Rescore(load_lm({str(STORED / "lm")!r})).process(Utterance("u", Lattice.from_texts(["가자"])))
assert "malgil.plugins.lm.model" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_settings_come_from_the_folder_then_the_file_then_the_keys(tmp_path):
    (tmp_path / "model.json").touch()
    (tmp_path / "settings.json").write_text('{"beam": 9, "lm_weight": 1, "word_penalty": 1}')
    (tmp_path / "tuned.json").write_text('\ufeff{"lm_weight": 2, "word_penalty": 2}')
    stage = Rescore(load_lm(tmp_path), settings=tmp_path / "tuned.json", word_penalty=3.0)
    assert stage.settings == Settings(beam=9, lm_weight=2, word_penalty=3)


@pytest.mark.parametrize("values", [{"lm_wieght": 1}, {"lm_weight": -1}, {"beam": "wide"}, []])
def test_bad_settings_name_the_file(tmp_path, values):
    (tmp_path / "bad.json").write_text(json.dumps(values))
    with pytest.raises(InputError, match=r"bad\.json"):
        Settings().with_file(tmp_path / "bad.json")


def test_wrong_models_are_refused(tmp_path, model, old):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(ModelError, match="language model"):
            load_lm(path)
    with pytest.raises(ModelError, match="n-gram"):
        Rescorer(model, model)
    foreign = replace(random_lattice(0), symbols=Symbols([f"▁w{at}" for at in range(2000)]))
    with pytest.raises(InputError, match="recogniser's own"):
        Rescorer(model, old).rescore([foreign], Settings())


def test_tuning_finds_a_weight_far_from_the_default(model):
    """Only an LM weight near 0.001 mends the first list and spares the second."""
    texts = ["가자 잠실로", "잠실로 가자"]
    gap = -np.subtract(*model.score(texts))
    lattices = [Lattice.from_texts(texts, [0, gap * weight]) for weight in (0.0005, 0.002)]
    tuned = tune(Rescorer(model), lattices, texts[::-1], Settings())
    assert (tuned.first_pass.error_rate, tuned.untuned.error_rate) == (50, 50)
    assert tuned.best.error_rate == 0
    assert tuned.best.settings.lm_weight < 0.01


def test_tuning_is_never_worse_than_the_first_pass(model, old):
    lattices, rescorer = [random_lattice(seed) for seed in range(12)], Rescorer(model, old)
    said = [best_text(lattice) for lattice in lattices]
    tuned = tune(rescorer, lattices, said, Settings())
    assert tuned.untuned.error_rate > 0
    assert [best_text(each) for each in rescorer.rescore(lattices, tuned.best.settings)] == said
