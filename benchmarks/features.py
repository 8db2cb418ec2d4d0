"""What users do on a running system: long calls, queries, edits and commands."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, urlsplit

from benchmarks import queries
from benchmarks.report import Figure, number, print_figures, print_table
from benchmarks.speed.usage import newsloom
from benchmarks.system import System
from benchmarks.workload import START, STORIES, scaled, workload, workload_file
from newsloom.client import Client
from newsloom.config import PRESETS
from newsloom.decisions import Level, Merge, Move, MoveEvents, SplitEvent, Undo
from newsloom.story import Story

_ROUNDS = 5
_PAIRS = 1000


def report(corpora: Path, scale: float) -> None:
    count = scaled(STORIES, scale)
    with TemporaryDirectory() as name, System(Path(name, "data")) as system:
        feed = system.feed_command(workload_file(corpora, count))
        subprocess.run(feed, stdout=subprocess.DEVNULL, check=True)
        print_table(
            f"Long calls among {count:,} stories, and another caller's links by id meanwhile",
            ["Call", "Seconds", "The other's median, ms", "The other's longest, ms"],
            _long_calls(system, list(workload(corpora, count)), Path(name)),
        )
        print_figures(f"Queries and pages among {count:,} stories", queries.figures(system))
        print_figures(f"Edits, until queries know them: median of {_ROUNDS}", _edits(system))
        print_table(
            "Commands that ask a server: start-up included",
            ["Command", "By the clock, s", "Own CPU, s"],
            _commands(system),
        )


def _long_calls(system: System, stories: list[Story], folder: Path) -> Iterator[list[str]]:
    client, random = system.client, Random(0)
    pairs = [(random.choice(stories), random.choice(stories)) for _ in range(_PAIRS)]
    ids = [(a.id, b.id) for a, b in pairs]
    batch = f"{_PAIRS:,} pairs"
    calls: dict[str, Callable[[], object]] = {
        f"{batch} of raw stories, the first call": partial(client.link_many, pairs),
        f"{batch} with evidence": partial(client.link_many, ids, evidence=True),
        f"{batch}, half with an unknown id": partial(client.link_each, [ids[0], ("?", "?")] * 500),
        **{
            f"{batch} by `{preset}`": partial(client.link_many, ids, preset=preset)
            for preset in PRESETS
        },
        "200 linked stories": partial(client.linked, ids[0][0], Level.TOPIC, limit=200),
        "Every change from the start": lambda: list(client.watch("0", follow=False)),
        "Every story, a page at a time": lambda: list(client.stories()),
        "Export": partial(client.export, folder / "export"),
    }
    with Client(system.server) as other, ThreadPoolExecutor(1) as pool:
        for name, call in calls.items():
            running = pool.submit(_milliseconds, call)
            waits = [_milliseconds(partial(other.link, *ids[0]))]
            while not running.done():
                time.sleep(0.01)
                waits.append(_milliseconds(partial(other.link, *ids[0])))
            yield [name, *map(number, (running.result() / 1e3, median(waits), max(waits)))]


def _edits(system: System) -> Iterator[Figure]:
    times: defaultdict[str, list[float]] = defaultdict(list)

    def timed(name: str, call: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = call(*arguments, **options)
        times[name].append((time.perf_counter() - start) * 1e3)
        return result

    client = system.client
    for turn in range(_ROUNDS):
        first, second = client.topics(order="coverage").page(2).items
        event, other = client.events(order="coverage").page(2).items
        story = client.stories(event=event.id).page(1).items[0]
        corrections = {
            "Merge two events": Merge(Level.EVENT, event.id, other.id),
            "Merge two topics": Merge(Level.TOPIC, first.id, second.id),
            "Move a story": Move(story.id, other.id),
            "Move an event": MoveEvents((event.id,), ({first.id, second.id} - {event.topic}).pop()),
            "Split an event": SplitEvent((story.id,)),
        }
        for name, edit in corrections.items():
            if done := timed(name, client.correct, edit):
                timed(f"{name}: undo", client.correct, Undo(done.number))
        shown = timed("Page: move a story", system.post, "/move", id=story.id, event=other.id)
        (correction,) = parse_qs(urlsplit(shown).query)["done"]
        timed("Page: undo", system.post, "/undo", correction=correction)
        timed("Save a watch", client.save_watch, "watch", query="government")
        timed("Stop a watch", client.stop_watch, "watch")
        timed("Page: save a watch", system.post, "/watches", name=f"page {turn}", query="police")
        timed("Track a topic", client.track, "tracked", [story.id])
        timed("Stop tracking", client.untrack, "tracked")
        timed("Mute a topic", client.mute, first.id, muted=turn % 2 == 1)
        timed("Delete a story", client.delete, story.id)
    for name, values in times.items():
        yield Figure(name, median(values), "ms")


def _commands(system: System) -> Iterator[list[str]]:
    story = system.client.stories().page(1).items[0]
    commands: dict[str, list[object]] = {
        "status": [],
        "topics": [],
        "search": ["government"],
        "entities": [],
        "sources": [],
        "show": ["topic", story.topic],
        "linked": [story.id],
        "brief": ["--since", START.date()],
        "watch": ["--no-follow"],
        "watches": [],
        "track": ["command", story.id],
        "move": [story.id, "new"],
        "corrections": [],
    }
    for name, arguments in commands.items():
        usage = newsloom(name, *arguments, "--server", system.server)
        yield [f"`{name}`", number(usage.wall), number(usage.cpu)]


def _milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1e3
