"""The catalog's SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.errors import NewsloomError
from newsloom.store.scratch import unwritable

FORMAT = 2
# At the usual size, writing a story takes twice the system calls.
_PAGE_BYTES = 8192
_CACHE_BYTES = 48 << 20
_MOST_ROWS = 64

_CORRECTIONS = "CREATE TABLE corrections (number INTEGER PRIMARY KEY, made BLOB, restored INTEGER);"
_MUTES = "CREATE TABLE mutes (topic INTEGER NOT NULL, muted INTEGER NOT NULL);"

# `revision` is the transaction that last wrote a row, by which readers find what is new to them.
_SCHEMA = f"""
PRAGMA page_size = {_PAGE_BYTES};
BEGIN;
CREATE TABLE stories (
    number INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    id TEXT UNIQUE,
    event INTEGER NOT NULL,  -- before later merges; 0 once deleted
    time REAL,
    original INTEGER NOT NULL,
    language TEXT NOT NULL,
    source TEXT NOT NULL,
    type TEXT NOT NULL,
    content INTEGER,
    fits BLOB,
    routine INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX stories_by_revision ON stories (revision);

-- Even with secure_delete, SQLite leaves stray copies of a row that it moves between pages.
-- Rows here never move: they are appended, and erased by overwriting them at the same size.
CREATE TABLE contents (key INTEGER PRIMARY KEY, card BLOB NOT NULL, text BLOB NOT NULL);
CREATE TRIGGER erase AFTER UPDATE OF content ON stories BEGIN
    UPDATE contents SET card = zeroblob(length(card)), text = zeroblob(length(text))
    WHERE key = old.content;
END;

CREATE TABLE placements (event INTEGER PRIMARY KEY, topic INTEGER NOT NULL, revision INTEGER);
CREATE INDEX placements_by_revision ON placements (revision);

CREATE TABLE merges (level TEXT, absorbed INTEGER, survivor INTEGER, revision INTEGER);
CREATE INDEX merges_by_revision ON merges (revision);
CREATE INDEX merges_by_absorbed ON merges (absorbed);

CREATE TABLE tracked (name TEXT PRIMARY KEY, example_ids BLOB NOT NULL);
{_CORRECTIONS}
{_MUTES}

CREATE TABLE progress (revision INTEGER, sequence INTEGER, position INTEGER, last_topic INTEGER);
INSERT INTO progress VALUES (0, 0, 0, 0);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

# Only a `run --state` folder is migrated. It never filled the tables that go.
_FROM_FORMAT_1 = f"""
BEGIN;
ALTER TABLE stories ADD COLUMN routine INTEGER NOT NULL DEFAULT 0;
{_MUTES}
DROP TABLE matches;
DROP TABLE story_entries;
DROP TABLE postings;
DROP TABLE changes;
{_CORRECTIONS}
PRAGMA user_version = 2;
COMMIT;
"""

# To select from, with `listed` story numbers.
CONTENTS_OF_STORIES = (
    "json_each(?) CROSS JOIN stories ON number = value"
    " CROSS JOIN contents ON contents.key = content"
)


class DamagedCatalogError(NewsloomError):
    """A file is not a catalog that can be read."""


class NewerCatalogError(NewsloomError):
    """A catalog was written by a later version of Newsloom."""


class OlderCatalogError(NewsloomError):
    """A catalog was written by an earlier version of Newsloom."""


def connect(path: Path | str = "") -> sqlite3.Connection:
    """Open a catalog, or create it. Callers see that one thread at a time uses the connection.

    With no path it lies in memory while it is small, and then in a file that has no name.
    """
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=30)
    with ExitStack() as on_failure, damage_named(path):
        on_failure.callback(connection.close)
        if not (version := _format(connection, path)):
            connection.executescript(_SCHEMA)
        elif version < FORMAT:
            raise OlderCatalogError(f"{path} has the older format {version}")
        connection.execute("PRAGMA secure_delete = ON")
        # A statement of many rows keeps a journal of its own, which would put text in a file.
        connection.execute("PRAGMA temp_store = MEMORY")
        if not path:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute(f"PRAGMA cache_size = {_CACHE_BYTES // _PAGE_BYTES}")
        on_failure.pop_all()
    return connection


def load(path: Path) -> sqlite3.Connection:
    """A temporary copy, in the present format. The file is left as it is."""
    if not (path.is_file() and path.stat().st_size):
        raise DamagedCatalogError(f"{path} is missing or empty")
    connection = connect()
    with closing(sqlite3.connect(path)) as saved, damage_named(path):
        version = _format(saved, path)
        if not version or saved.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise DamagedCatalogError(f"{path} is damaged")
        saved.backup(connection)
    if version == 1:
        connection.executescript(_FROM_FORMAT_1)
    return connection


def _format(connection: sqlite3.Connection, path: Path | str) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise NewerCatalogError(
            f"{path} has format {version}, and this Newsloom reads up to {FORMAT}: upgrade it"
        )
    return int(version)


@contextmanager
def damage_named(path: Path | str) -> Iterator[None]:
    """Tell a damaged file from other faults, such as a full disk."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedCatalogError(f"{path} is damaged: {error}") from error
        raise


@contextmanager
def temporary_file_named() -> Iterator[None]:
    """Say which disk is full, when that of a catalog with no path is."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise unwritable(error) from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN")
    with connection:
        yield


def insert(connection: sqlite3.Connection, into: str, rows: Sequence[Sequence[object]]) -> None:
    """Many rows a statement: each statement opens its tables, and lets go of Python's lock."""
    start = 0
    while left := len(rows) - start:
        # Powers of two, so that there are few statements to prepare.
        count = min(1 << left.bit_length() - 1, _MOST_ROWS)
        marks = ",".join([f"(?{',?' * (len(rows[0]) - 1)})"] * count)
        values = list(chain.from_iterable(rows[start : start + count]))
        connection.execute(f"INSERT {into} VALUES {marks}", values)
        start += count


def story_number(connection: sqlite3.Connection, story_id: str) -> int:
    """0 if there is no such story."""
    row = connection.execute("SELECT number FROM stories WHERE id = ?", (story_id,)).fetchone()
    return int(row[0]) if row else 0


def integers(gathered: str) -> NDArray[np.int64]:
    """From `json_group_array`, which is several times quicker than a row for each."""
    return np.array(msgspec.json.decode(gathered), np.int64)


def listed(numbers: Sequence[int]) -> tuple[str]:
    """The parameters of a query that reads any number of integers from `json_each(?)`."""
    return (msgspec.json.encode(numbers).decode(),)
