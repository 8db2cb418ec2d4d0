"""The exact counts of events or topics, for many of them at once."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import LANGUAGES, Columns, Ids, by_language
from newsloom.decisions import Level

# Words are read from this many stories in each language, or up to twice as many.
SAMPLE = 12
# From this many stories up, the sample is twice as large.
_LARGE = 8 * SAMPLE


class Tally(NamedTuple):
    id: int
    # Its stories in each language that it has.
    languages: dict[str, int]
    sources: int
    events: int
    type: str
    routine: bool
    # NaN if no story has a time.
    first_time: float
    last_time: float
    # Story numbers, the earliest first. The sample starts with the group's first story.
    sample: list[int]
    stories: Ids


def tallies(columns: Columns, level: Level, stories: Ids) -> Iterator[Tally]:
    """Tally the groups that `stories`, in ascending order, make up; in order of id."""
    if not len(stories):
        return iter(())
    stories = stories[np.lexsort((columns.time[stories], columns.groups(level)[stories]))]
    ids = columns.groups(level)[stories]
    is_first = np.diff(ids, prepend=0) > 0
    starts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    time, language = columns.time[stories], columns.language[stories]
    cell = group * len(LANGUAGES) + language.astype(np.int64)
    counts = np.bincount(cell, minlength=len(starts) * len(LANGUAGES))

    sampled = _sampled(cell, counts)
    sample = stories[sampled].tolist()
    ends = np.cumsum(np.bincount(group[sampled])).tolist()

    # A story counts for its source unless an earlier one of the group has the same original.
    independent = np.unique(group << 32 | columns.original[stories], return_index=True)[1]
    types = list(columns.type_codes)
    return map(
        Tally,
        ids[starts].tolist(),
        map(by_language, counts.reshape(-1, len(LANGUAGES)).tolist()),
        _distinct(
            group[independent], columns.source[stories[independent]].astype(np.int64)
        ).tolist(),
        _distinct(group, columns.event[stories]).tolist(),
        [types[code] for code in main_types(columns, group, stories).tolist()],
        mostly_routine(columns, group, stories).tolist(),
        time[starts].tolist(),
        np.fmax.reduceat(time, starts).tolist(),
        (sample[start:end] for start, end in pairwise([0, *ends])),
        (stories[start:end] for start, end in pairwise([*starts.tolist(), len(stories)])),
    )


def attention(columns: Columns, group: Ids, stories: Ids) -> NDArray[np.float64]:
    """For each group, from 0 up: its independent sources, each worth log2(1 + its stories)."""
    is_original = columns.original[stories] == stories
    pairs = group[is_original] << 32 | columns.source[stories[is_original]]
    pairs, counts = np.unique(pairs, return_counts=True)
    # A group of nothing but reprints has one source.
    floor = np.bincount(group) > 0
    return np.maximum(np.bincount(pairs >> 32, np.log2(1 + counts), len(floor)), floor)


def spread(columns: Columns, stories: Ids, most: int) -> list[int]:
    """Up to `most` evenly spaced stories in each language, the commonest language first."""
    languages = columns.language[stories]
    sides = [stories[languages == code].tolist() for code in range(len(LANGUAGES))]
    sides.sort(key=len, reverse=True)
    return [story for side in sides for story in side[:: -(-len(side) // most) or 1]]


def main_types(columns: Columns, group: Ids, stories: Ids) -> Ids:
    """The commonest type in each group, from 0 up; ties go to the first in the alphabet."""
    names = sorted(columns.type_codes)
    best: Ids = np.zeros(group.max() + 1, np.int64)
    most = np.zeros_like(best)
    kinds = columns.type[stories]
    for name in filter(None, names):
        code = columns.type_codes[name]
        count = np.bincount(group[kinds == code], minlength=len(best))
        best[count > most] = code
        np.maximum(most, count, out=most)
    return best


def mostly_routine(columns: Columns, group: Ids, stories: Ids) -> NDArray[np.bool_]:
    """For each group, from 0 up, whether over half of its stories are routine."""
    return 2 * np.bincount(group, columns.routine[stories]) > np.bincount(group)


def steady_size(stories: int | Ids) -> Any:
    """How much of the sample of so many stories stays as it is until they double."""
    return SAMPLE * (1 + (stories >= _LARGE))


def _sampled(cell: Ids, counts: Ids) -> Ids:
    """Evenly spaced positions of each cell. Its `steady_size` first change only when it doubles."""
    order = cell.argsort(kind="stable")
    sizes = counts[cell[order]]
    rank = np.arange(len(cell)) - (np.cumsum(counts) - counts)[cell[order]]
    stride = 1 << np.log2(np.maximum(sizes // steady_size(sizes), 1)).astype(np.int64)
    return np.sort(order[rank % stride == 0])


def _distinct(group: Ids, values: Ids) -> Ids:
    pairs = np.sort(group << 32 | values)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32)
