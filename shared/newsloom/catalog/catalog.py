"""The fold of updates into tables."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import msgspec

from newsloom.analysed import Analysed
from newsloom.catalog.card import Fits, card_of
from newsloom.catalog.database import DamagedCatalogError, connect, transaction
from newsloom.decisions import Delete, Fit, Move, Outcome, Update

_BATCH = 256
_encode = msgspec.json.Encoder().encode


class Catalog:
    """Every story's card and place. It holds no story's text."""

    def __init__(self, connection: sqlite3.Connection | None = None) -> None:
        self.connection = connection or connect()

    @classmethod
    def load(cls, path: Path) -> Self:
        """A copy, in memory, of what `save` wrote."""
        if not path.is_file():
            raise DamagedCatalogError(f"{path}: no such file")
        catalog = cls()
        with closing(connect(path)) as saved:
            if saved.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise DamagedCatalogError(f"{path} is damaged")
            saved.backup(catalog.connection)
        return catalog

    def save(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as saved:
            self.connection.backup(saved)

    def extend(self, updates: Iterable[Update]) -> None:
        updates = iter(updates)
        while batch := list(islice(updates, _BATCH)):
            with transaction(self.connection):
                self._fold(batch)

    def _fold(self, updates: Sequence[Update]) -> None:
        database = self.connection
        database.execute("UPDATE progress SET revision = revision + 1")
        (self._revision,) = database.execute("SELECT revision FROM progress").fetchone()
        for outcome, run in groupby(updates, lambda update: update.events.outcome):
            if outcome is Outcome.ASSIGNED:
                self._add(list(run))
            elif outcome is not Outcome.REPEATED:
                for update in run:
                    self._change(update)
        database.executemany(
            "INSERT OR REPLACE INTO placements VALUES (?, ?, ?)",
            [
                (update.topics.event, update.topics.topic, self._revision)
                for update in updates
                if update.topics.event and update.topics.topic
            ],
        )
        database.executemany(
            "INSERT INTO merges VALUES (?, ?, ?, ?)",
            [
                (merge.level.value, merge.absorbed, merge.into, self._revision)
                for update in updates
                for merge in update.events.merges + update.topics.merges
            ],
        )

    def _add(self, updates: Sequence[Update]) -> None:
        rows = []
        for update in updates:
            events, topics = update.events, update.topics
            analysed, placement = events.analysed, events.placement
            if analysed and placement:
                fits = Fits(
                    round(events.score, 4),
                    _rounded(events.alternatives),
                    _rounded(topics.alternatives),
                    {name: round(score, 4) for name, score in topics.tracked},
                )
                key = placement.number, self._revision, analysed.story.id
                place = events.event, placement.time, placement.original
                rows.append((*key, *place, *_content(analysed), _encode(fits)))
        self.connection.executemany(f"INSERT INTO stories VALUES (?{', ?' * 10})", rows)

    def _change(self, update: Update) -> None:
        events = update.events
        if analysed := events.analysed:
            published = analysed.story.published
            self._set(
                analysed.story.id,
                "time = coalesce(?, time), language = ?, source = ?, type = ?, card = ?",
                published and published.timestamp(),
                *_content(analysed),
            )
        elif isinstance(events.edit, Move) and events.outcome is Outcome.EDITED:
            self._set(events.edit.story_id, "event = ?", events.event)
        elif isinstance(events.edit, Delete):
            # Even if it was refused: the story may only have left the trackers' memory.
            self._set(
                events.edit.story_id,
                "id = NULL, event = 0, time = NULL, source = '', card = NULL, fits = NULL",
            )

    def _set(self, story_id: str, assignments: str, *values: object) -> None:
        self.connection.execute(
            f"UPDATE stories SET revision = ?, {assignments} WHERE id = ?",
            (self._revision, *values, story_id),
        )


def _content(analysed: Analysed) -> tuple[str, str, str, bytes]:
    story = analysed.story
    return (
        analysed.language.value,
        source_key(story.source) or _host(story.url),
        analysed.types[0][0] if analysed.types else "",
        _encode(card_of(analysed)),
    )


def source_key(source: str) -> str:
    return source.strip().casefold()


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.") if url else ""
    except ValueError:
        return ""


def _rounded(fits: Sequence[Fit]) -> list[tuple[int, float]]:
    return [(fit.id, round(fit.score, 4)) for fit in fits]
