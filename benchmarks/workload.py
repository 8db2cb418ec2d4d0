"""The streams that speed is measured on: articles over 14 days, and feed items over one."""

import gzip
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from benchmarks.cache import cached
from newsloom.formats.records import parse_json
from newsloom.story import Story

STORIES = 21_000
GROWN = 10 * STORIES
MILLION = 1_000_000
START, SPAN, DAY = datetime(2024, 1, 1, tzinfo=UTC), timedelta(days=14), timedelta(days=1)

Record = dict[str, Any]
_SENTENCE_END = re.compile(r"(?<=[。！？\n])|(?<=[.!?] )")
# The share of a copy's sentences that come from another story.
_BORROWED = 0.4


def scaled(count: int, scale: float) -> int:
    return max(100, round(count * scale))


def workload_file(corpora: Path, count: int = STORIES) -> Path:
    """`count` stories as JSON Lines, in time order. Once the corpus runs out, copies follow."""
    sources = sorted((corpora / "bulk").glob("*.jsonl.gz"))
    if not sources:
        raise SystemExit(f"{corpora / 'bulk'} holds no .jsonl.gz files")
    return _file("workload", sources, count, SPAN)


def feed_items_file(corpora: Path, count: int) -> Path:
    """The same of `dense`: titles and summaries, with a fifth of Chinese articles."""
    return _file("feed-items", sorted(corpora.glob("dense/*/stories.jsonl")), count, DAY)


def _file(name: str, sources: list[Path], count: int, span: timedelta) -> Path:
    def write(path: Path) -> None:
        with path.open("wb") as file:
            for record in _stream(sources, count, span):
                file.write(msgspec.json.encode(record) + b"\n")

    return cached(f"{name}-{count}.jsonl", [Path(__file__), *sources], write)


def workload(corpora: Path, count: int = STORIES) -> Iterator[Story]:
    """The stories of `workload_file`, read one at a time."""
    with workload_file(corpora, count).open("rb") as file:
        yield from map(parse_json, file)


def _stream(sources: list[Path], count: int, span: timedelta) -> Iterator[Record]:
    random = Random(0)
    originals: list[Record] = [
        msgspec.json.decode(line) for source in sources for line in _unpacked(source).splitlines()
    ]
    texts: dict[str, list[str]] = {}
    for record in originals:
        texts.setdefault(record["lang"], []).append(record.setdefault("text", ""))
    for number in range(count):
        copy, place = divmod(number, len(originals))
        if place == 0:
            random.shuffle(originals)
        record = originals[place]
        if copy:
            record = _varied(record, random.choice(texts[record["lang"]]), random)
            record["id"] += f"-{copy}"
        yield record | {"published": (START + span * number / count).replace(microsecond=0)}


def _unpacked(source: Path) -> bytes:
    return gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()


def _varied(record: Record, other: str, random: Random) -> Record:
    """A story on the same subject and about as long, in which no sentence is a reprint."""
    unit = "" if record["lang"] == "zh" else " "

    def reworded(sentence: str) -> str:
        words = sentence.split(unit) if unit else list(sentence)
        if len(words) > 4:
            del words[random.randrange(len(words) - 2)]
        return unit.join(words)

    borrowed = _sentences(other)
    text = "".join(
        reworded(random.choice(borrowed) if random.random() < _BORROWED else sentence)
        for sentence in _sentences(record["text"])
    )
    return record | {"title": reworded(record.get("title", "")), "text": text}


def _sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(text) if part.strip()] or [text]
