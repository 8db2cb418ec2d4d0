"""Which pairs the link combiners learn from, weighted so that one half is the cheapest cut."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.decisions import Level
from newsloom.store.graph import DAY
from training.combiners.examples import Examples
from training.combiners.reading import Reading
from training.combiners.streams import Stream

# C_norm = P_miss + 4.9 P_fa.
_FALSE_ALARM_COST = 4.9
# What a set counts for at the level for which it has no pairs.
_INFERRED_SAY = 0.15
# Likewise for pairs from any two times, and for neighbours that lie so many days apart.
_DISTANT_PAIRS, _DISTANT_SAY = 8000, 0.3
_DISTANT_DAYS, _DISTANT_NEIGHBOUR_SAY = 60, 0.01

Positions = NDArray[np.intp]


class Trials(NamedTuple):
    """Pairs of positions in a stream, and what each counts for."""

    pairs: Positions
    linked: NDArray[np.bool_]
    weights: NDArray[np.float64]

    def examples(self, signals: NDArray[np.float32], say: float = 1) -> Examples:
        return Examples(signals, self.linked.astype(np.float32), (say * self.weights).astype("f4"))

    def sample(self, limit: int) -> Self:
        """At most `limit` of each label, which between them count for as much as all."""
        random, weights = np.random.default_rng(0), np.zeros(len(self.pairs))
        for label in (self.linked, ~self.linked):
            chosen = random.permutation(np.flatnonzero(label))[:limit]
            weights[chosen] = self.weights[label].sum() / max(len(chosen), 1)
        kept = weights > 0
        return type(self)(self.pairs[kept], self.linked[kept], weights[kept])


def costed(signals: NDArray[np.float32], linked: NDArray[np.bool_]) -> Examples:
    return Examples(signals, linked.astype(np.float32), _costs(linked).astype(np.float32))


def _costs(linked: NDArray[np.bool_]) -> NDArray[np.float64]:
    misses = 1 / (1 + _FALSE_ALARM_COST)
    return np.where(linked, misses / int(linked.sum()), (1 - misses) / int((~linked).sum()))


def stream_trials(reading: Reading, random: np.random.Generator) -> Iterator[tuple[Level, Trials]]:
    stream = reading.stream
    for level in Level:
        pairs, linked = labelled_pairs(stream, level)
        if linked.any() and not linked.all():
            say = 1 if level in stream.pairs else _INFERRED_SAY
            yield level, Trials(pairs, linked, say * _costs(linked))
        if level in stream.labels and not np.isnan(stream.times).all():
            yield from ((level, trials) for trials in _distant(reading, level, random))


def _distant(reading: Reading, level: Level, random: np.random.Generator) -> Iterator[Trials]:
    """The sets' unlinked pairs are of the same days, which makes a long gap speak for a link."""
    pairs, linked = drawn_pairs(reading.stream, level, _DISTANT_PAIRS, random)
    yield _even(pairs[~linked], linked[~linked], _DISTANT_SAY)
    pairs, times = random.permutation(reading.neighbours()), reading.stream.times
    pairs = pairs[abs(times[pairs[:, 0]] - times[pairs[:, 1]]) > _DISTANT_DAYS * DAY]
    if len(pairs):
        judged = _judged(reading.stream, level, pairs[:_DISTANT_PAIRS])
        yield _even(*judged, _DISTANT_NEIGHBOUR_SAY)


def _even(pairs: Positions, linked: NDArray[np.bool_], say: float) -> Trials:
    return Trials(pairs, linked, np.full(len(pairs), say / len(pairs)))


def drawn_pairs(
    stream: Stream, level: Level, count: int, random: np.random.Generator
) -> tuple[Positions, NDArray[np.bool_]]:
    return _judged(stream, level, random.integers(len(stream.stories), size=(count, 2)))


def labelled_pairs(stream: Stream, level: Level) -> tuple[Positions, NDArray[np.bool_]]:
    """The set's pairs at this level; else what can be inferred from those at the other."""
    ids, linked = stream.pairs.get(level) or stream.pairs[max(stream.pairs)]
    pairs = np.array([(stream.positions[a], stream.positions[b]) for a, b in ids])
    if level in stream.pairs:
        return pairs, linked
    return _judged(stream, level, pairs) if stream.labels else (pairs[:0], linked[:0])


def _judged(stream: Stream, level: Level, pairs: Positions) -> tuple[Positions, NDArray[np.bool_]]:
    same, sure = stream.truth(level, pairs[:, 0], pairs[:, 1])
    return pairs[sure > 0], same[sure > 0] > 0.5
