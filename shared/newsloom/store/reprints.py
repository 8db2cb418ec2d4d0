"""Telling a reprint from an original story."""

import numpy as np

from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.store.graph import find
from newsloom.store.profile import CELLS, CHANNEL, PAIRS, TITLE, ZONES, match, new_matches

# A story this similar to an earlier one in its language is a reprint of it.
_SIMILARITY = 0.9
# Headlines weigh much and papers write their own, so a less similar one is if it has the same body:
# each story has this share of the other's words, among at least so many.
_SIMILARITY_WITH_SAME_BODY, _SAME_BODY, _LEAST_WORDS = 0.5, 0.95, 12
_IN_BODY = (np.arange(CELLS) % ZONES != TITLE) & (CHANNEL != PAIRS)


@compiled
def original_of(stories: Table, profiles: Table, row: int, found: Table) -> int:
    """The number of the story that the one in `row` reprints, going by its neighbours; else 0."""
    for neighbour in found:
        other = find(stories, neighbour.number)
        if (
            stories[other].side == stories[row].side
            and neighbour.similarity >= _SIMILARITY_WITH_SAME_BODY
            and (neighbour.similarity >= _SIMILARITY or _same_body(profiles[row], profiles[other]))
        ):
            return int(stories[other].original)
    return 0


@compiled
def _same_body(a: Record, b: Record) -> bool:
    matches = new_matches()
    count = match(a, b, matches)
    for side, profile in enumerate((a, b)):
        words = in_both = 0
        for term in range(profile.length):
            words += _IN_BODY[profile.cells[term]]
        for term in matches[side, :count]:
            in_both += _IN_BODY[profile.cells[term]]
        if words < _LEAST_WORDS or in_both < _SAME_BODY * words:
            return False
    return True
