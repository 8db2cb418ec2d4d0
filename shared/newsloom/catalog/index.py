"""An inverted index of every token of every story, with its position, in SQLite.

Stories fill a segment, which is then sealed: its tokens are sorted into a row for each key. The
open segment is scanned. FTS5 would keep a deleted story's words in the file until the whole index
was next merged; here the file never holds a word, and the story's entries go at once.
"""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import Ids
from newsloom.catalog.database import insert, listed
from newsloom.catalog.tokens import (
    AFTER_BREAK,
    ALL_FLAGS,
    ENDING_BITS,
    ENDINGS,
    FLAG_BITS,
    Keys,
    Tokens,
)

# From the top, an entry holds the story's place in its segment, the position and the flags.
Entries = NDArray[np.uint32]
# For each story number, how well it matches: under 1, and 0 if it does not.
Weights = NDArray[np.float32]

_ENTRY_BYTES = 4
_POSITION_BITS = 18
_PLACE_SHIFT = _POSITION_BITS + FLAG_BITS
_LAST_POSITION = (1 << _POSITION_BITS) - 1
SEGMENT_STORIES = 1 << 32 - _PLACE_SHIFT
# This bounds the memory of sealing a segment, and the time of scanning the open one.
_SEGMENT_TOKENS = 1 << 21
# An occurrence this far into a story counts for half as much as one that opens the title.
_HALF_WEIGHT = 30
_SAMPLED = 4
_NO_FLAGS = ~np.uint32(ALL_FLAGS)
_NO_ENTRIES = np.zeros(0, np.uint32)


class _Occurrences(NamedTuple):
    keys: Keys
    entries: Entries


class IndexWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, stories: Mapping[int, Tokens]) -> None:
        """New stories, by number, in ascending order."""
        self._store(stories)
        first, count = _open_segment(self._connection)
        for number, tokens in stories.items():
            if count >= _SEGMENT_TOKENS or number - first >= SEGMENT_STORIES:
                self._write(first, _of_stories(self._connection, first, range(first, number)))
                self._connection.execute("INSERT INTO segments VALUES (?, 0)", (number,))
                first, count = number, 0
            count += len(tokens.keys)
        self._connection.execute("UPDATE segments SET tokens = ? WHERE first = ?", (count, first))

    def replace(self, stories: Mapping[int, Tokens]) -> None:
        """Stories that were added before. A deleted one has no tokens."""
        firsts = [first for (first,) in self._connection.execute("SELECT first FROM segments")]
        by_segment: dict[int, dict[int, Tokens]] = {}
        for number, tokens in stories.items():
            first = firsts[np.searchsorted(firsts, number, "right") - 1]
            by_segment.setdefault(first, {})[number] = tokens
        self._store(by_segment.pop(firsts[-1], {}))
        for first, changed in by_segment.items():
            self._rewrite(first, changed)

    def _rewrite(self, first: int, stories: Mapping[int, Tokens]) -> None:
        """Write again the rows of a sealed segment that these stories were in, or belong in."""
        old = _of_stories(self._connection, first, list(stories))
        self._store(stories)
        new = _of_stories(self._connection, first, list(stories))
        touched = "postings WHERE segment = ? AND key IN (SELECT value FROM json_each(?))"
        parameters = first, *listed(np.union1d(old.keys, new.keys).tolist())
        rows = self._connection.execute(
            f"SELECT key, entries FROM {touched}", parameters
        ).fetchall()
        self._connection.execute(f"DELETE FROM {touched}", parameters)
        entries = np.frombuffer(b"".join([packed for _, packed in rows]), np.uint32)
        sizes = [len(packed) // _ENTRY_BYTES for _, packed in rows]
        keys = np.array([key for key, _ in rows], np.int64).repeat(sizes)
        kept = ~np.isin(entries >> _PLACE_SHIFT, [number - first for number in stories])
        keys, entries = np.append(keys[kept], new.keys), np.append(entries[kept], new.entries)
        self._write(first, _Occurrences(keys, entries))

    def _store(self, stories: Mapping[int, Tokens]) -> None:
        rows = [
            (number, keys.tobytes(), flags.tobytes()) for number, (keys, flags) in stories.items()
        ]
        insert(self._connection, "OR REPLACE INTO story_tokens", rows)

    def _write(self, segment: int, occurrences: _Occurrences) -> None:
        if not len(occurrences.keys):
            return
        order = occurrences.keys.argsort()
        keys = occurrences.keys[order]
        bounds = np.r_[0, np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys)]
        distinct = keys[bounds[:-1]].tolist()
        # Two quick sorts take less time than one that is stable.
        ranked = (np.arange(len(distinct)) << 32).repeat(np.diff(bounds))
        ranked |= occurrences.entries[order]
        ranked.sort()
        packed, ends = ranked.astype(np.uint32).tobytes(), (bounds * _ENTRY_BYTES).tolist()
        parts = [packed[start:end] for start, end in pairwise(ends)]
        insert(self._connection, "INTO postings", list(zip(repeat(segment), distinct, parts)))


