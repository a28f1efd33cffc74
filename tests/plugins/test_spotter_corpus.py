import csv
import gzip
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.errors import InputError
from malgil.pipeline.frame import Place
from malgil.plugins.spotter.corpus import read_corpora, read_corpus, read_examples
from malgil.plugins.spotter.examples import Example, Span
from malgil.plugins.spotter.training.folds import split_folds

ROWS = [
    ["request", "search_route", "어, [잠실](destination)로 가자"],
    ["-", "other", '"안녕"이라고 해; 지금'],
    ["yn_question", "ask_traffic", "[한남 대교](place) 막혀?"],
]
EXAMPLES = [
    Example("request", "search_route", "어, 잠실로 가자", (Span(3, 5, "destination"),)),
    Example(None, "other", '"안녕"이라고 해; 지금', ()),
    Example("yn_question", "ask_traffic", "한남 대교 막혀?", (Span(0, 5, "place"),)),
]
TYPED = "".join("\t".join(row) + "\n" for row in ROWS)
FLIGHTS = [
    Example(None, "flight", "to new york today", (Span(3, 11, "city"), Span(12, 17, "day"))),
    Example(None, "fare", "# of fares", ()),
]


def saved(rows, separator, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(content, name="data"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "content",
    [
        TYPED,
        gzip.compress(TYPED.encode()),
        "\ufeff" + TYPED.replace("\n", "\r\n\r\n"),
        unicodedata.normalize("NFD", TYPED),
        "# trips, first try\n" + TYPED.replace("\n", "\t\t\n\t\t\n"),
        TYPED.replace("\t", " \t "),
        TYPED.replace(" ", "\xa0"),
        TYPED.replace("어, [잠실]", "어,[ 잠실]"),
        "Trips\n\nSurface\tAction\tText\n" + TYPED,
        TYPED.replace("\n", "\nsurface\taction\ttext\n"),
        *(saved(ROWS, separator) for separator in "\t;,"),
        saved(ROWS, ",", quoting=csv.QUOTE_ALL),
        *(f"sep={separator}\n" + saved(ROWS, separator) for separator in ";,|"),
        saved([[number, *row] for number, row in enumerate(ROWS, 1)], "\t"),
        saved([["category", "화행", "intent", "내용"], *(["car", *row] for row in ROWS)], "\t"),
        saved([[*row[:2], row[2].replace(" 막", "\n막")] for row in ROWS], "\t"),
        saved([["", "문장", "의도", "화행"], *(["", *row[::-1]] for row in ROWS)], ";"),
    ],
    ids=lambda content: repr(content)[:24],
)
def test_a_table_reads_the_same_however_it_was_saved(write, content):
    assert read_examples(write(content)) == EXAMPLES


def test_two_columns_have_no_surface(write):
    path = write(saved([row[1:] for row in ROWS], "\t"))
    assert read_examples(path) == [example._replace(surface=None) for example in EXAMPLES]


@pytest.mark.parametrize(
    "content",
    [
        *(
            f"{header}\norder\t커피\n"
            for header in ("인텐트\t예문", "분류\t내용", "Category\tQuery")
        ),
        "1\torder\t커피\n",
        "sep=;\norder;커피\n",
    ],
)
def test_headers_and_row_numbers_are_not_learnt(write, content):
    assert read_examples(write(content)) == [Example(None, "order", "커피", ())]


@pytest.mark.parametrize(
    "rows",
    [
        [("question", "category", "what kind"), ("question", "price", "how much")],
        [("0", "order", "a tea"), ("1", "price", "how much"), ("0", "order", "a latte")],
        [("request", "길찾기", "집에 가자"), ("request", "취소", "그만")],
    ],
)
def test_labels_may_look_like_headers_numbers_or_words(write, rows):
    assert read_examples(write(saved(rows, ","))) == [Example(*row, ()) for row in rows]


def test_a_typed_quote_does_not_swallow_rows(write):
    examples = read_examples(write('say\t"one\nsay\ttwo\nsay\tthree"\n'))
    assert [example.text for example in examples] == ['"one', "two", 'three"']


def test_an_unused_column_is_reported(write, caplog):
    path = write("mood\tintent\ttext\ncalm\tstop\tstop now\n")
    assert read_examples(path) == [Example(None, "stop", "stop now", ())]
    assert "column 'mood'" in caplog.text


def test_labels_that_differ_by_a_slip_are_reported(write, caplog):
    read_corpora([write("go\tto [x](to)\n"), write("Go.\tto [x](to)\n", "more")])
    assert caplog.messages == ["'Go.' and 'go' are taken as two actions"]


def test_another_encoding_must_be_named(write):
    path = write(TYPED.encode("cp949"))
    assert read_examples(path, "cp949") == EXAMPLES
    with pytest.raises(InputError, match="--encoding"):
        read_examples(path)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a\tb\tto [here](place", r"`\(` is never closed"),
        ("a\tb\tto [here(place)", r"`\[` is never closed"),
        ("a\tb\tto here](place)", "`]` has no"),
        ("a\tb\tto [here] (place)", "a space between"),
        ("a\tb\tto [here]", "no slot follows"),
        ("a\tb\tto [here]()", "has no name"),
        ("a\tb\tto [](place)", "empty"),
        ("a\tb\tto [ ](place)", "empty"),
        ("a\tb\tto [here](a place)", "cannot hold a space"),
        ("a\tb\tto [near [here](place)](area)", "holds another span"),
        ("a\tto here", "2 cells, not 3"),
        ("a\tb\tto\there", "4 cells, not 3"),
        ("a\t\tto here", "action is missing"),
        ("a\t[here](place)\tb", "label's column"),
    ],
)
def test_a_bad_row_is_named(write, row, cause):
    with pytest.raises(InputError, match=f"data, line 5: .*{cause}"):
        read_examples(write(f"{TYPED}\n{row}\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n\n", "has no labelled sentence"),
        ("intent,text\n", "has no labelled sentence"),
        ("just a sentence\nand another\n", "line 1: one cell"),
        ("take me home\tnavigate\nstop it\tcancel\n", "line 1: the columns are unclear"),
        ("well then, take me home\n", "line 1: the columns are unclear"),
        ("go,home\ngo,to work\ngo,well, home\n", "line 3: .*quote a sentence"),
        ('go,home\ngo,"to work\n', "line 2: badly quoted"),
        ("go,아니, 집에 가자\nstop,됐어, 그만\n", "line 1: '아니' seems to begin the sentence"),
        ("go,아니,집에 가자\n", "line 1: .*quote the sentences"),
        ("1\tgo home\n2\tstop it\n3\tturn\n", "line 1: the first column only numbers the rows"),
        ("surface,action\na,b\n", "line 1: the header has no text"),
        ("intent,label,text\na,b,c\n", "line 1: two columns"),
    ],
)
def test_an_unclear_table_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_examples(write(content))


