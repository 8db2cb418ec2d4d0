"""Fitting the scorers of events and topics on the choices that they themselves run into.

Each round clusters the streams with the last round's scorers and labels every candidate that they
were shown, so that they learn to recover from their own mistakes. Some rounds have high thresholds:
only a stream that is left in fragments shows which fragments are one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.combiner import Combiner
from newsloom.model.methods import Methods
from newsloom.model.scorers import LearnedScorer, Scorer
from newsloom.model.signals.clusters import AFFINITY
from newsloom.store.clusters import Clusters
from newsloom.store.graph import GUESTS
from training.combiners.examples import Examples
from training.combiners.fitting import fit, linear
from training.combiners.rollout import Rollout
from training.combiners.streams import Stream

Combiners = Mapping[Level, Combiner]
# Streams, and what they count for together at each level.
Source = tuple[Sequence[Stream], Mapping[Level, float]]
Positions = NDArray[np.intp]

# The threshold and the merge threshold of each round.
ROUNDS = ((0.5, 0.6), (0.65, 0.7), (0.45, 0.45))
# Merges are seldom weighed, and move many stories.
_MERGE_SHARE = 2.0
# In full, the stakes would leave the fit to a few large clusters.
_STAKE_POWER = 0.4
_TREES = 60
_MEAN_CHANCE = AFFINITY.names.index("chances.mean")
# Of a real stream, few pairs across two clusters are judged, and those are mostly the closest. For
# the rest the pair model's mean chance stands in, as up to this many pairs.
_UNJUDGED = 2.0


def average_link() -> Combiner:
    """The scorer to start from: the mean chance of a link, roughly."""
    return linear(np.array([_MEAN_CHANCE]), [6], -2.4)


def fit_scorers(draw_sources: Callable[[], Iterable[Source]], config: Config) -> Combiners:
    combiners: Combiners = dict.fromkeys(Level, average_link())
    gathered: dict[Level, list[Examples]] = defaultdict(list)
    for threshold, merge_threshold in ROUNDS:
        rules = {"threshold": threshold, "merge_threshold": merge_threshold}
        changed = config.changed({"events": rules, "topics": rules})
        for streams, shares in draw_sources():
            runs = [observe(stream, combiners, changed) for stream in streams]
            for level in Level:
                gathered[level].append(
                    Examples.joined(run[level] for run in runs).weighing(shares[level])
                )
        combiners = {
            level: fit(Examples.joined(gathered[level]), AFFINITY, trees=_TREES) for level in Level
        }
    return combiners


def observe(stream: Stream, combiners: Combiners, config: Config) -> dict[Level, Examples]:
    methods = _Recorded(stream, combiners)
    Rollout(stream, config, methods).run()
    return {level: recorder.examples() for level, recorder in methods.recorders.items()}


class _Recorded(Methods):
    def __init__(self, stream: Stream, combiners: Combiners) -> None:
        self._stream, self._combiners = stream, combiners
        self.recorders: dict[Level, _Recorder] = {}

    def scorer(self, level: Level, config: Config, clusters: Clusters) -> Scorer:
        self.recorders[level] = _Recorder(self._stream, clusters, level, self._combiners[level])
        return self.recorders[level]


class _Recorder(LearnedScorer):
    """A scorer that notes what it is shown, beside what the labels say."""

    def __init__(
        self, stream: Stream, clusters: Clusters, level: Level, combiner: Combiner
    ) -> None:
        super().__init__(clusters, level, combiner)
        self._stream = stream
        self._final_sizes, self._is_first = stream.groups(level)
        self._rows: list[tuple[NDArray[np.float32], float, float]] = []

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        signals = self.signals(subject, profile, candidates)
        window = self._clusters.window
        rows = subject["members"][: subject["sampled"]]
        members = np.where(rows < GUESTS, window.latest, rows - GUESTS)
        if self._stream.is_known[members].any():
            slots = self._clusters.slot_of_row[GUESTS : window.used]
            for row, slot in zip(signals, candidates, strict=True):
                self._note(row, subject["size"], members, np.flatnonzero(slots == slot))
        return self._combiner(signals)

    def _note(
        self, signals: NDArray[np.float32], size: int, members: Positions, others: Positions
    ) -> None:
        """A target is the cost of keeping the two apart, as a share of both choices' costs."""
        same, sure = self._stream.truth(self._level, members[:, None], others)
        if not sure.any():
            return
        stake, share = _stake(size, len(others)), float(np.average(same, weights=sure))
        if self._stream.judgements:
            judged, unjudged = (
                min(sure.sum(), _UNJUDGED),
                min(np.log2(sure.size / sure.sum()) / 2, _UNJUDGED),
            )
            share = (judged * share + unjudged * signals[_MEAN_CHANCE]) / (judged + unjudged)
        if_joined = 1 - share
        if len(members) == 1 and self._is_first[members[0]]:
            # Wherever a group's first story goes, the rest of the group will follow.
            sizes = self._final_sizes
            if_joined *= max(_stake(sizes[members[0]], sizes[others].mean()) / stake, 1)
        known = sure.max() if self._stream.judgements else sure.mean()
        weight = known * stake**_STAKE_POWER * (_MERGE_SHARE if len(members) > 1 else 1)
        self._rows.append((signals, share / (share + if_joined), weight * (share + if_joined)))

    def examples(self) -> Examples:
        signals, targets, weights = ([row[part] for row in self._rows] for part in range(3))
        table = np.array(signals, np.float32).reshape(-1, len(AFFINITY.names))
        return Examples(table, np.array(targets, np.float32), np.array(weights, np.float32))


def _stake(size: float, other_size: float) -> float:
    """A wrong choice costs B-cubed about the harmonic mean of the two sizes."""
    return 2 * size * other_size / (size + other_size)
