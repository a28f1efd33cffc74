import asyncio
import json
import logging
import signal
import socket
import threading
from contextlib import suppress

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from malgil.adapters.server.flow import Backlog
from malgil.adapters.server.messages import Error

SENTENCE = "여기서 잠실까지 가는데 한남대교를 거치나요?"


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) == 0


def flood(wire, text):
    """Send finals from a thread, and read nothing, until the server hangs up."""

    def send():
        with suppress(ConnectionClosed):
            while True:
                wire.say(text)

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    return thread


def test_the_loop_answers_while_a_parse_is_under_way(server):
    server.connect().say("hold")
    assert server.spotter.holding.wait(60)
    assert server.http("/healthz").text == "ok\n"


def test_a_large_message_holds_up_no_small_one(server):
    server.connect().say("hold", padding="x" * 20_000)
    assert server.spotter.holding.wait(60)
    assert server.connect().ask("quick")["text"] == "quick"


def test_a_backlog_does_not_come_before_another_clients_final(server):
    greedy, other = server.connect(), server.connect()
    greedy.say("hold")
    for _ in range(100):
        greedy.say("more")
    assert server.spotter.holding.wait(60)
    other.say("mine")
    other.socket.ping().wait()
    server.http("/healthz")  # by now its job is queued
    server.spotter.released.set()
    other.reply()
    assert server.spotter.seen[:2] == ["hold", "mine"]


def test_a_client_that_never_reads_is_cut_off_and_harms_no_other(serve):
    server = serve(send_seconds=0.3)
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    small.connect(("127.0.0.1", server.port))
    flood(server.connect(sock=small, max_queue=1), "Ab " * 600)
    other = server.connect()

    def is_cut_off():
        assert other.ask("fine")["text"] == "fine"
        return server.metric("malgil_refused_connections_total", why="not_reading") == 1

    server.wait_until(is_cut_off)
    server.wait_until(lambda: server.metric("malgil_connections") == 1)


def test_messages_over_the_rate_are_refused_each_in_its_place(serve):
    server = serve(max_burst=300, max_rate=0.001)
    wire = server.connect()
    wire.say("hold", id="first")
    for id in range(400):
        wire.say("a", id=id)
    assert server.spotter.holding.wait(60)
    server.spotter.released.set()
    replies = [json.loads(wire.socket.recv()) for _ in range(401)]
    assert [reply["id"] for reply in replies] == ["first", *range(400)]
    assert [reply.get("code") for reply in replies] == [None] * 300 + ["rate_limited"] * 101


def test_a_disconnect_mid_utterance_leaves_nothing_behind(server, caplog):
    wire = server.connect()
    wire.say("hold", final=False)
    wire.say("never parsed", id="next")
    wire.send({"partial": "never ended"})
    assert server.spotter.holding.wait(60)
    wire.socket.socket.shutdown(socket.SHUT_RDWR)
    server.wait_until(lambda: server.metric("malgil_connections") == 0)
    server.spotter.released.set()
    assert server.connect().ask("next")["text"] == "next"
    assert server.spotter.seen == ["hold", "next"]
    assert not caplog.records


@pytest.mark.parametrize("log_text", [False, True])
def test_a_stage_that_raises_costs_one_utterance(serve, caplog, log_text):
    caplog.set_level(logging.INFO, "malgil")
    server = serve(log_text=log_text)
    wire = server.connect()
    error = wire.ask("raise my secret")
    assert (error["id"], error["code"]) == ("u", "internal_error")
    assert "secret" not in error["message"]
    assert wire.ask("my address")["text"] == "my address"
    assert server.metric("malgil_errors_total", code="internal_error") == 1
    assert "KeyError" in caplog.text
    assert ("my secret" in caplog.text, "my address" in caplog.text) == (log_text, log_text)


def test_connections_over_the_limit_are_refused_until_one_leaves(serve):
    server = serve(max_connections=2)
    first, _ = server.connect(), server.connect()
    with pytest.raises(InvalidStatus, match="503") as refused:
        server.connect()
    assert b"limit of 2 connections" in refused.value.response.body
    assert server.http("/healthz").status == 200
    first.socket.close()
    server.wait_until(lambda: server.metric("malgil_connections") == 1)
    assert server.connect().ask("room")["text"] == "room"


