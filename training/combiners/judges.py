"""Fitting the judges of events and topics on the choices that they themselves run into.

Each round clusters the streams with the last round's judges and labels every candidate that they
were shown, so that they learn to recover from their own mistakes. Some rounds are reluctant to
join or to merge: only a stream that is left in fragments shows which fragments are one.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.combiner import TREE, Combiner
from newsloom.model.scorers import LearnedScorer
from newsloom.model.signals.clusters import AFFINITY
from newsloom.store.graph import GUESTS
from training.combiners.examples import Examples
from training.combiners.fitting import fit
from training.combiners.rollout import Judges, Rollout
from training.combiners.streams import Stream
from training.combiners.trials import labelled_pairs
from training.combiners.versions import around, excerpt, varied

# The threshold and the merge threshold of each round.
_ROUNDS = ((0.5, 0.9), (0.5, 0.5), (0.75, 0.7), (0.45, 0.9), (0.5, 0.4))
# The rounds before these only bring the judges far enough to make a good judge's mistakes.
_ROUNDS_KEPT = 3
_EXCERPTS = 8
# What a stream's excerpts count for together, beside the whole of it.
_EXCERPT_SAY = 0.25
# Likewise for its labelled pairs, each in a stream of its own.
_LONE_PAIRS, _LONE_SAY = 100, 0.1
# Merges are seldom weighed, and cannot be undone.
_MERGE_SAY = 2.0
# In full, the stakes would leave the fit to a few large clusters.
_STAKE_POWER = 0.4


def by_similarity(threshold: float) -> Combiner:
    """The judge to start from: a threshold on similarity alone."""
    columns, hidden = (
        np.array([AFFINITY.names.index("overlap.similarity")]),
        np.eye(2, 1, dtype=np.float32),
    )
    return Combiner(
        columns, hidden, np.array([20, -20 * threshold**0.5], np.float32), np.zeros(0, TREE)
    )


def fit_judges(streams: Sequence[Stream], config: Config) -> Judges:
    judges = {Level.EVENT: by_similarity(0.45), Level.TOPIC: by_similarity(0.35)}
    random = np.random.default_rng(0)
    rounds: list[list[tuple[Level, Examples]]] = []
    for threshold, merge_threshold in _ROUNDS:
        rules = {"threshold": threshold, "merge_threshold": merge_threshold}
        changed = config.changed({"events": rules, "topics": rules})
        labelled = (stream for stream in streams if stream.labels)
        rounds.append([seen for s in labelled for seen in _gather(s, judges, changed, random)])
        kept = list(chain(*rounds[-_ROUNDS_KEPT:]))
        judges = {
            level: fit(Examples.joined(e for of, e in kept if of == level), AFFINITY)
            for level in Level
        }
    return judges


def _gather(
    stream: Stream, judges: Judges, config: Config, random: np.random.Generator
) -> Iterator[tuple[Level, Examples]]:
    pairs = random.choice(labelled_pairs(stream, min(stream.pairs))[0], _LONE_PAIRS)
    for versions, share in (
        ([varied(stream, random)], 1),
        ([excerpt(stream, random) for _ in range(_EXCERPTS)], _EXCERPT_SAY),
        ([around(stream, pair, random) for pair in pairs], _LONE_SAY),
    ):
        runs = [observe(version, judges, config) for version in versions]
        for level in Level:
            joined = Examples.joined(run[level] for run in runs)
            yield level, joined.weighing(stream.say(level) * share)


def observe(stream: Stream, judges: Judges, config: Config) -> dict[Level, Examples]:
    rollout = Rollout(stream, judges, config)
    witnesses = {level: _Witness(rollout, level, judges[level]) for level in Level}
    for level, witness in witnesses.items():
        rollout.clusterers[level].scorer = witness
    rollout.run()
    return {level: witness.examples() for level, witness in witnesses.items()}


class _Witness(LearnedScorer):
    """A judge that notes what it is shown, beside what the labels say."""

    def __init__(self, rollout: Rollout, level: Level, combiner: Combiner) -> None:
        super().__init__(rollout.clusterers[level].clusters, combiner)
        self._stream, self._level = rollout.stream, level
        self._signals: list[NDArray[np.float32]] = [np.empty((0, len(AFFINITY.names)), np.float32)]
        # For each row of signals: the subject's size, and where the stories on either side are.
        self._sides: list[tuple[int, NDArray[np.intp], NDArray[np.intp]]] = []

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        signals = self.signals(subject, profile, candidates)
        window = self._clusters.window
        numbers = subject["members"][subject["members"] != 0]
        members = np.where(numbers < 0, window.latest, numbers - 1)
        slots = self._clusters.slot_of_row[GUESTS : window.used]
        self._signals.append(signals)
        self._sides += [(subject["size"], members, np.flatnonzero(slots == s)) for s in candidates]
        return self._combiner(signals)

    def examples(self) -> Examples:
        """A target is the cost of keeping the two apart, as a share of both choices' costs."""
        final_sizes, first = self._stream.groups(self._level)
        targets, weights = np.zeros((2, len(self._sides)), np.float32)
        for row, (size, members, others) in enumerate(self._sides):
            same, sure = self._stream.truth(self._level, members[:, None], others)
            if not sure.any():
                continue
            stake, share = _stake(size, len(others)), np.average(same, weights=sure)
            if_joined = 1 - share
            if len(members) == 1 and first[members[0]]:
                # Wherever a group's first story goes, the rest of the group will follow.
                if_joined *= max(
                    _stake(final_sizes[members[0]], final_sizes[others].mean()) / stake, 1
                )
            targets[row] = share / (share + if_joined)
            say = sure.mean() * stake**_STAKE_POWER * (_MERGE_SAY if len(members) > 1 else 1)
            weights[row] = say * (share + if_joined)
        known = weights > 0
        return Examples(np.concatenate(self._signals)[known], targets[known], weights[known])


def _stake(size: float, other_size: float) -> float:
    """A wrong choice costs B-cubed about the harmonic mean of the two sizes."""
    return 2 * size * other_size / (size + other_size)
