import csv
import gzip
import unicodedata

import pytest

from malgil.pipeline.errors import InputError
from malgil.pipeline.frame import Place
from malgil.pipeline.place_list import read_places, write_places

CLEAN = "name,kind,lat,lon,aliases,phone\n달빛목장,farm,37.5,127.25,달목|달빛,031\n별마루,,,,,\n"
PLACES = [
    Place("달빛목장", "farm", 37.5, 127.25, ("달목", "달빛"), extra={"phone": "031"}),
    Place("별마루"),
]


def read(tmp_path, data, encoding="utf-8"):
    path = tmp_path / "places.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_places(path, encoding))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", "),
        CLEAN.replace("name,kind,lat,lon", " Name ,KIND,Latitude,lng"),
        CLEAN.replace("\n", "\n\n,,,,,\n"),
        "우리 동네 목록,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("name,kind,lat,lon,aliases", "name,종류,위도,경도,별칭"),
        "장소\n" + CLEAN.replace("name,kind,lat,lon,aliases", "장소 이름,분류,위도,경도,별명"),
        "이름,종류,위도,경도,별칭,전화\n" + CLEAN,
        CLEAN + CLEAN.partition("\n")[0],
        unicodedata.normalize("NFD", CLEAN),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved) == PLACES


def test_an_english_column_wins_and_then_the_first_korean_one(tmp_path):
    saved = "이름,name,종류,분류,인기도\n달,Moon,farm,목장,3\n"
    extra = {"이름": "달", "분류": "목장"}
    assert read(tmp_path, saved) == [Place("Moon", "farm", popularity=3, extra=extra)]


def test_a_korean_note_under_an_english_header_is_passed_on(tmp_path, caplog):
    assert (
        read(tmp_path, "name,인기도\n" + "달,높음\n" * 2)
        == [Place("달", extra={"인기도": "높음"})] * 2
    )
    assert len(caplog.messages) == 1


def test_an_address_may_hold_commas_and_line_breaks(tmp_path):
    (place,) = read(tmp_path, 'name,address\nMoon,"1 Main St\nSalem, MA"\n')
    assert place.extra == {"address": "1 Main St\nSalem, MA"}


def test_a_line_break_inside_a_name_is_a_space(tmp_path):
    saved = 'name,aliases\r\n"Moon\nFarm","Old\nBarn|Dairy"\r\n'
    assert read(tmp_path, saved) == [Place("Moon Farm", aliases=("Old Barn", "Dairy"))]


@pytest.mark.parametrize(
    ("cell", "aliases"),
    [
        ("별빛팜, 별농원,별", ("별빛팜", "별농원", "별")),
        ("1,000 Islands", ("1,000 Islands",)),
        ("Paris, Texas|", ("Paris, Texas",)),
    ],
)
def test_commas_part_aliases_that_nothing_else_parts(tmp_path, cell, aliases):
    assert read(tmp_path, f'name,aliases\n곳,"{cell}"\n') == [Place("곳", aliases=aliases)]


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_another_encoding_is_asked_for_by_name(tmp_path, encoding):
    with pytest.raises(InputError, match=r"--places-encoding.*--encoding"):
        read(tmp_path, CLEAN.encode(encoding))
    assert read(tmp_path, CLEAN.encode(encoding), encoding) == PLACES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("곳\n잠실\n", ": no header with a `name` or `이름` column"),
        ("이름,인기도\n잠실,높음\n", ", line 2: popularity is '높음'"),
        ('name,kind\n"별빛,farm\n달빛,farm\n해오름",cafe', ", line 2: a quote runs on to line 4"),
        ('name,kind\n별빛,"farm\n해오름,cafe"', ", line 2: a quote runs on to line 3"),
        ('name,kind,id\n별빛,farm,"1\n해오름,cafe,2"', ", line 2: a quote runs on to line 3"),
        ("name,lat,lon\n잠실,127.1,37.5\n", ", line 2: lat is '127.1'"),
        ("name,lat,lon\n잠실,37.5,\n", ", line 2: give both"),
        ("name,kind\n잠실,area\n,area\n", ", line 3: the name is empty"),
        ("name,kind\n잠실, 송파,area\n", ", line 2: more cells"),
        ('name,kind\n"잠실,area\n신촌,area\n', ", line 2: a quote is misplaced or never closed"),
        ("name;lat;lon;popularity\n잠실;37,5;127,1;1.200\n", ", line 2: .*may mark thousands"),
        ("name,NAME\n가,나\n", ", line 1: two columns are named name"),
        ("name\n" + "가" * 201, ", line 2: a name is longer than 200"),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"places\.csv{message}"):
        read(tmp_path, text)


def test_written_values_are_no_formulas_and_read_back_the_same(tmp_path):
    places = [Place(f"{sign}1+1", f"{sign}k", aliases=(f"{sign}a",)) for sign in "=+-@"]
    places.append(Place('a, "b"', popularity=2))
    write_places(places, tmp_path / "values.csv")
    assert list(read_places(tmp_path / "values.csv")) == places
    rows = csv.reader((tmp_path / "values.csv").read_text("utf-8-sig").splitlines())
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
