import json
import unicodedata

import jsonschema
import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from malgil.adapters.formats import ReadOptions
from malgil.adapters.server.routes import packaged
from malgil.adapters.server.schema import generate

KALDI = "0 1 to 0,0,\n1 2 Seoul 1,20,\n1 2 Busan 2,5,\n2\n"
SLF = "N=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W=Seoul a=-2 l=-1\nJ=1 S=0 E=1 W=Busan a=-1 l=-1\n"


def hypothesis(**fields):
    return {"type": "hypothesis", "id": "u", "final": True, **fields}


def slots(frame):
    return [(component["slot"], component["value"]) for component in frame["components"]]


def fields_in(schema):
    parts = schema["$defs"].items()
    return {name: (list(part.get("properties", ())), part.get("required")) for name, part in parts}


def test_the_schema_file_is_that_of_the_messages():
    schema = json.loads(packaged("schema.json"))
    jsonschema.Draft202012Validator.check_schema(schema)
    advice = "run: python -m malgil.adapters.server.schema > adapters/server/schema.json"
    assert fields_in(schema) == fields_in(generate()), advice


def test_the_schema_tells_good_requests_from_bad(server):
    validator = jsonschema.Draft202012Validator(json.loads(server.http("/schema.json").text))
    assert validator.is_valid(hypothesis(nbest=[{"text": "a", "score": -1}]))
    assert validator.is_valid({"type": "configure", "context": {"offered": ["a", {"name": "b"}]}})
    assert not validator.is_valid(hypothesis(text=3))
    assert not validator.is_valid({"type": "configure", "threshold": 2})
    assert not validator.is_valid({"type": "frame", "id": "u"})


def test_a_text_gives_its_frame(server):
    assert server.connect().ask("to Seoul") == {
        "type": "frame",
        "id": "u",
        "final": True,
        "text": "to Seoul",
        "surface": None,
        "action": {"value": "search_route", "confidence": 0.8},
        "components": [
            {
                "slot": "destination",
                "value": "Seoul",
                "text": "Seoul",
                "start": 3,
                "end": 8,
                "confidence": 0.9,
            }
        ],
        "settled": ["destination"],
        "doubtful": [],
    }


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"nbest": [{"text": "a", "score": -2}, {"text": "b", "score": -1}], "other": 1}, "b"),
        ({"nbest": [{"text": "a"}, {"text": "b"}]}, "a"),
        ({"nbest": []}, ""),
        ({"text": ""}, ""),
        ({"text": unicodedata.normalize("NFD", " 잠실 \r\n")}, "잠실"),
        ({"lattice": KALDI}, "to Busan"),
        ({"lattice": "key \n" + KALDI, "acoustic_scale": 0.01}, "to Seoul"),
        ({"lattice": SLF}, "Busan"),
        ({"lattice": ""}, ""),
    ],
)
def test_each_kind_of_input(server, fields, text):
    wire = server.connect()
    wire.send(hypothesis(**fields))
    assert wire.reply()["text"] == text


def test_lattices_of_ids_use_the_symbol_table(serve, tmp_path):
    (tmp_path / "words.txt").write_text("<eps> 0\nSeoul 1\nBusan 2\n")
    wire = serve(options=ReadOptions(words=tmp_path / "words.txt")).connect()
    wire.send(hypothesis(lattice="0 1 2 0,0,\n1\n"))
    assert wire.reply()["text"] == "Busan"


def test_ids_come_back_as_they_were_or_are_counted(server):
    wire = server.connect()
    assert wire.ask("a", id=7)["id"] == 7
    wire.send({"type": "hypothesis", "text": "a"})
    assert wire.reply()["id"] == "2"


def test_a_burst_of_finals_comes_back_whole_and_in_order(server):
    wire = server.connect()
    for id in range(600):
        wire.say(f"n {id}", id=id, final=False)
        wire.say(f"n {id}", id=id)
    wire.send({"type": "hypothesis", "id": "last", "text": ""})
    replies = list(iter(lambda: json.loads(wire.socket.recv()).get("id"), "last"))
    assert replies == sorted(replies)
    assert server.metric("malgil_frames_total", kind="final") == 601


