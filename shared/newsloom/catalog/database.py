"""The catalog's SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newsloom.errors import NewsloomError

FORMAT = 1

# `revision` is the transaction that last wrote a row, by which readers find what is new to them.
_SCHEMA = f"""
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
    card BLOB,
    fits BLOB
);
CREATE INDEX stories_by_revision ON stories (revision);

CREATE TABLE placements (event INTEGER PRIMARY KEY, topic INTEGER NOT NULL, revision INTEGER);
CREATE INDEX placements_by_revision ON placements (revision);

CREATE TABLE merges (level TEXT, absorbed INTEGER, survivor INTEGER, revision INTEGER);
CREATE INDEX merges_by_revision ON merges (revision);

CREATE TABLE progress (revision INTEGER NOT NULL, position INTEGER NOT NULL);
INSERT INTO progress VALUES (0, 0);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class DamagedCatalogError(NewsloomError):
    """A file is not a catalog that can be read."""


class NewerCatalogError(NewsloomError):
    """A catalog was written by a later version of Newsloom."""


def connect(path: Path | str = ":memory:") -> sqlite3.Connection:
    """Open a catalog, or create it. Callers see that one thread at a time uses the connection."""
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=30)
    try:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if not version:
            connection.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        connection.close()
        raise DamagedCatalogError(f"{path}: {error}") from error
    if version > FORMAT:
        connection.close()
        raise NewerCatalogError(
            f"{path} has format {version}, and this Newsloom reads up to {FORMAT}: upgrade it"
        )
    connection.execute("PRAGMA secure_delete = ON")
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN")
    with connection:
        yield