class OpenSegment:
    """The latest stories, which have no postings yet, in memory."""

    def __init__(self) -> None:
        self._revision = 0
        self._start(0)

    def _start(self, first: int) -> None:
        self.first = self._end = first
        self._keys: Keys = np.zeros(0, np.int64)
        self._entries: Entries = _NO_ENTRIES
        # A quarter of each key is that much quicker to scan.
        self._digests: NDArray[np.uint16] = np.zeros(0, np.uint16)

    def refresh(self, connection: sqlite3.Connection, revision: int, size: int) -> None:
        if revision == self._revision:
            return
        first, _ = _open_segment(connection)
        # The plus keeps SQLite to the index of revisions.
        edited = "SELECT 1 FROM stories WHERE revision > ? AND +number BETWEEN ? AND ? LIMIT 1"
        parameters = self._revision, first, self._end - 1
        if first != self.first or connection.execute(edited, parameters).fetchall():
            self._start(first)
        new = _of_stories(connection, first, range(self._end, size))
        self._keys = np.append(self._keys, new.keys)
        self._entries = np.append(self._entries, new.entries)
        self._digests = np.append(self._digests, (new.keys >> ENDING_BITS).astype(np.uint16))
        self._revision, self._end = revision, size

    def between(self, low: int, high: int) -> Entries:
        """The entries of some keys of one stem."""
        near = np.flatnonzero(self._digests == low >> ENDING_BITS & 0xFFFF)
        return self._entries[near[(self._keys[near] >= low) & (self._keys[near] <= high)]]

    def each(self, keys: list[int]) -> list[tuple[int, Entries]]:
        """The entries of many keys, in one scan."""
        wanted = np.zeros(1 << 16, np.bool_)
        wanted[[key >> ENDING_BITS & 0xFFFF for key in keys]] = True
        near = np.flatnonzero(wanted[self._digests])
        near_keys, entries = self._keys[near], self._entries[near]
        return [(key, entries[near_keys == key]) for key in keys]


