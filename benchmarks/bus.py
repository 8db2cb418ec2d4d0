"""A plain producer, which publishes each story as JSON, beside `feed`."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import nats
import psutil

from benchmarks.report import Figure, print_figures
from benchmarks.system import System
from benchmarks.workload import STORIES, scaled, workload_file
from newsloom_services.bus.topology import SUBMITTED, Topology

_IN_FLIGHT = 100
_SUMMARY_LENGTH = 200
# The two take turns, and the round with the middle ratio is shown.
_ROUNDS = 3
_TOPOLOGY = Topology("default")


class _Cost(NamedTuple):
    seconds: float
    # What nats-server sent to the disk, over the size of the input.
    amplification: float


def report(corpora: Path, scale: float) -> None:
    articles = workload_file(corpora, scaled(STORIES, scale))
    with TemporaryDirectory() as folder:
        summaries = Path(folder, "summaries.jsonl")
        summaries.write_bytes(msgspec.json.Encoder().encode_lines(_summaries(articles)))
        print_figures("A plain producer of articles", _figures(articles))
        print_figures("A plain producer of titles and summaries", _figures(summaries))


def _summaries(articles: Path) -> Iterator[dict[str, str]]:
    for record in msgspec.json.Decoder().decode_lines(articles.read_bytes()):
        yield record | {"text": record["text"][:_SUMMARY_LENGTH]}


def _figures(path: Path) -> Iterator[Figure]:
    count = len(path.read_bytes().splitlines())
    rounds = [(_measure(_feed, path), _measure(_publish, path)) for _ in range(_ROUNDS)]
    fed, plain = sorted(rounds, key=lambda one: one[0].seconds / one[1].seconds)[_ROUNDS // 2]
    yield Figure("`feed`, until trimmed", count / fed.seconds, "stories/s")
    yield Figure(f"{_IN_FLIGHT} in flight, until trimmed", count / plain.seconds, "stories/s")
    yield Figure("That against `feed`", fed.seconds / plain.seconds, "times", at_least=0.7)
    yield Figure("nats-server writes for `feed`", fed.amplification, "times the input")
    yield Figure("For the plain producer", plain.amplification, "times the input", at_most=60)


def _measure(produce: Callable[[System, Path], None], path: Path) -> _Cost:
    with TemporaryDirectory() as folder, System(Path(folder)) as system:
        (server,) = set(system.children()) - {one.pid for one in system.processes.values()}
        counters = psutil.Process(server).io_counters
        start, before = time.perf_counter(), counters().write_bytes
        produce(system, path)
        system.client.wait()
        asyncio.run(_wait_until_trimmed(system.nats))
        written = counters().write_bytes - before
        return _Cost(time.perf_counter() - start, written / path.stat().st_size)


def _feed(system: System, path: Path) -> None:
    subprocess.run(system.feed_command(path), stdout=subprocess.DEVNULL, check=True)


def _publish(system: System, path: Path) -> None:
    async def publish_all() -> None:
        async with await nats.connect(system.nats) as connection:
            jetstream, subject = connection.jetstream(timeout=60), _TOPOLOGY.subject(SUBMITTED)
            lines = iter(path.read_bytes().splitlines())

            async def one_at_a_time() -> None:
                for line in lines:
                    await jetstream.publish(subject, line)

            await asyncio.gather(*(one_at_a_time() for _ in range(_IN_FLIGHT)))

    asyncio.run(publish_all())


async def _wait_until_trimmed(url: str) -> None:
    async with await nats.connect(url) as connection:
        info = partial(connection.jetstream().stream_info, _TOPOLOGY.name(SUBMITTED))
        while (await info()).state.messages > 1:
            await asyncio.sleep(0.05)
