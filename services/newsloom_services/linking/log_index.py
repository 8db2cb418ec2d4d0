"""Where in the event log each story's text lies. It can be rebuilt from that log."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast

from newsloom.story import Story
from newsloom.v1 import bus_pb2, decision_pb2
from newsloom.wire.status import UnavailableError
from newsloom.wire.stories import restore_story
from newsloom_services.bus.follower import EventLog, position_after
from newsloom_services.runtime.process import Process, Progress

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
-- A row for each message that holds a version of a story, with the time of its submission.
-- Once the story has expired the time is NULL, and the row stays until its message is archived.
CREATE TABLE IF NOT EXISTS copies (
    story TEXT, sequence INTEGER, time REAL, PRIMARY KEY (story, sequence)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS copies_by_time ON copies (time);
-- A row for each message that holds a story's terms as an example of a tracked topic.
CREATE TABLE IF NOT EXISTS examples (
    story TEXT, sequence INTEGER, PRIMARY KEY (story, sequence)
) WITHOUT ROWID;
-- Users' deletions that are not yet known to be erased.
CREATE TABLE IF NOT EXISTS deletions (story TEXT PRIMARY KEY, sequence INTEGER, position INTEGER);
CREATE INDEX IF NOT EXISTS deletions_by_sequence ON deletions (sequence);
CREATE TABLE IF NOT EXISTS progress (sequence INTEGER, position INTEGER);
INSERT INTO progress SELECT 0, 0 WHERE NOT EXISTS (SELECT * FROM progress);
"""
_LIVE = """NOT EXISTS (
    SELECT * FROM deletions WHERE deletions.story = copies.story
    AND deletions.sequence > copies.sequence
)"""
_NOT_WAITING = "story NOT IN (SELECT story FROM deletions)"
_TRACES = ("copies", "examples")
_LOOKUP_SECONDS = 10
_DELETIONS_AT_ONCE = 256


class Deletion(NamedTuple):
    story_id: str
    # Of the deletion itself: its message of the log, and its position.
    sequence: int
    position: int