class IndexReader:
    """For one search, of story numbers under `size`. It keeps the postings that it has read."""

    def __init__(self, connection: sqlite3.Connection, size: int, latest: OpenSegment) -> None:
        self._connection = connection
        self._size = size
        self._latest = latest
        self._segments = [first for (first,) in connection.execute("SELECT first FROM segments")]
        self._postings: dict[int, dict[int, Entries]] = {}

    def stem(self, key: int) -> Weights:
        """The stories that have this word in any inflection."""
        low, high = key & ~ENDINGS, key | ENDINGS
        rows = self._connection.execute(
            "SELECT first, entries FROM segments"
            " CROSS JOIN postings ON segment = first AND key BETWEEN ? AND ?",
            (low, high),
        )
        found = [(first, np.frombuffer(packed, np.uint32)) for first, packed in rows]
        return self._weights([*found, (self._latest.first, self._latest.between(low, high))])

    def phrase(
        self, tokens: Tokens, case: int = 0, among: NDArray[np.bool_] | None = None
    ) -> Weights:
        """The stories that have these very tokens in a row, the first with the flags of `case`."""
        keys = tokens.keys.tolist()
        # The flags that count for each token. The text may have a break only where the phrase has.
        judged = [case, *(AFTER_BREAK & ~flags for flags in tokens.flags[1:].tolist())]
        # Where the phrase may start, by segment. Few are left after the rarest token.
        starts: dict[int, Entries] | None = None
        for at in sorted(range(len(keys)), key=lambda at: self._frequency(keys[at])):
            step, wanted = np.uint32(at << FLAG_BITS), np.uint32(0 if at else case)
            postings = self._read(keys[at], self._segments if starts is None else list(starts))
            if starts is None:
                starts = self._candidates(postings, judged[at], wanted, step, among)
                continue
            mask, earlier, starts = _NO_FLAGS | np.uint32(judged[at]), starts, {}
            for segment, entries in postings:
                sought = earlier[segment] + step
                found = entries.take(entries.searchsorted(sought), mode="clip") & mask
                if len(places := earlier[segment][found == sought | wanted]):
                    starts[segment] = places
        return self._weights(list((starts or {}).items()))

    def chinese_words(self, shares: Mapping[int, float]) -> Weights:
        """The stories that have any of these words, by key, each counting for its share."""
        rows = self._connection.execute(
            "SELECT first, postings.key, entries FROM segments CROSS JOIN json_each(?)"
            " CROSS JOIN postings ON segment = first AND postings.key = value",
            listed(list(shares)),
        )
        found = [(first, key, np.frombuffer(packed, np.uint32)) for first, key, packed in rows]
        found += [(self._latest.first, *row) for row in self._latest.each(list(shares))]
        stories, entries = _joined([(first, entries) for first, _, entries in found])
        share = np.repeat([shares[key] for _, key, _ in found], [len(row[2]) for row in found])
        return self._saturated(stories, share * ((entries & ALL_FLAGS) + 1) / (ALL_FLAGS + 1))

    def share_capitalised(self, key: int, case: int) -> float:
        """How often a word is written with these flags; 1 if it is never written."""
        _, entries = _joined(self._read(key, self._segments))
        return float(np.mean(entries & case == case)) if len(entries) else 1

    def _candidates(
        self,
        postings: list[tuple[int, Entries]],
        judged: int,
        wanted: np.uint32,
        step: np.uint32,
        among: NDArray[np.bool_] | None,
    ) -> dict[int, Entries]:
        """By segment, the places that lie `step` before a token which has the wanted flags."""
        stories, entries = _joined(postings)
        fits = entries & judged == wanted
        kept = np.flatnonzero(fits if among is None else fits & among[stories])
        places = (entries[kept] & _NO_FLAGS) - step
        bounds = kept.searchsorted(np.cumsum([0, *(len(part) for _, part in postings)])).tolist()
        spans = zip(postings, pairwise(bounds), strict=True)
        return {segment: places[start:end] for (segment, _), (start, end) in spans if start < end}

    def _frequency(self, key: int) -> int:
        """In a few segments, which tells a rare token from a common one."""
        sample = self._segments[:: len(self._segments) // _SAMPLED + 1]
        return sum(len(entries) for _, entries in self._read(key, sample))

    def _read(self, key: int, segments: list[int]) -> list[tuple[int, Entries]]:
        """A key's entries in those of the segments that have any."""
        known = self._postings.setdefault(key, {})
        if unread := [segment for segment in segments if segment not in known]:
            known |= dict.fromkeys(unread, _NO_ENTRIES)
            rows = self._connection.execute(
                "SELECT segment, entries FROM json_each(?)"
                " CROSS JOIN postings ON segment = value AND postings.key = ?",
                (*listed(unread), key),
            )
            known |= {segment: np.frombuffer(packed, np.uint32) for segment, packed in rows}
            if self._latest.first in unread:
                known[self._latest.first] = self._latest.between(key, key)
        return [(segment, known[segment]) for segment in segments if len(known[segment])]

    def _weights(self, found: list[tuple[int, Entries]]) -> Weights:
        stories, entries = _joined(found)
        positions = (entries >> FLAG_BITS & _LAST_POSITION).astype(np.float32)
        return self._saturated(stories, _HALF_WEIGHT / (_HALF_WEIGHT + positions))

    def _saturated(self, stories: Ids, weights: NDArray[np.floating]) -> Weights:
        totals = np.bincount(stories, weights, self._size).astype(np.float32)
        return totals / (totals + 1)


def _joined(found: Iterable[tuple[int, Entries]]) -> tuple[Ids, Entries]:
    """The story number of each entry, and the entries."""
    firsts, parts = zip((0, _NO_ENTRIES), *found, strict=True)
    entries = np.concatenate(parts)
    stories = np.repeat(firsts, list(map(len, parts)))
    stories += entries >> _PLACE_SHIFT
    return stories, entries


def _open_segment(connection: sqlite3.Connection) -> tuple[int, int]:
    """Its first story number, and how many tokens it has been given."""
    first, tokens = connection.execute("SELECT max(first), tokens FROM segments").fetchone()
    return first, tokens


def _of_stories(connection: sqlite3.Connection, first: int, numbers: Sequence[int]) -> _Occurrences:
    """The tokens of some stories of the segment that starts at `first`."""
    rows = connection.execute(
        "SELECT story, keys, flags FROM json_each(?) CROSS JOIN story_tokens ON story = value",
        listed(list(numbers)),
    )
    stories, keys, flags = zip((first, b"", b""), *rows, strict=True)
    sizes = np.array(list(map(len, flags)))
    entries = np.arange(sizes.sum(), dtype=np.uint32)
    entries -= (sizes.cumsum() - sizes).astype(np.uint32).repeat(sizes)
    np.minimum(entries, _LAST_POSITION, out=entries)
    entries <<= FLAG_BITS
    entries |= (np.array(stories, np.int64) - first << _PLACE_SHIFT).astype(np.uint32).repeat(sizes)
    entries |= np.frombuffer(b"".join(flags), np.uint8)
    return _Occurrences(np.frombuffer(b"".join(keys), np.int64), entries)
