"""A catalog from the files that `run` or `export` wrote. They have no text, so it knows titles."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec

from newsloom.analyser import Analyser
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog
from newsloom.config import Config
from newsloom.decisions import EventDecision, Mute, Outcome, Placement, TopicDecision, Update
from newsloom.errors import NewsloomError
from newsloom.story import Story

Line = TypeVar("Line")

_BATCH = 512


class _Story(msgspec.Struct):
    id: str
    event: int
    topic: int
    title: str
    published: datetime | None
    lang: str
    source: str
    url: str
    reprint: bool
    types: dict[str, float]
    routine: bool = False


class _Event(msgspec.Struct):
    id: int
    headline: str


class _Topic(msgspec.Struct):
    id: int
    muted: bool = False


def read_results(folder: Path) -> Queries:
    catalog, updates = ServerCatalog(":memory:"), _updates(folder)
    while batch := list(islice(updates, _BATCH)):
        sequence = catalog.progress()[0] + 1
        catalog.record(batch, sequence, sequence)
    return Queries(Reader(catalog.connection))


def _updates(folder: Path) -> Iterator[Update]:
    headlines = {event.id: event.headline for event in _lines(folder / "events.jsonl", _Event)}
    analyse, firsts = Analyser(Config()), dict[int, int]()
    for number, line in enumerate(_lines(folder / "assignments.jsonl", _Story), 1):
        title = line.title.strip() or headlines.get(line.event) or line.id
        given = {name: getattr(line, name) for name in ("id", "published", "lang", "source", "url")}
        analysed = msgspec.structs.replace(
            analyse(Story(title=title, **given)),
            types=tuple(line.types.items()),
            routine=line.routine,
        )
        # The files do not say which story a reprint copies.
        first = firsts.setdefault(line.event, number)
        time = line.published.timestamp() if line.published else None
        placement = Placement(number, time, first if line.reprint else number, b"")
        yield Update(
            EventDecision(
                Outcome.ASSIGNED, line.id, line.event, analysed=analysed, placement=placement
            ),
            TopicDecision(line.event, line.topic),
        )
    for topic in _lines(folder / "topics.jsonl", _Topic):
        if topic.muted:
            yield Update(EventDecision(Outcome.EDITED, edit=Mute(topic.id, True)), TopicDecision())


def _lines(path: Path, kind: type[Line]) -> list[Line]:
    try:
        return msgspec.json.Decoder(kind).decode_lines(path.read_text("utf-8-sig"))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise NewsloomError(f"{path} is not as `newsloom run` wrote it: {error}") from None
