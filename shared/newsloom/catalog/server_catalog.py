"""The catalog as a server keeps it: on disk, with the stories' text, an index and the changes."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from newsloom.analysed import Analysed
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.changes import ChangeWriter
from newsloom.catalog.columns import Columns
from newsloom.catalog.database import connect, insert, transaction
from newsloom.catalog.filters import tracked_filter
from newsloom.catalog.index import IndexWriter
from newsloom.catalog.names import pack_names
from newsloom.catalog.tokens import NO_TOKENS, Tokens, tokens_of_stories
from newsloom.decisions import Level, Track, Update, Watch

# Erased rows are dropped only this far behind the first live one, so that no live row is moved.
_MARGIN = 1024

_SCHEMA = """
BEGIN;
-- A story that was not flagged was in an example's topic when tracking began.
CREATE TABLE IF NOT EXISTS matches (
    name TEXT, story INTEGER, flagged INTEGER, PRIMARY KEY (name, story)
) WITHOUT ROWID;

-- `seen` is the number of the last story when it was last saved.
CREATE TABLE IF NOT EXISTS watches (name TEXT UNIQUE, filter TEXT, seen INTEGER);

-- Keyed, appended and erased as `contents` is. It lies apart so that it can be read quickly.
CREATE TABLE IF NOT EXISTS story_names (key INTEGER PRIMARY KEY, names BLOB NOT NULL);
CREATE TRIGGER IF NOT EXISTS erase_names AFTER UPDATE OF content ON stories BEGIN
    UPDATE story_names SET names = zeroblob(length(names)) WHERE key = old.content;
END;

CREATE TABLE IF NOT EXISTS story_tokens (story INTEGER PRIMARY KEY, keys BLOB, flags BLOB);
CREATE TABLE IF NOT EXISTS segments (first INTEGER PRIMARY KEY, tokens INTEGER NOT NULL);
INSERT OR IGNORE INTO segments VALUES (0, 0);
CREATE TABLE IF NOT EXISTS postings (segment INTEGER, key INTEGER, entries BLOB);
CREATE INDEX IF NOT EXISTS postings_by_key ON postings (segment, key);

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
        self._index = IndexWriter(self.connection)
        self._replaced: dict[int, Tokens] = {}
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
            self._replaced.clear()
            # If the transaction fails, what the writer remembers of it must go too.
            changes, self._changes = self._changes or ChangeWriter(self.connection), None
            with transaction(self.connection):
                changes.write(updates, sequence)
                self._apply(updates)
                if self._replaced:
                    self._index.replace(self._replaced)
                    self._reclaim()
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
        stories, matches = {}, []
        for update in updates:
            if (analysed := update.events.analysed) and (placement := update.events.placement):
                stories[placement.number] = analysed
                matches += [(name, placement.number, True) for name, _ in update.topics.tracked]
        self._index.add(dict(zip(stories, tokens_of_stories(list(stories.values())), strict=True)))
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
        columns = Columns()
        columns.refresh(self.connection)
        topics = columns.topic[list(map(self._number, story_ids))]
        return list(columns.members(Level.TOPIC, topics).tolist())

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
        names = [pack_names(story.names) for story in stories]
        insert(self.connection, "INTO story_names", list(zip(keys, names, strict=True)))
        return keys

    def _text(self, analysed: Analysed) -> bytes:
        return analysed.story.text.encode()

    def _reindex(self, story_id: str, analysed: Analysed | None) -> None:
        if number := self._number(story_id):
            self._replaced[number] = tokens_of_stories([analysed])[0] if analysed else NO_TOKENS
            self._erased = True

    def _reclaim(self) -> None:
        """Free the room of the oldest content, once a retention period has erased it."""
        first_live = "SELECT key FROM contents WHERE substr(card, 1, 1) != x'00' ORDER BY key"
        if first := self.connection.execute(f"{first_live} LIMIT 1").fetchone():
            for table in ("contents", "story_names"):
                self.connection.execute(f"DELETE FROM {table} WHERE key < ?", (first[0] - _MARGIN,))

    def _empty_journal(self) -> None:
        """The write-ahead log holds old copies of pages. Emptying it waits for its readers."""
        while self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            pass