class LogIndex:
    def __init__(self, process: Process) -> None:
        self._process = process
        self.log = EventLog(process.bus)
        self.progress = Progress()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """A damaged index is rebuilt: now, or at the next start if the damage shows later."""
        path = self._process.folder / "log-index-2.sqlite"
        # Format 1 has forgotten the deletions whose terms are still in the log.
        for older in path.parent.glob("archive-1.sqlite*"):
            older.unlink()
        with suppress(sqlite3.DatabaseError), self._connected(path):
            pass
        with self._connected(path):
            yield

    @contextmanager
    def _connected(self, path: Path) -> Iterator[None]:
        """Removes the index on finding it damaged."""
        try:
            with closing(sqlite3.connect(path)) as self._index:
                self._index.executescript(_SCHEMA)
                self.progress.advance(*self._index.execute("SELECT * FROM progress").fetchone())
                yield
        except sqlite3.DatabaseError as error:
            # Not for such things as a full disk.
            if not isinstance(error, sqlite3.OperationalError):
                for file in path.parent.glob(f"{path.name}*"):
                    file.unlink()
            raise

    async def run(self) -> None:
        """Follow the replica, so that nothing is erased before topics has decided on it."""
        while True:
            await self._process.progress.pass_sequence(self.progress.sequence)
            sequence = self.progress.sequence + 1
            if sequence <= self._process.progress.sequence:
                self.log.head = self._process.progress.sequence
                self.offer(sequence, await self.log.batch(sequence))

    def offer(self, sequence: int, batch: bus_pb2.EventBatch) -> None:
        """Index a message if it is the next. One that the replica offers is not read again."""
        if sequence != self.progress.sequence + 1:
            return
        copies, examples, deletions, expired = [], [], [], []
        for record in batch.records:
            decision, place = record.decision, record.place
            if decision.HasField("story"):
                copies.append((decision.story_id, sequence, place.submit_time))
            elif decision.examples:
                examples += [(one, sequence) for one in decision.edit.track.example_ids]
            elif (delete := decision.edit.delete).expired:
                expired.append((delete.story_id,))
            elif decision.edit.HasField("delete"):
                deletions.append((delete.story_id, sequence, place.sequence))
        position = position_after(batch.records[-1].place)
        with self._index as index:
            index.executemany("INSERT OR REPLACE INTO copies VALUES (?, ?, ?)", copies)
            index.executemany("INSERT OR REPLACE INTO examples VALUES (?, ?)", examples)
            index.executemany("INSERT OR REPLACE INTO deletions VALUES (?, ?, ?)", deletions)
            index.executemany("UPDATE copies SET time = NULL WHERE story = ?", expired)
            index.executemany(f"DELETE FROM examples WHERE story = ? AND {_NOT_WAITING}", expired)
            index.execute("UPDATE progress SET sequence = ?, position = ?", (sequence, position))
        self.progress.advance(sequence, position)

    async def story(self, story_id: str) -> Story | None:
        """The latest version of a story that the replica knows."""
        async with _in_time():
            await self.progress.pass_sequence(self._process.progress.sequence - 1)
        query = f"SELECT max(sequence) FROM copies WHERE story = ? AND time NOT NULL AND {_LIVE}"
        if not (sequence := self._index.execute(query, (story_id,)).fetchone()[0]):
            return None
        latest = await self.decision(story_id, sequence)
        return restore_story(latest.story, latest.digest)

    async def decision(self, story_id: str, sequence: int) -> decision_pb2.EventDecision:
        """The last one in a message that holds a version of a story."""
        async with _in_time():
            batch = bus_pb2.EventBatch.FromString(await self.log.get(sequence))
        *_, latest = (one.decision for one in batch.records if one.decision.story.id == story_id)
        return latest

    def expired(self, before: float, limit: int) -> list[str]:
        """Stories whose latest version was submitted before a time."""
        query = f"""
            SELECT DISTINCT story FROM copies WHERE time < :before AND {_LIVE} AND NOT EXISTS (
                SELECT * FROM copies AS later WHERE later.story = copies.story
                AND later.time >= :before
            ) ORDER BY time LIMIT :limit"""
        return [row[0] for row in self._index.execute(query, {"before": before, "limit": limit})]

    def deletions(self, after: int = 0) -> list[Deletion]:
        """The first few after a message, in order, with all of each message's."""
        return self._deletions(after, self.progress.sequence, "ASC")

    def last_deletions(self, after: int, through: int) -> list[Deletion]:
        """As `deletions`, but the last few up to a message."""
        return self._deletions(after, through, "DESC")

    def _deletions(self, after: int, through: int, direction: str) -> list[Deletion]:
        query = f"""
            SELECT * FROM deletions WHERE sequence IN (
                SELECT sequence FROM deletions WHERE sequence > ? AND sequence <= ?
                ORDER BY sequence {direction} LIMIT {_DELETIONS_AT_ONCE}
            ) ORDER BY sequence"""
        return [Deletion(*row) for row in self._index.execute(query, (after, through))]

    def traces(self, deletion: Deletion) -> list[int]:
        """The messages that hold a deleted story, or its terms."""
        query = "SELECT sequence FROM {} WHERE story = ? AND sequence < ?"
        rows = (self._index.execute(query.format(table), deletion[:2]) for table in _TRACES)
        return [sequence for found in rows for (sequence,) in found]

    def had_expired(self, deletion: Deletion) -> bool:
        query = "SELECT 1 FROM copies WHERE story = ? AND sequence < ? AND time IS NULL"
        return bool(self._index.execute(query, deletion[:2]).fetchone())

    def first_to_erase(self) -> int | None:
        query = "SELECT min(copies.sequence) FROM deletions CROSS JOIN copies USING (story)"
        return cast(int | None, self._index.execute(query).fetchone()[0])

    def has_examples(self, sequence: int) -> bool:
        """Whether a message holds the terms of an example that has not expired."""
        query = "SELECT 1 FROM examples WHERE sequence = ?"
        return bool(self._index.execute(query, (sequence,)).fetchone())

    def forget_expired(self, archived: int) -> None:
        """The messages up to this one have left the log."""
        query = f"DELETE FROM copies WHERE time IS NULL AND sequence <= ? AND {_NOT_WAITING}"
        with self._index as index:
            index.execute(query, (archived,))

    def forget(self, through: int) -> None:
        """The deletions up to a message have been erased."""
        with self._index as index:
            query = "SELECT story, sequence FROM deletions WHERE sequence <= ?"
            done = index.execute(query, (through,)).fetchall()
            for table in _TRACES:
                index.executemany(f"DELETE FROM {table} WHERE story = ? AND sequence < ?", done)
            index.executemany("DELETE FROM deletions WHERE story = ? AND sequence = ?", done)


@asynccontextmanager
async def _in_time() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            yield
    except TimeoutError:
        raise UnavailableError("the event log cannot be read just now: try again") from None