def test_stopping_answers_every_final_that_was_sent(server):
    wires = [server.connect(max_queue=None) for _ in range(3)]
    speaking = server.connect()
    speaking.send({"partial": "to Seoul"})
    speaking.reply()
    for wire in wires:
        for id in range(400):  # more than a backlog, so some are still in TCP's buffers
            wire.say("hold", id=id)
    server.begin_stopping()
    server.wait_until(lambda: not is_listening(server))
    server.spotter.released.set()
    for wire in wires:
        assert [reply["id"] for reply in wire.rest()] == list(range(400))
        assert wire.socket.close_code == 1001
    assert [(reply["text"], reply["final"]) for reply in speaking.rest()] == [("to Seoul", True)]


def test_stopping_does_not_wait_for_ever(serve, caplog):
    server = serve(drain_seconds=0.1)
    wire = server.connect()
    wire.say("hold")
    assert server.spotter.holding.wait(60)
    server.begin_stopping()
    with pytest.raises(ConnectionClosed):
        wire.reply()
    assert "cut off 1 connections" in caplog.text


def test_the_command_gives_the_frame_and_drains_on_sigterm(serve_command):
    server = serve_command("--drain-seconds", 60)
    wire = server.connect(max_queue=None)
    frame = wire.ask(SENTENCE)
    assert (frame["surface"]["value"], frame["action"]["value"]) == ("yn_question", "confirm_route")
    assert [(each["slot"], each["value"]) for each in frame["components"]] == [
        ("source", "여기"),
        ("destination", "잠실"),
        ("via", "한남대교"),
    ]
    for id in range(200):
        wire.say(SENTENCE, id=id)
    server.process.send_signal(signal.SIGTERM)
    assert [reply["id"] for reply in wire.rest()] == list(range(200))
    assert (server.process.wait(60), server.process.stderr.read()) == (0, "")


def test_workers_share_metrics_are_replaced_and_drain(serve_command):
    server = serve_command("--workers", 2, "--drain-seconds", 60)
    supervisor = psutil.Process(server.process.pid)
    first, second = supervisor.children()
    wires = []
    for paused in (first, second):  # so that each worker gets one client
        paused.suspend()
        try:
            wires.append(server.connect(max_queue=None))
            wires[-1].ask(SENTENCE)
        finally:
            paused.resume()
    server.wait_until(lambda: server.metric("malgil_frames_total", kind="final") == 2)
    assert server.metric("malgil_connections") == 2

    first.kill()
    assert "replacing it" in server.process.stderr.readline()
    server.wait_until(lambda: len(supervisor.children()) == 2)
    assert server.metric("malgil_connections") == 1

    workers = supervisor.children()
    for id in range(50):
        wires[0].say(SENTENCE, id=id)
    server.process.send_signal(signal.SIGTERM)
    assert len(wires[0].rest()) == 50
    assert server.process.wait(60) == 0
    assert not any(worker.is_running() for worker in workers)


def test_workers_do_not_outlive_a_killed_supervisor(serve_command):
    server = serve_command("--workers", 2)
    server.process.kill()
    server.wait_until(lambda: not is_listening(server))


def test_a_full_backlog_waits_for_room():
    async def main():
        backlog = Backlog()
        for id in range(256):
            await backlog.wait_for_room()
            backlog.add(Error(id, True, "bad_json", ""))
        waiting = asyncio.create_task(backlog.wait_for_room())
        await asyncio.sleep(0)
        assert not waiting.done()
        assert (await backlog.take()).id == 0
        await waiting

    asyncio.run(main())


@pytest.mark.parametrize("option", ["--lm", "--old-lm"])
def test_a_damaged_language_model_stops_the_server_from_starting(malgil, tmp_path, option):
    (tmp_path / "cut.arpa").write_text("\\data\\\nngram 1=2\n\n\\1-grams:\n-1 a\n")
    done = malgil("serve", "--port=0", option, tmp_path / "cut.arpa", check=False, timeout=120)
    assert done.returncode == 1
    assert "cut.arpa" in done.stderr and "ready" not in done.stderr


def test_a_messages_acoustic_scale_overrides_the_tuned_one(serve_command, tmp_path):
    (tmp_path / "tuned.json").write_text('{"acoustic_scale": 0.001, "lm_weight": 0}')
    client = serve_command("--settings", tmp_path / "tuned.json").connect()
    lattice = "0 1 잠실 9,1,\n0 1 강남 1,9,\n1\n"
    assert client.ask(None, lattice=lattice)["text"] == "강남"
    assert client.ask(None, lattice=lattice, acoustic_scale=10)["text"] == "잠실"