RASA = """\
version: "3.1"
nlu:
- intent: yes
  examples: |
    - to [Paris](city) [laughs]

    - to [NYC](city:New York)
    - from [the big apple]{"entity": "city", "value": "New York", "role": "from", "group": "1"}
    - for [two][{"entity": "seats", "value": 2}, {"entity": "number"}]
- intent: chat/name
  examples:
  - text: |
      who are you
    metadata: {sentiment: neutral}
- lookup: city
  examples: |
    - Oslo
    - Los Angeles
- synonym: Los Angeles
  examples: |
    - LA
- synonym: card
  examples: |
    - plastic
- regex: postcode
  examples: |
    - \\d{5}
"""


def test_rasa_spans_in_every_syntax(write, caplog):
    assert read_examples(write(RASA)) == [
        Example(None, "yes", "to Paris [laughs]", (Span(3, 8, "city"),)),
        Example(None, "yes", "to NYC", (Span(3, 6, "city"),)),
        Example(None, "yes", "from the big apple", (Span(5, 18, "city.from"),)),
        Example(None, "yes", "for two", (Span(4, 7, "seats"),)),
        Example(None, "chat/name", "who are you", ()),
    ]
    assert "line 9: a span has one slot" in caplog.text
    assert "regex 'postcode' is unused" in caplog.text


def test_rasa_lookups_and_synonyms_become_places(write):
    assert read_corpus(write(RASA)).places == [
        Place("Oslo", "city"),
        Place("Los Angeles", "city", aliases=("LA",)),
        Place("New York", "city", aliases=("NYC", "the big apple")),
        Place("card", aliases=("plastic",)),
    ]


