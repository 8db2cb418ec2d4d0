"""Reading the log of changes through a filter."""

import numpy as np

from newsloom.catalog.changes import PLACE_BITS, Row
from newsloom.catalog.filters import Filter, InvalidQueryError
from newsloom.catalog.numbering import Ids
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import Change, ChangeKind
from newsloom.decisions import Level

_MOST_READ = 5000
_MOST_GIVEN = 200


def parse_cursor(cursor: str) -> int:
    if not (cursor.isdecimal() and len(cursor) < 19):
        raise InvalidQueryError("the cursor is not one that a change gave; 0 is the beginning")
    return int(cursor)


def cursor_after(sequence: int) -> int:
    """A cursor that lies after every change of a message of the log, and before the next one's."""
    return ((sequence + 1) << PLACE_BITS) - 1


def read_changes(queries: Queries, wanted: Filter, after: int) -> tuple[list[Change], int, bool]:
    """Some changes that follow a cursor and pass a filter, where to go on, and if that is all."""
    (forgotten,) = queries.connection.execute("SELECT cursor FROM forgotten").fetchone()
    if 0 < after < forgotten:
        raise InvalidQueryError(
            "the cursor is older than the retention period, and changes that followed it are no"
            " longer known: discard your copy, and start again from 0"
        )
    passes, columns = _Judge(queries, wanted), queries.columns
    chosen: dict[int, Row] = {}
    rows = queries.connection.execute(
        "SELECT * FROM changes WHERE cursor > ? ORDER BY cursor LIMIT ?", (after, _MOST_READ)
    )
    for cursor, kind, *fields in rows.fetchall():
        after = cursor
        row = Row(ChangeKind(kind), *fields)
        if passes(row):
            chosen[after] = row
            if len(chosen) == _MOST_GIVEN:
                break
    numbers = np.array(sorted({row.story for row in chosen.values()}), np.int64)
    live = numbers[columns.live[columns.rows.codes(numbers)]]
    results = queries.story_results(columns.rows.codes(live).tolist())
    stories = dict(zip(live.tolist(), results, strict=True))
    changes = [
        Change(str(cursor), row.kind, *row[2:], stories.get(row.story))
        for cursor, row in chosen.items()
    ]
    later = queries.connection.execute("SELECT 1 FROM changes WHERE cursor > ? LIMIT 1", (after,))
    return changes, after, not later.fetchall()


class _Judge:
    """A change passes if its story does or, having none, if any story of its group does."""

    def __init__(self, queries: Queries, wanted: Filter) -> None:
        self._columns = queries.columns
        self._wanted = wanted
        self._everything = wanted == Filter()
        self._stories = queries.passing(wanted)
        self._groups: dict[Level, Ids] = {}

    def __call__(self, row: Row) -> bool:
        # Nothing is left to judge a deleted story by, and whoever holds a copy must hear of it.
        if self._everything or row.kind is ChangeKind.STORY_DELETED:
            return True
        if row.kind is ChangeKind.STORY_MOVED and self._left(row.former):
            return True
        if row.kind is ChangeKind.EVENT_MOVED and self._is_watched(Level.TOPIC, row.former):
            return True
        if row.story:
            return bool(self._stories[self._columns.rows.code(row.story)])
        level, group = (Level.EVENT, row.event) if row.event else (Level.TOPIC, row.topic)
        groups = self._columns.groups(level)
        if level not in self._groups:
            self._groups[level] = groups.count(np.flatnonzero(self._stories))
        return bool(self._groups[level][groups.numbering.code(groups.resolve(group))])

    def _left(self, event: int) -> bool:
        topic = self._columns.topics_of([self._columns.events.resolve(event)]).item()
        return self._is_watched(Level.EVENT, event) or self._is_watched(Level.TOPIC, topic)

    def _is_watched(self, level: Level, group: int) -> bool:
        watched = self._wanted.event if level is Level.EVENT else self._wanted.topic
        resolve = self._columns.groups(level).resolve
        return any(resolve(one) == resolve(group) for one in watched)