def test_stale_partials_are_skipped(server):
    wire = server.connect()
    wire.say("hold", id="first")
    for count in range(1, 6):
        wire.say("go " * count, final=False)
    server.wait_until(lambda: server.metric("malgil_skipped_partials_total") == 4)
    server.spotter.released.set()
    assert [wire.reply()["text"] for _ in range(2)] == ["hold", "go go go go go"]


def test_a_final_overtakes_its_partial(server):
    wire = server.connect()
    wire.say("hold", final=False)
    assert server.spotter.holding.wait(60)
    wire.say("done")
    server.wait_until(lambda: server.metric("malgil_skipped_partials_total") == 1)
    server.spotter.released.set()
    assert wire.reply()["text"] == "done"


def test_a_slot_settles_once_it_repeats_and_speech_has_moved_on(server):
    wire = server.connect()
    heard = ["to Seo", "to Seo", "to Seoul", "to Seoul and", "to Seoul and Busan? now"]
    settled = [wire.ask(text, final=False)["settled"] for text in heard]
    assert settled == [[], [], [], ["destination"], []]
    wire.ask("to Seoul and")
    assert wire.ask("to Seoul and", final=False)["settled"] == []


def test_the_client_sets_what_is_doubtful(server):
    wire = server.connect()
    assert wire.ask("Seoul?")["doubtful"] == ["destination"]
    assert wire.ask("Seoul?", threshold=0.2)["doubtful"] == []
    wire.send({"type": "configure", "threshold": 0.95})
    assert wire.ask("Seoul")["doubtful"] == ["destination"]


def test_times_and_trace_come_on_request(server):
    wire = server.connect()
    wire.send(hypothesis(nbest=[{"text": "a", "score": 0}, {"text": "b", "score": 0}], trace=True))
    assert [each["posterior"] for each in wire.reply()["trace"]["before"]] == [0.5, 0.5]
    assert list(wire.ask("a", times=True)["times"]) == ["nbest", "toy", "dialogue"]
    assert not {"times", "trace"} & wire.ask("a").keys()


def test_context_holds_for_its_connection_or_its_message_alone(server):
    one, other = server.connect(), server.connect()
    one.send({"type": "configure", "context": {"asked_slot": "via"}})
    one.send({"type": "configure", "context": {"position": {"lat": 37.5, "lon": 127}}})
    assert slots(one.ask("Seoul")) == [("via", "Seoul")]
    assert slots(other.ask("Seoul")) == [("destination", "Seoul")]
    assert slots(one.ask("Seoul", context={"asked_slot": None})) == [("destination", "Seoul")]
    assert slots(one.ask("Seoul")) == [("via", "Seoul")]


def test_context_applies_from_where_it_stands_in_the_order(server):
    wire = server.connect()
    wire.say("hold")
    wire.say("Seoul")
    wire.send({"type": "configure", "context": {"asked_slot": "via"}})
    wire.say("Seoul")
    wire.socket.ping().wait()
    server.spotter.released.set()
    replies = [slots(wire.reply()) for _ in range(3)]
    assert replies == [[], [("destination", "Seoul")], [("via", "Seoul")]]


def test_the_picked_candidate_is_named_by_position(server):
    offered = ["Shell North", {"name": "Shell North", "extra": {"id": "77"}}]
    frame = server.connect().ask("2", context={"offered": offered})
    assert frame["picked"] == 1
    assert frame["components"][0]["place"]["extra"] == {"id": "77"}


