import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest

from malgil.adapters.api import Place, load
from malgil.pipeline.errors import InputError
from malgil.pipeline.scoring import Scores
from malgil.pipeline.tokens import token_pattern, tokenize
from malgil.plugins.spotter.corpus import read_examples
from malgil.plugins.spotter.examples import parse_markup
from malgil.plugins.spotter.features import compile_templates, frequent
from malgil.plugins.spotter.gold import golds_of
from malgil.plugins.spotter.training import folder
from malgil.plugins.spotter.training.fit_detectors import Detectors
from malgil.plugins.spotter.training.fit_linear import Task
from malgil.plugins.spotter.training.folder import Setup, train_folder
from malgil.plugins.spotter.training.merging import merged
from malgil.plugins.spotter.training.particles import agree
from malgil.plugins.spotter.training.substitution import Substituter
from malgil.plugins.spotter.views import Sheet

STORED = Path(__file__).parent.parent / "stored"
SENTENCES = STORED / "spotter_sentences.tsv"


def meaning(frame):
    return frame.action.value, [(each.slot, each.value) for each in frame.components]


def understands_coffee(model):
    frame = load(model).parse("How much is a small espresso?")
    return frame.surface is None and meaning(frame) == (
        "price",
        [("size", "small"), ("drink", "espresso")],
    )


@pytest.mark.parametrize("stored", ["spotter", "spotter_2"])
def test_a_model_of_each_format_still_opens(stored):
    assert understands_coffee(STORED / stored)


def test_detectors_learn_what_no_single_word_tells():
    """The label is the exclusive or of two neighbours."""
    views = np.array([[a, b] for a in (11, 12) for b in (21, 22)] * 50, np.int32).reshape(-1, 1)
    sheet = Sheet(np.arange(0, 401, 2, dtype=np.int32), views, views[:0], views[:0])
    labels = np.array([0, 1, 1, 0] * 50, np.int32)
    window = compile_templates(["text[0]", "text[1]"], ["text"])
    detectors = Detectors(sheet, window, [Task(labels, 2)], 1, 0)
    detectors.fit(everything := np.ones(200, bool))
    assert detectors.logits(everything).argmax(axis=1).tolist() == labels.tolist()


def test_the_commonest_features_are_kept():
    keys = np.array([0, 0, 0, 0, 9, 5, 9, 7, 5, 9, 3, 3, 3, 3], np.int32)
    assert frequent(keys.copy(), 2).tolist() == [3, 5, 9]
    assert frequent(keys.copy(), 1, 2).tolist() == [3, 9]
    assert frequent(keys[:0], 1).tolist() == []


def test_train_then_parse_from_another_folder(malgil, tmp_path):
    malgil("train", "spotter", SENTENCES, "--output", tmp_path / "model")
    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    frame = json.loads(malgil("parse", "--model", moved, "--text", "bring me a chai").stdout)
    assert frame["surface"] is None and frame["action"]["value"] == "order"
    assert [each["value"] for each in frame["components"]] == ["chai"]


def test_the_same_seed_gives_the_same_model(tmp_path):
    for name in "ab":
        train_folder(read_examples(SENTENCES), tmp_path / name, Setup(variants=3))
    first, second = (path.read_bytes() for path in tmp_path.glob("*/spotter-*/arrays-*"))
    assert first == second


def test_a_failed_run_leaves_the_earlier_model_and_the_next_replaces_it(tmp_path, monkeypatch):
    model = shutil.copytree(STORED / "spotter", tmp_path / "model")
    before = sorted(model.rglob("*"))

    def interrupt(config):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "_write_config", interrupt)
        train_folder(read_examples(SENTENCES), model, Setup(variants=1))
    assert sorted(model.rglob("*")) == before
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "_write_config", interrupt)
        train_folder(read_examples(SENTENCES), tmp_path / "new/model", Setup(variants=1))
    assert not (tmp_path / "new").exists()
    train_folder(read_examples(SENTENCES), model, Setup())
    assert understands_coffee(model) and len(list(model.glob("spotter-*"))) == 1


@pytest.mark.parametrize(
    ("rows", "text", "expected"),
    [
        (["greet 안녕하세요", "leave 잘 가요"], "안녕", ("greet", [])),
        (
            ["go vai a [Roma](città)", "go perché a [Bari](città)"],
            "vai a Pisa",
            ("go", [("città", "Pisa")]),
        ),
        (
            ["go [東京](to)へ行く", "go [大阪](to)へ行きたい"],
            "京都へ行く",
            ("go", [("to", "京都")]),
        ),
    ],
)
def test_tiny_domains_in_any_script(tmp_path, rows, text, expected):
    examples = [parse_markup(None, *row.split(" ", 1)) for row in rows]
    train_folder(examples, tmp_path, Setup())
    assert meaning(load(tmp_path).parse(text)) == expected


