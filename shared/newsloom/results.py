"""A pipeline's stories, events and topics: as records, as data frames and as a report."""

import weakref
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from newsloom.catalog import database, records
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.pages.evidence import differences, shared_words
from newsloom.catalog.pages.report import report
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.tally import tallies
from newsloom.config import Config
from newsloom.decisions import Level, Update
from newsloom.errors import NewsloomError
from newsloom.link import Link
from newsloom.store.snapshot import PIECE_BYTES, State

if TYPE_CHECKING:
    from pandas import DataFrame

_BATCH = 512
_DTYPES = {int: "int64", float: "float64", bool: "bool", datetime | None: "datetime64[us, UTC]"}


class Records(NamedTuple):
    """The lines of assignments.jsonl, events.jsonl and topics.jsonl."""

    stories: list[records.Assignment]
    events: list[records.Event]
    topics: list[records.Topic]


class Tables(NamedTuple):
    stories: "DataFrame"
    events: "DataFrame"
    topics: "DataFrame"


class _LinkedStory(records.Record):
    id: str
    score: float
    title: str
    published: datetime | None
    lang: str
    source: str
    event: int
    topic: int
    shared: list[str]
    differences: list[str]


@dataclass(frozen=True, slots=True, repr=False)
class Report:
    """The page that `run` writes as report.html. A notebook shows it."""

    html: str

    def save(self, path: Path | str) -> None:
        Path(path).write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        # In a frame its links would lead to the notebook's own address, and not to its parts.
        page = self.html.replace('href="#', 'href="about:srcdoc#')
        # The frame keeps the page's style and the notebook's apart.
        return (
            f'<iframe title="Newsloom report" srcdoc="{escape(page)}" '
            'sandbox="allow-same-origin allow-popups allow-popups-to-escape-sandbox" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


class Results:
    """The catalog of a pipeline. It lies in a temporary file, so that memory stays bounded."""

    def __init__(self, config: Config, *, kept: bool) -> None:
        self._config = config
        self.kept = kept
        self._catalog = Catalog()
        weakref.finalize(self, self._catalog.connection.close)
        self._pending: list[Update] = []

    def note(self, update: Update) -> None:
        if self.kept:
            self._pending.append(update)

    def write(self, at_least: int = _BATCH) -> None:
        """Bring the catalog up to date, if so many updates are waiting."""
        if len(self._pending) >= at_least:
            self._catalog.extend(self._pending)
            self._pending.clear()

    def records(self) -> Records:
        reader = self._reader()
        stories, columns = reader.everything(), reader.columns
        return Records(
            list(reader.assignments(stories)),
            list(reader.events(tallies(columns, Level.EVENT, stories))),
            list(reader.topics(tallies(columns, Level.TOPIC, stories))),
        )

    def tables(self) -> Tables:
        stories, events, topics = self.records()
        return Tables(
            _frame(records.Assignment, stories),
            _frame(records.Event, sorted(events, key=lambda event: -event.story_count)),
            _frame(records.Topic, sorted(topics, key=lambda topic: -topic.story_count)),
        )

    def linked_table(self, links: Sequence[tuple[str, Link]]) -> "DataFrame":
        reader = self._reader()
        stories = reader.assignments(np.array([reader.row(one) for one, _ in links], np.int64))
        rows = (
            _LinkedStory(
                *(one.id, link.score, one.title, one.published, one.lang, one.source),
                *(one.event, one.topic),
                [word.label for word in shared_words(link)],
                differences(link),
            )
            for one, (_, link) in zip(stories, links, strict=True)
        )
        return _frame(_LinkedStory, rows)

    def report(self) -> Report:
        return Report(report(Queries(self._reader(), self._config)))

    def _reader(self) -> Reader:
        if not self.kept:
            raise NewsloomError(
                "this pipeline has no tables or report: it was made or saved without `keep_text`, "
                "or by Newsloom 0.1.0; add its stories to a new one"
            )
        self.write(1)
        return Reader(self._catalog.connection)

    def state(self) -> State:
        self.write(1)
        content = np.frombuffer(self._catalog.connection.serialize(), np.uint8)
        return {"catalog": iter(np.split(content, range(PIECE_BYTES, len(content), PIECE_BYTES)))}

    def restore(self, state: State) -> None:
        with TemporaryDirectory() as folder:
            # From a file, since that is how an older format is migrated.
            with (path := Path(folder, "catalog")).open("wb") as file:
                file.writelines(state["catalog"])
            with closing(database.load(path)) as saved:
                saved.backup(self._catalog.connection)
        self._catalog = Catalog(self._catalog.connection)


def _frame(kind: type[records.Record], rows: Iterable[records.Record]) -> "DataFrame":
    try:
        import pandas
    except ImportError:
        raise NewsloomError(
            "tables need pandas: pip install 'newsloom[pandas]', or call `records`"
        ) from None
    fields = msgspec.structs.fields(kind)
    frame = pandas.DataFrame(
        msgspec.to_builtins(list(rows), builtin_types=[datetime]),
        columns=[field.name for field in fields],
        dtype=object,
    )
    types = {field.name: _DTYPES[field.type] for field in fields if field.type in _DTYPES}
    return frame.astype(types).infer_objects()
