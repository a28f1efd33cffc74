import json
from html.parser import HTMLParser

import pytest

from malgil.adapters.cli.evaluate import evaluate
from malgil.adapters.cli.options import PipelineOptions
from malgil.adapters.cli.train_spotter import SpotterOptions
from malgil.adapters.report.page import MAX_MATRIX_LABELS, as_html
from malgil.adapters.report.summary import as_text
from malgil.pipeline.errors import InputError
from malgil.pipeline.frame import Component, Frame, Label
from malgil.pipeline.scoring import Gold, Scores, Value

GOLD = "request\tsearch_route\t[서울역](destination)으로 안내해 줘\n"
MISLABELLED = "request\task_traffic\t[김포공항](place)까지 안내해 줘\n"
LETTERS_ONLY = SpotterOptions(language="und", variants=1)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_prints_the_table_and_writes_a_report(malgil, write, tmp_path):
    report = tmp_path / "new/report.html"
    done = malgil("eval", write("a", GOLD), write("b", MISLABELLED), "--report", report)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert "micro average 0.667 0.667 0.667 6" in lines
    assert "search_route 0.500 1.000 0.667 1" in lines
    assert "place -> destination 1" in lines
    page = Page(report.read_text("utf-8"))
    assert page.tags.count("svg") == 3
    assert page.tags.count("article") == 1 and "김포공항까지 안내해 줘" in page.texts


def test_input_is_parsed_in_place_of_the_text_and_spoken_forms_count(write, capsys):
    gold = write("gold", GOLD.replace("서울역", "Seoul 역"))
    heard = write("heard", '{"id": "u", "nbest": [{"text": "서울역으로 안내해 줘"}]}\n')
    for spoken, right in [((), 0), ((write("spoken", GOLD),), 1)]:
        assert evaluate(gold, input=(str(heard),), spoken=spoken, json=True) == 0
        components = json.loads(capsys.readouterr().out)["components"]
        assert (components["right"], components["found"], components["gold"]) == (right, 1, 1)


def test_a_failed_utterance_is_scored_as_wrong_and_fails_the_command(write, capsys, caplog):
    assert evaluate(write("gold", GOLD + "-\tother\t" + "가" * 3000), json=True) == 1
    assert json.loads(capsys.readouterr().out)["action"]["recall"] == 0.5
    assert "utterance 2" in caplog.text


def test_cross_validation_never_trains_on_what_it_scores(write, capsys):
    towns = ["Ayr", "Bath", "Cork", "Derby", "Ely", "Fife", "Goole", "Hull", "Ince"]
    rows = [
        f"go\tdrive me to [{town}](to) now\nrain\tis it wet in [{town}](in)\n" for town in towns
    ]
    gold = write("gold", "".join(rows) + "sing\tsing a song\n" * 5)
    assert evaluate(gold, folds=3, json=True, training=LETTERS_ONLY) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["surface"] is None and scores["utterances"] == 23
    assert {name: each["right"] for name, each in scores["action"]["labels"].items()} == {
        "go": 9,
        "rain": 9,
        "sing": 0,
    }
    assert scores["components"]["recall"] == 1
    assert len(scores["folds"]) == 3
    assert sum(fold["gold"] for fold in scores["folds"]) == scores["micro"]["gold"] == 41


def test_mismatches_are_refused(write, tmp_path):
    gold = write("gold", GOLD * 2)
    for cause, options in {
        "1 utterances for 2 gold": {"input": (str(write("few", "가자\n")),)},
        "3 utterances for 2 gold": {"input": (str(write("many", "가자\n" * 3)),)},
        "--spoken has 1 sentences": {"spoken": (write("short", GOLD),)},
        "sentence 2 has other slots": {"spoken": (write("other", GOLD + MISLABELLED),)},
        "go with --folds": {"training": LETTERS_ONLY},
        "trains its own models": {"folds": 2, "options": PipelineOptions(config="road_ko")},
        "is also an input": {"report": gold},
        "is a folder": {"report": tmp_path},
    }.items():
        with pytest.raises(InputError, match=cause):
            evaluate(gold, **options)


def test_users_text_stays_text():
    texts = [f'"><img src=x onerror={at}>{{{{ 1 }}}}\x1b[2J' for at in range(7)]
    action, found, said, heard, slot, value, name = texts
    gold = Gold(None, action, said, [Value(slot, (value,))])
    components = [Component(found, value, value, 0, 1, 0.5)]
    scores = Scores([(gold, Frame("1", True, heard, None, Label(found, 0.5), components))])
    page = Page(as_html(scores, [], {"gold": name}))
    assert all(any(text in each for each in page.texts) for text in texts)
    assert {"img", "script", "link"}.isdisjoint(page.tags)
    assert {"onerror", "src"}.isdisjoint(page.attributes)
    assert "\x1b" not in as_text(scores)


def test_a_matrix_of_many_labels_keeps_the_confused_ones():
    labels = [(f"label{at}", f"label{at}") for at in range(100)] + [("label98", "label99")]
    scores = Scores(
        (Gold(None, wanted, "", []), Frame("1", True, "", None, Label(found, 1.0), []))
        for wanted, found in labels
    )
    html = as_html(scores, [], {})
    assert html.count('scope="col"><span>') == MAX_MATRIX_LABELS
    assert 'title="label98 → label99">1<' in html
