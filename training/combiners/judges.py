"""Fitting the judges of events and topics on the choices that they themselves run into.

Each round clusters the streams with the last round's judges and labels every candidate that they
were shown, so that they learn to recover from their own mistakes. The first rounds are reluctant
to join and to merge: only a stream that is left in fragments shows which fragments are one.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsloom.combiner import TREE, Combiner
from newsloom.compiled import Record
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.stream.affinity import AFFINITY_SIGNALS
from newsloom.stream.graph import GUESTS
from newsloom.stream.judge import LearnedJudge
from training.combiners.examples import Examples
from training.combiners.fitting import fit
from training.combiners.links import labelled_pairs
from training.combiners.rollout import Judges, Rollout
from training.combiners.streams import Stream

# The threshold and the merge threshold of each round.
_ROUNDS = ((0.5, 0.9), (0.8, 0.7), (0.5, 0.35), (0.55, 0.4))
_EXCERPTS = 8
# What a stream's excerpts count for together, beside the whole of it.
_EXCERPT_SAY = 0.25
# Likewise for its labelled pairs, each in a stream of its own.
_LONE_PAIRS, _LONE_SAY = 100, 0.1
# Merges are seldom weighed, and cannot be undone.
_MERGE_SAY = 2.0


def by_similarity(threshold: float) -> Combiner:
    """The judge to start from: a threshold on similarity alone."""
    hidden = np.zeros((len(AFFINITY_SIGNALS) + 1, 1), np.float32)
    hidden[AFFINITY_SIGNALS.index("similarity")] = 1
    return Combiner(hidden, np.array([20, -20 * threshold**0.5], np.float32), np.zeros(0, TREE))


def fit_judges(streams: Sequence[Stream], config: Config) -> Judges:
    judges = {Level.EVENT: by_similarity(0.45), Level.TOPIC: by_similarity(0.35)}
    random = np.random.default_rng(0)
    seen: dict[Level, list[Examples]] = {level: [] for level in Level}
    for threshold, merge_threshold in _ROUNDS:
        rules = {"threshold": threshold, "merge_threshold": merge_threshold}
        reluctant = config.changed({"events": rules, "topics": rules})
        for stream in (stream for stream in streams if stream.labels):
            whole = observe(stream, judges, reluctant)
            parts = [observe(p, judges, reluctant) for p in stream.excerpts(_EXCERPTS, random)]
            pairs = random.choice(labelled_pairs(stream, min(stream.pairs))[0], _LONE_PAIRS)
            lone = [observe(stream.around(pair, random), judges, reluctant) for pair in pairs]
            for level in Level:
                for runs, share in ([whole], 1), (parts, _EXCERPT_SAY), (lone, _LONE_SAY):
                    joined = Examples.joined(run[level] for run in runs)
                    seen[level].append(joined.weighing(stream.say(level) * share))
        judges = {level: fit(Examples.joined(seen[level]), AFFINITY_SIGNALS) for level in Level}
    return judges


def observe(stream: Stream, judges: Judges, config: Config) -> dict[Level, Examples]:
    rollout = Rollout(stream, judges, config)
    witnesses = {level: _Witness(rollout, level, judges[level]) for level in Level}
    for level, witness in witnesses.items():
        rollout.groupers[level].judge = witness
    rollout.run()
    return {level: witness.examples() for level, witness in witnesses.items()}


class _Witness(LearnedJudge):
    """A judge that notes what it is shown, beside what the labels say."""

    def __init__(self, rollout: Rollout, level: Level, combiner: Combiner) -> None:
        super().__init__(rollout.groupers[level].clusters, combiner)
        self._stream, self._level = rollout.stream, level
        self._signals: list[NDArray[np.float32]] = [
            np.empty((0, len(AFFINITY_SIGNALS)), np.float32)
        ]
        # The positions of the stories on either side of each row of signals.
        self._sides: list[tuple[NDArray[np.intp], NDArray[np.intp], float]] = []

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        signals = self.signals(subject, profile, candidates)
        window = self._clusters.window
        numbers = subject["members"][subject["members"] != 0]
        members = np.where(numbers < 0, window.latest, numbers - 1)
        slots = self._clusters.slot_of_row[GUESTS : window.used]
        self._signals.append(signals)
        self._sides += [self._side(subject["size"], members, slots == slot) for slot in candidates]
        return self._combiner(signals)

    @staticmethod
    def _side(
        size: int, members: NDArray[np.intp], held: NDArray[np.bool_]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], float]:
        others = np.flatnonzero(held)
        # A wrong choice costs B-cubed about the harmonic mean of the two sizes.
        return members, others, 2 * size * len(others) / (size + len(others))

    def examples(self) -> Examples:
        targets, weights = np.zeros((2, len(self._sides)), np.float32)
        for row, (members, others, stake) in enumerate(self._sides):
            same, sure = self._stream.truth(self._level, members[:, None], others)
            if total := sure.sum():
                targets[row] = (same * sure).sum() / total
                weights[row] = (
                    total / sure.size * stake**0.5 * (_MERGE_SAY if len(members) > 1 else 1)
                )
        known = weights > 0
        return Examples(np.concatenate(self._signals)[known], targets[known], weights[known])
