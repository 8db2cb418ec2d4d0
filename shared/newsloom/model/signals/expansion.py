"""Stories compared as relevance models: each expanded with the terms of its closest neighbours."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.model.signals import FOR, Signals
from newsloom.store.graph import find
from newsloom.store.profile import CHANNEL, weight_of

# The cosine with both stories expanded, and with one or the other.
EXPANSION = Signals(both=FOR, one_lesser=FOR, one_greater=FOR)

_NEIGHBOURS = 6
# A neighbour weighs its closeness times this, where the story itself weighs 1.
_GAIN = 2.0
# A model is summed in a table that fits the processor's cache. Terms that share a place have
# random signs, so that their error is small and unbiased.
_PLACES = np.uint32(1 << 14)
# Sums of whole numbers do not depend on their order, so the compiler may do many at once.
_ONE = 2048
_CELL_WEIGHT = np.array([_ONE, _ONE, _ONE / 2], np.float32)[CHANNEL]


@compiled
def new_sketches() -> NDArray[np.int16]:
    """Room for `measure_expansion` to work in."""
    return np.empty((2, np.int64(_PLACES)), np.int16)


@compiled
def measure_expansion(
    stories: Table,
    profiles: Table,
    row_a: int,
    row_b: int,
    sketches: NDArray[np.int16],
    out: Record,
) -> None:
    a, b = sketches[0], sketches[1]
    _expand(stories, profiles, row_a, a)
    _expand(stories, profiles, row_b, b)
    length_a, length_b = np.sqrt(_dot(a, a) + 1e-6), np.sqrt(_dot(b, b) + 1e-6)
    out.both = np.sqrt(max(_dot(a, b), 0) / (length_a * length_b))
    a_in_b = np.sqrt(max(_dot_with_story(b, profiles[row_a]), 0) / length_b)
    b_in_a = np.sqrt(max(_dot_with_story(a, profiles[row_b]), 0) / length_a)
    out.one_lesser, out.one_greater = min(a_in_b, b_in_a), max(a_in_b, b_in_a)


@compiled
def _expand(stories: Table, profiles: Table, row: int, sketch: NDArray[np.int16]) -> None:
    """Sum the terms of a story and of its closest neighbours, in either language."""
    for place in range(len(sketch)):
        sketch[place] = 0
    story, english, chinese = stories[row], 0, 0
    _add(sketch, profiles[row], np.float32(1))
    for _ in range(_NEIGHBOURS):
        side = int(story.closeness[1, chinese] > story.closeness[0, english])
        rank = chinese if side else english
        neighbour = find(stories, story.neighbours[side, rank])
        if neighbour >= 0:
            weight = np.float32(min(_GAIN * story.closeness[side, rank], 1))
            _add(sketch, profiles[neighbour], weight)
        english, chinese = english + 1 - side, chinese + side


@compiled
def _add(sketch: NDArray[np.int16], profile: Record, weight: np.float32) -> None:
    for term in range(np.uint64(profile.length)):
        sketch[profile.ids[term] % _PLACES] += np.int16(np.rint(weight * _signed(profile, term)))


@compiled
def _signed(profile: Record, term: int) -> np.float32:
    sign = np.float32(1 - 2 * np.int32(profile.ids[term] // _PLACES % np.uint32(2)))
    return np.float32(sign * weight_of(profile, term) * _CELL_WEIGHT[profile.cells[term]])


@compiled
def _dot(a: NDArray[np.int16], b: NDArray[np.int16]) -> float:
    total = np.int32(0)
    for place in range(len(a)):
        total = np.int32(total + np.int32(a[place]) * b[place])
    return float(total / _ONE**2)


@compiled
def _dot_with_story(sketch: NDArray[np.int16], profile: Record) -> float:
    total = 0.0
    for term in range(np.uint64(profile.length)):
        total += sketch[profile.ids[term] % _PLACES] * _signed(profile, term)
    return total / _ONE**2
