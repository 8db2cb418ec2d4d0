"""A database for what outgrows the window, and so must not stay in memory."""

import sqlite3
import weakref
from contextlib import closing

import numpy as np

from newsloom.stream.state import State


class ScratchDatabase:
    def __init__(self, schema: str) -> None:
        # With no name, SQLite keeps its cache in memory and the rest in an unlinked file.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("PRAGMA cache_size = -32000")
        self._database.execute("PRAGMA secure_delete = ON")
        self._database.execute(schema)

    def state(self) -> State:
        self._database.commit()
        return {"database": np.frombuffer(self._database.serialize(), np.uint8)}

    def restore(self, state: State) -> None:
        with closing(sqlite3.connect(":memory:")) as saved:
            saved.deserialize(state["database"])
            saved.backup(self._database)
