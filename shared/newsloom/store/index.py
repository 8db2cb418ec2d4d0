"""An inverted index of each story's key terms, whose cost does not grow with the stream.

A term keeps only its latest postings, side by side in a block: its size and count, then the
postings, the oldest first. A list that outgrows its block moves to one of the next size.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, compiled
from newsloom.store.profile import CHANNEL, COMMON, weight_of, weightiest
from newsloom.store.snapshot import State, pack_rows, pack_sparse, unpack_rows, unpack_sparse

_KEY_TERMS = 48
# How many postings a block of each size holds.
_ROOM = np.array([1, 3, 6, 12, 24, 40])
_DEPTH = int(_ROOM[-1])
# Pairs are all rare, so that by weight alone they would crowd out words.
_KEY_PRIORITY = np.array([1.0, 0.9, 0.6], np.float32)[CHANNEL]

# A posting is a row, then a byte for the term's weight there: a place in `_WEIGHTS`.
MAX_ROWS = 1 << 24
_BYTE = 256
_WEIGHTS = (np.arange(1, _BYTE + 1, dtype=np.float32) / _BYTE) ** 2
# Blocks are reused only at their own size, so there is room for several times what is needed.
_WORDS_A_KEY = 3


class InvertedIndex(Bundle):
    # By term and side, so that neither language hides the other: its block's address, or 0.
    heads: NDArray[np.uint32]
    blocks: NDArray[np.uint32]
    # For each size, a free block, whose first word leads to the next. Then the end of all blocks.
    free: NDArray[np.int64]
    # By row: room for a search to sum in. All zero between searches.
    totals: NDArray[np.float32]

    @classmethod
    def empty(cls, rows: int) -> Self:
        return cls(
            heads=np.zeros((TERM_IDS, 2), np.uint32),
            blocks=np.zeros(rows * _KEY_TERMS * _WORDS_A_KEY, np.uint32),
            free=np.array([0] * len(_ROOM) + [1]),
            totals=np.zeros(rows, np.float32),
        )

    def state(self) -> State:
        blocks = pack_rows(self.blocks[: self.free[-1]])
        return {"heads": pack_sparse(self.heads), "blocks": blocks, "free": self.free}

    def restore(self, state: State) -> None:
        unpack_sparse(state["heads"], self.heads)
        unpack_rows(state["blocks"], self.blocks)
        self.free[:] = state["free"]


@compiled
def key_terms(profile: Record, limit: int, common_only: bool) -> NDArray[np.int64]:
    """The positions of the terms by which a profile is indexed, or searches."""
    priorities = np.empty(profile.length, np.float32)
    for term in range(profile.length):
        cell = profile.terms[term].cell
        wanted = (CHANNEL[cell] == COMMON) | (not common_only)
        priorities[term] = weight_of(profile, term) * _KEY_PRIORITY[cell] * wanted
    return weightiest(priorities, limit)


@compiled
def insert(index: InvertedIndex, side: int, profile: Record, row: int) -> None:
    keys, blocks = key_terms(profile, _KEY_TERMS, False), index.blocks
    addresses, headers = _look_up(index, side, profile, keys)
    for key, term in enumerate(keys):
        address, (size, count) = addresses[key], divmod(headers[key], _BYTE)
        if not address or (count == _ROOM[size] and count < _DEPTH):
            larger = size + 1 if address else 0
            moved = _allocate(index, larger)
            if moved:
                for place in range(1, count + 1):
                    blocks[moved + place] = blocks[address + place]
                _release(index, address)
                address, size = moved, larger
                index.heads[profile.terms[term].id, side] = address
        if address:
            if count == _ROOM[size]:
                count = _drop(blocks, address, count, 1)
            step = min(int(np.sqrt(weight_of(profile, term)) * _BYTE), _BYTE - 1)
            blocks[address] = size * _BYTE + count + 1
            blocks[address + count + 1] = row * _BYTE + step


@compiled
def remove(index: InvertedIndex, side: int, profile: Record, row: int) -> None:
    """Take a story out of the lists of all of its terms, any of which may have been a key."""
    blocks = index.blocks
    addresses, headers = _look_up(index, side, profile, np.arange(profile.length))
    for term, address in enumerate(addresses):
        count = headers[term] % _BYTE
        for place in range(1, count + 1):
            if blocks[address + place] // _BYTE == row:
                blocks[address] -= 1
                if not _drop(blocks, address, count, place):
                    _release(index, address)
                    index.heads[profile.terms[term].id, side] = 0
                break


@compiled
def _look_up(
    index: InvertedIndex, side: int, profile: Record, terms: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The blocks' addresses and first words. In a loop so short, the cache misses overlap."""
    addresses, headers = np.empty((2, len(terms)), np.int64)
    for at, term in enumerate(terms):
        addresses[at] = address = index.heads[profile.terms[term].id, side]
        headers[at] = index.blocks[address]
    return addresses, headers


@compiled
def _drop(blocks: NDArray[np.uint32], address: int, count: int, place: int) -> int:
    """Returns how many postings are left."""
    postings = blocks[address + place : address + count + 1]
    for later in range(len(postings) - 1):
        postings[later] = postings[later + 1]
    postings[-1] = 0
    return count - 1


@compiled
def _allocate(index: InvertedIndex, size: int) -> int:
    """0 if there is no room."""
    free, address = index.free, index.free[size]
    if address:
        free[size] = index.blocks[address]
    elif free[-1] + _ROOM[size] < len(index.blocks):
        address = free[-1]
        free[-1] += 1 + _ROOM[size]
    return int(address)


@compiled
def _release(index: InvertedIndex, address: int) -> None:
    if address:
        size = index.blocks[address] // _BYTE
        index.blocks[address : address + 1 + _ROOM[size]] = 0
        index.blocks[address], index.free[size] = index.free[size], address


@compiled
def search(
    index: InvertedIndex, side: int, profile: Record, keys: NDArray[np.int64], limit: int
) -> NDArray[np.int64]:
    """The rows of the stories that share most weight with `profile` in its `keys`."""
    addresses, headers = _look_up(index, side, profile, keys)
    totals, found, count = index.totals, np.empty(len(keys) * _DEPTH, np.uint32), np.uint64(0)
    for key, address in enumerate(addresses):
        weight = weight_of(profile, keys[key])
        for posting in index.blocks[address + headers[key] % _BYTE : address : -1]:
            row, step = divmod(posting, np.uint32(_BYTE))
            found[count] = row
            count += np.uint64(totals[row] == 0)
            totals[row] += _WEIGHTS[step] * weight

    best, scores = np.zeros(limit, np.int64), np.zeros(limit, np.float32)
    for row in found[:count]:
        if totals[row] > scores[-1]:
            rank_among(best, scores, row, totals[row])
        totals[row] = 0
    return best[: min(np.int64(count), limit)]


@compiled
def rank_among(
    items: NDArray[np.integer], scores: NDArray[np.float32], item: int, score: float
) -> None:
    """Put `item` in its place in a list of the best few. Of equals, the first to come leads."""
    place = len(scores)
    while place > 0 and scores[place - 1] < score:
        place -= 1
        if place + 1 < len(scores):
            items[place + 1], scores[place + 1] = items[place], scores[place]
    if place < len(scores):
        items[place], scores[place] = item, score
