"""Applying updates to the tables."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path
from typing import Self

import msgspec

from newsloom.analysed import Analysed
from newsloom.catalog.card import Card, Fits, cards_of, decode_card
from newsloom.catalog.corrections import record_correction
from newsloom.catalog.database import connect, insert, load, story_number, transaction
from newsloom.catalog.sources import outlet, source_key
from newsloom.catalog.summaries import OPENING_BYTES
from newsloom.decisions import Delete, Fit, Mute, Outcome, Track, Update, Watch
from newsloom.errors import NewsloomError

_BATCH = 512
_encode = msgspec.msgpack.Encoder().encode


class Catalog:
    """Every story's card and place. It keeps text only if `openings` is set, for summaries."""

    def __init__(self, connection: sqlite3.Connection | None = None) -> None:
        self.openings = False
        self.connection = connection or connect()
        self._revision = 0

    @classmethod
    def load(cls, path: Path) -> Self:
        """A temporary copy of what `save` wrote."""
        return cls(load(path))

    def save(self, path: Path) -> None:
        try:
            with closing(sqlite3.connect(path)) as saved:
                self.connection.backup(saved)
        except sqlite3.OperationalError as error:
            raise NewsloomError(f"cannot write {path}: {error}") from error

    def card(self, story_id: str) -> Card | None:
        query = "SELECT card FROM stories JOIN contents ON key = content WHERE id = ?"
        row = self.connection.execute(query, (story_id,)).fetchone()
        return decode_card(row[0]) if row else None

    def extend(self, updates: Iterable[Update]) -> None:
        updates = iter(updates)
        while batch := list(islice(updates, _BATCH)):
            with transaction(self.connection):
                self._apply(batch)

    def _apply(self, updates: Sequence[Update]) -> None:
        database = self.connection
        database.execute("UPDATE progress SET revision = revision + 1")
        (self._revision,) = database.execute("SELECT revision FROM progress").fetchone()
        for outcome, run in groupby(updates, lambda update: update.events.outcome):
            if outcome is Outcome.ASSIGNED:
                self._add(list(run))
            elif outcome is not Outcome.REPEATED:
                for update in run:
                    self._change(update)
        insert(
            database,
            "OR REPLACE INTO placements",
            [(*placed, self._revision) for update in updates for placed in _placed(update)],
        )
        insert(
            database,
            "INTO merges",
            [
                (merge.level.value, merge.absorbed, merge.into, self._revision)
                for update in updates
                for merge in update.events.merges + update.topics.merges
            ],
        )
        for edit in (update.events.edit for update in updates):
            if isinstance(edit, Mute):
                # A topic that does not exist yet must not be born muted.
                database.execute(
                    "INSERT INTO mutes SELECT ?1, ?2 FROM placements WHERE topic >= ?1 LIMIT 1",
                    (edit.topic, edit.muted),
                )

    def _add(self, updates: Sequence[Update]) -> None:
        placed = [
            (update.events, update.topics, analysed, placement)
            for update in updates
            if (analysed := update.events.analysed) and (placement := update.events.placement)
        ]
        contents = self._store([analysed for _, _, analysed, _ in placed])
        rows = []
        for (events, topics, analysed, placement), content in zip(placed, contents, strict=True):
            fits = Fits(
                round(events.score, 4),
                _rounded(events.alternatives),
                _rounded(topics.alternatives),
                {name: round(score, 4) for name, score in topics.tracked},
            )
            key = placement.number, self._revision, analysed.story.id
            place = events.event, placement.time, placement.original
            rows.append(
                (*key, *place, *_facets(analysed), content, _encode(fits), analysed.routine)
            )
        insert(self.connection, "INTO stories", rows)
        for update in updates:
            self._split(update)

    def _split(self, update: Update) -> None:
        if split := update.events.split:
            for story_id in split.story_ids:
                self._set(story_id, "event = ?", split.event)

    def _change(self, update: Update) -> None:
        events = update.events
        if analysed := events.analysed:
            self._revise(analysed)
        elif isinstance(events.edit, Delete):
            self._delete(events.edit.story_id)
        elif events.outcome is Outcome.EDITED and not update.topics.reason:
            record_correction(self.connection, update)
            self._split(update)
            if events.left:
                self._set(events.story_id, "event = ?", events.event)
            elif isinstance(events.edit, Track):
                self._track(events.edit)
            elif isinstance(events.edit, Watch):
                self._watch(events.edit)

    def _revise(self, analysed: Analysed) -> None:
        story = analysed.story
        if self._number(story.id):
            self._set(
                story.id,
                "time = coalesce(?, time), language = ?, source = ?, type = ?, content = ?,"
                " routine = ?",
                story.published and story.published.timestamp(),
                *_facets(analysed),
                *self._store([analysed]),
                analysed.routine,
            )

    def _delete(self, story_id: str) -> None:
        self._set(story_id, "id = NULL, event = 0, source = '', content = NULL, fits = NULL")

    def _track(self, track: Track) -> None:
        if track.example_ids:
            self.connection.execute(
                "INSERT INTO tracked VALUES (?, ?)"
                " ON CONFLICT (name) DO UPDATE SET example_ids = excluded.example_ids",
                (track.name, _encode(track.example_ids)),
            )
        else:
            self.connection.execute("DELETE FROM tracked WHERE name = ?", (track.name,))

    def _watch(self, watch: Watch) -> None:
        """Only a server has watches."""

    def _store(self, stories: Sequence[Analysed]) -> range:
        """Append the stories' content, and return its keys."""
        (last,) = self.connection.execute("SELECT ifnull(max(key), 0) FROM contents").fetchone()
        rows = zip(map(_encode, cards_of(stories)), map(self._text, stories), strict=True)
        insert(self.connection, "INTO contents (card, text)", list(rows))
        return range(last + 1, last + 1 + len(stories))

    def _text(self, analysed: Analysed) -> bytes:
        return analysed.story.text.encode()[:OPENING_BYTES] if self.openings else b""

    def _number(self, story_id: str) -> int:
        return story_number(self.connection, story_id)

    def _set(self, story_id: str, assignments: str, *values: object) -> None:
        self.connection.execute(
            f"UPDATE stories SET revision = ?, {assignments} WHERE id = ?",
            (self._revision, *values, story_id),
        )


def _placed(update: Update) -> Iterator[tuple[int, int]]:
    """The events that an update puts in a topic, each with that topic."""
    topics, split = update.topics, update.events.split
    if topics.event and topics.topic:
        yield topics.event, topics.topic
        if split:
            yield split.event, topics.topic
    if moved := topics.moved:
        yield from ((event, moved.topic) for event in moved.events)


def _facets(analysed: Analysed) -> tuple[str, str, str]:
    story = analysed.story
    return (
        str(analysed.language),
        source_key(outlet(story.source, story.url)),
        analysed.types[0][0] if analysed.types else "",
    )


def _rounded(fits: Sequence[Fit]) -> list[tuple[int, float]]:
    return [(fit.id, round(fit.score, 4)) for fit in fits]
