"""`malgil serve` on loopback: a round trip alone, then a fleet of drivers.

python benchmarks/server.py [--seconds 300] [--workers 1] [--flooders 0]
"""

import argparse
import asyncio
import gc
import itertools
import json
import os
import random
import resource
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress

import numpy as np
import psutil
from harness import print_table, serving, ten_best_lists
from threadpoolctl import threadpool_limits
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from malgil.adapters.api import load

PARTIALS_PER_SECOND, UTTERANCE_SECONDS = 5, 3
PASSES = 10  # over the 600 utterances; one pass moves by a tenth from run to run
BLOCK = 50  # utterances timed in one way before the other, so that both see the same machine


def message(id, final=True, **heard):
    return json.dumps({"type": "hypothesis", "id": id, "final": final, **heard}, ensure_ascii=False)


async def alone(url, server, lists):
    """The median seconds of an in-process parse and of a round trip, for each kind of input.

    Then the ratio of their CPU times, client included, which a busy machine moves less.
    """
    parser = load()
    parser.parse(["잠실까지 가자", "잠시 까지 가자"])
    threadpool_limits(1)  # as the server does
    kinds = {
        "text": [(each[0]["text"], {"text": each[0]["text"]}) for each in lists],
        "10-best": [([(e["text"], e["score"]) for e in each], {"nbest": each}) for each in lists],
    }
    medians = {}
    async with connect(url, proxy=None) as socket:
        for kind, once in kinds.items():
            inputs = once * PASSES
            parses, trips = [], []
            parsing, before = 0.0, time.process_time() + cpu_used(server)
            for at in range(0, len(inputs), BLOCK):
                parsing -= time.process_time()
                for heard, _ in inputs[at : at + BLOCK]:
                    started = time.perf_counter()
                    parser.parse(heard)
                    parses.append(time.perf_counter() - started)
                parsing += time.process_time()
                for data in [message(1, **fields) for _, fields in inputs[at : at + BLOCK]]:
                    started = time.perf_counter()
                    await socket.send(data)
                    reply = await socket.recv()
                    trips.append(time.perf_counter() - started)
                    assert json.loads(reply)["type"] == "frame", reply
            serving = time.process_time() + cpu_used(server) - before - parsing
            medians[kind] = np.median(parses), np.median(trips), serving / parsing
    return medians


