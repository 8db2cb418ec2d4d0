"""The catalog as a server keeps it: on disk, with the stories' text, an index and the changes."""

from collections.abc import Sequence
from pathlib import Path

from newsloom.analysed import Analysed
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.changes import ChangeWriter
from newsloom.catalog.database import connect, insert, transaction
from newsloom.catalog.index import SearchIndex
from newsloom.catalog.index_entries import entries_of
from newsloom.decisions import Track, Update

# Erased rows are dropped only this far behind the first live one, so that no live row is moved.
_MARGIN = 1024


class ServerCatalog(Catalog):
    """The one writer of its file. Any number of other connections may read it meanwhile."""

    def __init__(self, path: Path) -> None:
        super().__init__(connect(path))
        # A power cut may lose the last transactions, which the log then supplies again.
        self.connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA wal_autocheckpoint = 4096"
        )
        # Each story touches a random page of the index of ids.
        self.connection.execute("PRAGMA cache_size = 2048")
        self._index = SearchIndex(self.connection)
        self._entries: dict[int, bytes] = {}
        self._changes: ChangeWriter | None = None
        self._erased = False
        self._empty_journal()

    def progress(self) -> tuple[int, int]:
        """The sequence and position of the last message that was recorded."""
        sequence, position = self.connection.execute(
            "SELECT sequence, position FROM progress"
        ).fetchone()
        return sequence, position

    def record(self, updates: Sequence[Update], sequence: int, position: int) -> None:
        """Record one message of the log, wholly or not at all. A deletion is complete on return."""
        if sequence > self.progress()[0]:
            self._entries.clear()
            # If the transaction fails, what the writer remembers of it must go too.
            changes, self._changes = self._changes or ChangeWriter(self.connection), None
            with transaction(self.connection):
                changes.write(updates, sequence)
                self._apply(updates)
                self._index.update(self._entries)
                if self._erased:
                    self._reclaim()
                self.connection.execute(
                    "UPDATE progress SET sequence = ?, position = ?", (sequence, position)
                )
            self._changes = changes
        if self._erased:
            self._empty_journal()
            self._erased = False

    def _add(self, updates: Sequence[Update]) -> None:
        stories, matches = {}, []
        for update in updates:
            if (analysed := update.events.analysed) and (placement := update.events.placement):
                stories[placement.number] = analysed
                matches += [(name, placement.number) for name, _ in update.topics.tracked]
        self._entries |= entries_of(stories)
        insert(self.connection, "OR IGNORE INTO matches", matches)
        super()._add(updates)

    def _revise(self, analysed: Analysed) -> None:
        self._reindex(analysed.story.id, analysed)
        super()._revise(analysed)

    def _delete(self, story_id: str) -> None:
        self._reindex(story_id, None)
        super()._delete(story_id)

    def _track(self, track: Track) -> None:
        super()._track(track)
        if not track.example_ids:
            self.connection.execute("DELETE FROM matches WHERE name = ?", (track.name,))

    def _text(self, analysed: Analysed) -> bytes:
        return analysed.story.text.encode()

    def _reindex(self, story_id: str, analysed: Analysed | None) -> None:
        if number := self._number(story_id):
            self._entries |= entries_of({number: analysed}) if analysed else {number: b""}
            self._erased = True

    def _reclaim(self) -> None:
        """Free the room of the oldest content, once a retention period has erased it."""
        self.connection.execute(
            "DELETE FROM contents WHERE key < (SELECT key FROM contents"
            " WHERE substr(card, 1, 1) != x'00' ORDER BY key LIMIT 1) - ?",
            (_MARGIN,),
        )

    def _empty_journal(self) -> None:
        """The write-ahead log holds old copies of pages. Emptying it waits for its readers."""
        while self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            pass
