"""An inverted index of each story's key terms, whose cost does not grow with the stream.

A term's postings form a chain from the newest back, through a ring that has a few places for each
story. A chain ends where the ring has been written over.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS
from newsloom.arrays.compiled import Record, Table, compiled, record_type
from newsloom.store.profile import CHANNEL, COMMON, weight_of, weightiest
from newsloom.store.snapshot import State, pack_rows, pack_sparse, unpack_rows, unpack_sparse

_KEY_TERMS = 48
_KEY_BITS = 6
# How many of a term's latest postings a search reads.
_DEPTH = 40
# Pairs are all rare, so that by weight alone they would crowd out words.
_KEY_PRIORITY = np.array([1.0, 0.9, 0.6], np.float32)[CHANNEL]

# `back` is how far the address of the term's previous posting lies before this one's.
_POSTING = record_type([("back", np.uint32), ("weight", np.float32)], align=False)
# Addresses are kept in 32 bits, and so come round after 67 million stories: far beyond the largest
# window. A term that was last met just then leads a search to a few stories in vain, and the one
# whose address is then 0 loses its chain.
_FARTHEST = 2**32 - 1


class InvertedIndex:
    """English and Chinese stories are indexed apart, so that neither hides the other."""

    def __init__(self, capacity: int) -> None:
        # The address of each term's latest posting: its story's number, then its place there.
        self.heads = np.zeros((2, TERM_IDS), np.uint32)
        # A power of two, so that a mask finds a story's place in the ring.
        places = 1 << capacity.bit_length()
        self.postings = np.zeros((places, _KEY_TERMS), _POSTING)
        # Room for a search to sum in; all zero between searches.
        self.totals = np.zeros(places, np.float32)

    def state(self, stories: int) -> State:
        return {
            "heads": pack_sparse(self.heads),
            "postings": pack_rows(self.postings[: stories + 1]),
        }

    def restore(self, state: State) -> None:
        unpack_sparse(state["heads"], self.heads)
        unpack_rows(state["postings"], self.postings)


@compiled
def key_terms(profile: Record, limit: int, common_only: bool) -> NDArray[np.int64]:
    """The positions of the terms by which a profile is indexed, or searches."""
    priorities = np.empty(profile.length, np.float32)
    for term in range(profile.length):
        cell = profile.cells[term]
        wanted = CHANNEL[cell] == COMMON or not common_only
        priorities[term] = weight_of(profile, term) * _KEY_PRIORITY[cell] * wanted
    return weightiest(priorities, limit)


@compiled
def _back_to(head: int, address: int) -> int:
    return (address - int(head)) & _FARTHEST if head else _FARTHEST


@compiled
def insert(
    heads: NDArray[np.uint32], postings: Table, profile: Record, number: int, latest: int
) -> None:
    for key, term in enumerate(key_terms(profile, _KEY_TERMS, False)):
        address = number << _KEY_BITS | key
        newer, older = _around(heads, postings, profile.ids[term], number, latest)
        _posting(postings, address).weight = weight_of(profile, term)
        _chain(heads, postings, profile.ids[term], address, older)
        _chain(heads, postings, profile.ids[term], newer, address)


@compiled
def remove(
    heads: NDArray[np.uint32], postings: Table, profile: Record, number: int, latest: int
) -> None:
    """Take a story out of the chains of all of its terms, any of which may have been a key."""
    for term in profile.ids[: profile.length]:
        newer, own = _around(heads, postings, term, number, latest)
        if own >> _KEY_BITS == number:
            _chain(heads, postings, term, newer, _before(postings, own))


@compiled
def _around(
    heads: NDArray[np.uint32], postings: Table, term: int, number: int, latest: int
) -> tuple[int, int]:
    """The addresses of a term's oldest posting after story `number` and of the next; 0 is none."""
    end = (latest + 1) << _KEY_BITS
    newer, address = 0, end - _back_to(heads[term], end) if heads[term] else 0
    while address >> _KEY_BITS > number:
        newer, address = address, _before(postings, address)
    return newer, address


@compiled
def _chain(heads: NDArray[np.uint32], postings: Table, term: int, newer: int, older: int) -> None:
    """Lead from one posting to an older one; from the term's head if `newer` is 0."""
    if newer:
        _posting(postings, newer).back = min(newer - older, _FARTHEST) if older else _FARTHEST
    else:
        heads[term] = older & _FARTHEST


@compiled
def _before(postings: Table, address: int) -> int:
    back = int(_posting(postings, address).back)
    return address - back if back < _FARTHEST else 0


@compiled
def _posting(postings: Table, address: int) -> Record:
    return postings[address >> _KEY_BITS & (len(postings) - 1), address & (2**_KEY_BITS - 1)]


@compiled
def search(
    heads: NDArray[np.uint32],
    postings: Table,
    totals: NDArray[np.float32],
    profile: Record,
    keys: NDArray[np.int64],
    latest: int,
    limit: int,
) -> NDArray[np.int64]:
    """The numbers of the stories that share most weight with `profile` in its `keys`."""
    oldest, mask = max(1, latest - len(postings) + 1) << _KEY_BITS, len(postings) - 1
    addresses, weights = np.empty(len(keys), np.int64), np.empty(len(keys), np.float32)
    end = (latest + 1) << _KEY_BITS
    for key in range(len(keys)):
        addresses[key] = end - _back_to(heads[profile.ids[keys[key]]], end)
        weights[key] = weight_of(profile, keys[key])
    found = np.empty(len(keys) * _DEPTH, np.int64)
    count, chains = np.uint64(0), np.uint64(len(keys))
    # All chains advance together, so that the processor can overlap their cache misses.
    for _ in range(_DEPTH):
        going = np.uint64(0)
        for chain in range(chains):
            addresses[going], weights[going] = addresses[chain], weights[chain]
            going += np.uint64(addresses[chain] >= oldest)
        chains = going
        for chain in range(chains):
            number, key = addresses[chain] >> _KEY_BITS, addresses[chain] & (2**_KEY_BITS - 1)
            place = np.uint64(number & mask)
            posting = postings[place, np.uint64(key)]
            found[count] = number
            count += np.uint64(totals[place] == 0)
            totals[place] += posting.weight * weights[chain]
            addresses[chain] -= posting.back

    best, scores = np.zeros(limit, np.int64), np.zeros(limit, np.float32)
    for number in found[:count]:
        if totals[number & mask] > scores[-1]:
            rank_among(best, scores, number, totals[number & mask])
        totals[number & mask] = 0
    return best[: min(np.int64(count), limit)]


@compiled
def rank_among(
    items: NDArray[np.int64], scores: NDArray[np.float32], item: int, score: float
) -> None:
    """Put `item` in its place in a list of the best few. Of equals, the first to come leads."""
    place = len(scores)
    while place > 0 and scores[place - 1] < score:
        place -= 1
        if place + 1 < len(scores):
            items[place + 1], scores[place + 1] = items[place], scores[place]
    if place < len(scores):
        items[place], scores[place] = item, score