def test_a_file_of_lookups_alone_adds_to_others(write):
    lookups = write("nlu:\n- lookup: city\n  examples: |\n    - Oslo\n", "lookups.yml")
    assert read_corpora([lookups, write(TYPED)]) == (EXAMPLES, [Place("Oslo", "city")])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(city:New York)", "(city", r"line 7: `\(` is never closed"),
        ('"entity": "city"', '"entty": "city"', "line 8: bad entity .*`entity`"),
        ('"group": "1"}', '"group": "1"', "line 8: no slot follows"),
        ("    - Oslo", "    Oslo", "line 17: an example is"),
        ("- lookup: city", "- lokup: city", "line 15: an item needs"),
        ("- lookup: city", "  lookup: city", "line 16: 'examples' is given twice"),
        ("- lookup: city", "- lookup: city: x", "line 15: bad YAML"),
        ("examples: |\n    - LA", "examples: >\n    - LA", "line 20: write"),
    ],
)
def test_a_bad_rasa_line_is_named(write, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_examples(write(RASA.replace(old, new)))


CONLL = "# intent = flight\nto O\nnew B-city\nyork I-city\ntoday B-day\n\n"
CONLL += "# id: 2\n# intent: fare\n#\tO\nof\tO\nfares\tO\n"
ONE_LINE = "BOS to new york today EOS\tO O B-city I-city B-day flight\n"
ONE_LINE += "BOS # of fares EOS\tO O O O fare\n"


@pytest.mark.parametrize(
    "content",
    [
        CONLL,
        "-DOCSTART- O\n\n" + CONLL.replace("B-", "I-"),
        CONLL.replace("I-city", "E-city").replace("B-day", "S-day"),
        ONE_LINE,
        ONE_LINE.replace("\t", " "),
    ],
)
def test_iob_files(write, content):
    assert read_examples(write(content)) == FLIGHTS


def test_numbered_conll_keeps_the_written_spacing(write):
    rows = "1\t잠실\tgo\tB-to\n2\t역\tgo\tI-to\n3\t으로\tgo\tO\n4\t가자\tgo\tO\n"
    path = write(f"# text = 잠실역으로 가자\n# surface = request\n# intent = go\n{rows}")
    assert read_examples(path) == [Example("request", "go", "잠실역으로 가자", (Span(0, 3, "to"),))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONLL.replace("I-city", "city"), "line 4: 'york city' does not end in"),
        (CONLL.replace("# intent: fare\n", ""), "line 7: .*no `# intent"),
        (CONLL.replace("\n\n", "\n"), "line 7: a second intent"),
        (ONE_LINE.replace("O O O O", "O O O"), "line 2: 3 words have 2 tags"),
        (ONE_LINE.replace("B-day", "day"), "line 1: the tag 'day'"),
        (ONE_LINE.replace(" flight", ""), "line 1: no intent"),
        (ONE_LINE.replace("fares EOS", "fares"), "line 2: expected BOS"),
    ],
)
def test_a_bad_iob_line_is_named(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_examples(write(content))


def test_iob_folder(write, tmp_path):
    words = write("to new york today \n# of fares\n", "seq.in")
    write(gzip.compress(b"O B-city I-city B-day\nO O O\n\n"), "seq.out.gz")
    with pytest.raises(InputError, match="has no label"):
        read_examples(tmp_path)
    write("flight\n", "label")
    with pytest.raises(InputError, match="label, line 2: is blank or missing"):
        read_examples(tmp_path)
    write("flight\nfare", "label")
    assert read_examples(tmp_path) == read_examples(words) == FLIGHTS


@given(data=st.data(), whole=st.sampled_from([TYPED, RASA, CONLL, ONE_LINE]))
def test_a_mistyped_file_is_read_or_refused(tmp_path_factory, data, whole):
    at = data.draw(st.integers(0, len(whole)))
    typed = data.draw(st.text('[](){}"\t\n:-# ', max_size=2))
    path = tmp_path_factory.getbasetemp() / "mistyped"
    path.write_text(whole[:at] + typed + whole[at + data.draw(st.integers(0, 9)) :], "utf-8")
    try:
        examples = read_examples(path)
    except InputError as error:
        assert str(error).startswith((f"{path}: ", f"{path}, line ")) and "\n" not in str(error)
    else:
        assert all(value == value.strip() != "" for e in examples for _, value in e.values())


@pytest.mark.parametrize("name", ["atis/train.tsv", "snips/train.tsv.gz", "top_nav/train.tsv"])
def test_public_sets_lose_no_line_or_span(shared, name):
    path = shared / "data" / name
    content = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    examples = read_examples(path)
    assert len(examples) == content.count(b"\n")
    assert sum(len(example.spans) for example in examples) == content.count(b"](")


def test_folds_spread_actions_and_keep_copies_together():
    examples = [Example(None, "ab"[at % 2], f"go {at}", ()) for at in range(12)]
    examples.append(examples[0]._replace(text="Go0!"))
    folds = split_folds(examples, 3)
    assert sorted(at for fold in folds for at in fold) == list(range(13))
    assert all((0 in fold) == (12 in fold) for fold in folds)
    assert [sum(examples[at].action == "b" for at in fold) for fold in folds] == [2, 2, 2]
    assert folds == split_folds(examples, 3) != split_folds(examples, 3, seed=1)
    with pytest.raises(InputError, match="there are 12"):
        split_folds(examples, 13)
