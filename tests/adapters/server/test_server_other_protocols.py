import asyncio
import json
import socket

import pytest


def test_rasa_gets_its_own_reply_with_offsets_in_its_own_text(server):
    text = "  🚗 to \t Seoul"
    response = server.http("/model/parse", json.dumps({"text": text, "message_id": "m"}))
    intent = {"name": "search_route", "confidence": 0.8}
    entity = {"entity": "destination", "start": 9, "end": 14, "value": "Seoul"}
    more = {"confidence_entity": 0.9, "confidence": 0.9, "extractor": "malgil"}
    assert json.loads(response.text) == {
        "text": text,
        "intent": intent,
        "intent_ranking": [intent],
        "entities": [entity | more],
    }


def test_rasa_bodies_may_be_chunked_empty_or_have_context(server):
    chunks = iter([b'{"text": "Seoul", ', b'"context": {"asked_slot": "via"}}'])
    assert json.loads(server.http("/model/parse", chunks).text)["entities"][0]["entity"] == "via"
    empty = json.loads(server.http("/model/parse", '{"text": ""}').text)
    assert empty["intent"] == {"name": None, "confidence": 0.0}


def test_a_client_that_waits_for_100_continue_gets_it(server):
    head = b"POST /model/parse HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 12"
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as raw:
        raw.sendall(head + b"\r\n\r\n")
        assert raw.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        raw.sendall(b'{"text":"a"}')
        assert raw.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    ("body", "status"),
    [("{", 400), ("{}", 400), ('{"text": "raise"}', 500), (" " * 2000, 413)],
    ids=["broken", "no text", "stage raises", "too large"],
)
def test_rasa_failures(serve, body, status):
    response = serve(max_message_bytes=1000).http("/model/parse", body)
    assert (response.status, json.loads(response.text)["code"]) == (status, status)


@pytest.fixture
def wyoming(serve):
    """Send events with the real package, and read a number of replies."""
    client = pytest.importorskip("wyoming.client")
    server = serve(wyoming_port=0, max_message_bytes=1000)

    async def exchange(events, replies):
        async with client.AsyncTcpClient("127.0.0.1", server.wyoming_port) as connection:
            for event in events:
                await connection.write_event(event.event())
            return [await connection.read_event() for _ in range(replies)]

    return lambda *events, replies=1: asyncio.run(exchange(events, replies))


def test_wyoming_recognizes_with_context(wyoming):
    from wyoming.intent import Entity, Intent, Recognize

    context = {"asked_slot": "via", "conversation_id": "c"}
    [reply] = wyoming(Recognize("Seoul", context))
    expected = Intent("search_route", [Entity("via", "Seoul")], context=context)
    assert Intent.from_event(reply) == expected


def test_wyoming_describes_itself_and_drops_what_it_does_not_know(wyoming):
    from wyoming.asr import Transcript
    from wyoming.audio import AudioChunk
    from wyoming.info import Describe, Info
    from wyoming.intent import Recognize
    from wyoming.ping import Ping

    audio = AudioChunk(16000, 2, 1, b"\n" * 320)
    events = [
        Describe(),
        audio,
        Ping(),
        Recognize("hello"),
        Recognize("raise"),
        Transcript("Busan"),
    ]
    replies = wyoming(*events, replies=5)
    assert Info.from_event(replies[0]).intent[0].models[0].languages == ["en"]
    assert [reply.type for reply in replies[1:]] == ["pong", "not-recognized", "error", "intent"]


def test_wyoming_refuses_an_oversized_event_and_closes(wyoming):
    from wyoming.intent import Recognize

    error, end = wyoming(Recognize("a" * 1000), replies=2)
    assert (error.data["text"], end) == ("the event is over the limit of 1,000 bytes", None)


def test_wyoming_drains(serve):
    server = serve(wyoming_port=0)
    with socket.create_connection(("127.0.0.1", server.wyoming_port), timeout=60) as raw:
        raw.sendall(b'{"type": "recognize", "data": {"text": "hold Seoul"}}\n')
        assert server.spotter.holding.wait(60)
        server.stop()
        assert b'"value":"Seoul"' in raw.makefile("rb").read()
