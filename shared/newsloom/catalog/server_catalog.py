"""The catalog as a server keeps it: on disk, with the stories' text, an index and the changes."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from newsloom.analysed import Analysed
from newsloom.catalog import index
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.changes import PLACE_BITS, ChangeWriter
from newsloom.catalog.columns import Columns
from newsloom.catalog.database import connect, insert, transaction
from newsloom.catalog.filters import tracked_filter
from newsloom.catalog.names import pack_names
from newsloom.catalog.tokens import Keys, tokens_of_stories
from newsloom.decisions import Delete, Track, Update, Watch

# Erased rows are dropped only this far behind the first live one, so that no live row is moved.
_MARGIN = 1024

_SCHEMA = f"""
BEGIN;
-- A story that was not flagged was in an example's topic when tracking began.
CREATE TABLE IF NOT EXISTS matches (
    name TEXT, story INTEGER, flagged INTEGER, PRIMARY KEY (name, story)
) WITHOUT ROWID;

-- `seen` is the number of the last story when it was last saved.
CREATE TABLE IF NOT EXISTS watches (name TEXT UNIQUE, filter TEXT, seen INTEGER);

-- Keyed, appended and erased as `contents` is. It lies apart so that it can be read quickly.
-- `sequence` is that of the message which brought the content.
CREATE TABLE IF NOT EXISTS story_names (key INTEGER PRIMARY KEY, sequence INTEGER, names BLOB);
CREATE TRIGGER IF NOT EXISTS erase_names AFTER UPDATE OF content ON stories BEGIN
    UPDATE story_names SET names = zeroblob(length(names)) WHERE key = old.content;
END;

