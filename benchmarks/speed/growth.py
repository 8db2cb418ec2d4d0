"""What a longer stream does to the cost of a story, to memory and to a restart."""

import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import psutil

from benchmarks.report import Figure, print_figures, print_table
from benchmarks.speed.usage import measure, run, warm_start
from benchmarks.workload import GROWN, STORIES, scaled, workload, workload_file
from newsloom.config import Config
from newsloom.pipeline import Pipeline
from newsloom.story import Story

# With the workload's 21,000 stories, three windows; the stream is three workloads long.
_WINDOW, _WINDOWS = 7_000, 9
_RESTART = """
import sys
from newsloom.pipeline import Pipeline
from newsloom.story import Story
Pipeline.load(sys.argv[1], keep_text=False).add(Story(text="The first story after a restart."))
"""


def tenfold(corpora: Path, scale: float) -> None:
    few, many = scaled(STORIES, scale), scaled(GROWN, scale)
    start = warm_start().cpu
    small, large = run(workload_file(corpora, few)), run(workload_file(corpora, many))
    before, after = (small.cpu - start) / few, (large.cpu - start) / many
    print_figures(
        "Growth: `newsloom run` on ten times the stories in the same 14 days, start-up left out",
        [
            Figure(f"CPU a story, of {few:,}", 1000 * before, "ms"),
            Figure(f"CPU a story, of {many:,}", 1000 * after, "ms"),
            Figure("Ratio of the two", after / before, "times", at_most=1.5),
            Figure(f"Peak memory, {few:,} stories", small.memory / 1e9, "GB"),
            Figure(f"Peak memory, {many:,} stories", large.memory / 1e9, "GB", at_most=4),
        ],
    )


def full_window(corpora: Path, scale: float) -> None:
    window = scaled(_WINDOW, scale)
    stories = _stream(corpora, _WINDOWS * window)
    pipeline = Pipeline(Config().changed({"stream": {"window": window}}), keep_text=False)

    def rows() -> Iterator[list[object]]:
        for lap in range(1, _WINDOWS + 1):
            start = process_time()
            deque(pipeline.stream(islice(stories, window)), maxlen=0)
            cost, memory = (process_time() - start) / window, psutil.Process().memory_info().rss
            yield [f"{lap * window:,}", 1000 * cost, f"{memory / 1e6:,.0f}"]

    print_table(
        f"A full window of {window:,} stories: cost and memory as the stream goes on",
        ["Stories read", "CPU ms a story, since the row above", "Resident MB"],
        rows(),
    )


def snapshot(corpora: Path, scale: float) -> None:
    count = scaled(GROWN, scale)
    pipeline = Pipeline(keep_text=False)
    deque(pipeline.stream(_stream(corpora, count)), maxlen=0)
    memory = psutil.Process().memory_info().rss
    with TemporaryDirectory() as folder:
        path, start = Path(folder) / "snapshot", perf_counter()
        pipeline.save(path)
        saving, size = perf_counter() - start, path.stat().st_size
        # The first restart may have code to compile.
        restart = [measure(sys.executable, "-c", _RESTART, path) for _ in range(2)][-1]
    print_figures(
        f"A snapshot of {count:,} stories",
        [
            Figure("The pipeline's memory", memory / 1e9, "GB", at_most=4),
            Figure("Size", size / 1e6, "MB"),
            Figure("Saving", saving, "s"),
            Figure("A new process loads it and takes a story", restart.wall, "s", at_most=15),
            Figure("That process's peak memory", restart.memory / 1e9, "GB", at_most=4),
        ],
    )


def _stream(corpora: Path, count: int) -> Iterator[Story]:
    """The workload, with its file made elsewhere: making it would swell this process."""
    code = f"from benchmarks.workload import *; workload_file(Path({str(corpora)!r}), {count})"
    measure(sys.executable, "-c", code)
    return workload(corpora, count)
