import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.errors import InputError
from malgil.pipeline.protocols import Phonemizer
from malgil.plugins.g2p.api import Pronouncer, g2p
from malgil.plugins.g2p.korean import KoreanG2p
from malgil.plugins.g2p.notation import as_hangul
from malgil.plugins.normalize.api import normalize

G2P = KoreanG2p()
SOLID = KoreanG2p(ignore_spaces=True)
SYLLABLES = st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3)
KOREAN = st.text(SYLLABLES | st.sampled_from("할 수 역길, 앞일.않히밭"), max_size=20)

SOUNDS = {
    "codas": "부엌=부억 숲=숩 몫=목 여덟=여덜 밟아=발바 밟다가=밥따가",
    "nouns in ㄺ": "진흙카페=진흑카페 흙길=흑낄 통닭과=통닥꽈 읽고=일꼬 읽지=익찌",
    "a new word after a coda": "값없이=가법씨 끝없다=끄덥따 윗옷=위돋 몇인분=며딘분 웃음=우슴",
    "liaison": "늦을=느즐 숲에=수페 몫이=목씨 넓어=널버 강에=강에 좋아=조아 끊어=끄너",
    "palatalisation": "붙여=부처 같이=가치 갇혀=가처 끝에=끄테 해돋이=해도지 잔디=잔디",
    "aspiration": "막혀=마켜 도착해=도차캐 닭하고=다카고 낮하고=나타고 그렇지=그러치 얹혀=언처",
    "nasals": "독립문=동님문 앞문=암문 종로=종노 왕십리=왕심니 몇명=면명",
    "ㄴ and ㄹ": "선릉=설릉 신림=실림 설날=설랄 봉천로=봉천노 교통란=교통난 가스난로=가스날로",
    "roads in 로": "노량진로=노량진노 이태원로=이태원노 안중근로=안중근노",
    "words in 로": "진로=질로 원로=월로 야간근로=야간글로 철도선로=철또설로",
    "진로 inside a phrase": "차선진로변경=차선질로변경",
    "verb stems": "넘고=넘꼬 다듬다=다듬따 앉지=안찌 옮겨=옴겨 짧게=짤께 삶과=삼과",
    "Sino-Korean ㄹ": "일산=일싼 출동=출똥 을지로=을찌로 길도=길도 알지만=알지만 서울대=서울대",
    "adnominal ㄹ": "갈수록=갈쑤록 갈게요=갈께요 길게=길게 탈거야=탈꺼야",
    "compounds": "퇴근길=퇴근낄 큰길=큰길 주차권=주차꿘 물고기=물꼬기 사건=사껀",
    "look-alikes of compounds": "도로가=도로가 회사건물=회사건물 역사관=역싸관",
    "ㄴ insertion": "찻잎=찬닙 잠실역=잠실력 수원역=수원녁 뒷일=뒨닐 번역=버녁 광역시=광역씨",
    "the ㅅ of compounds": "뒷길=뒤낄 바닷가=바다까 옷가게=옫까게 못가=몯까 빗물=빈물",
    "vowels": "다쳤어=다처써 띄워=띠워 의사=의사",
}


def say(text, phonemizer=G2P):
    return as_hangul(text, phonemizer.phonemize(text))


@pytest.mark.parametrize("kind", SOUNDS)
def test_words(kind):
    expected = dict(pair.split("=") for pair in SOUNDS[kind].split())
    assert {word: say(word) for word in expected} == expected


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("도착할 수 있어", "도차칼 쑤 이써"),
        ("들를 곳", "들를 꼳"),
        ("앞 유리", "암 뉴리"),
        ("길을 가다", "기를 가다"),
        ("숲 아래", "수 바래"),
        ("밭 이름", "바 디름"),
        ("못 믿어", "몬 미더"),
        ("못, 믿어", "몯, 미더"),
        ("무슨 일이야", "무슨 니리야"),
        ("8시 16분", "여덜 씨 심뉵 뿐"),
        ("사고 신고", "사고 신고"),
        ("漢字 국물 🚗", "漢字 궁물 🚗"),
    ],
)
def test_across_words(written, said):
    assert g2p(written, "hangul") == said


def test_notations():
    assert g2p("독립문") == "d o N n i xm m u xn"
    assert g2p("신라 學校!") == "s i xl r a 學校!"
    assert g2p("신라 학교!", "ipa") == "silla hak̚k͈jo!"
    with pytest.raises(InputError, match="choose symbols, ipa or hangul"):
        g2p("가", "roman")


def test_a_carried_coda_keeps_its_own_offset():
    assert list(G2P.phonemize("값이 국 화").offsets) == [0, 0, 0, 0, 1, 3, 3, 3, 5]


