"""Which stories leave memory, and when.

The window's stories all stay. Beyond it, a few of each event's stay as its representatives, for as
long as there are bytes to spare, and through them the event and its topic go on taking stories.
Nothing here asks what a story's event is now, so a process that holds no clusters agrees.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, compiled, record_type
from newsloom.store.graph import GUESTS, STORY, WindowArrays, find, profile_of
from newsloom.store.heap import HEAD
from newsloom.store.index import MAX_ROWS
from newsloom.store.profile import TERM

# A story's tenure. The first of an event is a founder; the 2nd, 4th, 8th and so on are samples.
PASSING, FOUNDER, SAMPLE = range(3)
# An event that has been reported twice is far likelier to be reported again, so it stays longer.
_PATIENCE = np.array([0, 1, 6])

# The stories in memory may take so much for each story of the window, which is more than an article
# takes; and at least so much in all, which is little beside the rest of a process.
BYTES_A_STORY, LEAST_BYTES = 5 * 1024, 64 << 20
# Besides its terms: its row and its profile's head, then its id, postings and places in clusters.
_FIXED_BYTES, _TERM_BYTES = STORY.itemsize + HEAD * TERM.itemsize + 600, TERM.itemsize
# A sample answers for its event's centroid and its topic's too.
_PROFILES = np.array([1, 1, 3])

_TALLY = record_type([("bytes", np.int64), ("oldest", np.int64, len(_PATIENCE))])


class Expiry(Bundle):
    capacity: int
    budget: int
    # The bytes in use, and for each tenure a number before which no story of it is left.
    tally: Record

    @classmethod
    def of_window(cls, capacity: int) -> Self:
        most = (MAX_ROWS - GUESTS - 1) * _FIXED_BYTES
        budget = min(max(capacity * BYTES_A_STORY, LEAST_BYTES), most)
        return cls(capacity=capacity, budget=budget, tally=np.zeros(1, _TALLY)[0])

    @property
    def rows(self) -> int:
        """As many as can ever be needed."""
        return GUESTS + max(self.budget // _FIXED_BYTES, self.capacity) + 1


def tenure_of(ordinal: int) -> int:
    """For the story that is so many in its event."""
    if ordinal.bit_count() != 1:
        return PASSING
    return FOUNDER if ordinal == 1 else SAMPLE


@compiled
def bytes_of(window: WindowArrays, row: int) -> int:
    terms = profile_of(window, row).length * _PROFILES[window.stories[row].tenure]
    return int(_FIXED_BYTES + terms * _TERM_BYTES)


@compiled
def leaving_rows(window: WindowArrays, expiry: Expiry, latest: int) -> NDArray[np.int64]:
    """The stories that make way for the one after `latest`."""
    # The last number that will then be outside the window.
    edge = latest + 1 - expiry.capacity
    rows, excess = [np.int64(0) for _ in range(0)], expiry.tally.bytes - expiry.budget
    row = find(window, max(edge, 0))
    if row < 0 or window.stories[row].tenure != PASSING:
        row = _next_to_leave(window, expiry, latest, excess > 0)
    while row >= 0:
        rows.append(np.int64(row))
        excess -= bytes_of(window, row)
        row = _next_to_leave(window, expiry, latest, excess > 0)
    return np.array(rows)


@compiled
def _next_to_leave(window: WindowArrays, expiry: Expiry, latest: int, is_full: bool) -> int:
    """The representative that has outstayed its tenure most, if one must go; else -1."""
    oldest, edge = expiry.tally.oldest, latest + 1 - expiry.capacity
    chosen, greatest = PASSING, -1.0
    for tenure in (FOUNDER, SAMPLE):
        while oldest[tenure] <= edge and not _has_tenure(window, oldest[tenure], tenure):
            oldest[tenure] += 1
        age = latest - oldest[tenure]
        must_go = is_full or age >= len(window.row_by_number) // 2 - 2
        if oldest[tenure] <= edge and must_go and age / _PATIENCE[tenure] > greatest:
            chosen, greatest = tenure, age / _PATIENCE[tenure]
    if chosen == PASSING:
        return -1
    oldest[chosen] += 1
    return find(window, oldest[chosen] - 1)


@compiled
def _has_tenure(window: WindowArrays, number: int, tenure: int) -> bool:
    row = find(window, number)
    return bool(row >= 0 and window.stories[row].tenure == tenure)
