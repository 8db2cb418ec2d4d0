"""An inverted index of every token of every story, with its position, in SQLite.

Contents, the versions of stories, fill a segment, which is then sealed: its tokens are sorted into
buckets by their stem. The open segment is scanned. A bucket's row never moves or changes its size,
so a story's tokens are erased by overwriting, as its text is. FTS5 would keep them in the file
until the whole index was next merged.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import Columns
from newsloom.catalog.database import insert, listed
from newsloom.catalog.numbering import Ids, Mask, appended, distinct, run_starts, spans
from newsloom.catalog.tokens import (
    AFTER_BREAK,
    ALL_FLAGS,
    ENDING_BITS,
    ENDINGS,
    FLAG_BITS,
    Keys,
    Tokens,
)

# From the top, an entry holds the key of the content, the position and the flags.
Entries = NDArray[np.int64]
# For each story's row, how well it matches: under 1, and 0 if it does not.
Weights = NDArray[np.float32]

SCHEMA = """
-- Keyed, appended and erased as `contents` is.
CREATE TABLE IF NOT EXISTS story_tokens (key INTEGER PRIMARY KEY, keys BLOB, flags BLOB);
CREATE TRIGGER IF NOT EXISTS erase_tokens AFTER UPDATE OF content ON stories BEGIN
    UPDATE story_tokens SET keys = zeroblob(length(keys)), flags = zeroblob(length(flags))
    WHERE key = old.content;
END;

-- A segment goes by its first content. The last one is open.
CREATE TABLE IF NOT EXISTS segments (first INTEGER PRIMARY KEY, tokens INTEGER NOT NULL);
INSERT INTO segments SELECT 0, 0 WHERE NOT EXISTS (SELECT 1 FROM segments);

