"""An inverted index of terms and names, in SQLite.

Each full block of stories is dealt onto shelves by key, and the latest stories are scanned.
Unlike FTS5, it takes the term ids that the pipeline has already made, glosses included, and a
deleted story's entries are removed at once.
"""

import sqlite3
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import Ids
from newsloom.catalog.database import insert, listed
from newsloom.catalog.index_entries import BLOCK, key_in, parts, place_in, weight_in

# Finding a key takes a read from each block, and reads from the disk are what a search waits for.
# With as many shelves as stories, a shelf lies within one page.
_SHELVES = BLOCK


class SearchIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def update(self, entries: Mapping[int, bytes]) -> None:
        """Set the entries of stories, by number. A deleted story has none."""
        sealed = self._sealed()
        changed = [number for number in entries if number < sealed * BLOCK]
        for block in {number // BLOCK for number in changed}:
            self._reshelve(block, {n: entries[n] for n in changed if n // BLOCK == block})
        insert(self._connection, "OR REPLACE INTO story_entries", list(entries.items()))
        for block in range(sealed, max(entries, default=0) // BLOCK):
            self._shelve(block, np.arange(_SHELVES), self._of_block(block))

    def weights(self, keys: Iterable[int], size: int) -> dict[int, NDArray[np.float32]]:
        """For each key, its weight in each of `size` stories: from 0, for absent, to 1."""
        found = {key: np.zeros(size, np.float32) for key in keys}
        sealed = self._sealed()
        latest = self._of_block(sealed)
        wanted = np.zeros(_SHELVES, np.bool_)
        wanted[[key % _SHELVES for key in found]] = True
        latest = latest[wanted[_shelf(latest)]]
        for key, weights in found.items():
            shelved = self._shelved(np.arange(key % _SHELVES, sealed * _SHELVES, _SHELVES))
            entries = np.append(_joined(shelved), latest)
            hits = np.flatnonzero(key_in(entries) == key)
            ends = np.cumsum([len(shelf) // entries.itemsize for shelf in shelved])
            stories = ends.searchsorted(hits, "right") * BLOCK + place_in(entries[hits])
            # Two of a story's names may share a key.
            np.maximum.at(weights, stories, weight_in(entries[hits]))
        return found

    def _sealed(self) -> int:
        """How many blocks are on shelves."""
        (last,) = self._connection.execute("SELECT ifnull(max(shelf), -1) FROM postings").fetchone()
        return int(last + 1) // _SHELVES

    def _of_block(self, block: int) -> Ids:
        bounds = block * BLOCK, (block + 1) * BLOCK
        return _joined(self._read("story_entries WHERE story >= ? AND story < ?", bounds))

    def _shelved(self, shelves: Ids) -> list[bytes]:
        source = "json_each(?) CROSS JOIN postings ON shelf = value"
        return self._read(source, listed(shelves.tolist()))

    def _read(self, source: str, parameters: tuple[object, ...]) -> list[bytes]:
        rows = self._connection.execute(f"SELECT entries FROM {source}", parameters)
        return [entries for (entries,) in rows]

    def _reshelve(self, block: int, stories: Mapping[int, bytes]) -> None:
        """Rewrite the shelves that these stories of a sealed block were on, or now belong on."""
        source = "json_each(?) CROSS JOIN story_entries ON story = value"
        old, new = _joined(self._read(source, listed(list(stories)))), _joined(stories.values())
        shelves = np.unique(_shelf(np.append(old, new))).astype(np.int64)
        entries = _joined(self._shelved(block * _SHELVES + shelves))
        others = entries[~np.isin(place_in(entries), [number % BLOCK for number in stories])]
        self._shelve(block, shelves, np.append(others, new))

    def _shelve(self, block: int, shelves: Ids, entries: Ids) -> None:
        """Replace some shelves, given in ascending order, with all of their entries."""
        shelf = _shelf(entries)
        bounds = np.append(0, np.bincount(shelf, minlength=_SHELVES)[shelves].cumsum())
        dealt = parts(entries[shelf.argsort(kind="stable")], bounds)
        rows = zip((block * _SHELVES + shelves).tolist(), dealt, strict=True)
        insert(self._connection, "OR REPLACE INTO postings", list(rows))


def _shelf(entries: Ids) -> NDArray[np.uint16]:
    return entries.astype(np.uint16) & np.uint16(_SHELVES - 1)


def _joined(packed: Iterable[bytes]) -> Ids:
    return np.frombuffer(b"".join(packed), np.int64)
