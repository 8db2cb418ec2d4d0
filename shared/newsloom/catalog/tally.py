"""The exact counts of events or topics, for many of them at once."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import LANGUAGES, Columns, by_language
from newsloom.catalog.numbering import Ids, Mask, distinct, run_starts, spans
from newsloom.decisions import Level

# Words are read from this many stories in each language, or up to twice as many.
SAMPLE = 12
# From this many stories up, the sample is twice as large.
_LARGE = 8 * SAMPLE
_TYPE_BITS = 16


class Tally(NamedTuple):
    id: int
    # The topic that it is or lies in, and its first story's event.
    topic: int
    event: int
    # Its stories in each language that it has.
    languages: dict[str, int]
    sources: int
    events: int
    type: str
    routine: bool
    # NaN if no story has a time.
    first_time: float
    last_time: float
    # Rows, the earliest first. The sample starts with the group's first story.
    sample: list[int]
    stories: Ids


def tallies(columns: Columns, level: Level, stories: Ids) -> Iterator[Tally]:
    """Tally the groups that `stories`, in ascending order, make up; in order of id."""
    if not len(stories):
        return iter(())
    stories = stories[columns.time[stories].argsort(kind="stable")]
    codes = columns.groups(level).of[stories]
    order = _stable_order(codes)
    stories, starts = stories[order], run_starts(codes[order])
    sizes = np.diff(starts, append=len(stories))
    group, firsts = np.arange(len(starts)).repeat(sizes), stories[starts]
    time, language = columns.time[stories], columns.language[stories]
    cell = group * len(LANGUAGES) + language.astype(np.int64)
    counts = np.bincount(cell, minlength=len(starts) * len(LANGUAGES))

    sampled = _sampled(cell, counts)
    sample = stories[sampled].tolist()
    ends = np.cumsum(np.bincount(group[sampled])).tolist()

    independent = _independent(columns, group, stories)
    types = list(columns.type_codes)
    return map(
        Tally,
        columns.groups(level).ids_of(firsts).tolist(),
        columns.topics.ids_of(firsts).tolist(),
        columns.events.ids_of(firsts).tolist(),
        map(by_language, counts.reshape(-1, len(LANGUAGES)).tolist()),
        _count_distinct(group[independent], columns.source[stories[independent]]).tolist(),
        _count_distinct(group, columns.events.of[stories]).tolist(),
        [types[code] for code in main_types(columns, group, stories).tolist()],
        (2 * np.add.reduceat(columns.routine[stories], starts, dtype=int) > sizes).tolist(),
        time[starts].tolist(),
        np.fmax.reduceat(time, starts).tolist(),
        (sample[start:end] for start, end in pairwise([0, *ends])),
        (stories[start:end] for start, end in pairwise([*starts.tolist(), len(stories)])),
    )


def tallies_by_id(columns: Columns, level: Level, stories: Ids, ids: list[int]) -> list[Tally]:
    """In the order of these ids, less any that none of the stories belong to."""
    found = {tally.id: tally for tally in tallies(columns, level, stories)}
    return [found[one] for one in ids if one in found]


def attention(columns: Columns, group: Ids, stories: Ids) -> NDArray[np.float64]:
    """For each group, from 0 up: its independent sources, each worth log2(1 + its stories)."""
    scores = np.zeros(group.max(initial=-1) + 1)
    scores[group] = 1
    # Numbers of half the size sort twice as quickly.
    bits = len(columns.source_codes).bit_length()
    pairs: NDArray[Any] = group.astype(np.uint32 if len(scores) << bits < 1 << 32 else np.uint64)
    pairs <<= bits
    pairs |= columns.source.take(stories).view(np.uint32)
    pairs = pairs[~columns.reprint.take(stories)]
    pairs.sort()
    starts = run_starts(pairs)
    counts = np.diff(starts, append=len(pairs))
    worth = np.log2(1 + np.arange(counts.max(initial=0) + 1)).take(counts)
    totals = np.bincount((pairs.take(starts) >> bits).astype(np.int64), worth, len(scores))
    # A group of nothing but reprints has one source.
    return np.maximum(totals, scores)


def spread(columns: Columns, stories: Ids, most: int) -> list[int]:
    """Up to `most` evenly spaced stories in each language, the commonest language first."""
    languages = columns.language[stories]
    sides = [stories[languages == code] for code in range(len(LANGUAGES))]
    sides.sort(key=len, reverse=True)
    return [row for side in sides for row in side[:: -(-len(side) // most) or 1].tolist()]


def main_types(columns: Columns, group: Ids, stories: Ids) -> Ids:
    """The commonest type in each group, from 0 up; ties go to the first in the alphabet."""
    codes = np.array([columns.type_codes[name] for name in sorted(columns.type_codes)[::-1]])
    pairs = group << _TYPE_BITS | codes.argsort().take(columns.type.take(stories))
    pairs.sort()
    starts = run_starts(pairs)
    counts, pairs = np.diff(starts, append=len(pairs)), pairs.take(starts)
    ranks, untyped = pairs & (1 << _TYPE_BITS) - 1, len(codes) - 1
    best = np.full(group.max() + 1, untyped)
    np.maximum.at(best, pairs >> _TYPE_BITS, counts * (ranks < untyped) << _TYPE_BITS | ranks)
    return codes.take(best & (1 << _TYPE_BITS) - 1)


def steady_size(stories: int | Ids) -> Any:
    """How much of the sample of so many stories stays as it is until they double."""
    return SAMPLE * (1 + (stories >= _LARGE))


def _sampled(cell: Ids, counts: Ids) -> Ids:
    """Evenly spaced positions of each cell. Its `steady_size` first change only when it doubles."""
    strides = 1 << np.log2(np.maximum(counts // steady_size(counts), 1)).astype(np.int64)
    taken = -(-counts // strides)
    ranks = spans(np.zeros_like(taken), taken) * strides.repeat(taken)
    return np.sort(_stable_order(cell)[(counts.cumsum() - counts).repeat(taken) + ranks])


def _stable_order(values: Ids) -> Ids:
    """As a stable `argsort`, in a fifth of its time."""
    order = values << 32 | np.arange(len(values))
    order.sort()
    return order & 0xFFFFFFFF


def _independent(columns: Columns, group: Ids, stories: Ids) -> Mask:
    """A story counts for its source unless an earlier one of the group has the same original."""
    originals = columns.original[stories]
    copied = np.flatnonzero(np.isin(originals, originals[columns.reprint[stories]]))
    independent = np.ones(len(stories), np.bool_)
    independent[copied] = False
    independent[copied[np.unique(group[copied] << 32 | originals[copied], True)[1]]] = True
    return independent


def _count_distinct(group: Ids, values: NDArray[Any]) -> Ids:
    return np.bincount(distinct(group << 32 | values) >> 32)