def test_off_topic_sentences_give_way_to_a_new_action():
    ours = [parse_markup(None, "other", text) for text in ("동생한테 문자 보내", "오늘 날씨 어때")]
    theirs = [parse_markup(None, "send_message", "엄마한테 문자 보내 줘")]
    assert set(merged(ours, theirs)) == {ours[1], *theirs}


def test_a_base_gains_an_action_and_a_slot(tmp_path, monkeypatch):
    domain = folder.Domain.find("road_ko")
    domain.examples[:] = domain.examples[::12]  # the whole corpus takes a minute
    monkeypatch.setattr(folder.Domain, "find", lambda name: domain)
    rows = ["[엄마](person)한테 도착 문자 보내 줘", "[팀장님](person)한테 늦는다고 문자 보내"]
    examples = [parse_markup("request", "send_message", row) for row in rows]
    train_folder(examples, tmp_path, Setup(base="road_ko", variants=2))
    parser = load(tmp_path)
    assert meaning(parser.parse("엄마한테 문자 보내 줘")) == ("send_message", [("person", "엄마")])
    assert meaning(parser.parse("서울역으로 가자")) == ("search_route", [("destination", "서울역")])


@pytest.mark.parametrize(
    ("examples", "setup", "message"),
    [
        ([], Setup(), "no sentence"),
        ([parse_markup(None, "a", "...")], Setup(), "letter or a digit"),
        ([parse_markup(None, "a", "b")], Setup(base="road_fr"), "choose road_en, road_ko"),
    ],
)
def test_nothing_to_learn_is_an_error(tmp_path, examples, setup, message):
    with pytest.raises(InputError, match=message):
        train_folder(examples, tmp_path / "model", setup)


@pytest.mark.parametrize(
    ("value", "following", "expected"),
    [
        ("강남", "로 가자", "으로 가자"),
        ("잠실", "으로 가자", "로 가자"),
        ("잠실", "를 거쳐", "을 거쳐"),
        ("판교", "이 어디야", "가 어디야"),
        ("강남", "가는 길", "가는 길"),
        ("Rome", "로", "로"),
    ],
)
def test_particles_follow_the_new_value(value, following, expected):
    assert agree(value, following) == expected


def test_substitution_keeps_a_values_kind():
    example = parse_markup(None, "go", "[한강대교](via) 건너 [잠실](destination)로")
    places = [Place("한강대교", "bridge"), Place("마포대교", "bridge")]
    places += [Place("잠실", "area"), Place("강남", "area")]
    substituter, random = Substituter([example], places, [], str), Random(0)
    assert {substituter.vary(example, random).text for _ in range(200)} == {
        f"{bridge} 건너 {area}"
        for bridge in ("한강대교", "마포대교")
        for area in ("잠실로", "강남으로")
    }


def test_a_trained_spotter_takes_a_language_model_or_goes_without(tmp_path, caplog):
    def stages(**options):
        return [name for name, _ in load(STORED / "spotter", **options).pipeline.stages]

    assert stages(lm="road_ko")[:2] == ["rescore", "nbest"]
    assert stages(old_lm=tmp_path / "first_pass.arpa")[0] == "nbest"
    assert "nothing is rescored" in caplog.text


def test_a_label_with_nothing_to_learn_from_does_not_shift_the_others(tmp_path):
    rows = [("ask", "what time is it"), ("cheer", "👍"), ("go", "drive on"), ("stop", "pull over")]
    train_folder([parse_markup(None, *row) for row in rows], tmp_path, Setup())
    assert load(tmp_path).parse("what time is it").action.value == "ask"


def test_a_users_pipeline_is_never_lost(tmp_path):
    examples, pipeline = read_examples(SENTENCES), tmp_path / "pipeline.yaml"
    pipeline.write_text("# mine\n")
    with pytest.raises(InputError, match="training did not write"):
        train_folder(examples, tmp_path, Setup(variants=1))
    pipeline.unlink()
    train_folder(examples, tmp_path, Setup(variants=1))
    pipeline.write_bytes(edited := pipeline.read_bytes() + b"# my edit\n")
    train_folder(examples, tmp_path, Setup(variants=1))
    assert [path.read_bytes() for path in tmp_path.glob("pipeline.*.yaml")] == [edited]


@pytest.mark.parametrize("text", ["สวัสดีครับ", "नमस्ते दुनिया", "a_b 3-4 🚗 가"])
def test_training_splits_words_as_parsing_does(text):
    tokens = tokenize([text], [None], "word")
    spelled = [tokens.spell(at, at + 1) for at in range(len(tokens.start))]
    assert token_pattern("word").findall(text) == spelled


def test_a_small_corpus_gives_confidences_that_can_be_believed(tmp_path):
    examples = Random(0).sample(folder.Domain.find("road_en").examples, 900)
    train_folder(examples[:200], tmp_path, Setup())
    parser = load(tmp_path)
    scores = Scores((gold, parser.parse(gold.text)) for gold in golds_of(examples[200:]))
    assert scores.components.calibration_error() < 0.1
