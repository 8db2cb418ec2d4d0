"""The signals by which two stories are judged to be linked: their overlap, and their context."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled, lean
from newsloom.model.signals.clusters import remoteness
from newsloom.model.signals.expansion import EXPANSION_SIGNALS, measure_expansion, new_sketches
from newsloom.model.signals.overlap import OVERLAP, OVERLAP_SIGNALS, measure_overlap
from newsloom.model.signals.time import DAY_SIGNALS, add_day_signals
from newsloom.store.graph import NEIGHBOURS, closeness, days_apart, find, same_source
from newsloom.store.profile import new_matches


def _either(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}, {side}" for name in names for side in ("lesser", "greater"))


_CIRCUMSTANCES = ("time: known", "time: gap", "time: same day", "same source", *DAY_SIGNALS)
_STANDING = _either("to the closest", "closest", "crowding", "floor", "rank")
_GRAPH = ("shared neighbours", "paths of three steps", "best bridge")
LINK_SIGNALS = (
    *OVERLAP_SIGNALS,
    *_CIRCUMSTANCES,
    *(f"neighbours: {name}" for name in (*_STANDING, *_GRAPH)),
    *(f"expansion: {name}" for name in EXPANSION_SIGNALS),
)
_LINK = len(LINK_SIGNALS)
_AT_STANDING = OVERLAP + len(_CIRCUMSTANCES)
_AT_GRAPH = _AT_STANDING + len(_STANDING)
_AT_EXPANSION = _AT_GRAPH + len(_GRAPH)
# A term that only this many stories have is as good as the pair's own.
_NEARLY_ALONE = 3


@compiled
def measure_links(
    stories: Table, profiles: Table, counts: NDArray[np.int32], pairs: NDArray[np.int64]
) -> NDArray[np.float32]:
    """A row of `LINK_SIGNALS` for each pair of rows."""
    signals = np.zeros((len(pairs), _LINK), np.float32)
    matches, sketches = new_matches(), new_sketches()
    for pair in range(len(pairs)):
        out, rows = signals[pair], pairs[pair]
        a, b = stories[rows[0]], stories[rows[1]]
        guests = int(a.number < 0) + int(b.number < 0)
        of_a, of_b = profiles[rows[0]], profiles[rows[1]]
        alike = measure_overlap(of_a, of_b, counts, _NEARLY_ALONE, guests, matches, out)
        days = days_apart(a, b)
        if not np.isnan(days):
            out[OVERLAP], out[OVERLAP + 1] = 1, remoteness(days)
            out[OVERLAP + 2] = np.exp(-days)
        out[OVERLAP + 3] = same_source(a, b)
        add_day_signals(a, b, 1.0, out[OVERLAP + 4 :])
        close = closeness(a, b, alike)
        _measure_standing(a, b, close, out[_AT_STANDING:])
        _measure_graph(stories, a, b, out[_AT_GRAPH:])
        measure_expansion(stories, profiles, rows[0], rows[1], sketches, out[_AT_EXPANSION:])
    return signals


@lean
def _put_both(out: NDArray[np.float32], index: int, a: float, b: float) -> None:
    """Signals must not depend on which story is named first."""
    out[index], out[index + 1] = min(a, b), max(a, b)


@lean
def _measure_standing(a: Record, b: Record, close: float, out: NDArray[np.float32]) -> None:
    """How each story compares with the other's neighbours in its language."""
    of_a, of_b = a.closeness[b.side], b.closeness[a.side]
    _put_both(out, 0, close / max(of_a[0], close, 1e-6), close / max(of_b[0], close, 1e-6))
    _put_both(out, 2, np.sqrt(of_a[0]), np.sqrt(of_b[0]))
    _put_both(out, 4, np.sqrt(of_a[2]), np.sqrt(of_b[2]))
    _put_both(out, 6, np.sqrt(of_a[-1]), np.sqrt(of_b[-1]))
    _put_both(out, 8, _rank(a, b, close), _rank(b, a, close))


@lean
def _rank(story: Record, other: Record, close: float) -> float:
    closer = 0
    for rank in range(NEIGHBOURS):
        is_other = story.neighbours[other.side, rank] == other.number
        closer += story.closeness[other.side, rank] > close and not is_other
    return float(np.log1p(closer))


@lean
def _tie(story: Record, other: Record) -> float:
    """The closeness of `other` if it is a neighbour of `story`, else 0."""
    for rank in range(NEIGHBOURS):
        if story.neighbours[other.side, rank] == other.number:
            return float(story.closeness[other.side, rank])
    return 0.0


@compiled
def _measure_graph(stories: Table, a: Record, b: Record, out: NDArray[np.float32]) -> None:
    """How readily walks along the graph from the two stories meet."""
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
    out[0], out[1], out[2] = np.sqrt(shared), np.sqrt(paths), np.sqrt(bridge)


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
