"""An inverted index of each story's key terms, whose cost does not grow with the stream.

A term's postings form a chain from the newest back, through a ring that has a few places for each
story. Nothing is ever removed: a chain ends where the ring has been written over.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS
from newsloom.compiled import Record, Table, compiled, lean
from newsloom.stream.profile import CHANNEL, COMMON, kth_largest
from newsloom.stream.state import State, pack_sparse, unpack_rows, unpack_sparse

_KEY_TERMS = 48
# How many of a term's latest postings a search reads.
_DEPTH = 48
# Pairs are all rare, so that by weight alone they would crowd out words.
_KEY_PRIORITY = np.array([1.0, 0.9, 0.6], np.float32)[CHANNEL]

_POSTING = np.dtype([("previous", np.int64), ("weight", np.float32)])


class Index:
    """English and Chinese stories are indexed apart, so that neither hides the other."""

    def __init__(self, capacity: int) -> None:
        # The address of each term's latest posting: its story's number times _KEY_TERMS, and on.
        self.heads = np.zeros((2, TERM_IDS), np.int64)
        self.postings = np.zeros((capacity + 1) * _KEY_TERMS, _POSTING)
        # Room for a search to sum in; all zero between searches.
        self.totals = np.zeros(capacity + 1, np.float32)

    def state(self, stories: int) -> State:
        used = self.postings[: (stories + 1) * _KEY_TERMS]
        return {"heads": pack_sparse(self.heads), "postings": used}

    def restore(self, state: State) -> None:
        unpack_sparse(state["heads"], self.heads)
        unpack_rows(state["postings"], self.postings)


@compiled
def key_terms(profile: Record, common_only: bool) -> NDArray[np.int64]:
    """The positions of the terms by which a profile is indexed, or searches."""
    priorities = np.empty(profile.length, np.float32)
    for term in range(profile.length):
        cell = profile.cells[term]
        wanted = CHANNEL[cell] == COMMON or not common_only
        priorities[term] = profile.weights[term] * _KEY_PRIORITY[cell] * wanted
    floor = kth_largest(priorities, _KEY_TERMS + 1)
    keys = np.empty(_KEY_TERMS, np.int64)
    count = 0
    # Ties at the floor fill what room is left, or a story of equal weights would have no keys.
    for above in (True, False):
        for term in range(profile.length):
            priority = priorities[term]
            chosen = priority > floor if above else floor * 0.999 < priority <= floor
            if chosen and count < _KEY_TERMS:
                keys[count] = term
                count += 1
    return keys[:count]


@compiled
def insert(heads: NDArray[np.int64], postings: Table, profile: Record, number: int) -> None:
    address = number * _KEY_TERMS
    for term in key_terms(profile, False):
        posting = postings[address % len(postings)]
        posting.previous, posting.weight = heads[profile.ids[term]], profile.weights[term]
        heads[profile.ids[term]] = address
        address += 1


@compiled
def search(
    heads: NDArray[np.int64],
    postings: Table,
    totals: NDArray[np.float32],
    profile: Record,
    keys: NDArray[np.int64],
    latest: int,
    limit: int,
) -> NDArray[np.int64]:
    """The numbers of the stories that share most weight with `profile` in its `keys`."""
    oldest = max(1, latest - len(totals) + 2) * _KEY_TERMS
    addresses = np.empty(len(keys), np.int64)
    for key in range(len(keys)):
        addresses[key] = heads[profile.ids[keys[key]]]
    found = np.empty(len(keys) * _DEPTH, np.int64)
    count = 0
    # All chains advance together, so that the processor can overlap their cache misses.
    for _ in range(_DEPTH):
        for key in range(len(keys)):
            if addresses[key] >= oldest:
                posting = postings[addresses[key] % len(postings)]
                number = addresses[key] // _KEY_TERMS
                found[count] = number
                count += totals[number % len(totals)] == 0
                totals[number % len(totals)] += posting.weight * profile.weights[keys[key]]
                addresses[key] = posting.previous

    best, scores = np.zeros(limit, np.int64), np.zeros(limit, np.float32)
    for number in found[:count]:
        rank_among(best, scores, number, totals[number % len(totals)])
        totals[number % len(totals)] = 0
    return best[: min(count, limit)]


@lean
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