{index.SCHEMA}
CREATE TABLE IF NOT EXISTS changes (
    cursor INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    story INTEGER NOT NULL,
    story_id TEXT NOT NULL,
    event INTEGER NOT NULL,
    topic INTEGER NOT NULL,
    former INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS deletions ON changes (story_id) WHERE kind = 'story_deleted';

-- The last deletion of which no record is left, and the last change that was dropped.
CREATE TABLE IF NOT EXISTS forgotten (revision INTEGER, cursor INTEGER);
INSERT INTO forgotten SELECT 0, 0 WHERE NOT EXISTS (SELECT 1 FROM forgotten);
COMMIT;
"""


class ServerCatalog(Catalog):
    """The one writer of its file. Any number of other connections may read it meanwhile."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(connect(path))
        # A power cut may lose the last transactions, which the log then supplies again.
        self.connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA wal_autocheckpoint = 4096"
        )
        # Each story touches a random page of the index of ids.
        self.connection.execute("PRAGMA cache_size = 2048")
        self.connection.executescript(_SCHEMA)
        self._index = index.IndexWriter(self.connection)
        self._sequence = 0
        # The contents that the message has erased, with the keys that they had in the index.
        self._replaced: dict[int, Keys] = {}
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
            self._sequence, self._replaced = sequence, {}
            # If the transaction fails, what the writer remembers of it must go too.
            changes, self._changes = self._changes or ChangeWriter(self.connection), None
            with transaction(self.connection):
                changes.write(updates, sequence)
                self._apply(updates)
                if self._replaced:
                    self._index.erase(self._replaced)
                    self._reclaim(expiring=any(map(_is_expiry, updates)))
                self.connection.execute(
                    "UPDATE progress SET sequence = ?, position = ?", (sequence, position)
                )
            self._changes = changes
        if self._erased:
            self._empty_journal()
            self._erased = False

    def _apply(self, updates: Sequence[Update]) -> None:
        # Tracking reads the placements, which are written at the end of each run.
        for _, run in groupby(updates, lambda update: isinstance(update.events.edit, Track)):
            super()._apply(list(run))

    def _add(self, updates: Sequence[Update]) -> None:
        matches = [
            (name, placement.number, True)
            for update in updates
            for name, _ in update.topics.tracked
            if (placement := update.events.placement)
        ]
        insert(self.connection, "OR IGNORE INTO matches", matches)
        super()._add(updates)

    def _revise(self, analysed: Analysed) -> None:
        self._note_erased(analysed.story.id)
        super()._revise(analysed)

    def _delete(self, story_id: str) -> None:
        self._note_erased(story_id)
        super()._delete(story_id)

    def _track(self, track: Track) -> None:
        super()._track(track)
        database, name, wanted = self.connection, track.name, tracked_filter(track.name)
        if track.example_ids:
            database.execute("DELETE FROM matches WHERE name = ? AND NOT flagged", (name,))
            stored = [(name, story, False) for story in self._on_topics_of(track.example_ids)]
            insert(database, "OR IGNORE INTO matches", stored)
            self._watch(Watch(name, wanted))
        else:
            database.execute("DELETE FROM matches WHERE name = ?", (name,))
            database.execute("DELETE FROM watches WHERE name = ? AND filter = ?", (name, wanted))

    def _on_topics_of(self, story_ids: Sequence[str]) -> list[int]:
        columns = Columns(self.connection)
        examples = columns.rows.codes(list(map(self._number, story_ids)))
        members = columns.topics.members(columns.topics.ids_of(examples))
        return list(columns.rows.ids(members).tolist())

    def _watch(self, watch: Watch) -> None:
        if watch.filter:
            self.connection.execute(
                "INSERT INTO watches SELECT ?, ?, ifnull(max(number), 0) FROM stories WHERE true"
                " ON CONFLICT (name) DO UPDATE SET filter = excluded.filter, seen = excluded.seen",
                (watch.name, watch.filter),
            )
        else:
            self.connection.execute("DELETE FROM watches WHERE name = ?", (watch.name,))

    def _store(self, stories: Sequence[Analysed]) -> range:
        keys = super()._store(stories)
        names = [
            (key, self._sequence, pack_names(story.names))
            for key, story in zip(keys, stories, strict=True)
        ]
        insert(self.connection, "INTO story_names", names)
        self._index.add(keys, tokens_of_stories(stories))
        return keys

    def _text(self, analysed: Analysed) -> bytes:
        return analysed.story.text.encode()

    def _note_erased(self, story_id: str) -> None:
        query = "SELECT content FROM stories WHERE id = ?"
        for (content,) in self.connection.execute(query, (story_id,)).fetchall():
            self._replaced[content] = self._index.keys(content)
            self._erased = True

    def _reclaim(self, *, expiring: bool) -> None:
        """Free the room of all that came before the oldest content that is not erased.

        The changes go only under retention: otherwise watchers are promised all of them.
        """
        database = self.connection
        first_live = "SELECT min(key) FROM contents WHERE substr(card, 1, 1) != x'00'"
        horizon = database.execute(
            "SELECT key, sequence FROM story_names"
            f" WHERE key = ifnull(({first_live}), (SELECT max(key) FROM contents)) - {_MARGIN}"
        ).fetchone()
        if horizon:
            key, sequence = horizon
            for table in ("contents", "story_names"):
                database.execute(f"DELETE FROM {table} WHERE key < ?", (key,))
            self._index.drop(key)
            if expiring:
                self._forget(sequence << PLACE_BITS)

    def _forget(self, cursor: int) -> None:
        """Drop the changes before a cursor, and what is left of the stories that they deleted."""
        dropped = "changes WHERE cursor < ?1"
        deleted = f"(SELECT story FROM {dropped} AND +kind = 'story_deleted')"
        for statement in (
            f"UPDATE forgotten SET cursor = ifnull((SELECT max(cursor) FROM {dropped}), cursor),"
            f" revision = ifnull((SELECT max(revision) FROM stories WHERE number IN {deleted}),"
            " revision)",
            f"DELETE FROM matches WHERE name IN (SELECT name FROM tracked) AND story IN {deleted}",
            f"DELETE FROM stories WHERE number IN {deleted}",
            f"DELETE FROM {dropped}",
        ):
            self.connection.execute(statement, (cursor,))

    def _empty_journal(self) -> None:
        """The write-ahead log holds old copies of pages. Emptying it waits for its readers."""
        while self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            pass


def _is_expiry(update: Update) -> bool:
    return isinstance(edit := update.events.edit, Delete) and edit.expired