-- `place` is the segment above the bucket. `runs` has each key with the number of its entries.
CREATE TABLE IF NOT EXISTS postings (place INTEGER PRIMARY KEY, runs BLOB, entries BLOB);
"""

_RUN = np.dtype([("key", "<i8"), ("size", "<u4")])
# On disk, an entry counts contents from the segment's first.
_ENTRY = np.dtype([("low", "<u4"), ("high", "u1")])
_POSITION_BITS = 18
_CONTENT_SHIFT = _POSITION_BITS + FLAG_BITS
_LAST_POSITION = (1 << _POSITION_BITS) - 1
_BUCKET_BITS = 12
_BUCKETS = (1 << _BUCKET_BITS) - 1
# These bound the memory of sealing a segment, and the time of scanning the open one.
SEGMENT_STORIES = 1 << 15
_SEGMENT_TOKENS = 1 << 21
# Enough to number the tokens of a segment, whose last story may be of the greatest length.
_ORDER_BITS = 22
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# An occurrence this far into a story counts for half as much as one that opens the title.
_HALF_WEIGHT = 30
_SAMPLED = 4

# A segment, and the `runs` and `entries` of one of its buckets.
_Bucket = tuple[int, bytes, bytes]


class _Occurrences(NamedTuple):
    keys: Keys
    entries: Entries


class IndexWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, contents: Sequence[int], tokens: Sequence[Tokens]) -> None:
        """Contents that were just appended."""
        rows = [
            (content, keys.tobytes(), flags.tobytes())
            for content, (keys, flags) in zip(contents, tokens, strict=True)
        ]
        insert(self._connection, "INTO story_tokens", rows)
        first, count = _open_segment(self._connection)
        for content, _, flags in rows:
            if count >= _SEGMENT_TOKENS or content - first >= SEGMENT_STORIES:
                self._seal(first, content)
                first, count = content, 0
            count += len(flags)
        self._connection.execute("UPDATE segments SET tokens = ? WHERE first = ?", (count, first))

    def keys(self, content: int) -> Keys:
        query = "SELECT keys FROM story_tokens WHERE key = ?"
        return np.frombuffer(self._connection.execute(query, (content,)).fetchone()[0], np.int64)

    def erase(self, contents: Mapping[int, Keys]) -> None:
        """Take contents out of the sealed segments, given the keys that they had."""
        firsts = _segments(self._connection)
        by_segment: dict[int, list[int]] = {}
        for content in contents:
            by_segment.setdefault(firsts[bisect_right(firsts, content) - 1], []).append(content)
        by_segment.pop(firsts[-1], None)
        for first, erased in by_segment.items():
            keys = np.concatenate([contents[content] for content in erased])
            self._rewrite(first, distinct(_bucket_of(keys)).tolist(), erased)

    def drop(self, before: int) -> None:
        """Free the room of the contents before this one, which are all erased."""
        database = self._connection
        database.execute("DELETE FROM story_tokens WHERE key < ?", (before,))
        firsts = _segments(database)
        # One empty segment stays, so that no row with entries is moved.
        if (kept := bisect_right(firsts, before) - 2) > 0:
            database.execute("DELETE FROM segments WHERE first < ?", (firsts[kept],))
            database.execute(
                "DELETE FROM postings WHERE place < ?", (firsts[kept] << _BUCKET_BITS,)
            )

    def _seal(self, first: int, end: int) -> None:
        keys, entries = _of_contents(self._connection, first, end)
        # By bucket, by a short hash of the key, and as they came: far quicker than an `argsort`.
        # Two keys that have the same hash merely take more runs.
        order = (keys.view(np.uint64) * _MIXER >> 1 + _BUCKET_BITS + _ORDER_BITS).view(np.int64)
        order |= _bucket_of(keys) << 63 - _BUCKET_BITS - _ORDER_BITS
        order <<= _ORDER_BITS
        order |= np.arange(len(keys))
        order.sort()
        order &= (1 << _ORDER_BITS) - 1
        buckets = _pack(first, keys.take(order), entries.take(order))
        rows = [(first << _BUCKET_BITS | bucket, *packed) for bucket, packed in buckets.items()]
        insert(self._connection, "INTO postings", rows)
        self._connection.execute("INSERT INTO segments VALUES (?, 0)", (end,))

    def _rewrite(self, first: int, buckets: list[int], erased: list[int]) -> None:
        old = dict(_read(self._connection, [first], buckets))
        keys, entries = _unpack(list(old.values()))
        kept = ~np.isin(entries >> _CONTENT_SHIFT, erased)
        new = _pack(first, keys[kept], entries[kept])
        rows = []
        for bucket, (_, old_runs, old_entries) in old.items():
            runs, packed = new.get(bucket, (b"", b""))
            padded = runs.ljust(len(old_runs), b"\0"), packed.ljust(len(old_entries), b"\0")
            rows.append((*padded, first << _BUCKET_BITS | bucket))
        self._connection.executemany(
            "UPDATE postings SET runs = ?, entries = ? WHERE place = ?", rows
        )


class OpenSegment:
    """The latest contents, which have no postings yet, in memory. Some may since be erased."""

    def __init__(self) -> None:
        self._start(0)

    def _start(self, first: int) -> None:
        self._first = self._end = first
        self._keys: Keys = np.zeros(0, np.int64)
        self._entries: Entries = np.zeros(0, np.int64)
        # A quarter of each key is that much quicker to scan.
        self._digests: NDArray[np.uint16] = np.zeros(0, np.uint16)

    def refresh(self, connection: sqlite3.Connection) -> None:
        first, _ = _open_segment(connection)
        if first != self._first:
            self._start(first)
        (end,) = connection.execute("SELECT ifnull(max(key), 0) + 1 FROM story_tokens").fetchone()
        keys, entries = _of_contents(connection, self._end, end)
        self._keys, self._entries = appended(self._keys, keys), appended(self._entries, entries)
        self._digests = appended(self._digests, (keys >> ENDING_BITS).astype(np.uint16))
        self._end = end

    def find(self, keys: Keys, judged: int) -> _Occurrences:
        """Those that have one of these keys, by the `judged` bits."""
        digests = (keys >> ENDING_BITS).astype(np.uint16)
        if len(keys) == 1:
            near = np.flatnonzero(self._digests == digests.item())
        else:
            wanted = np.bincount(digests, minlength=1 << 16) > 0
            near = np.flatnonzero(wanted.take(self._digests))
        found = near[np.isin(self._keys[near] & judged, keys & judged, kind="sort")]
        return _Occurrences(self._keys[found], self._entries[found])


class IndexReader:
    """For one search. It keeps the postings that it has read."""

    def __init__(
        self, connection: sqlite3.Connection, columns: Columns, latest: OpenSegment
    ) -> None:
        self._connection = connection
        self._columns = columns
        self._latest = latest
        self._sealed = _segments(connection)[:-1]
        self._postings: dict[int, Entries] = {}

    def stem(self, key: int) -> Weights:
        """The stories that have this word in any inflection."""
        return self._weights(self._find([key], self._sealed, ~ENDINGS).entries)

    def phrase(self, tokens: Tokens, case: int = 0, among: Mask | None = None) -> Weights:
        """The stories that have these very tokens in a row, the first with the flags of `case`."""
        keys = tokens.keys.tolist()
        # The flags that count for each token. The text may have a break only where the phrase has.
        judged = [case, *(AFTER_BREAK & ~flags for flags in tokens.flags[1:].tolist())]
        rarest_first = sorted(
            range(len(keys)), key=lambda at: len(keys) > 1 and self._frequency(keys[at])
        )
        # Where the phrase may start. Few places are left after the rarest token.
        starts: Entries = np.zeros(0, np.int64)
        for at in rarest_first:
            step, wanted = at << FLAG_BITS, 0 if at else case
            if at == rarest_first[0]:
                entries = self._entries(keys[at])
                fits = entries & judged[at] == wanted
                fits &= True if among is None else among.take(self._rows(entries))
                starts = (entries[fits] & ~ALL_FLAGS) - step
            elif len(starts) and len(entries := self._entries(keys[at], starts + step)):
                found = entries.take(entries.searchsorted(starts + step), mode="clip")
                starts = starts[found & (~ALL_FLAGS | judged[at]) == starts + step | wanted]
            else:
                starts = starts[:0]
        return self._weights(starts)

    def chinese_words(self, shares: Mapping[int, float]) -> Weights:
        """The stories that have any of these words, by key, each counting for its share."""
        wanted = sorted(shares)
        keys, entries = self._find(wanted, self._sealed)
        share = np.array([shares[key] for key in wanted]).take(np.searchsorted(wanted, keys))
        return self._saturated(entries, share * ((entries & ALL_FLAGS) + 1) / (ALL_FLAGS + 1))

    def share_capitalised(self, key: int, case: int) -> float:
        """How often a word is written with these flags; 1 if it is never written."""
        entries = self._entries(key)
        entries = entries[self._rows(entries) > 0]
        return float(np.mean(entries & case == case)) if len(entries) else 1

    def _frequency(self, key: int) -> int:
        """In a few segments, which tells a rare token from a common one."""
        sample = self._sealed[:: len(self._sealed) // _SAMPLED + 1]
        buckets = _read(self._connection, sample, [_bucket_of(np.array([key])).item()])
        return sum(len(entries) for _, (_, _, entries) in buckets)

    def _entries(self, key: int, near: Entries | None = None) -> Entries:
        """In ascending order. It may leave out those of segments that hold none of `near`."""
        if key in self._postings:
            return self._postings[key]
        if near is None:
            self._postings[key] = self._find([key], self._sealed).entries
            return self._postings[key]
        bounds = near.searchsorted(np.array(self._sealed, np.int64) << _CONTENT_SHIFT)
        held = np.flatnonzero(np.diff(bounds, append=len(near)))
        return self._find([key], [self._sealed[at] for at in held]).entries

    def _find(self, wanted: list[int], segments: list[int], judged: int = -1) -> _Occurrences:
        """In these segments and in the open one."""
        keys = np.array(wanted, np.int64)
        buckets = _read(self._connection, segments, distinct(_bucket_of(keys)).tolist())
        sealed = _unpack([row for _, row in buckets], keys & judged, judged)
        return _Occurrences(*map(np.append, sealed, self._latest.find(keys, judged)))

    def _rows(self, entries: Entries) -> Ids:
        """0 for an entry of what has been erased."""
        owners = self._columns.owners
        places = (entries >> _CONTENT_SHIFT) - self._columns.content_base
        return owners.take(places, mode="clip") * (places < len(owners))

    def _weights(self, entries: Entries) -> Weights:
        positions = (entries >> FLAG_BITS & _LAST_POSITION).astype(np.float32)
        return self._saturated(entries, _HALF_WEIGHT / (_HALF_WEIGHT + positions))

    def _saturated(self, entries: Entries, weights: NDArray[np.floating]) -> Weights:
        rows, totals = self._rows(entries), np.zeros(len(self._columns), np.float32)
        np.add.at(totals, rows, weights.astype(np.float32))
        totals[0] = 0
        found = totals.take(rows)
        totals[rows] = found / (found + 1)
        return totals


def _bucket_of(keys: Keys) -> Ids:
    return keys >> ENDING_BITS & _BUCKETS


def _segments(connection: sqlite3.Connection) -> list[int]:
    return [first for (first,) in connection.execute("SELECT first FROM segments")]


def _open_segment(connection: sqlite3.Connection) -> tuple[int, int]:
    """Its first content, and how many tokens it has been given."""
    first, tokens = connection.execute("SELECT max(first), tokens FROM segments").fetchone()
    return first, tokens


def _read(
    connection: sqlite3.Connection, segments: list[int], buckets: list[int]
) -> Iterable[tuple[int, _Bucket]]:
    places = [first << _BUCKET_BITS | bucket for first in segments for bucket in buckets]
    query = "SELECT place, runs, entries FROM json_each(?) CROSS JOIN postings ON place = value"
    for place, runs, entries in connection.execute(query, listed(places)):
        yield place & _BUCKETS, (place >> _BUCKET_BITS, runs, entries)


def _pack(first: int, keys: Keys, entries: Entries) -> dict[int, tuple[bytes, bytes]]:
    """The `runs` and `entries` of each bucket, from occurrences that are in order of bucket."""
    starts = run_starts(keys)
    runs, stored = np.empty(len(starts), _RUN), np.empty(len(entries), _ENTRY)
    runs["key"], runs["size"] = keys[starts], np.diff(starts, append=len(keys))
    entries = entries - (first << _CONTENT_SHIFT)
    stored["low"], stored["high"] = entries, entries >> 32
    buckets = _bucket_of(keys[starts])
    cuts = run_starts(buckets)
    bounds = zip([*cuts.tolist(), len(runs)], [*starts[cuts].tolist(), len(keys)], strict=True)
    return {
        bucket: (runs[run:next_run].tobytes(), stored[start:end].tobytes())
        for bucket, ((run, start), (next_run, end)) in zip(
            buckets[cuts].tolist(), pairwise(bounds), strict=True
        )
    }


def _unpack(buckets: list[_Bucket], wanted: Keys | None = None, judged: int = -1) -> _Occurrences:
    """All that they hold, or that whose keys are wanted, by the `judged` bits."""
    runs = np.frombuffer(b"".join([packed for _, packed, _ in buckets]), _RUN)
    counts = np.array([len(packed) // _RUN.itemsize for _, packed, _ in buckets], np.int64)
    bucket = np.arange(len(buckets)).repeat(counts)
    sizes = runs["size"].astype(np.int64)
    starts = sizes.cumsum() - sizes
    starts -= starts[counts.cumsum() - counts].repeat(counts)
    chosen = sizes > 0
    if wanted is not None:
        chosen &= np.isin(runs["key"] & judged, wanted, kind="sort")
    # Neighbouring runs are cut out together.
    pieces = run_starts((~chosen).cumsum()[chosen] + bucket[chosen])
    bucket, sizes = bucket[chosen], sizes[chosen]
    starts = starts[chosen][pieces] * _ENTRY.itemsize
    ends = starts + np.add.reduceat(sizes, pieces) * _ENTRY.itemsize
    cuts = zip(bucket[pieces].tolist(), starts.tolist(), ends.tolist(), strict=True)
    packed = b"".join([buckets[at][2][start:end] for at, start, end in cuts])
    stored = np.frombuffer(packed, _ENTRY)
    firsts = np.array([first << _CONTENT_SHIFT for first, _, _ in buckets], np.int64)
    entries = stored["high"].astype(np.int64) << 32
    entries += stored["low"]
    entries += firsts[bucket].repeat(sizes)
    return _Occurrences(runs["key"][chosen].repeat(sizes), entries)


def _of_contents(connection: sqlite3.Connection, first: int, end: int) -> _Occurrences:
    query = "SELECT key, keys, flags FROM story_tokens WHERE key >= ? AND key < ?"
    # No token has the key 0, which is what erasing leaves.
    rows = [row for row in connection.execute(query, (first, end)) if any(row[1][:8])]
    contents, keys, flags = zip((first, b"", b""), *rows, strict=True)
    sizes = np.array(list(map(len, flags)))
    entries = np.minimum(spans(np.zeros_like(sizes), sizes), _LAST_POSITION)
    entries <<= FLAG_BITS
    entries |= (np.array(contents, np.int64) << _CONTENT_SHIFT).repeat(sizes)
    entries |= np.frombuffer(b"".join(flags), np.uint8)
    return _Occurrences(np.frombuffer(b"".join(keys), np.int64), entries)
