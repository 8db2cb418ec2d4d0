"""An inverted index of terms and names, in SQLite.

Each full block of stories is dealt onto shelves by key, and the latest stories are
scanned. Unlike FTS5, it takes the term ids that the pipeline has already made, glosses included,
and rewriting a block leaves no trace of a deleted story.
"""

import sqlite3
from array import array
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind
from newsloom.catalog.columns import Ids
from newsloom.catalog.database import listed
from newsloom.entities.forms import form_key

# From the top, an entry's bits hold a key, its weight, and the story's place in its block.
_KEY_BITS, _WEIGHT_BITS, _PLACE_BITS = 46, 6, 10
_SHELF_BITS = 8
BLOCK = 1 << _PLACE_BITS
_SHELVES = 1 << _SHELF_BITS
_MAX_WEIGHT = (1 << _WEIGHT_BITS) - 1
# A gloss that weighs this little beside the story's lightest Chinese word is an unlikely sense.
_FAINT = 0.25


def name_key(name: str) -> int:
    """The key of a name in any of its spellings, or of an entity's id. No term has such a key."""
    digest = blake2b(form_key(name).lower().encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> (64 - _KEY_BITS) | 1 << (_KEY_BITS - 1)


def keys_of(analysed: Analysed) -> bytes:
    vector = analysed.vector
    words = vector.kinds != Kind.PAIR.value
    if len(native := vector.weights[words & (vector.kinds >= Kind.NATIVE.value)]):
        words &= vector.weights >= _FAINT * native.min()
    weights = vector.weights[words]
    # A square root keeps faint terms apart from each other.
    scaled = (np.sqrt(weights / weights.max(initial=1e-9)) * _MAX_WEIGHT).astype(np.int64)
    terms = vector.ids[words].astype(np.int64) << _WEIGHT_BITS | scaled
    # The most prominent come last, so that their weight prevails where two names share a key.
    names = [
        key << _WEIGHT_BITS | _MAX_WEIGHT * 4 // (4 + rank)
        for rank, name in reversed(list(enumerate(analysed.names)))
        for key in _keys_of_name(name.text, name.kind, name.entity, name.label)
    ]
    return b"".join([terms.tobytes(), array("q", names).tobytes()])


@lru_cache(1 << 15)
def _keys_of_name(text: str, kind: Kind, entity: str, label: str) -> tuple[int, ...]:
    surname = (label or text).rpartition(" ")[2] if kind is Kind.PERSON else ""
    return tuple(map(name_key, dict.fromkeys(filter(None, (text, entity, label, surname)))))


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def update(self, keys: dict[int, bytes]) -> None:
        """Set the keys of stories, by number. A deleted story has none."""
        sealed = self._sealed()
        insert = "INSERT OR REPLACE INTO story_keys VALUES (?, ?)"
        self._connection.executemany(insert, keys.items())
        blocks = {number // BLOCK for number in keys}
        stale = [block for block in blocks if block < sealed]
        for block in (*stale, *range(sealed, max(blocks, default=0))):
            self._seal(block)

    def weights(self, keys: Iterable[int], size: int) -> dict[int, NDArray[np.float32]]:
        """For each key, its weight in each of `size` stories: from 0, for absent, to 1."""
        sealed = self._sealed()
        latest = self._entries(sealed)
        found = {}
        for key in keys:
            shelves = list(range(key % _SHELVES, sealed * _SHELVES, _SHELVES))
            rows = self._connection.execute(
                "SELECT entries FROM json_each(?) CROSS JOIN postings ON shelf = value",
                listed(shelves),
            )
            parts = [*(np.frombuffer(entries, np.int64) for (entries,) in rows), latest]
            entries = np.concatenate(parts)
            hits = np.flatnonzero(entries >> (_WEIGHT_BITS + _PLACE_BITS) == key)
            blocks = np.searchsorted(np.cumsum([len(part) for part in parts]), hits, "right")
            weights = found[key] = np.zeros(size, np.float32)
            weights[blocks * BLOCK + entries[hits] % BLOCK] = (
                (entries[hits] >> _PLACE_BITS & _MAX_WEIGHT) + 1
            ) / (_MAX_WEIGHT + 1)
        return found

    def _sealed(self) -> int:
        """How many blocks are on shelves."""
        (last,) = self._connection.execute("SELECT ifnull(max(shelf), -1) FROM postings").fetchone()
        return int(last + 1) // _SHELVES

    def _entries(self, block: int) -> Ids:
        rows = self._connection.execute(
            "SELECT story, keys FROM story_keys WHERE story >= ? AND story < ?",
            (block * BLOCK, (block + 1) * BLOCK),
        ).fetchall()
        keys = np.frombuffer(b"".join([keys for _, keys in rows]), np.int64)
        places = np.array([story % BLOCK for story, _ in rows], np.int64)
        return keys << _PLACE_BITS | places.repeat([len(keys) // 8 for _, keys in rows])

    def _seal(self, block: int) -> None:
        entries = self._entries(block)
        shelf = (entries >> (_WEIGHT_BITS + _PLACE_BITS) & _SHELVES - 1).astype(np.uint8)
        ends = np.cumsum(np.bincount(shelf, minlength=_SHELVES))
        shelves = np.split(entries[shelf.argsort(kind="stable")], ends[:-1])
        self._connection.executemany(
            "INSERT OR REPLACE INTO postings VALUES (?, ?)",
            enumerate((part.tobytes() for part in shelves), block * _SHELVES),
        )
