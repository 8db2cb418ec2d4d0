"""A few numbers for every story, in memory.

Ranking topics by any mix of filters touches every story. SQLite scans a few million rows a second,
and numpy a few hundred million, so the columns that queries scan are mirrored here.

Story numbers and the ids of events and topics rise for ever, while retention deletes the oldest. So
in memory a story goes by its row and a group by its code, which leave out what had been deleted at
loading. Both keep the order of the ids. Replicas differ in them, so no user is shown either.
"""

import sqlite3
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Language
from newsloom.catalog.database import integers
from newsloom.catalog.groups import Grouping, Groups
from newsloom.catalog.numbering import Ids, Mask, Numbering, grown
from newsloom.decisions import Level

LANGUAGES = tuple(language.value for language in Language)
DAY = 86400
# Fewer deleted stories than this cost a query no time to speak of.
_FEW_DELETED = 20_000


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
    """Arrays with a row for each story. Row 0 is none. Use inside a transaction of the caller's."""

    def __init__(self, database: sqlite3.Connection) -> None:
        numbers, first_content, last_number, last_content = database.execute(
            "SELECT json_group_array(number), min(content),"
            " (SELECT ifnull(max(number), 0) FROM stories),"
            " (SELECT ifnull(max(key), 0) FROM contents) FROM stories WHERE event"
        ).fetchone()
        self.rows = Numbering(integers(numbers), last_number)
        # The row of the story that has each content, or 0, by its key less `content_base`.
        self.owners: Ids = np.zeros(1, np.int64)
        self.content_base: int = first_content - 1 if first_content else last_content
        self.source_codes = Codes({"": 0})
        self.type_codes = Codes({"": 0})
        # False once deleted.
        self.live: Mask = np.zeros(1, np.bool_)
        # NaN for a story that has no time.
        self.time: NDArray[np.float64] = np.zeros(1)
        # The number of the story that it reprints, or its own.
        self.original: Ids = np.zeros(1, np.int64)
        self.reprint: Mask = np.zeros(1, np.bool_)
        self.language = np.zeros(1, np.int8)
        self.source = np.zeros(1, np.int32)
        self.type = np.zeros(1, np.int16)
        self.routine: Mask = np.zeros(1, np.bool_)
        self._content: Ids = np.zeros(1, np.int64)
        self._stored_event: Ids = np.zeros(1, np.int64)
        self._grouping = Grouping()
        self.events, self.topics = self._grouping.events, self._grouping.topics
        self.topics_of = self._grouping.topics_of
        self.revision = 0
        self._read(database, "event")

    def refresh(self, database: sqlite3.Connection) -> None:
        if _revision(database) != self.revision:
            self._read(database, f"revision > {self.revision}")

    def __len__(self) -> int:
        return len(self.live)

    @cached_property
    def stories(self) -> Ids:
        """The rows of all stories, in order of arrival."""
        return np.flatnonzero(self.live)

    def is_sparse(self) -> bool:
        """Whether so many of the oldest stories are gone that it is time to load again."""
        least = max(len(self.stories) // 2, _FEW_DELETED)
        return len(self.owners) > least and not self.owners[:least].any()

    def groups(self, level: Level) -> Groups:
        return self.events if level is Level.EVENT else self.topics

    def mostly_routine(self, level: Level, stories: Ids, counts: Ids) -> Mask:
        """By code, whether over half of these stories are, of which it has `counts`."""
        return 2 * self.groups(level).count(stories[self.routine.take(stories)]) > counts

    def _read(self, database: sqlite3.Connection, condition: str) -> None:
        stories = database.execute(
            "SELECT number, event, ifnull(content, 0), time, original, language, source, type,"
            f" routine FROM stories WHERE {condition}"
        )
        rows = [np.zeros(0, np.int64)]
        while batch := stories.fetchmany(2000):
            rows.append(self._put(*zip(*batch, strict=True)))
        self._grouping.refresh(database, self.revision, self._stored_event, np.concatenate(rows))
        mutes = database.execute("SELECT topic, muted FROM mutes ORDER BY rowid")
        wishes = {self.topics.resolve(topic): muted for topic, muted in mutes}
        self.muted = {topic for topic, muted in wishes.items() if muted and topic}
        vars(self).pop("stories", None)
        self.revision = _revision(database)

    def _put(self, *fields: Any) -> Ids:
        """Returns the stories' rows."""
        number, event, content, time, original, language, source, kind, routine = fields
        at = self.rows.codes(numbers := np.array(number))
        size = int(at.max()) + 1

        def put(array: NDArray[Any], values: Any) -> NDArray[Any]:
            array = grown(array, size)
            array[at] = values
            return array

        self._stored_event = put(self._stored_event, event)
        self.live = put(self.live, self._stored_event[at] > 0)
        self.time = put(self.time, np.array(time, np.float64))
        self.original = put(self.original, original)
        self.reprint = put(self.reprint, self.original[at] != numbers)
        self.language = put(self.language, list(map(LANGUAGES.index, language)))
        self.source = put(self.source, list(map(self.source_codes.__getitem__, source)))
        self.type = put(self.type, list(map(self.type_codes.__getitem__, kind)))
        self.routine = put(self.routine, routine)

        self._content = grown(self._content, size)
        self.owners[self._content[at]] = 0
        places = self._content[at] = np.maximum(np.array(content) - self.content_base, 0)
        self.owners = grown(self.owners, int(places.max()) + 1)
        self.owners[places] = at * (places > 0)
        return at


def _revision(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT revision FROM progress").fetchone()[0])
