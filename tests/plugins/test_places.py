import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.adapters.api import Context, Place, Position, load
from malgil.plugins.g2p.korean import KoreanG2p
from malgil.plugins.normalize.korean import KoreanNormalizer
from malgil.plugins.places.columns import align
from malgil.plugins.places.index import PlaceIndex

LIST = """name,kind,lat,lon,aliases,id
달빛목장,farm,37.9,127.2,달빛농원,1
솔내음수목원,park,35.1,129.0,,2
중앙광장,square,37.57,126.98,,seoul
중앙광장,square,35.16,129.06,,busan
금노리,village,37.57,126.98,,near-seoul
금로리,village,35.16,129.06,,near-busan
잠실,district,37.51,127.08,,mine
"""
SEOUL, BUSAN = Position(37.56, 126.97), Position(35.17, 129.07)


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    path = tmp_path_factory.mktemp("places") / "places.csv"
    path.write_text(LIST, "utf-8")
    return load(places=[path])


def destination(parser, heard, **context):
    (found,) = parser.parse(heard, context=Context(**context)).components
    assert found.slot == "destination"
    return found


def test_a_homophone_is_repaired_in_plain_text(listed):
    found = destination(listed, "달삔목짱으로 가자")
    assert (found.value, found.text, found.place.extra) == ("달빛목장", "달삔목짱", {"id": "1"})


def test_a_name_that_no_hypothesis_has_is_pieced_together(listed):
    heard = ["솔래 은수 목원으로 가자", "설 내음 주목 원으로 가자", "솔내음 수모건으로 가자"]
    assert destination(listed, heard).value == "솔내음수목원"


def test_an_alias_is_the_value_and_brings_its_row(listed):
    found = destination(listed, "달빛농원까지 안내해 줘")
    assert (found.value, found.place.name) == ("달빛농원", "달빛목장")


@pytest.mark.parametrize("name", ["구름재 도예공방", "별빛목장", "솔내음식물원"])
def test_an_unlisted_name_stays_as_heard(listed, name):
    found = destination(listed, f"{name}까지 안내해 줘")
    assert (found.value, found.place) == (name, None)


@pytest.mark.parametrize(("position", "row"), [(SEOUL, "seoul"), (BUSAN, "busan")])
def test_the_position_chooses_among_namesakes_and_homophones(listed, position, row):
    assert destination(listed, "중앙광장으로 가자", position=position).place.extra["id"] == row
    found = destination(listed, "금 놀이로 가자", position=position)
    assert found.place.extra["id"] == f"near-{row}"


def test_without_a_position_a_namesake_is_an_alternative(listed):
    found = destination(listed, "중앙광장으로 가자")
    (other,) = found.alternatives
    assert {found.place.extra["id"], other.place.extra["id"]} == {"seoul", "busan"}
    assert other.confidence == pytest.approx(found.confidence / 2, abs=0.1)


def test_popularity_decides_between_homophones_yet_hides_no_name(tmp_path):
    path = tmp_path / "places.csv"
    path.write_text("name,popularity\n금노리,3\n금로리,9000000000\n별마루,1\n", "utf-8")
    parser = load(places=[path])
    assert destination(parser, "금 놀이로 가자").value == "금로리"
    assert destination(parser, "별마루로 가자").place.name == "별마루"


def test_rivals_are_ranked_alternatives(parser):
    found = destination(parser, [("신촌역으로 가자", 0.0), ("신천역으로 가자", -0.1)])
    readings = [found, *found.alternatives]
    assert {each.value for each in readings[:2]} == {"신촌역", "신천역"}
    confidences = [each.confidence for each in readings]
    assert confidences == sorted(confidences, reverse=True)
    assert confidences[0] < 0.95 and sum(confidences) <= 1.001


def test_the_users_row_comes_before_the_default_one(listed):
    assert destination(listed, "잠실로 가자").place.extra == {"id": "mine"}


def test_own_places_hold_for_their_utterance_alone(parser):
    home = Place("집", lat=37.4, lon=127.1)
    assert destination(parser, "집으로 가자", places=(home,)).place == home
    assert destination(parser, "집으로 가자").place.lat is None


def test_the_index_is_built_once_and_follows_its_list(tmp_path, monkeypatch):
    path = tmp_path / "places.csv"
    path.write_text("name\n달빛목장\n", "utf-8")
    load(places=[path])
    with monkeypatch.context() as patch:
        patch.delattr(PlaceIndex, "build")
        assert destination(load(places=[path]), "달삔목짱으로 가자").value == "달빛목장"
    path.write_text("name\n달빈목장\n", "utf-8")
    assert destination(load(places=[path]), "달삔목짱으로 가자").value == "달빈목장"


def test_a_damaged_or_unwritable_cache_is_no_obstacle(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("MALGIL_CACHE", str(tmp_path / "cache"))
    load()
    for path in tmp_path.glob("cache/places/*/arrays-*"):
        path.write_bytes(path.read_bytes()[:100])
    assert destination(load(), "잠실로 가자").place.name == "잠실"
    (tmp_path / "file").touch()
    monkeypatch.setenv("MALGIL_CACHE", str(tmp_path / "file"))
    assert destination(load(), "잠실로 가자").place.name == "잠실"
    assert "is not kept" in caplog.text


@given(st.lists(st.lists(st.integers(0, 3), max_size=40), min_size=1, max_size=5))
def test_alignment_keeps_order_and_puts_equal_hypotheses_together(hypotheses):
    hypotheses = [hypotheses[0], *hypotheses]
    phones = np.array([phone for each in hypotheses for phone in each], np.uint8)
    starts = np.cumsum([0, *map(len, hypotheses)], dtype=np.int32)
    column_of, columns = align(phones, starts, 1 - np.eye(4, dtype=np.float32))
    each = np.split(column_of, starts[1:-1])
    assert all((np.diff(one) > 0).all() for one in each)
    assert each[0].tolist() == each[1].tolist()
    assert set(column_of.tolist()) == set(range(columns))


def test_a_row_is_stored_once_however_many_aliases_it_has():
    aliases = tuple(f"달빛{chr(ord('가') + at)}" for at in range(500))
    places = [Place("별마루"), Place("漢", aliases=aliases)]  # a name without a sound has no entry
    index = PlaceIndex.build(places, KoreanNormalizer(), KoreanG2p())
    assert index.records.size < 50 * len(aliases)
    rows = {name: place for name, _, place in map(index.record, range(501))}
    assert rows == {"별마루": places[0]} | dict.fromkeys(aliases, places[1])
