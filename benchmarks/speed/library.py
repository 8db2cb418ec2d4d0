"""The library's calls, on ordinary stories and on the worst that it accepts."""

import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import TypeVar

import pandas

from benchmarks.report import Figure, number, print_figures, print_table
from benchmarks.workload import STORIES, scaled, workload
from newsloom.decisions import Delete, Level, Merge, Track, Undo
from newsloom.formats.records import to_record
from newsloom.pipeline import Pipeline
from newsloom.story import MAX_STORY_BYTES, Story

Item = TypeVar("Item")
_FEW, _FRAME_ROWS = 100, 10_000
_CALLS, _BATCH, _ORDINARY = 200, 20_000, 2_000
# What the id and the other fields take of a story's limit.
_SPARE_BYTES = 256


def links(corpora: Path, scale: float) -> None:
    stories = list(workload(corpora, scaled(STORIES, scale)))
    pipeline, random = Pipeline(), Random(0)
    deque(pipeline.stream(stories), maxlen=0)
    linker = pipeline.linker
    pairs = [random.sample(stories, 2) for _ in range(scaled(_BATCH, scale))]
    ids = [(a.id, b.id) for a, b in pairs]
    few = ids[:_CALLS]
    raw = [(replace(a, id="a"), replace(b, id="b")) for a, b in pairs[:_CALLS]]

    def figures(level: Level) -> Iterator[Figure]:
        calls = {
            "a pair of ids": _median_ms(lambda pair: linker.link([pair], level), few),
            "with evidence": _median_ms(lambda pair: pipeline.link(*pair, level), few),
            "two raw stories": _median_ms(lambda pair: linker.link([pair], level), raw),
            "the stories linked to one": _median_ms(lambda ab: linker.similar(ab[0], level), few),
        }
        for name, cost in calls.items():
            yield Figure(f"{level.title()}: {name}", cost, "ms")
        batch = _median_ms(lambda batch: linker.link(batch, level), [ids])
        yield Figure(f"{level.title()}: a batch of ids", 1000 * len(ids) / batch, "pairs a second")

    print_figures(
        f"Links in the library: median CPU time, among {len(stories):,} stories",
        (figure for level in Level for figure in figures(level)),
    )


def notebook(corpora: Path, scale: float) -> None:
    small, large = (list(workload(corpora, size)) for size in (_FEW, scaled(_FRAME_ROWS, scale)))
    # This first pass loads the dictionaries and the compiled code.
    _notebook_calls(small)
    few, many = _notebook_calls(small), _notebook_calls(large)
    print_table(
        "The library in a notebook: CPU time",
        ["Call", f"{len(small):,} stories, ms", f"{len(large):,} stories, ms"],
        ([name, number(few[name]), number(many[name])] for name in few),
    )


def _notebook_calls(stories: list[Story]) -> dict[str, float]:
    records = list(map(to_record, stories))
    pipeline, frame, a, b = Pipeline(), pandas.DataFrame(records), stories[0].id, stories[1].id

    def merge_and_undo() -> None:
        events = pipeline.assignment(a).event, pipeline.assignment(b).event
        pipeline.edit(Undo(pipeline.edit(Merge(Level.EVENT, *events)).events.correction))

    with TemporaryDirectory() as folder:
        saved = Path(folder, "pipeline")
        calls: dict[str, Callable[[], object]] = {
            "`stream`, without the text": lambda: deque(Pipeline(keep_text=False).stream(stories)),
            "`extend` with dicts": lambda: Pipeline().extend(records),
            "`extend` with a data frame": lambda: pipeline.extend(frame).topics,
            "`records`": pipeline.records,
            "`tables`": pipeline.tables,
            "`report`": pipeline.report,
            "`linked_table`": lambda: pipeline.linked_table(a),
            "A merge and its undo": merge_and_undo,
            "Tracking a topic": lambda: pipeline.edit(Track("tracked", (a,))),
            "A deletion": lambda: pipeline.edit(Delete(b)),
            "`save`": lambda: pipeline.save(saved),
            "`load`": lambda: Pipeline.load(saved),
        }
        return {name: _median_ms(operator.call, [call]) for name, call in calls.items()}


def extremes(corpora: Path, scale: float) -> None:
    stories = list(workload(corpora, scaled(_ORDINARY, scale)))
    pipeline = Pipeline(keep_text=False)
    deque(pipeline.stream(stories[::2]), maxlen=0)

    def figures(language: str, name: str, word: str) -> Iterator[Figure]:
        ordinary = [story for story in stories[1::2] if story.lang == language]
        size = sum(len((story.title + story.text).encode()) for story in ordinary)
        start = process_time()
        deque(pipeline.stream(ordinary), maxlen=0)
        explained = 1000 * (process_time() - start) * MAX_STORY_BYTES / size
        yield Figure(f"{name}: as many bytes of ordinary stories", explained, "ms")
        texts = {
            "news": "\n".join(story.text for story in ordinary),
            "one word, repeated": word,
            "one character, repeated": word[0],
        }
        for kind, text in texts.items():
            copies = [Story(id=f"{name} {kind} {n}", text=_filled(text)) for n in range(5)]
            cost = _median_ms(pipeline.add, copies)
            yield Figure(f"{name}: {kind}", cost, "ms", at_most=round(explained, 1))

    print_figures(
        f"One story of {MAX_STORY_BYTES // 1024} KiB, the limit: CPU time",
        [*figures("en", "English", "Washington "), *figures("zh", "Chinese", "华盛顿")],
    )


def _filled(text: str) -> str:
    """The text, repeated or cut to the longest that a story may be."""
    size, encoded = MAX_STORY_BYTES - _SPARE_BYTES, text.encode()
    return (encoded * (size // len(encoded) + 1))[:size].decode(errors="ignore")


def _median_ms(call: Callable[[Item], object], items: Sequence[Item]) -> float:
    seconds = []
    for item in items:
        start = process_time()
        call(item)
        seconds.append(process_time() - start)
    return 1000 * median(seconds)