class Fleet:
    def __init__(self, lists, seconds):
        self.lists = lists
        self.seconds = seconds
        self.sent = {}  # when each final left
        self.finals = Counter()
        self.latencies = []
        self.counts = Counter()

    async def speak(self, socket, driver):
        """Send on a fixed schedule, whatever the server does."""
        chance = random.Random(driver)
        steps = PARTIALS_PER_SECOND * UTTERANCE_SECONDS
        start = time.perf_counter() + chance.uniform(0, UTTERANCE_SECONDS)
        for count in range(self.seconds // UTTERANCE_SECONDS):
            id, nbest = f"{driver}-{count}", chance.choice(self.lists)
            text = nbest[0]["text"]
            for step in range(1, steps + 1):
                due = start + count * UTTERANCE_SECONDS + (step - 0.5) / PARTIALS_PER_SECOND
                await asyncio.sleep(due - time.perf_counter())
                await socket.send(message(id, False, text=text[: 1 + len(text) * step // steps]))
                self.counts["partials sent"] += 1
            await asyncio.sleep(start + (count + 1) * UTTERANCE_SECONDS - time.perf_counter())
            self.sent[id] = time.perf_counter()
            await socket.send(message(id, nbest=nbest))

    async def listen(self, socket):
        with suppress(ConnectionClosed):
            async for data in socket:
                now, reply = time.perf_counter(), json.loads(data)
                if reply["type"] == "error":
                    self.counts["errors"] += 1
                elif reply["final"]:
                    self.finals[reply["id"]] += 1
                    self.latencies.append(now - self.sent[reply["id"]])
                else:
                    self.counts["partials answered"] += 1
        self.counts["closed"] += 1

    async def flood(self, url):
        """Keep 500 finals waiting, which is more than the server will hold for one client."""
        async with connect(url, proxy=None, close_timeout=0) as socket:
            for count, nbest in enumerate(itertools.cycle(self.lists)):
                await socket.send(message(count, nbest=nbest))
                if count >= 500:
                    await socket.recv()
                    self.counts["flood answered"] += 1


def family(server):
    return [server, *server.children()]


async def watch_memory(server, seconds, samples):
    while True:
        await asyncio.sleep(seconds / 5)
        samples.append(sum(each.memory_info().rss for each in family(server)) / 2**20)


def cpu_used(server):
    return sum(sum(each.cpu_times()[:2]) for each in family(server))


async def under_load(url, server, lists, options, parse_seconds):
    fleet, memory = Fleet(lists, options.seconds), []
    async with AsyncExitStack() as stack:
        sockets = [
            await stack.enter_async_context(connect(url, proxy=None))
            for _ in range(options.connections)
        ]
        gc.freeze()  # the pauses of this process are not the server's
        others = [
            watch_memory(server, options.seconds, memory),
            *map(fleet.listen, sockets),
            *(fleet.flood(url) for _ in range(options.flooders)),
        ]
        tasks = [asyncio.create_task(each) for each in others]
        cpu_before, started = cpu_used(server), time.perf_counter()
        await asyncio.gather(*map(fleet.speak, sockets, range(options.drivers)))
        busy = (cpu_used(server) - cpu_before) / (time.perf_counter() - started)
        await asyncio.sleep(2)  # for late or doubled frames
        for task in tasks:
            task.cancel()
    median, p99, worst = np.percentile(fleet.latencies, [50, 99, 100])
    counts = fleet.counts
    rows = [
        ["finals sent", len(fleet.sent)],
        ["finals lost", len(fleet.sent.keys() - fleet.finals.keys())],
        ["finals doubled", fleet.finals.total() - len(fleet.finals)],
        ["partials answered", f"{counts['partials answered']} of {counts['partials sent']}"],
        ["errors", counts["errors"]],
        ["connections closed", f"{counts['closed']} of {options.connections}"],
        [
            "finals' median, p99, worst (ms)",
            f"{1e3 * median:.1f}, {1e3 * p99:.1f}, {1e3 * worst:.0f}",
        ],
        ["p99 in in-process parses", f"{p99 / parse_seconds:.1f}×"],
        ["resident MB after each fifth", ", ".join(f"{each:.1f}" for each in memory[:5])],
        ["cores that the server used", f"{busy:.2f}"],
        ["flooders' finals answered", counts["flood answered"]],
        ["the machine's load average", f"{os.getloadavg()[0]:.1f}"],
    ]
    print_table(["under load", "measured"], rows)


async def main(options):
    lists = ten_best_lists("harsh")
    with serving("--workers", str(options.workers)) as (url, pid):
        server = psutil.Process(pid)
        medians = await alone(url, server, lists)
        print_table(
            ["alone, median", "in-process parse (ms)", "round trip (ms)", "ratio", "CPU ratio"],
            [
                [
                    kind,
                    f"{1e3 * parse:.2f}",
                    f"{1e3 * trip:.2f}",
                    f"{trip / parse:.2f}×",
                    f"{cpu:.2f}×",
                ]
                for kind, (parse, trip, cpu) in medians.items()
            ],
        )
        if options.seconds:
            await under_load(url, server, lists, options, medians["10-best"][0])


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    defaults = {"seconds": 300, "connections": 1000, "drivers": 100, "workers": 1, "flooders": 0}
    for name, default in defaults.items():
        arguments.add_argument(f"--{name}", type=int, default=default)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 10_000) if most > 0 else 10_000, most))
    asyncio.run(main(arguments.parse_args()))
