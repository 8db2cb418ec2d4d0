"""The signals by which two stories are judged to be linked: their overlap, and their context."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals
from newsloom.model.signals.expansion import EXPANSION, measure_expansion, new_sketches
from newsloom.model.signals.overlap import OVERLAP, measure_overlap
from newsloom.model.signals.time import GAP, OCCASION, add_occasion, measure_gap
from newsloom.store.graph import NEIGHBOURS, WindowArrays, closeness, days_apart, find
from newsloom.store.profile import new_matches

# A signal must not depend on which story is named first, so one that has two sides is sorted.
_FOR, _EITHER, _AGAINST = (Signals(lesser=way, greater=way) for way in (FOR, EITHER, AGAINST))
# How each story compares with the other's neighbours in its language.
_STANDING = Signals(
    to_the_closest=_FOR, closest=_EITHER, third=_EITHER, last=_EITHER, rank=_AGAINST
)
# How readily walks along the graph from the two stories meet.
_GRAPH = Signals(shared_neighbours=FOR, three_step_paths=FOR, best_bridge=FOR)
LINK = Signals(
    overlap=OVERLAP,
    gap=GAP,
    occasion=OCCASION,
    standing=_STANDING,
    graph=_GRAPH,
    expansion=EXPANSION,
)
_ROW, _COLUMNS = LINK.row, len(LINK.names)
# A term that only this many stories have is as good as the pair's own.
_NEARLY_ALONE = 3


@compiled
def measure_links(window: WindowArrays, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
    """A row of `LINK` for each pair of the window's rows."""
    stories, profiles = window.stories, window.profiles
    signals = np.zeros((len(pairs), _COLUMNS), np.float32)
    matches, sketches = new_matches(), new_sketches()
    for pair, out in enumerate(signals.ravel().view(_ROW)):
        row_a, row_b = pairs[pair]
        a, b = stories[row_a], stories[row_b]
        guests = int(a.number < 0) + int(b.number < 0)
        alike = measure_overlap(
            profiles[row_a],
            profiles[row_b],
            window.counts,
            _NEARLY_ALONE,
            guests,
            matches,
            out.overlap,
        )
        measure_gap(days_apart(a, b), out.gap)
        add_occasion(a, b, 1.0, out.occasion)
        _measure_standing(a, b, closeness(a, b, alike), out.standing)
        _measure_graph(stories, a, b, out.graph)
        measure_expansion(stories, profiles, row_a, row_b, sketches, out.expansion)
    return signals


@compiled
def _sort(out: Record, a: float, b: float) -> None:
    out.lesser, out.greater = min(a, b), max(a, b)


@compiled
def _measure_standing(a: Record, b: Record, close: float, out: Record) -> None:
    of_a, of_b = a.closeness[b.side], b.closeness[a.side]
    _sort(out.to_the_closest, close / max(of_a[0], close, 1e-6), close / max(of_b[0], close, 1e-6))
    _sort(out.closest, np.sqrt(of_a[0]), np.sqrt(of_b[0]))
    _sort(out.third, np.sqrt(of_a[2]), np.sqrt(of_b[2]))
    _sort(out.last, np.sqrt(of_a[-1]), np.sqrt(of_b[-1]))
    _sort(out.rank, _rank(a, b, close), _rank(b, a, close))


@compiled
def _rank(story: Record, other: Record, close: float) -> float:
    closer = 0
    for rank in range(NEIGHBOURS):
        is_other = story.neighbours[other.side, rank] == other.number
        closer += story.closeness[other.side, rank] > close and not is_other
    return float(np.log1p(closer))


@compiled
def _tie(story: Record, other: Record) -> float:
    """The closeness of `other` if it is a neighbour of `story`, else 0."""
    for rank in range(NEIGHBOURS):
        if story.neighbours[other.side, rank] == other.number:
            return float(story.closeness[other.side, rank])
    return 0.0


@compiled
def _measure_graph(stories: Table, a: Record, b: Record, out: Record) -> None:
    rows_a, steps_a = _steps(stories, a)
    rows_b, steps_b = _steps(stories, b)
    shared = paths = bridge = 0.0
    for i in range(len(rows_a)):
        for j in range(len(rows_b)):
            via_a, via_b = stories[rows_a[i]], stories[rows_b[j]]
            if rows_a[i] == rows_b[j]:
                shared += np.sqrt(steps_a[i] * steps_b[j])
                bridge = max(bridge, min(_tie(a, via_a), _tie(b, via_b)))
            else:
                tie = max(_tie(via_a, via_b), _tie(via_b, via_a))
                paths += steps_a[i] * steps_b[j] * tie
    out.shared_neighbours, out.three_step_paths = np.sqrt(shared), np.sqrt(paths)
    out.best_bridge = np.sqrt(bridge)


@compiled
def _steps(stories: Table, story: Record) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The rows of a story's neighbours, and the chance of stepping to each."""
    rows, chances = np.empty(2 * NEIGHBOURS, np.int64), np.empty(2 * NEIGHBOURS)
    count = 0
    for side in range(2):
        for rank in range(NEIGHBOURS):
            row = find(stories, story.neighbours[side, rank])
            if row >= 0:
                rows[count], chances[count] = row, story.closeness[side, rank] ** 2
                count += 1
    return rows[:count], chances[:count] / (chances[:count].sum() + 1e-3)
