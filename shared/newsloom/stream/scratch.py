"""A database for what outgrows the window, and so must not stay in memory."""

import os
import sqlite3
import weakref
from contextlib import closing
from typing import Any

import numpy as np

from newsloom.errors import TemporaryFileError
from newsloom.stream.state import State


class ScratchDatabase:
    def __init__(self, schema: str) -> None:
        # With no name, SQLite keeps its cache in memory and the rest in an unlinked file.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("PRAGMA cache_size = -32000")
        self._database.execute("PRAGMA secure_delete = ON")
        self._database.execute(schema)

    def _execute(self, query: str, values: tuple[object, ...]) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.OperationalError as error:
            raise _unwritable(error) from error

    def state(self) -> State:
        if self._database.in_transaction:
            self._execute("COMMIT", ())
        return {"database": np.frombuffer(self._database.serialize(), np.uint8)}

    def restore(self, state: State) -> None:
        with closing(sqlite3.connect(":memory:")) as saved:
            saved.deserialize(state["database"])
            try:
                saved.backup(self._database)
            except sqlite3.OperationalError as error:
                raise _unwritable(error) from error


def _unwritable(error: sqlite3.OperationalError) -> TemporaryFileError:
    # SQLite chooses its own folder.
    folder = os.environ.get("SQLITE_TMPDIR") or os.environ.get("TMPDIR") or "/var/tmp"
    return TemporaryFileError(folder, error)
