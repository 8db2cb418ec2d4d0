"""Examples for the pair combiners: near misses from real streams, and much else besides.

Each source of pairs has a share of the whole weight. Most goes to the real near misses, among which
a score should be a true chance.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.pairs import ALONE, IN_CONTEXT
from newsloom.model.signals.links import LINK
from training.combiners.examples import Examples
from training.combiners.reading import Reading, Signals
from training.combiners.streams import Stream, Trials

# A setting, the signals of some pairs as they are met there, and the pairs.
Measured = tuple[str, Signals, Trials]

_CONTEXT = (
    "standing",
    "graph",
    "surroundings",
    "overlap.stories_read",
)
_DATE = [
    name.startswith(("gap", "occasion.same_day", "surroundings.days", "surroundings.spread"))
    for name in LINK.names
]
_SOURCE = LINK.names.index("occasion.same_source")
# The share of pairs that are shown with no source.
_UNSOURCED = 0.15
_PAIRS = 6000


class Source(NamedTuple):
    measured: list[Measured]
    # What it counts for in context, and alone.
    shares: tuple[float, float]
    # The share of its pairs that are shown with no date.
    undated: float = 0.1


def is_learned(signal: str) -> bool:
    return signal != "coincidence"


def needs_no_context(signal: str) -> bool:
    return is_learned(signal) and not signal.startswith(_CONTEXT)


def measured(
    stream: Stream,
    trials: Trials,
    config: Config,
    moments: Sequence[str] = ("before", "arrival", "after"),
) -> list[Measured]:
    """The pairs with nothing read, as the later of the two arrives, and with everything read."""
    reading = Reading(stream, config)
    ways = {
        "before": (ALONE, reading.as_guests),
        "arrival": (IN_CONTEXT, reading.on_arrival),
        "after": (IN_CONTEXT, reading.in_hindsight),
    }
    return [
        (setting, measure(trials.positions), trials)
        for setting, measure in map(ways.__getitem__, moments)
    ]


def with_random_pairs(stream: Stream, random: np.random.Generator) -> Trials:
    """A real stream's judged pairs, and pairs drawn by chance, which are taken to be unrelated."""
    positions = random.integers(len(stream.stories), size=(_PAIRS // 2, 2))
    positions = positions[positions[:, 0] != positions[:, 1]]
    drawn = Trials(positions, np.zeros(positions.shape), np.ones(positions.shape))
    return Trials.joined([stream.judged, drawn])


def listed(stream: Stream, random: np.random.Generator) -> Trials:
    """A labelled set's own pairs, and some from any two times. Their links are the hard ones."""
    parts = []
    for level, (ids, linked) in stream.pairs.items():
        positions = np.array([(stream.positions[a], stream.positions[b]) for a, b in ids])
        known = np.tile([level is each for each in Level], (len(ids), 1)) * 1.0
        own = Trials(positions, known * linked[:, None], known)
        parts.append(
            (stream.trials(positions) if stream.labels else own).sample(2 * _PAIRS, random)
        )
    if stream.labels:
        parts.append(stream.trials(random.integers(len(stream.stories), size=(_PAIRS // 3, 2))))
    return Trials.joined(parts)


def neighbouring(stream: Stream, config: Config, random: np.random.Generator) -> Trials:
    """A labelled set's near misses."""
    return stream.trials(Reading(stream, config).read().neighbours()).sample(_PAIRS, random)


def of_small(stream: Stream, random: np.random.Generator) -> Trials:
    """A few linked pairs of a small stream, and a few others."""
    pairs = np.array(list(combinations(range(len(stream.stories)), 2))).reshape(-1, 2)
    trials = stream.trials(pairs)
    linked = trials.same.sum(1) > 0
    return Trials.joined(trials.only(rows).sample(8, random) for rows in (linked, ~linked))


def on_their_own(
    streams: Iterable[Stream], config: Config, random: np.random.Generator
) -> Iterator[Measured]:
    """Small streams, each as the whole of a user's first file."""
    for stream in streams:
        for _, signals, trials in measured(
            stream, of_small(stream, random), config, ("before", "arrival")
        ):
            yield ALONE, signals, trials


def amid(
    real: Stream, streams: Iterable[Stream], config: Config, random: np.random.Generator
) -> list[Measured]:
    """Small streams, each at its own time in a real one."""
    stories, parts = list(real.stories), []
    for stream in streams:
        trials = of_small(stream, random)
        parts.append(trials._replace(positions=trials.positions + len(stories)))
        stories += stream.stories
    order = np.argsort(Stream(real.name, stories).times, kind="stable")
    trials = Trials.joined(parts)
    trials = trials._replace(positions=order.argsort()[trials.positions])
    return measured(
        Stream(real.name, [stories[at] for at in order]), trials, config, ("arrival", "after")
    )


def thinned(real: Stream, config: Config, random: np.random.Generator) -> Iterator[Measured]:
    """Judged pairs in streams of tens to thousands of stories, as smaller feeds bring them."""
    for size in (30, 100, 300, 1000) * 4:
        start = int(random.integers(len(real.judgements) - size))
        judgements = real.judgements[start : start + size]
        judged = [real.positions[story] for one in judgements for story in (one.a, one.b)]
        kept = np.union1d(judged, random.integers(len(real.stories), size=size))
        stream = Stream(real.name, [real.stories[at] for at in kept], judgements=judgements)
        yield from measured(stream, stream.judged, config, ("arrival", "after"))


def examples(
    sources: Iterable[Source], random: np.random.Generator
) -> dict[tuple[Level, str], Examples]:
    """By level and setting."""
    parts: dict[tuple[Level, str], list[Examples]] = defaultdict(list)
    for source in sources:
        by_setting = defaultdict(list)
        for setting, signals, trials in source.measured:
            by_setting[setting].append((signals, trials))
        for setting, found in by_setting.items():
            signals = np.concatenate([signals for signals, _ in found])
            trials = Trials.joined(trials for _, trials in found)
            signals[np.ix_(random.random(len(signals)) < source.undated, np.array(_DATE))] = 0
            signals[random.random(len(signals)) < _UNSOURCED, _SOURCE] = 0
            weights: NDArray[Any] = (
                trials.weights * source.shares[setting == ALONE] / trials.weights.sum(0).max()
            )
            for column, level in enumerate(Level):
                parts[level, setting].append(
                    Examples(signals, trials.same[:, column].astype(np.float32), weights[:, column])
                )
    return {key: Examples.joined(found) for key, found in parts.items()}
