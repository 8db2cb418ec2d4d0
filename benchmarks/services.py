"""The services: start-up, memory, throughput, latency, link calls and queries."""

import asyncio
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import grpc
import msgspec
import nats
from grpc_health.v1 import health_pb2, health_pb2_grpc
from nats.aio.msg import Msg

from benchmarks import queries
from benchmarks.report import Figure, print_figures
from benchmarks.system import NEWSLOOM, System
from benchmarks.workload import GROWN, STORIES, scaled, workload, workload_file
from newsloom.formats.records import to_record
from newsloom.story import Story
from newsloom.v1 import linking_pb2, linking_pb2_grpc
from newsloom.wire.links import write_ref
from newsloom.wire.notices import read_notices

_RATE = 50
_BATCH = 5000
# `run` and the services take turns, and the round with the middle ratio is shown.
_ROUNDS = 3


def report(corpora: Path, scale: float) -> None:
    with TemporaryDirectory() as folder:
        print_figures("The services", _figures(corpora, scale, Path(folder)))


def _figures(corpora: Path, scale: float, folder: Path) -> Iterator[Figure]:
    count, grown = scaled(STORIES, scale), scaled(GROWN, scale)
    path = workload_file(corpora, count)
    stories = list(islice(workload(corpora, count), 2000))
    with System(folder / "compiling"):
        pass
    rounds = [_compare_with_run(path, folder / f"round-{number}") for number in range(_ROUNDS)]
    run_seconds, seconds, costs = sorted(rounds, key=lambda one: one[0] / one[1])[_ROUNDS // 2]
    yield Figure(f"`run`, {count:,} stories", count / run_seconds, "stories/s")
    yield Figure("`feed --wait`", count / seconds, "stories/s")
    yield Figure("`feed --wait` against `run`", run_seconds / seconds, "times", at_least=0.55)
    for name, cost in (*costs.items(), ("all", sum(costs.values()))):
        yield Figure(f"CPU in {name}", cost / count * 1e3, "ms/story")

    with System(folder / "data") as system:
        yield Figure("`up` is ready in", system.start_seconds, "s", at_most=10)
        yield Figure("Idle memory, proportional", system.megabytes(), "MB", at_most=1200)
        _seconds(system.feed_command(path))

        lone = [Story(title=one.title, text=one.text, source="wire") for one in stories]
        delays = asyncio.run(_delays(system, lone[: scaled(30 * _RATE, scale)]))
        yield Figure(f"From submission to topic at {_RATE} stories/s, median", median(delays), "ms")
        yield Figure("The same, 99th percentile", quantiles(delays, n=100)[98], "ms", at_most=100)

        pauses = [_pause_after_killing(system, pid) for pid in system.children()]
        yield Figure("Longest pause after a SIGKILL of one process", max(pauses), "s", at_most=15)

    with System(folder / "grown") as system:
        path = workload_file(corpora, grown)
        # Both workloads start with the same stories, in the same order.
        system.client.wait(system.client.submit(islice(workload(corpora, grown), count)).position)
        links = _Links(system, stories)
        idle = links.time()
        yield Figure("Health check", idle["health"], "ms")
        yield Figure("Link by id", idle["id"] / idle["health"], "health checks", at_most=2)
        yield Figure("Link of raw stories", idle["raw"] / idle["health"], "health checks", None, 10)
        yield Figure(
            "Link by id through the gateway", idle["relayed"] / idle["health"], "health checks"
        )
        yield Figure("Batch by id", _BATCH / idle["batch"] * 1e3, "pairs/s", at_least=20_000)
        start = time.perf_counter()
        with subprocess.Popen(system.feed_command(path), stdout=subprocess.DEVNULL):
            # Past the stories that are repeats.
            system.client.wait(2 * system.client.poll(0, 0).position + 10)
            busy = links.time()
        rate = (grown - count) / (time.perf_counter() - start)
        for name, key in (("Link by id", "id"), ("Link of raw stories", "raw"), ("Batch", "batch")):
            yield Figure(f"{name} during a feed", busy[key] / idle[key], "times as long", at_most=3)
        name = f"`feed --wait` from {count:,} to {grown:,} stories, during link calls"
        yield Figure(name, rate, "stories/s")
        yield Figure(f"Memory with {grown:,} stories", system.megabytes(), "MB", at_most=4000)
    with System(folder / "grown") as system:
        yield Figure(f"Restart with {grown:,} stories", system.start_seconds, "s", at_most=15)
        yield from queries.figures(system)


def _compare_with_run(path: Path, folder: Path) -> tuple[float, float, dict[str, float]]:
    """The seconds that `run` and then `feed` take, and the CPU seconds of each process in that."""
    run_seconds = _seconds([*NEWSLOOM, "run", str(path), "--out", str(folder / "out")])
    with System(folder / "data") as system:
        before = system.cpu_seconds()
        seconds = _seconds(system.feed_command(path))
        costs = {name: now - before[name] for name, now in system.cpu_seconds().items()}
    shutil.rmtree(folder)
    return run_seconds, seconds, costs


def _seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _pause_after_killing(system: System, pid: int) -> float:
    """Until a story that is submitted just after is known to queries and links."""
    start = time.perf_counter()
    os.kill(pid, signal.SIGKILL)
    system.client.wait(system.client.submit([Story(text=f"Process {pid} has died.")]).position)
    return time.perf_counter() - start


async def _delays(system: System, stories: list[Story]) -> list[float]:
    """Milliseconds from publishing each story on the bus to hearing its topic there."""
    sent: dict[str, float] = {}
    delays: list[float] = []

    async def hear(message: Msg) -> None:
        now = time.perf_counter()
        delays.extend((now - sent[one.id]) * 1e3 for one in read_notices(message.data).updates)

    async with await nats.connect(system.nats) as connection:
        await connection.subscribe("newsloom.default.topics.updated", cb=hear)
        start = time.perf_counter()
        for number, story in enumerate(stories):
            payload = msgspec.json.encode(to_record(story))
            await asyncio.sleep(start + number / _RATE - time.perf_counter())
            sent[story.id] = time.perf_counter()
            await connection.publish("newsloom.default.stories.submitted", payload)
        while len(delays) < len(stories):
            await asyncio.sleep(0.1)
    return delays


class _Links:
    """Calls to the linking service itself, on one channel, and one through the gateway."""

    def __init__(self, system: System, stories: list[Story]) -> None:
        channel = grpc.insecure_channel(system.processes["linking"].grpc)
        stub = linking_pb2_grpc.LinkingServiceStub(channel)
        relay = linking_pb2_grpc.LinkingServiceStub(system.client.channel)
        check, random = health_pb2_grpc.HealthStub(channel).Check, Random(0)
        pairs = [random.sample(stories, 2) for _ in range(_BATCH)]
        batch = linking_pb2.BatchLinkRequest()
        for a, b in pairs:
            pair = batch.pairs.add()
            pair.a.id, pair.b.id = a.id, b.id
        by_id = cycle(linking_pb2.LinkRequest(a=pair.a, b=pair.b) for pair in batch.pairs)
        raw = cycle([_raw_request(a, b) for a, b in pairs[:300]])
        stub.Link(next(raw))
        self._calls: dict[str, tuple[int, Callable[[], object]]] = {
            "health": (100, lambda: check(health_pb2.HealthCheckRequest())),
            "id": (100, lambda: stub.Link(next(by_id))),
            "relayed": (30, lambda: relay.Link(next(by_id))),
            "raw": (30, lambda: stub.Link(next(raw))),
            "batch": (1, lambda: stub.BatchLink(batch)),
        }

    def time(self) -> dict[str, float]:
        """Each kind's median, in milliseconds. They take turns, so that all meet the same load."""
        times: dict[str, list[float]] = {name: [] for name in self._calls}
        for _ in range(7):
            for name, (count, call) in self._calls.items():
                for _ in range(count):
                    start = time.perf_counter()
                    call()
                    times[name].append((time.perf_counter() - start) * 1e3)
        return {name: median(values) for name, values in times.items()}


def _raw_request(a: Story, b: Story) -> linking_pb2.LinkRequest:
    request = linking_pb2.LinkRequest()
    write_ref(a, request.a)
    write_ref(b, request.b)
    return request
