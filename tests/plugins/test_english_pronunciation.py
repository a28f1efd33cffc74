import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.protocols import Phonemizer
from malgil.plugins.g2p.api import Pronouncer, g2p
from malgil.plugins.g2p.english import EnglishG2p
from malgil.plugins.normalize.api import canonical, normalize

G2P = EnglishG2p()


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("take exit 42", "take exit forty two"),
        ("1905 Oak Ave", "nineteen oh five Oak avenue"),
        ("21st & Main", "twenty first and Main"),
        ("1 mi or 2.5km", "one mile or two point five kilometers"),
        ("$1,200.50", "one thousand two hundred dollars fifty"),
        ("8AM or 7:05 pm or 6:00", "eight a.m. or seven oh five p.m. or six o'clock"),
        ("the 1990s", "the nineteen nineties"),
        ("555-0100", "five five five zero one zero zero"),
        ("I have a third road", "I have a third road"),
    ],
)
def test_readings(written, said):
    assert normalize(written, "en") == said


@pytest.mark.parametrize(
    ("spoken", "kind", "value"),
    [
        ("four twenty seven Main Street", "address", "427 Main Street"),
        ("two thousand five hundred oak road", "address", "2500 oak road"),
        ("ten forty second street", "address", "10 42nd street"),
        ("highway one oh one", "address", "highway 101"),
        ("terminal second floor", "address", "terminal 2nd floor"),
        ("Five Guys", "address", None),
        ("by 5:30pm", "time", {"period": "afternoon", "hour": 17, "minute": 30}),
        ("quarter to six", "time", {"hour": 5, "minute": 45}),
        ("ninety to five", "time", None),
        ("00:05", "time", {"hour": 0, "minute": 5}),
        ("0:30", "time", {"hour": 0, "minute": 30}),
        ("tonight at eight", "time", {"day_offset": 0, "period": "night", "hour": 20, "minute": 0}),
        ("next Friday", "time", {"week_offset": 1, "weekday": "friday"}),
        ("in an hour and a half", "time", {"minute_offset": 90}),
        ("in half an hour", "time", {"minute_offset": 30}),
        ("rush hour", "time", None),
    ],
)
def test_slot_values(spoken, kind, value):
    assert canonical(spoken, kind, "en") == value


@pytest.mark.parametrize(
    ("written", "symbols"),
    [
        ("Knight, 2", "N AY T , T UW"),
        ("café", "K AH F EY"),
        ("8am", "EY T EY EH M"),
        ("XQJ", "EH K S K Y UW JH EY"),
        ("bridgeflower", "B R IH JH F L AW ER"),
        ("blorping", "B L AO R P IH NG"),
        ("서울 go", "서울 G OW"),
    ],
)
def test_listed_and_unlisted_words(written, symbols):
    assert g2p(written, language="en") == symbols


def test_offsets_point_at_the_letters():
    assert G2P.phonemize("a knight").offsets == [0, 3, 4, 7]


def test_alternatives_and_ipa():
    assert Pronouncer("en").alternatives("route", "ipa") == ["ɹut", "ɹaʊt"]


def test_distances():
    assert isinstance(G2P, Phonemizer)
    row = dict(zip(G2P.inventory, G2P.distances()[G2P.inventory.index("P")], strict=True))
    assert 0 == row["P"] < row["B"] < row["T"] < row["L"] < row["AA"] == 2


@given(st.text() | st.text("abcehqxyzAEÉøßǅ'’ .\u0301"))
def test_any_text_gives_ordered_offsets(text):
    ids, offsets = G2P.phonemize(text)
    assert len(ids) == len(offsets)
    assert offsets == sorted(offsets)
    assert all(text[at].isalpha() for at in offsets)
    assert G2P.pronunciations(text)[0] == (ids, offsets)
