"""Every version of every story ever seen, by id."""

from typing import NamedTuple

from newsloom.stream.scratch import ScratchDatabase

_SCHEMA = """
CREATE TABLE versions (
    id TEXT, digest BLOB, event INTEGER, PRIMARY KEY (id, digest)
) WITHOUT ROWID
"""


class History(NamedTuple):
    digests: list[bytes]
    # The event that the story was put in, before merges; 0 if it is unknown or deleted.
    event: int


class Ledger(ScratchDatabase):
    def __init__(self) -> None:
        super().__init__(_SCHEMA)

    def history(self, story_id: str) -> History:
        query = "SELECT digest, event FROM versions WHERE id = ?"
        versions = self._execute(query, (story_id,))
        return History([digest for digest, _ in versions], max((e for _, e in versions), default=0))

    def record(self, story_id: str, digest: bytes, event: int) -> None:
        query = "INSERT OR REPLACE INTO versions VALUES (?, ?, ?)"
        self._execute(query, (story_id, digest, event))

    def reassign(self, story_id: str, event: int) -> None:
        self._execute("UPDATE versions SET event = ? WHERE id = ?", (event, story_id))
