"""Examples for the link combiners, weighted so that a score of one half is the cheapest cut."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from newsloom.config import Config
from newsloom.decisions import Level
from training.combiners.examples import Examples
from training.combiners.reading import Reading
from training.combiners.streams import Stream

# C_norm = P_miss + 4.9 P_fa.
_FALSE_ALARM_COST = 4.9
# Guests are measured a pair at a time, so at most this many of each label are.
_GUEST_PAIRS = 1000
_EXCERPTS = 20
_EXCERPT_SAY = 0.1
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
    excerpts = [Reading(part, config).read() for part in stream.excerpts(_EXCERPTS, random)]
    for level in Level:
        pairs, linked = labelled_pairs(stream, level)
        if linked.all() or not linked.any():
            continue
        say = 1 if level in stream.pairs else _INFERRED_SAY
        yield level, costed(whole.signals(pairs), linked).weighing(say)

        signals, labels = [], []
        for excerpt in excerpts:
            drawn = random.integers(len(excerpt.stream.stories), size=(150, 2))
            pairs, linked = _judged(excerpt.stream, level, drawn)
            signals.append(excerpt.signals(pairs))
            labels.append(linked)
        if excerpts:
            examples = costed(np.concatenate(signals), np.concatenate(labels))
            yield level, examples.weighing(_EXCERPT_SAY)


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
            few = stream.around(pair, random)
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