@pytest.mark.parametrize(
    ("message", "id", "code"),
    [
        ("{", None, "bad_json"),
        ("", None, "bad_json"),
        (b"\xff\x00\xfe", None, "bad_json"),
        pytest.param("[" * 100_000, None, "bad_json", id="nested"),
        ('{"type": "hypothesis", "text": "\\ud800"}', None, "bad_json"),
        ("3", None, "bad_message"),
        ("[]", None, "bad_message"),
        ({}, None, "bad_message"),
        ({"type": ["hypothesis"]}, None, "bad_message"),
        ({"type": "greeting", "id": "u"}, "u", "bad_message"),
        ({"id": "u", "text": "a"}, "u", "bad_message"),
        (hypothesis(), "u", "bad_message"),
        (hypothesis(text=3), "u", "bad_message"),
        (hypothesis(text="a", final="yes"), "u", "bad_message"),
        (hypothesis(text="a", id="x" * 201), None, "bad_message"),
        (hypothesis(nbest=[{"score": 1}]), "u", "bad_message"),
        (hypothesis(text="a", context={"asked": "via"}), "u", "bad_message"),
        (hypothesis(text="a", context={"position": {"lat": 99, "lon": 0}}), "u", "bad_message"),
        (hypothesis(text="a", context={"offered": ["a"] * 51}), "u", "bad_message"),
        (hypothesis(text="a", context={"places": ["a" * 201]}), "u", "bad_message"),
        ({"type": "configure", "treshold": 1}, None, "bad_message"),
        (hypothesis(text="a" * 2001), "u", "bad_input"),
        (hypothesis(lattice="not a lattice"), "u", "bad_input"),
        (hypothesis(lattice="0 1 a 0,0,\n1 0 b 0,0,\n1 2 c 0,0,\n2\n"), "u", "bad_input"),
        (hypothesis(lattice="0 1 7 0,0,\n1\n"), "u", "bad_input"),
    ],
)
def test_a_bad_message_gets_an_error_and_the_connection_stays(server, message, id, code):
    wire = server.connect()
    wire.send(message)
    error = wire.reply()
    assert (error["type"], error["id"], error["code"]) == ("error", id, code)
    assert wire.ask("still here")["text"] == "still here"


def test_an_error_says_whether_it_answers_a_final(server):
    wire = server.connect()
    assert [wire.ask(3, final=final)["final"] for final in (False, True)] == [False, True]


def test_limits_on_size(serve):
    wire = serve(max_message_bytes=20_000, max_arcs=3, max_characters=5).connect()
    error = wire.ask("a" * 20_000)
    assert (error["id"], error["code"]) == ("u", "too_large")
    assert "over the limit of 20,000" in error["message"]
    assert wire.ask("a b c d")["message"] == "4 arcs are over the limit of 3"
    assert wire.ask("", nbest=[{"text": "abc"}] * 2)["message"].startswith("6 characters are over")
    wire.say("a" * 80_000)
    with pytest.raises(ConnectionClosedError, match="1009"):
        wire.reply()


def test_a_client_may_insist_on_a_version(server):
    assert server.connect(subprotocols=["malgil.v2", "malgil.v1"]).socket.subprotocol == "malgil.v1"
    with pytest.raises(InvalidStatus) as refused:
        server.connect(subprotocols=["malgil.v2"])
    assert b"speaks malgil.v1" in refused.value.response.body


@pytest.mark.parametrize("query", ["", "?recogniser=vosk"])
def test_a_recognisers_messages_are_taken_untouched(server, query):
    wire = server.connect(query)
    wire.send({"type": "configure", "context": {"asked_slot": "via"}})
    wire.send({"partial": "Se"})
    partial = wire.reply()
    wire.send({"alternatives": [{"text": "Seoul", "confidence": 174.6}]})
    final = wire.reply()
    assert [(each["id"], each["final"]) for each in (partial, final)] == [("1", False), ("1", True)]
    assert slots(final) == [("via", "Seoul")]


def test_a_recogniser_may_have_a_type_key_of_its_own(server):
    wire = server.connect()
    channel = {"alternatives": [{"transcript": "to Seoul", "confidence": 0.9}]}
    wire.send({"type": "Results", "channel": channel, "is_final": True, "speech_final": True})
    assert slots(wire.reply()) == [("destination", "Seoul")]


def test_a_recognisers_utterance_ends_when_told_or_idle(serve):
    wire = serve(idle_seconds=600).connect()
    wire.send({"partial": "to Seoul"})
    assert not wire.reply()["final"]
    wire.send({"type": "end"})
    assert wire.reply()["final"]

    wire = serve(idle_seconds=0.05).connect()
    wire.send({"partial": "to Busan"})
    final = next(reply for reply in iter(wire.reply, None) if reply["final"])
    assert final["text"] == "to Busan"


def test_an_unknown_recogniser_is_refused_with_the_choices(server):
    with pytest.raises(InvalidStatus) as refused:
        server.connect("?recogniser=vosc")
    assert b"vosk" in refused.value.response.body
