"""A few numbers for every story, in memory.

Ranking topics by any mix of filters touches every story. SQLite scans a few million rows a second,
and numpy a few hundred million, so the columns that queries scan are mirrored here.
"""

import sqlite3
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Language
from newsloom.decisions import Level
from newsloom.successors import Successors

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
LANGUAGES = tuple(language.value for language in Language)
DAY = 86400


def by_language(counts: list[int]) -> dict[str, int]:
    """Counts in the order of `LANGUAGES`, by name and without the zeros."""
    return {name: count for name, count in zip(LANGUAGES, counts, strict=True) if count}


class Codes(dict[str, int]):
    """Numbers strings from 0, as they are first seen."""

    def __missing__(self, text: str) -> int:
        code = self[text] = len(self)
        return code

    def since(self, code: int) -> list[str]:
        """The strings from this code on."""
        return list(islice(reversed(self), len(self) - code))[::-1]


class Columns:
    """Arrays indexed by story number. A story that is absent or deleted has event 0."""

    def __init__(self) -> None:
        self.revision = 0
        self.source_codes = Codes({"": 0})
        self.type_codes = Codes({"": 0})
        self.event: Ids = np.zeros(1, np.int64)
        self.topic: Ids = np.zeros(1, np.int64)
        # NaN for a story that has no time.
        self.time: NDArray[np.float64] = np.zeros(1)
        self.original: Ids = np.zeros(1, np.int64)
        self.language = np.zeros(1, np.int8)
        self.source = np.zeros(1, np.int32)
        self.type = np.zeros(1, np.int16)
        self.routine = np.zeros(1, np.bool_)
        self.muted: set[int] = set()
        # Indexed by event.
        self._placements: Ids = np.zeros(1, np.int64)
        self._successors = {level: Successors() for level in Level}
        self._sizes: dict[Level, Ids] = {}
        self._living: dict[Level, Ids] = {}

    def refresh(self, database: sqlite3.Connection) -> None:
        """Catch up with the database, inside a transaction of the caller's."""
        (revision,) = database.execute("SELECT revision FROM progress").fetchone()
        if revision == self.revision:
            return

        def new(columns: str, table: str) -> sqlite3.Cursor:
            query = f"SELECT {columns} FROM {table} WHERE revision > ?"
            return database.execute(query, (self.revision,))

        stories = new("number, event, time, original, language, source, type, routine", "stories")
        while rows := stories.fetchmany(50_000):
            self._put_stories(rows)
        if rows := new("event, topic", "placements").fetchall():
            events, topics = np.array(rows).T
            self._placements = _put(self._placements, events, topics)
        for level, absorbed, survivor in new("level, absorbed, survivor", "merges"):
            self._successors[level].merge(absorbed, survivor)
        event_ids, topic_ids = self._successors[Level.EVENT], self._successors[Level.TOPIC]
        event_ids.admit(max(self.event.max(), len(self._placements) - 1))
        topic_ids.admit(self._placements.max())
        self.event = event_ids.resolve_all(self.event)
        self._placements = topic_ids.resolve_all(_grown(self._placements, len(event_ids) - 1))
        self.topic = self._placements[self.event]
        mutes = database.execute("SELECT topic, muted FROM mutes ORDER BY rowid")
        wishes = {topic_ids.resolve(topic): muted for topic, muted in mutes}
        self.muted = {topic for topic, muted in wishes.items() if muted}
        self._sizes.clear()
        self._living.clear()
        self.revision = revision

    def groups(self, level: Level) -> Ids:
        return self.event if level is Level.EVENT else self.topic

    def resolve(self, level: Level, group: int) -> int:
        """What an event or topic has been merged into, or itself; 0 if there never was one."""
        successors = self._successors[level]
        return successors.resolve(group) if 0 < group < len(successors) else 0

    def living(self, level: Level) -> Ids:
        """What each event or topic resolves to; 0 if that has no stories left."""
        if level not in self._living:
            survivors = self._successors[level].survivors()
            self._living[level] = survivors * (self.sizes(level)[survivors] > 0)
        return self._living[level]

    def sizes(self, level: Level) -> Ids:
        if level not in self._sizes:
            sizes = np.bincount(self.groups(level), minlength=len(self._successors[level]))
            sizes[0] = 0
            self._sizes[level] = sizes
        return self._sizes[level]

    def topic_of(self, event: int) -> int:
        return self._placements.item(self.resolve(Level.EVENT, event))

    def members(self, level: Level, groups: Ids | list[int]) -> Ids:
        wanted = np.zeros(len(self._successors[level]), np.bool_)
        wanted[groups] = True
        wanted[0] = False
        return np.flatnonzero(wanted[self.groups(level)])

    def _put_stories(self, rows: list[Any]) -> None:
        number, event, time, original, language, source, kind, routine = zip(*rows, strict=True)
        at = np.array(number)
        self.event = _put(self.event, at, event)
        self.time = _put(self.time, at, np.array(time, np.float64))
        self.original = _put(self.original, at, original)
        self.language = _put(self.language, at, list(map(LANGUAGES.index, language)))
        self.source = _put(self.source, at, [self.source_codes[name] for name in source])
        self.type = _put(self.type, at, [self.type_codes[name] for name in kind])
        self.routine = _put(self.routine, at, routine)


def _grown(array: NDArray[Any], highest: int) -> NDArray[Any]:
    missing = highest + 1 - len(array)
    return np.concatenate([array, np.zeros(missing, array.dtype)]) if missing > 0 else array


def _put(array: NDArray[Any], at: Ids, values: Any) -> NDArray[Any]:
    array = _grown(array, at.max())
    array[at] = values
    return array
