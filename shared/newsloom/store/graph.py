"""The stories in memory, and the graph that joins each to its nearest neighbours."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, Table, compiled, prefetch, record_type
from newsloom.arrays.keys import term_id
from newsloom.store.heap import Heap, prefetch_profile
from newsloom.store.index import InvertedIndex, key_terms, rank_among, search
from newsloom.store.meaning import DIMENSIONS, MEANINGS, TermVectors
from newsloom.store.profile import CHANNELS, similarity
from newsloom.store.rarity import Rarity

DAY = 86_400.0
# The first rows are for guests: stories that are being compared, and are not stored.
GUESTS = 2
# A story has this many neighbours in each language.
NEIGHBOURS = 10
# A search goes by this many of a story's weightiest terms.
_SEARCH_TERMS = 32
# Of two equally similar stories, the one nearer in time is the closer neighbour.
_FAR_CLOSENESS = 0.6
_NEAR_DAYS = 4.0

# A story keeps so many places: each one's own name, its province or state, and its country.
PLACES = 4
OWN, REGION, COUNTRY = range(3)

# From the weekday of 1 January 1970. Chinese stories have these terms as glosses.
_WEEKDAYS = np.array(
    [term_id(f"{stem}day") for stem in ("thurs", "fri", "satur", "sun", "mon", "tues", "wednes")],
    np.uint32,
)
NO_WEEKDAY = 7

STORY = record_type(
    [
        ("number", np.int64),  # 0 for an empty row, and negative for a guest
        ("original", np.int64),  # the story that it reprints, or itself
        ("time", np.float64),  # NaN if unknown
        ("profile", np.uint32),  # its address in the heap
        ("source", np.uint32),  # a hash; 0 if unknown
        ("language", np.uint8),  # as in `rarity.LANGUAGES`
        ("side", np.uint8),  # 1 for Chinese, else 0
        ("weekday", np.uint8),  # the one that it names, counted from Thursday
        ("routine", np.bool_),
        ("tenure", np.uint8),  # as in `expiry`
        # The low 32 bits of their numbers, by side, the closest first.
        ("neighbours", np.uint32, (2, NEIGHBOURS)),
        ("closeness", np.float32, (2, NEIGHBOURS)),
        ("scales", np.float32, CHANNELS),  # the lengths of its channels, before they were made 1
        ("meanings", np.int8, (MEANINGS, DIMENSIONS)),
        ("places", np.uint32, (PLACES, 3)),  # hashes, the most prominent first; 0 for none
    ]
)
NEIGHBOUR = record_type([("number", "<i8"), ("similarity", "<f4")], align=False)


class WindowArrays(Bundle):
    """All that compiled code needs of the stories in memory."""

    # A `STORY` for each row.
    stories: Table
    # By the low bits of a story's number: its row, or 0. No story stays for half a turn of these,
    # so its neighbours' numbers cannot come to mean later stories.
    row_by_number: NDArray[np.int32]
    heap: Heap
    index: InvertedIndex
    rarity: Rarity
    vectors: TermVectors
    # Room for `match`.
    matches: NDArray[np.uint16]


@compiled
def named_weekday(ids: NDArray[np.uint32], frequencies: NDArray[np.float32]) -> int:
    """The weekday that a story names most prominently, as `STORY` keeps it."""
    named, greatest = NO_WEEKDAY, 0.0
    for term in range(len(ids)):
        for weekday in range(7):
            if ids[term] == _WEEKDAYS[weekday] and frequencies[term] > greatest:
                named, greatest = weekday, frequencies[term]
    return named


@compiled
def find(window: WindowArrays, number: int) -> int:
    """The row of story `number`, or -1 if it is not in memory."""
    rows = window.row_by_number
    row = rows[np.int64(number) & (len(rows) - 1)]
    return row if number != 0 and row != 0 else -1


@compiled
def profile_of(window: WindowArrays, row: int) -> Record:
    return window.heap.profiles[window.stories[row].profile]


@compiled
def days_apart(a: Record, b: Record) -> float:
    return float(abs(a.time - b.time) / DAY)


@compiled
def same_source(a: Record, b: Record) -> bool:
    return bool(a.source != 0 and a.source == b.source)


@compiled
def closeness(a: Record, b: Record, similarity: float) -> float:
    days = days_apart(a, b)
    if np.isnan(days):
        return similarity
    return similarity * (_FAR_CLOSENESS + (1 - _FAR_CLOSENESS) * _NEAR_DAYS / (_NEAR_DAYS + days))


@compiled
def nearest(window: WindowArrays, profile: Record, limit: int) -> Table:
    """Up to `limit` similar stories in each language, as `NEIGHBOUR`s."""
    rows, count = np.empty(2 * limit, np.int64), 0
    for side in range(2):
        keys = key_terms(profile, _SEARCH_TERMS, abs(profile.chinese - side) > 0.5)
        for row in search(window.index, side, profile, keys, limit):
            rows[count] = row
            count += 1
    found = np.empty(count, NEIGHBOUR)
    # In a loop of its own, so that the processor can overlap the cache misses.
    for place in range(count):
        story = window.stories[rows[place]]
        found[place].number = story.number
        prefetch(window.heap.words, story.profile)
    for place in range(count):
        prefetch_profile(window.heap, window.stories[rows[min(place + 1, count - 1)]].profile)
        other = profile_of(window, rows[place])
        found[place].similarity = similarity(profile, other, window.matches, place > 0)
    return found


@compiled
def connect(window: WindowArrays, row: int, found: Table, mutual: bool) -> None:
    """Give a story its neighbours, and, if `mutual`, offer it to them as one."""
    story = window.stories[row]
    story.neighbours.fill(0)
    story.closeness.fill(0)
    for neighbour in found:
        other_row = find(window, neighbour.number)
        if other_row >= 0:
            other = window.stories[other_row]
            score = closeness(story, other, neighbour.similarity)
            _offer(story, other, score)
            if mutual:
                _offer(other, story, score)


@compiled
def _offer(story: Record, other: Record, score: float) -> None:
    rank_among(story.neighbours[other.side], story.closeness[other.side], other.number, score)
