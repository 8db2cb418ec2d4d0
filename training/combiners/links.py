"""Examples for the link combiners: the same pairs, as each kind of combiner would meet them."""

from collections.abc import Iterator

import numpy as np

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.signals.links import LINK
from training.combiners.examples import Examples
from training.combiners.reading import Reading
from training.combiners.streams import Stream
from training.combiners.trials import Trials, costed, drawn_pairs, stream_trials
from training.combiners.versions import around, excerpt

# Guests are measured a pair at a time, so at most this many of each label are.
_GUEST_PAIRS = 1000
# Pairs that count for less get fewer, down to this share.
_LEAST_SHARE = 0.15
_EXCERPTS, _PAIRS_AN_EXCERPT = 24, 400
# What a set's excerpts count for, beside its own pairs.
_EXCERPT_SAY = 0.25


def stored_examples(stream: Stream, config: Config) -> Iterator[tuple[Level, Examples]]:
    """Pairs of stories that the system has read, in a long stream and in short ones."""
    random = np.random.default_rng(0)
    whole = Reading(stream, config).read()
    excerpts = [
        Reading(excerpt(stream, random, loners=True), config).read()
        for _ in range(_EXCERPTS)
        if stream.labels
    ]
    for level, trials in stream_trials(whole, random):
        yield level, trials.examples(whole.signals(trials.pairs))
    for level in Level if excerpts else ():
        drawn = [drawn_pairs(part.stream, level, _PAIRS_AN_EXCERPT, random) for part in excerpts]
        signals = [part.signals(pairs) for part, (pairs, _) in zip(excerpts, drawn, strict=True)]
        linked = np.concatenate([linked for _, linked in drawn])
        if not linked.all():
            yield level, costed(np.concatenate(signals), linked).weighing(_EXCERPT_SAY)


def few_examples(stream: Stream, config: Config) -> Iterator[tuple[Level, Examples]]:
    """Pairs that the system has read, with little or nothing else."""
    random = np.random.default_rng(0)
    for level, trials in _sampled_trials(stream, config):
        signals = []
        for pair in trials.pairs:
            few = around(stream, pair, random)
            places = [few.positions[stream.stories[at].story.id] for at in pair]
            signals.append(Reading(few, config).read().signals([places]))
        yield level, trials.examples(np.concatenate(signals))


def guest_examples(stream: Stream, config: Config) -> Iterator[tuple[Level, Examples]]:
    """Pairs sent to an empty system, sent before either is read, and sent when one of them is."""
    for level, trials in _sampled_trials(stream, config):
        pairs, reading = np.sort(trials.pairs), Reading(stream, config)
        moments = np.column_stack([np.zeros(len(pairs), np.intp), pairs])
        signals = np.empty((*moments.shape, len(LINK.names)), np.float32)
        for flat in np.argsort(moments, axis=None, kind="stable").tolist():
            pair, moment = divmod(flat, 3)
            reading.read(until=moments[pair, moment])
            a, b = (stream.stories[position].story for position in pairs[pair])
            signals[pair, moment] = reading.guest_signals(a.id if moment == 2 else a, b)[0]
        for moment, say in enumerate((1, 0.4, 0.4)):
            yield level, trials.examples(signals[:, moment], say)


def _sampled_trials(stream: Stream, config: Config) -> Iterator[tuple[Level, Trials]]:
    for level, trials in stream_trials(Reading(stream, config).read(), np.random.default_rng(0)):
        yield level, trials.sample(int(_GUEST_PAIRS * max(trials.weights.sum(), _LEAST_SHARE)))
