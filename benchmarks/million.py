"""A million feed items over one day, through `run` and through the services."""

import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import queries
from benchmarks.report import Figure, print_figures
from benchmarks.speed.usage import measure, run, warm_start
from benchmarks.system import System
from benchmarks.workload import DAY, MILLION, feed_items_file, scaled
from newsloom.formats.records import parse_json
from newsloom.pipeline import Pipeline

_FEW = 30_000
# By the first of these counts the tables of fixed size are all in memory.
_HELD = 20_000, 120_000


def report(corpora: Path, scale: float) -> None:
    count = scaled(MILLION, scale)
    with TemporaryDirectory() as folder:
        figures = _figures(corpora, scaled(_FEW, scale), count, Path(folder))
        print_figures(f"{count:,} feed items over one day", figures)


def _figures(corpora: Path, few: int, many: int, folder: Path) -> Iterator[Figure]:
    path, start = feed_items_file(corpora, many), warm_start().cpu
    small, large = run(feed_items_file(corpora, few)), run(path)
    before, after = (small.cpu - start) / few, (large.cpu - start) / many
    yield Figure(f"`run`: CPU a story, of {few:,}, start-up left out", 1000 * before, "ms")
    yield Figure(f"`run`: CPU a story, of {many:,}", 1000 * after, "ms")
    yield Figure("Ratio of the two", after / before, "times", at_most=1.3)
    yield Figure("`run`, by the clock", many / large.wall, "stories/s")
    yield Figure("`run`'s peak memory", large.memory / 1e9, "GB", at_most=2.5)

    with System(folder) as system:
        idle = system.cpu_seconds()
        feeding, peak = system.feed(path)
        yield Figure("`feed --wait`", many / feeding, "stories/s")
        yield Figure("`feed --wait` against `run`", large.wall / feeding, "times", at_least=0.55)
        for name, seconds in system.cpu_seconds().items():
            yield Figure(f"CPU in {name}", (seconds - idle[name]) / many * 1e3, "ms/story")
        yield Figure("The services' peak memory", peak / 1e3, "GB", at_most=6)
    stored = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    yield Figure("The data folder", stored / 1e9, "GB")
    with System(folder) as system:
        yield Figure("Restart", system.start_seconds, "s", at_most=30)
        yield from queries.figures(system, DAY, at_most=200)


def bytes_an_item(corpora: Path, scale: float) -> None:
    """Of the process that holds most: the stories, their events and their topics."""
    first, last = (scaled(count, scale) for count in _HELD)
    # Making the file would swell this process.
    code = f"from benchmarks.workload import *; feed_items_file(Path({str(corpora)!r}), {2 * last})"
    measure(sys.executable, "-c", code)
    pipeline, resident = Pipeline(keep_text=False, keep_labels=False), []
    with feed_items_file(corpora, 2 * last).open("rb") as file:
        items = (story for story in map(parse_json, file) if story.lang == "en")
        for count in (first, last - first):
            deque(pipeline.stream(islice(items, count)), maxlen=0)
            resident.append(psutil.Process().memory_info().rss)
    each = (resident[1] - resident[0]) / (last - first)
    name = f"A title and summary, from the {first:,}th to the {last:,}th"
    print_figures("Memory a story", [Figure(name, each, "bytes", at_most=2048)])
