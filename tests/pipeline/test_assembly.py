from types import SimpleNamespace

import pytest

from malgil.pipeline import registry
from malgil.pipeline.config import Config
from malgil.pipeline.errors import ConfigError, InputError, MalgilError
from malgil.pipeline.lattice import Lattice
from malgil.pipeline.runner import Pipeline
from malgil.pipeline.utterance import Utterance

PARTS = "parts: {normalizer: korean_normalizer, phonemizer: korean_g2p}\n"


@pytest.fixture
def assemble(tmp_path):
    def build(text):
        path = tmp_path / "pipeline.yaml"
        path.write_bytes(text.encode())
        return Pipeline(Config.find(path))

    return build


def heard(*texts):
    return [Utterance(str(at), Lattice.from_texts([text])) for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages: [nbest, spott]", r"no stage is named 'spott'; choose .*spot"),
        (PARTS + "stages: [normalize, nbest]", "normalize needs hypotheses: put nbest before it"),
        (PARTS + "stages: [normalize]", "normalize needs hypotheses: add nbest before it"),
        (PARTS + "stages: [nbest, {use: tokenize, unit: word}, normalize]", "put normalize before"),
        ("stages: [{use: nbest, sise: 3}]", "nbest has no key 'sise'; it has size, beam"),
        ("stages: [{use: nbest, size: many}]", "nbest: size: Expected `int`"),
        ("stages: [{use: nbest, size: 0}]", "nbest: size: Expected `int` >= 1"),
        ("stages: [nbest, tokenize]", "tokenize needs the key 'unit'"),
        ("stages: [nbest, normalize]", "normalize needs the key 'normalizer'"),
        (PARTS + "stages: [nbest, {use: normalize, normalizer: x}]", "`parts` has no 'x'"),
        (PARTS + "stages: [nbest, {use: normalize, normalizer: phonemizer}]", "not a Normalizer"),
        ("parts: {unused: korean_gtp}\nstages: [nbest]", "no part is named 'korean_gtp'"),
        ("parts: {unused: {use: korean_g2p, x: 1}}\nstages: [nbest]", "korean_g2p has no key 'x'"),
        ("stages: [{size: 3}]", "needs `use`"),
        ("steps: []", "unknown field `steps`"),
    ],
)
def test_a_mistake_is_named_at_load_time(assemble, text, message):
    with pytest.raises(MalgilError, match=rf"pipeline\.yaml: .*{message}") as caught:
        assemble("language: ko\n" + text)
    assert "\n" not in str(caught.value)


def test_bad_yaml_is_named_by_its_line(assemble):
    with pytest.raises(InputError, match=r"pipeline\.yaml, line 3: bad YAML") as caught:
        assemble("language: ko\nstages: [nbest\nparts: {")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("text", ["stages: []\nstages: [nbest]", "stages:\n- {use: a, use: b}"])
def test_a_repeated_key_is_refused(assemble, text):
    with pytest.raises(InputError, match=r"pipeline\.yaml, line 3: .*key '\w+' is repeated"):
        assemble("language: ko\n" + text)


def test_a_config_from_notepad_works(assemble):
    pipeline = assemble("\ufefflanguage: ko\r\n" + PARTS + "stages:\r\n- nbest\r\n- normalize\r\n")
    assert pipeline.run(heard("3시"))[0].hypotheses[0].spoken.text == "세 시"


def test_an_unknown_config_lists_the_shipped_ones():
    with pytest.raises(ConfigError, match="road_en, road_ko"):
        Config.find("road_fr")


def test_two_plugins_of_one_name_are_refused(monkeypatch):
    twins = [SimpleNamespace(name="spot", value=value) for value in ("a:Spot", "b:Spot")]
    monkeypatch.setattr(registry.STAGES, "_points", lambda: twins)
    with pytest.raises(ConfigError, match="a:Spot and b:Spot"):
        registry.STAGES.load("spot")


def test_one_bad_utterance_does_not_stop_the_others(assemble):
    pipeline = assemble("language: ko\nstages: [{use: nbest, max_characters: 5}]")
    frames = [each.result() for each in pipeline.stream(heard("가", "가" * 6, "나"), batch_size=2)]
    assert [frame.text for frame in frames] == ["가", "", "나"]
    assert frames[1].error == "utterance 1: 6 characters are over the limit of 5"


def test_what_came_before_a_broken_source_still_comes_out(assemble):
    def source():
        yield from heard("가", "나")
        raise InputError("cut short")

    stream = assemble("language: ko\nstages: [nbest]").stream(source())
    assert [next(stream).id, next(stream).id] == ["0", "1"]
    with pytest.raises(InputError, match="cut short"):
        next(stream)


def test_a_decimal_comma_is_named(assemble):
    with pytest.raises(InputError, match=r"line 2: .*the comma cuts 0,27 in two"):
        assemble("language: ko\nstages: [{use: nbest, sharpness: 0,27}]")
