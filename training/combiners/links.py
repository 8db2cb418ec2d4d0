"""Examples for the link combiners, weighted so that a score of one half is the cheapest cut."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.stream.graph import DAY
from training.combiners.examples import Examples
from training.combiners.reading import Reading
from training.combiners.streams import Stream
from training.combiners.versions import around, excerpt

# C_norm = P_miss + 4.9 P_fa.
_FALSE_ALARM_COST = 4.9
# Guests are measured a pair at a time, so at most this many of each label are.
_GUEST_PAIRS = 1000
_EXCERPTS, _PAIRS_AN_EXCERPT = 24, 400
# What a set's excerpts count for, beside its own pairs.
_EXCERPT_SAY = 0.25
# Likewise for pairs from any two times, and for neighbours that lie so many days apart.
_DISTANT_PAIRS, _DISTANT_SAY = 8000, 0.3
_DISTANT_DAYS, _DISTANT_NEIGHBOUR_SAY = 60, 0.01
# What a set counts for at the level for which it has no pairs.
_INFERRED_SAY = 0.15

Positions = NDArray[np.intp]


def costed(signals: NDArray[np.float32], linked: NDArray[np.bool_]) -> Examples:
    shares = np.where(linked, linked.sum(), (~linked).sum() / _FALSE_ALARM_COST)
    return Examples(signals, linked.astype(np.float32), (1 / shares).astype(np.float32)).weighing(1)


def stored_examples(stream: Stream, config: Config) -> Iterator[tuple[Level, Examples]]:
    """Pairs of stories that the system has read, in a long stream and in short ones."""
    random = np.random.default_rng(0)
    whole = Reading(stream, config).read()
    excerpts = [
        Reading(excerpt(stream, random), config).read() for _ in range(_EXCERPTS) if stream.labels
    ]
    for level in Level:
        pairs, linked = labelled_pairs(stream, level)
        if linked.all() or not linked.any():
            continue
        say = 1 if level in stream.pairs else _INFERRED_SAY
        yield level, costed(whole.signals(pairs), linked).weighing(say)
        if excerpts:
            drawn = [_drawn(part, level, _PAIRS_AN_EXCERPT, random) for part in excerpts]
            yield (
                level,
                costed(*map(np.concatenate, zip(*drawn, strict=True))).weighing(_EXCERPT_SAY),
            )
        if level in stream.labels and not np.isnan(stream.times).all():
            yield from ((level, examples) for examples in _distant(whole, level, random))


def _distant(reading: Reading, level: Level, random: np.random.Generator) -> Iterator[Examples]:
    """The sets' unlinked pairs are of the same days, which makes a long gap speak for a link."""
    signals, linked = _drawn(reading, level, _DISTANT_PAIRS, random)
    yield _even(signals[~linked], linked[~linked]).weighing(_DISTANT_SAY)
    pairs, times = random.permutation(reading.neighbours()), reading.stream.times
    pairs = pairs[abs(times[pairs[:, 0]] - times[pairs[:, 1]]) > _DISTANT_DAYS * DAY]
    pairs, linked = _judged(reading.stream, level, pairs[:_DISTANT_PAIRS])
    if len(pairs):
        yield _even(reading.signals(pairs), linked).weighing(_DISTANT_NEIGHBOUR_SAY)


def _drawn(
    reading: Reading, level: Level, count: int, random: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    pairs = random.integers(len(reading.stream.stories), size=(count, 2))
    pairs, linked = _judged(reading.stream, level, pairs)
    return reading.signals(pairs), linked


def _even(signals: NDArray[np.float32], linked: NDArray[np.bool_]) -> Examples:
    return Examples(signals, linked.astype(np.float32), np.ones(len(linked), np.float32))


def few_examples(stream: Stream, config: Config) -> Iterator[tuple[Level, Examples]]:
    """Pairs that the system has read, with little or nothing else."""
    random = np.random.default_rng(0)
    for level in Level:
        pairs, linked = labelled_pairs(stream, level)
        if linked.all() or not linked.any():
            continue
        say = 1 if level in stream.pairs else _INFERRED_SAY
        chosen = np.concatenate([_sample(linked, say / 2), _sample(~linked, say)])
        signals = []
        for pair in pairs[chosen]:
            few = around(stream, pair, random)
            places = [few.positions[stream.stories[at].story.id] for at in pair]
            signals.append(Reading(few, config).read().signals([places]))
        yield level, costed(np.concatenate(signals), linked[chosen]).weighing(say)


def guest_examples(stream: Stream, config: Config) -> Iterator[tuple[Level, Examples]]:
    """Pairs sent to an empty system, sent before either is read, and sent when one of them is."""
    for level in Level:
        pairs, linked = labelled_pairs(stream, level)
        if linked.all() or not linked.any():
            continue
        share = 1 if level in stream.pairs else _INFERRED_SAY
        chosen = np.concatenate([_sample(linked, share), _sample(~linked, share)])
        pairs, linked = np.sort(pairs[chosen]), linked[chosen]
        reading = Reading(stream, config)
        moments = np.column_stack([np.zeros(len(pairs), np.intp), pairs])
        signals = {}
        for flat in np.argsort(moments, axis=None, kind="stable").tolist():
            pair, moment = divmod(flat, 3)
            reading.read(until=moments[pair, moment])
            a, b = (stream.stories[position].story for position in pairs[pair])
            signals[flat] = reading.guest_signals(a.id if moment == 2 else a, b)[0]
        by_moment = np.array([signals[flat] for flat in range(moments.size)]).reshape(
            len(pairs), 3, -1
        )
        for moment, say in enumerate((1, 0.4, 0.4)):
            yield level, costed(by_moment[:, moment], linked).weighing(say * share)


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


def _sample(wanted: NDArray[np.bool_], share: float) -> Positions:
    return np.random.default_rng(0).permutation(np.flatnonzero(wanted))[: int(_GUEST_PAIRS * share)]
