"""Telling a reprint from an original story."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.store.graph import WindowArrays, find, profile_of
from newsloom.store.profile import CELLS, CHANNEL, PAIRS, TITLE, ZONES, match

# A story this similar to an earlier one in its language is a reprint of it.
_SIMILARITY = 0.9
# Headlines weigh much and papers write their own, so a less similar one is if it has the same body:
# each story has this share of the other's words, among at least so many.
_SIMILARITY_WITH_SAME_BODY, _SAME_BODY, _LEAST_WORDS = 0.5, 0.95, 12
# A stub is a body too, so a copy also has this share of the other's title somewhere.
_SAME_TITLE = 0.5
# Short stories that differ in a name or a number are a template filled in twice.
_SHORT = 120
_IN_SLOT = ~np.isin(np.arange(CELLS) // ZONES, (Kind.CONTENT, Kind.NATIVE, Kind.PAIR))
_IN_TITLE = (np.arange(CELLS) % ZONES == TITLE) & (CHANNEL != PAIRS)
_IN_BODY = (np.arange(CELLS) % ZONES != TITLE) & (CHANNEL != PAIRS)


@compiled
def original_of(window: WindowArrays, row: int, found: Table) -> int:
    """The number of the story that the one in `row` reprints, going by its neighbours; else 0."""
    stories = window.stories
    for neighbour in found:
        other = find(window, neighbour.number)
        if (
            stories[other].side == stories[row].side
            and neighbour.similarity >= _SIMILARITY_WITH_SAME_BODY
            and _is_copy(window, row, other, neighbour.similarity)
        ):
            return int(stories[other].original)
    return 0


@compiled
def _is_copy(window: WindowArrays, row: int, other: int, similarity: float) -> bool:
    a, b, matches = profile_of(window, row), profile_of(window, other), window.matches
    count, same_body, own_slots = match(a, b, matches), True, 0
    for side, profile in enumerate((a, b)):
        shared = matches[side, :count]
        words, found = _count(profile, shared, _IN_BODY)
        same_body &= words >= _LEAST_WORDS and found >= _SAME_BODY * words
        words, found = _count(profile, shared, _IN_TITLE)
        same_body &= found >= _SAME_TITLE * words
        words, found = _count(profile, shared, _IN_SLOT)
        own_slots += found < words
    if own_slots == 2 and max(a.length, b.length) < _SHORT:
        return False
    return similarity >= _SIMILARITY or same_body


@compiled
def _count(
    profile: Record, shared: NDArray[np.uint16], cells: NDArray[np.bool_]
) -> tuple[int, int]:
    """How many of a story's terms are in these cells, and how many of those are shared."""
    own = found = 0
    for term in range(profile.length):
        own += cells[profile.terms[term].cell]
    for term in shared:
        found += cells[profile.terms[term].cell]
    return own, found
