import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.protocols import Annotator
from malgil.pipeline.registry import PARTS
from malgil.plugins.spotter.views import TOKEN_VIEWS
from malgil.plugins.syntax.phrases import Morpheme, chunk, heads


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        (
            "여기/NP 서/JKB 잠실/NNP 까지/JX 가/VV 는데/EC 한남/NNP 대교/NNG 를/JKO 거치/VV 나/EF",
            "여기>가 잠실>가 가>거치 대교>거치 거치>",
        ),
        (
            "안/MAG 막히/VV 는/ETM 길/NNG 안내/NNG 하/XSV 어/EC 주/VX 어/EF",
            "안>막히 막히>길 길>안내하 안내하>",
        ),
        ("가/VV 자/EF ,/SP 부산/NNP 까지/JX", "가> 부산>가"),
        ("어/IC 집/NNG 과/JC 회사/NNG 의/JKG 중간/NNG", "어>중간 집>회사 회사>중간 중간>"),
        ("검색/NNG 하/XSV 어/EF", "검색하>"),
        ("요/JX ?/SF", ""),
    ],
)
def test_phrases_and_their_heads(tagged, expected):
    phrases = chunk(Morpheme(*each.split("/"), 0, 0) for each in tagged.split())
    pairs = zip(phrases, heads(phrases), strict=True)
    assert [f"{p.lemma}>{head.lemma if head else ''}" for p, head in pairs] == expected.split()


@pytest.fixture(scope="module")
def syntax():
    pytest.importorskip("kiwipiepy")
    return PARTS.load("kiwi")()


def test_layers_of_a_sentence(syntax):
    text = "🚗 잠실까지 가 줘"
    found = {text[start:end]: values for start, end, values in syntax.annotate(text)}
    assert isinstance(syntax, Annotator)
    assert set(syntax.layers).isdisjoint(TOKEN_VIEWS)
    assert found["실"] == ("NNP", "NP-last", "까지>가")
    assert found["까지"] == ("JX", "NP-tail", "까지>가")
    assert found["줘"][1:] == ("VP-tail", "어>ROOT")


def test_layers_can_be_chosen(syntax):
    tags_only = type(syntax)(layers=["pos"])
    assert tags_only.annotate("잠실까지") == [(0, 2, ("NNP",)), (2, 4, ("JX",))]


@given(text=st.text(st.characters() | st.sampled_from("잠실까지 가줘했는데ㅋ\ud800"), max_size=20))
def test_stretches_are_in_order_and_inside_any_text(syntax, text):
    edges = [edge for start, end, _ in syntax.annotate(text) for edge in (start, end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