def test_sounds_map_back_to_the_written_text():
    spans = [
        (sound.symbol, "3번 길"[sound.start : sound.end]) for sound in Pronouncer().sounds("3번")
    ]
    assert spans == [("s", "3"), ("a", "3"), ("xm", "3"), ("b", "번"), ("eo", "번"), ("xn", "번")]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("회의", ["회의", "회이", "훼의", "훼이"]),
        ("나의", ["나의", "나에"]),
        ("세계", ["세계", "세게"]),
        ("차례", ["차례"]),
        ("뒷길", ["뒤낄", "뒫낄"]),
        ("김밥", ["김밥", "김빱"]),
        ("맛있어", ["마디써", "마시써"]),
    ],
)
def test_alternatives(word, expected):
    assert Pronouncer().alternatives(word, "hangul") == expected


def test_alternatives_are_bounded():
    assert len(G2P.pronunciations("회계 뒷길 " * 100)) == 32


@pytest.mark.parametrize("separator", ["\t", ",", "; "])
def test_a_users_lexicon_wins_and_still_meets_its_neighbours(tmp_path, separator):
    path = tmp_path / "mine.tsv"
    rows = "\ufeff# mine\r\n\t\r\n일산\t일산\r\n달맞이 꽃\t달마지꼳|달마지꼭\r\n"
    path.write_text(rows.replace("\t", separator), "utf-8")
    mine = KoreanG2p([path])
    assert say("일산에 달맞이 꽃이 일상", mine) == "일사네 달마지 꼬치 일쌍"
    assert [as_hangul("달맞이 꽃", each) for each in mine.pronunciations("달맞이 꽃")] == [
        "달마지 꼳",
        "달마지 꼭",
    ]
    assert say("일 산", KoreanG2p([path], ignore_spaces=True)) == "일 산"
    assert len({each.fingerprint for each in (G2P, SOLID, mine, KoreanG2p())}) == 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [("일산", "a tab"), ("KTX\t케이티엑스", "in Hangul"), ("일산\t일사니", "as many syllables")],
)
def test_a_bad_lexicon_names_its_line(tmp_path, row, cause):
    path = tmp_path / "mine.tsv"
    path.write_text(f"가\t가\n{row}\n", "utf-8")
    with pytest.raises(InputError, match=rf"mine\.tsv, line 2: .*{cause}"):
        KoreanG2p([path])


@pytest.mark.parametrize(
    "saved",
    ["단어\t발음\n일산\t일산\n", "sep=;\n표기;표준 발음\n일산;일산\n", "Word,Sound\n일산,일산"],
)
def test_a_lexicons_header_is_no_entry(tmp_path, saved):
    (tmp_path / "mine.csv").write_text(saved, "utf-8")
    assert say("단어, 일산", KoreanG2p([tmp_path / "mine.csv"])) == "다너, 일산"


def test_distances():
    assert isinstance(G2P, Phonemizer)
    table = G2P.distances()
    assert table.dtype == np.float32
    assert (table == table.T).all()
    assert (table == 0).sum() == len(G2P.inventory)
    pairs = "n xn=0.1,ae e=0.1,oe we=0.1,g gg=0.3,a ya=0.3,b d=0.44,m h=1,a i=1,a g=2"
    for pair, distance in (each.split("=") for each in pairs.split(",")):
        one, other = map(G2P.inventory.index, pair.split())
        assert table[one, other] == pytest.approx(float(distance), abs=0.02), pair


@given(KOREAN | st.text())
def test_any_text_gives_one_vowel_a_syllable_in_order(text):
    for phonemizer in (G2P, SOLID):
        ids, offsets = phonemizer.phonemize(text)
        assert list(offsets) == sorted(offsets)
        vowels = {
            at for each, at in zip(ids, offsets, strict=True) if G2P.inventory[each] in G2P.vowels
        }
        assert vowels >= {at for at, letter in enumerate(text) if "가" <= letter <= "힣"}
        assert phonemizer.pronunciations(text)[0] == (ids, offsets)


@given(KOREAN)
def test_ignoring_spaces_equals_removing_them(text):
    kept = [at for at, letter in enumerate(text) if letter.isalpha()]
    ids, offsets = G2P.phonemize("".join(text[at] for at in kept))
    assert SOLID.phonemize(text) == (ids, [kept[at] for at in offsets])


@given(KOREAN)
def test_decomposed_text_sounds_the_same(text):
    assert G2P.phonemize(unicodedata.normalize("NFD", text)).ids == G2P.phonemize(text).ids


@given(st.text(), st.sampled_from(["symbols", "ipa", "hangul"]))
def test_any_text_can_be_written(text, notation):
    assert g2p(f"{text} ☃", notation).endswith("☃")


@pytest.mark.parametrize(
    ("name", "least"),
    [("standard_rules", 0.99), ("dictionary", 0.975), ("road_g2p", 0.95), ("road_normalize", 0.95)],
)
def test_accuracy_on_public_data(shared, name, least):
    lines = (shared / "data" / "phonetics" / f"{name}.tsv").read_text("utf-8").splitlines()
    right = 0
    for written, gold, _ in (line.split("\t") for line in lines):
        said = normalize(written) if name == "road_normalize" else g2p(written, "hangul")
        right += said.replace(" ", "") in gold.replace(" ", "").split("|")
    assert right / len(lines) >= least
