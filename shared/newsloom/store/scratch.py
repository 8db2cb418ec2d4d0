"""Temporary databases, for what must not stay in memory."""

import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.errors import TemporaryFileError
from newsloom.store.snapshot import PIECE_BYTES, State
from newsloom.story import Story

# A larger database is saved through a file. SQLite cannot give one of over 2 GB as bytes at all.
_WHOLE_BYTES = 128 << 20


class ScratchDatabase:
    def __init__(self, schema: str, cache_pages: int = 8000) -> None:
        # With no name, SQLite keeps its cache in memory and the rest in an unlinked file.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute(f"PRAGMA cache_size = {cache_pages}")
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("PRAGMA secure_delete = ON")
        self._database.execute(schema)

    def _execute(self, query: str, values: tuple[object, ...]) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.OperationalError as error:
            raise unwritable(error) from error

    def commit(self) -> None:
        if self._database.in_transaction:
            self._execute("COMMIT", ())

    def state(self) -> State:
        self.commit()
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        if self._execute(query, ())[0][0] > _WHOLE_BYTES:
            return {"database": self._through_file()}
        return {"database": np.frombuffer(self._database.serialize(), np.uint8)}

    def _through_file(self) -> Iterator[NDArray[np.uint8]]:
        with TemporaryDirectory() as folder:
            with closing(sqlite3.connect(path := Path(folder, "copy"))) as copy:
                copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                _copy(self._database, copy)
            with path.open("rb") as file:
                while piece := file.read(PIECE_BYTES):
                    yield np.frombuffer(piece, np.uint8)

    def restore(self, state: State) -> None:
        if isinstance(content := state["database"], np.ndarray):
            with closing(sqlite3.connect(":memory:")) as saved:
                saved.deserialize(content.data)
                return _copy(saved, self._database)
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "copy")).open("wb") as file:
                file.writelines(content)
            with closing(sqlite3.connect(path)) as saved:
                return _copy(saved, self._database)


def _copy(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    try:
        source.backup(target)
    except sqlite3.OperationalError as error:
        raise unwritable(error) from error


def unwritable(error: sqlite3.OperationalError) -> TemporaryFileError:
    # SQLite chooses its own folder.
    folder = os.environ.get("SQLITE_TMPDIR") or os.environ.get("TMPDIR") or "/var/tmp"
    return TemporaryFileError(folder, error)


_SCHEMA = """
CREATE TABLE versions (
    id TEXT, digest BLOB, event INTEGER, PRIMARY KEY (id, digest)
) WITHOUT ROWID
"""
_EXPIRED_SCHEMA = """
CREATE TABLE IF NOT EXISTS expired (number INTEGER PRIMARY KEY, id TEXT);
CREATE INDEX IF NOT EXISTS expired_by_id ON expired (id);
"""
# A feed may list a story for long after it has expired, but not while so many others do.
_EXPIRED_KEPT = 1_000_000


class History(NamedTuple):
    digests: list[bytes]
    # The event that the story was put in, before merges; 0 if it is unknown or deleted.
    event: int


_UNKNOWN = History([], 0)


class Ledger(ScratchDatabase):
    def __init__(self) -> None:
        super().__init__(_SCHEMA)
        self._add_expired()

    def restore(self, state: State) -> None:
        super().restore(state)
        self._add_expired()

    def _add_expired(self) -> None:
        for statement in _EXPIRED_SCHEMA.strip().splitlines():
            self._execute(statement, ())

    def history(self, story_id: str) -> History:
        query = "SELECT digest, event FROM versions WHERE id = ?"
        if not (versions := self._execute(query, (story_id,))):
            return _UNKNOWN
        return History([digest for digest, _ in versions], max(event for _, event in versions))

    def stories_in(self, events: list[int]) -> list[str]:
        """Those that were put in any of these events. It reads the whole ledger."""
        query = (
            "SELECT id FROM versions GROUP BY id"
            " HAVING max(event) IN (SELECT value FROM json_each(?))"
        )
        return [story_id for (story_id,) in self._execute(query, (str(events),))]

    def record(self, story_id: str, digest: bytes, event: int) -> None:
        query = "INSERT OR REPLACE INTO versions VALUES (?, ?, ?)"
        self._execute(query, (story_id, digest, event))

    def reassign(self, story_id: str, event: int) -> None:
        self._execute("UPDATE versions SET event = ? WHERE id = ?", (event, story_id))

    def has_expired(self, story_id: str) -> bool:
        return bool(self._execute("SELECT 1 FROM expired WHERE id = ?", (story_id,)))

    def delete(self, story_id: str) -> None:
        """Note that a user deleted a story, which may have expired once and come back edited."""
        self._execute("DELETE FROM expired WHERE id = ?", (story_id,))

    def expire(self, story_id: str) -> None:
        """Note that retention deleted a story, and forget one that it deleted long ago."""
        query = "INSERT INTO expired (id) VALUES (?) RETURNING number"
        ((number,),) = self._execute(query, (story_id,))
        query = "DELETE FROM expired WHERE number <= ? RETURNING id"
        for (old,) in self._execute(query, (number - _EXPIRED_KEPT,)):
            if not self.history(old).event:
                self._execute("DELETE FROM versions WHERE id = ?", (old,))


_FIELDS = [field.name for field in fields(Story) if field.init]


class StoryTexts(ScratchDatabase):
    def __init__(self) -> None:
        super().__init__("CREATE TABLE stories (id TEXT PRIMARY KEY, story BLOB)")

    def put(self, story: Story) -> None:
        values = {name: getattr(story, name) for name in _FIELDS if name != "metadata"}
        query = "INSERT OR REPLACE INTO stories VALUES (?, ?)"
        self._execute(query, (story.id, msgspec.msgpack.encode(values)))

    def get(self, story_id: str) -> Story | None:
        query = "SELECT story FROM stories WHERE id = ?"
        rows = self._execute(query, (story_id,))
        return Story(**msgspec.msgpack.decode(rows[0][0])) if rows else None

    def delete(self, story_id: str) -> None:
        self._execute("DELETE FROM stories WHERE id = ?", (story_id,))
