"""Where in the event log each story's text lies. It can be rebuilt from that log."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from newsloom.story import Story
from newsloom.v1 import bus_pb2
from newsloom.wire.status import UnavailableError
from newsloom.wire.stories import restore_story
from newsloom_services.bus.follower import EventLog, position_after
from newsloom_services.bus.topology import FORMAT
from newsloom_services.runtime.process import Process, Progress

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
-- A row for each message that holds a version of a story, with the time of its submission.
CREATE TABLE IF NOT EXISTS copies (
    story TEXT, sequence INTEGER, time REAL, PRIMARY KEY (story, sequence)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS copies_by_time ON copies (time);
-- Deletions whose earlier copies have yet to be erased.
CREATE TABLE IF NOT EXISTS deletions (story TEXT PRIMARY KEY, sequence INTEGER, position INTEGER);
CREATE TABLE IF NOT EXISTS progress (sequence INTEGER, position INTEGER);
INSERT INTO progress SELECT 0, 0 WHERE NOT EXISTS (SELECT * FROM progress);
"""
_LIVE = """NOT EXISTS (
    SELECT * FROM deletions WHERE deletions.story = copies.story
    AND deletions.sequence > copies.sequence
)"""
_LOOKUP_SECONDS = 10


class LogIndex:
    def __init__(self, process: Process) -> None:
        self._process = process
        self.log = EventLog(process.bus)
        self.progress = Progress()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """A damaged index is rebuilt: now, or at the next start if the damage shows later."""
        path = self._process.folder / f"archive-{FORMAT}.sqlite"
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
        copies, deletions = [], []
        for record in batch.records:
            decision = record.decision
            if decision.HasField("story"):
                copies.append((decision.story_id, sequence, record.place.submit_time))
            elif decision.edit.HasField("delete"):
                deletions.append((decision.edit.delete.story_id, sequence, record.place.sequence))
        position = position_after(batch.records[-1].place)
        with self._index as index:
            index.executemany("INSERT OR REPLACE INTO copies VALUES (?, ?, ?)", copies)
            index.executemany("INSERT OR REPLACE INTO deletions VALUES (?, ?, ?)", deletions)
            index.execute("UPDATE progress SET sequence = ?, position = ?", (sequence, position))
        self.progress.advance(sequence, position)

    async def story(self, story_id: str) -> Story | None:
        """The latest version of a story that the replica knows."""
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                await self.progress.pass_sequence(self._process.progress.sequence - 1)
                query = f"SELECT max(sequence) FROM copies WHERE story = ? AND {_LIVE}"
                if not (sequence := self._index.execute(query, (story_id,)).fetchone()[0]):
                    return None
                batch = bus_pb2.EventBatch.FromString(await self.log.get(sequence))
        except TimeoutError:
            raise UnavailableError("the event log cannot be read just now: try again") from None
        *_, latest = (one.decision for one in batch.records if one.decision.story.id == story_id)
        return restore_story(latest.story, latest.digest)

    def expired(self, before: float, limit: int) -> list[str]:
        """Stories whose latest version was submitted before a time."""
        query = f"""
            SELECT DISTINCT story FROM copies WHERE time < :before AND {_LIVE} AND NOT EXISTS (
                SELECT * FROM copies AS later WHERE later.story = copies.story
                AND later.time >= :before
            ) ORDER BY time LIMIT :limit"""
        return [row[0] for row in self._index.execute(query, {"before": before, "limit": limit})]

    def deletions(self, limit: int) -> list[tuple[str, int, int]]:
        """Deleted stories that are not yet erased, with the deletion's message and position."""
        return self._index.execute("SELECT * FROM deletions LIMIT ?", (limit,)).fetchall()

    def copies(self, story_id: str, before: int) -> list[int]:
        query = "SELECT sequence FROM copies WHERE story = ? AND sequence < ?"
        return [row[0] for row in self._index.execute(query, (story_id, before))]

    def forget(self, deletions: list[tuple[str, int, int]]) -> None:
        done = [deletion[:2] for deletion in deletions]
        with self._index as index:
            index.executemany("DELETE FROM copies WHERE story = ? AND sequence < ?", done)
            index.executemany("DELETE FROM deletions WHERE story = ? AND sequence = ?", done)
