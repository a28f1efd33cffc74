"""Servers on loopback: in a thread with a toy spotter, or as `malgil serve` itself."""

import asyncio
import http.client
import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from malgil.adapters.formats import ReadOptions
from malgil.adapters.server.access import Access
from malgil.adapters.server.routes import packaged
from malgil.adapters.server.server import Server, Sockets, run_loop
from malgil.adapters.server.service import Service
from malgil.adapters.server.settings import Limits, Settings
from malgil.pipeline.config import Config
from malgil.pipeline.frame import Component, Frame, Label
from malgil.pipeline.runner import Pipeline
from malgil.pipeline.stage import Stage
from malgil.plugins.dialogue.stage import Dialogue

PATIENCE = 60  # seconds, after which a test has hung
SCHEMA = json.loads(packaged("schema.json"))
REPLIES = jsonschema.Draft202012Validator({"$ref": "#/$defs/Reply", "$defs": SCHEMA["$defs"]})


class ToySpotter(Stage):
    """Capitalised words are destinations, doubtful with a `?`. Some words are commands."""

    def __init__(self):
        self.holding = threading.Event()
        self.released = threading.Event()
        self.seen = []

    def process(self, utterance):
        text = utterance.hypotheses[0].text
        self.seen.append(text)
        if text.startswith("hold"):
            self.holding.set()
            assert self.released.wait(PATIENCE)
        if text.startswith("raise"):
            raise KeyError(text)
        if not text:
            return
        components = [
            Component("destination", name[1], name[1], *name.span(1), 0.3 if name[2] else 0.9)
            for name in re.finditer(r"([A-Z]\w+)(\??)", text)
        ]
        action = Label("search_route" if components else "other", 0.8)
        utterance.frame = Frame(utterance.id, utterance.final, text, None, action, components)


class Wire:
    """A plain websockets client that holds every reply to the schema."""

    def __init__(self, socket):
        self.socket = socket

    def send(self, message):
        self.socket.send(message if isinstance(message, str | bytes) else json.dumps(message))

    def say(self, text, id="u", **more):
        self.send({"type": "hypothesis", "id": id, "final": True, "text": text, **more})

    def reply(self):
        reply = json.loads(self.socket.recv(PATIENCE))
        REPLIES.validate(reply)
        return reply

    def ask(self, text, **more):
        self.say(text, **more)
        return self.reply()

    def rest(self):
        """The replies until the server closes."""
        return [json.loads(message) for message in self.socket]


class Endpoint:
    def __init__(self, stack, port, wyoming_port):
        self.stack = stack
        self.port = port
        self.wyoming_port = wyoming_port
        self.url = f"ws://127.0.0.1:{port}/"
        self.page = f"http://127.0.0.1:{port}/"

    def connect(self, query="", url=None, **options):
        options = {"proxy": None, "max_size": None, "close_timeout": 0.2, **options}
        return Wire(self.stack.enter_context(connect((url or self.url) + query, **options)))

    def http(self, path, body=None, method=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method or ("POST" if body else "GET"), path, body, headers)
        with connection.getresponse() as response:
            response.text = response.read().decode()
        connection.close()
        return response

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(s.value for s in samples if (s.name, s.labels) == (name, labels))

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)


class ServerThread(Endpoint):
    def __init__(self, stack, pipeline, options, settings, limits):
        access = Access(settings)
        sockets = Sockets.bind(settings, access)
        super().__init__(stack, *(each and each.getsockname()[1] for each in sockets))
        self.spotter = dict(pipeline.stages).get("toy")
        self._stopping = threading.Event()
        ready = threading.Event()

        async def run():
            server = Server(Service(pipeline, options, settings, limits), access)
            async with server.serving(sockets):
                ready.set()
                await asyncio.to_thread(self._stopping.wait)

        self._thread = threading.Thread(target=run_loop, args=[run()])
        self._thread.start()
        stack.callback(self.stop)
        assert ready.wait(PATIENCE)

    def begin_stopping(self):
        self._stopping.set()

    def has_stopped(self):
        return not self._thread.is_alive()

    def stop(self):
        self.begin_stopping()
        if self.spotter:
            self.spotter.released.set()
        self._thread.join(PATIENCE)
        assert self.has_stopped()


def toy_pipeline():
    pipeline = Pipeline(Config(Path("toy.yaml"), "en", {}, [{"use": "nbest"}]))
    pipeline.stages += [("toy", ToySpotter()), ("dialogue", Dialogue())]
    return pipeline


@pytest.fixture
def serve(monkeypatch):
    """Start a server. Keywords are fields of Settings and Limits."""
    monkeypatch.delenv("MALGIL_TOKEN", raising=False)
    with ExitStack() as stack:

        def start(pipeline=None, options=None, port=0, **given):
            limits = {key: given.pop(key) for key in vars(Limits()) if key in given}
            settings = Settings(port=port, **given)
            pipeline, options = pipeline or toy_pipeline(), options or ReadOptions()
            return ServerThread(stack, pipeline, options, settings, Limits(**limits))

        yield start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def serve_command():
    """Run `malgil serve` with the default model, until it says that it is ready."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "malgil.adapters.cli", "serve", "--port", "0"]
            process = subprocess.Popen(
                [*command, *map(str, arguments)],
                stderr=subprocess.PIPE,
                encoding="utf-8",
                env={key: value for key, value in os.environ.items() if key != "MALGIL_TOKEN"},
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stderr.readline()
            ready = re.search(r"ready at ws://127.0.0.1:(\d+)/", line)
            assert ready, line
            endpoint = Endpoint(stack, int(ready[1]), None)
            endpoint.process = process
            return endpoint

        yield start
