"""Profiles laid end to end, so that each takes only the room that its terms need."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, Table, compiled, prefetch, record_type
from newsloom.store.profile import PROFILE, TERM
from newsloom.store.snapshot import State, pack_rows, unpack_rows

# Sizes and addresses are in words, each as large as a term.
FULL = PROFILE.itemsize // TERM.itemsize
HEAD = FULL - MAX_TERMS
# So many words at the start are drafts, each with room for any length.
DRAFTS = 2 * FULL
# Memory is claimed only as it is written, so the heap grows seldom and by much.
_FIRST_SIZE, _GROWTH = 1 << 18, 4
# The gaps are closed when they are more than this share of the heap, and this many words.
_GAP_SHARE, _LEAST_GAPS = 0.1, 1 << 16
# What one step may allocate, and a last profile's unused tail.
_MARGIN = 4 * FULL

_WORDS_A_LINE = 8

_USAGE = record_type([("end", np.int64), ("gaps", np.int64)])


class Heap(Bundle):
    words: NDArray[np.uint64]
    # The same memory, as the `PROFILE` that starts at each address.
    profiles: Table
    usage: Record

    @classmethod
    def empty(cls) -> Self:
        words, usage = np.zeros(_FIRST_SIZE, np.uint64), np.array([(DRAFTS, 0)], _USAGE)[0]
        return cls(words=words, profiles=_as_profiles(words), usage=usage)

    def make_room(self, addresses: NDArray[np.uint32]) -> None:
        """Call it before each step that allocates. Profiles may move, and `addresses` follow."""
        end, gaps = self.usage.item()
        if gaps > _LEAST_GAPS and gaps > _GAP_SHARE * end:
            self.close_gaps(addresses)
        elif end + _MARGIN > len(self.words):
            self._resize(_GROWTH * len(self.words), self.words[:end])

    def close_gaps(self, addresses: NDArray[np.uint32]) -> None:
        _close_gaps(self, addresses, np.argsort(addresses))

    def _resize(self, size: int, used: NDArray[np.uint64]) -> None:
        self.words = np.zeros(size, np.uint64)
        self.words[: len(used)] = used
        self.profiles = _as_profiles(self.words)

    def state(self) -> State:
        self.words[:DRAFTS] = 0
        end, gaps = self.usage.item()
        return {"usage": np.array([end, gaps]), "words": pack_rows(self.words[:end])}

    def restore(self, state: State) -> None:
        self.usage["end"], self.usage["gaps"] = end, _ = state["usage"].tolist()
        self._resize(max(2 * end, _FIRST_SIZE), self.words[:0])
        unpack_rows(state["words"], self.words)


def profile_bytes(profile: Record) -> bytes:
    """Without the tail, which is not its own."""
    return bytes(profile.tobytes()[: (HEAD + int(profile["length"])) * TERM.itemsize])


def _as_profiles(words: NDArray[np.uint64]) -> Table:
    return np.ndarray(len(words) - FULL, PROFILE, words, strides=words.strides)


@compiled
def prefetch_profile(heap: Heap, address: int) -> None:
    for word in range(0, HEAD + heap.profiles[address].length, _WORDS_A_LINE):
        prefetch(heap.words, address + word)


@compiled
def allocate(heap: Heap, length: int) -> int:
    """The address of a new profile of this length, which is otherwise all zero."""
    address = heap.usage.end
    heap.usage.end += HEAD + length
    heap.profiles[address].length = length
    return int(address)


@compiled
def release(heap: Heap, address: int) -> None:
    """Nothing of the profile is left."""
    size = HEAD + heap.profiles[address].length
    heap.words[address : address + size] = 0
    heap.usage.gaps += size


@compiled
def _close_gaps(heap: Heap, addresses: NDArray[np.uint32], order: NDArray[np.intp]) -> None:
    end = DRAFTS
    for owner in order:
        address = addresses[owner]
        if address >= DRAFTS:
            size = HEAD + heap.profiles[address].length
            for word in range(size):
                heap.words[end + word] = heap.words[address + word]
            addresses[owner], end = end, end + size
    heap.words[end : heap.usage.end] = 0
    heap.usage.end, heap.usage.gaps = end, 0
