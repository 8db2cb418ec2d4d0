"""Which event and topic each story is in now, in memory."""

import sqlite3
from functools import cached_property

import numpy as np

from newsloom.catalog.database import integers, listed
from newsloom.catalog.numbering import Ids, Mask, Merges, Numbering, grown
from newsloom.decisions import Level


class _UncodedError(Exception):
    """A group has a story again, long after its last one was deleted."""


class Groups:
    """The events or the topics. An array of them goes by their codes, and an argument by ids."""

    def __init__(self) -> None:
        self.merges = Merges()
        self.highest = 0
        self.numbering = Numbering(np.zeros(0, np.int64))
        # By row: the code of the story's group, or 0.
        self.of: Ids = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return self.numbering.code(self.highest + 1)

    def resolve(self, group: int) -> int:
        """What a group has been merged into, or itself; 0 if there never was one."""
        return self.merges.resolve(group) if 0 < group <= self.highest else 0

    def size(self, group: int) -> int:
        return int(self.sizes.item(self.numbering.code(group)))

    def ids_of(self, stories: Ids | list[int]) -> Ids:
        return self.numbering.ids(self.of[stories])

    def count(self, stories: Ids) -> Ids:
        """How many of these stories each group has."""
        return np.bincount(self.of.take(stories), minlength=len(self))

    def marked(self, groups: Ids | list[int]) -> Mask:
        marks = np.zeros(len(self), np.bool_)
        marks[self.numbering.codes(groups)] = True
        marks[0] = False
        return marks

    def holding(self, groups: Ids | list[int]) -> Mask:
        """By row, whether one of these groups holds the story."""
        return self.marked(groups).take(self.of)

    def members(self, groups: Ids | list[int]) -> Ids:
        return np.flatnonzero(self.holding(groups))

    @cached_property
    def sizes(self) -> Ids:
        sizes = np.bincount(self.of, minlength=len(self))
        sizes[0] = 0
        return sizes

    def assign(self, codes: Ids) -> None:
        self.of = codes
        vars(self).pop("sizes", None)

    def renumber(self, groups: Ids) -> Ids:
        """Give codes to what these groups resolve to, and to later ones. Returns those codes."""
        groups = self._survivors(groups)
        self.numbering = Numbering(groups, self.highest)
        return self.numbering.codes(groups)

    def surviving_codes(self, groups: Ids) -> Ids:
        """Of what these groups resolve to."""
        codes = self.numbering.codes(self._survivors(groups))
        if np.any((codes == 0) & (groups > 0)):
            raise _UncodedError
        return codes

    def _survivors(self, groups: Ids) -> Ids:
        self.highest = max(self.highest, int(groups.max(initial=0)))
        return self.merges.resolve_all(groups)

    def after_merges(self, codes: Ids, absorbed: list[int]) -> Ids:
        if not absorbed:
            return codes
        survivors = np.arange(len(self))
        survivors[self.numbering.codes(absorbed)] = self.surviving_codes(np.array(absorbed))
        survivors[0] = 0
        return survivors.take(codes)


class Grouping:
    """Keeps the events and the topics up with the database."""

    def __init__(self) -> None:
        self.events, self.topics = Groups(), Groups()
        # By the code of an event, that of its topic.
        self._placements: Ids = np.zeros(1, np.int64)

    def topics_of(self, events: Ids | list[int]) -> Ids:
        """For events that were not absorbed; 0 for one that has long had no stories."""
        return self.topics.numbering.ids(self._placements[self.events.numbering.codes(events)])

    def refresh(self, database: sqlite3.Connection, since: int, stored: Ids, rows: Ids) -> None:
        """`stored` has each story's event before later merges. Those of `rows` are new."""
        absorbed = self._read_merges(database, since)
        try:
            if since:
                self._update(database, since, stored, rows, absorbed)
            else:
                self._load(database, stored)
        except _UncodedError:
            self._load(database, stored)
        self.topics.assign(self._placements.take(self.events.of))

    def _read_merges(self, database: sqlite3.Connection, since: int) -> dict[Level, list[int]]:
        """Returns what they absorbed."""
        new: dict[Level, list[int]] = {level: [] for level in Level}
        query = "SELECT level, absorbed, survivor FROM merges WHERE revision > ?"
        for level, absorbed, survivor in database.execute(query, (since,)):
            groups = self.events if level == Level.EVENT else self.topics
            new[level].append(groups.merges.resolve(absorbed))
            groups.merges.merge(absorbed, survivor)
            groups.highest = max(groups.highest, absorbed, survivor)
        return new

    def _load(self, database: sqlite3.Connection, stored: Ids) -> None:
        events, topics = self.events, self.topics
        last_event, last_topic = database.execute(
            "SELECT (SELECT ifnull(max(event), 0) FROM placements), last_topic FROM progress"
        ).fetchone()
        events.highest = max(events.highest, last_event)
        topics.highest = max(topics.highest, last_topic)
        events.assign(events.renumber(stored))
        placed, within = _placements(
            database,
            "event >= ? OR event IN (SELECT value FROM json_each(?))",
            events.numbering.start,
            *listed(events.numbering.early.tolist()),
        )
        self._placements = np.zeros(len(events), np.int64)
        self._placements[events.numbering.codes(placed)] = topics.renumber(within)

    def _update(
        self,
        database: sqlite3.Connection,
        since: int,
        stored: Ids,
        rows: Ids,
        absorbed: dict[Level, list[int]],
    ) -> None:
        events, topics = self.events, self.topics
        codes = grown(events.after_merges(events.of, absorbed[Level.EVENT]), len(stored))
        codes[rows] = events.surviving_codes(stored[rows])
        events.assign(codes)
        placed, within = _placements(database, "revision > ?", since)
        events.highest = max(events.highest, int(placed.max(initial=0)))
        placements = grown(
            topics.after_merges(self._placements, absorbed[Level.TOPIC]), len(events)
        )
        placements[events.numbering.codes(placed)] = topics.surviving_codes(within)
        placements[0] = 0
        self._placements = placements


def _placements(database: sqlite3.Connection, condition: str, *values: object) -> list[Ids]:
    """The events, and their topics."""
    lists = "json_group_array(event), json_group_array(topic)"
    row = database.execute(f"SELECT {lists} FROM placements WHERE {condition}", values).fetchone()
    return list(map(integers, row))
