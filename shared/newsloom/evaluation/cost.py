"""TDT's detection cost, at a system's own decisions and at every threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.errors import NewsloomError

Floats = NDArray[np.float64]


class EvaluationError(NewsloomError, ValueError):
    """A system's output cannot be scored against the key."""


@dataclass(frozen=True, slots=True)
class CostModel:
    """The price of each error, and the prior of a target. The defaults are TDT's."""

    miss: float = 1.0
    false_alarm: float = 0.1
    target: float = 0.02

    def __post_init__(self) -> None:
        if not (0 < self.miss < np.inf and 0 < self.false_alarm < np.inf):
            raise EvaluationError("the costs of a miss and of a false alarm must be above 0")
        if not 0 < self.target < 1:
            raise EvaluationError("the prior of a target must be between 0 and 1")

    def normalised(self, miss: ArrayLike, false_alarm: ArrayLike) -> Floats:
        """C_norm, which is 1 for the better of always saying yes and always saying no."""
        always_no, always_yes = self.miss * self.target, self.false_alarm * (1 - self.target)
        cost = always_no * np.asarray(miss, float) + always_yes * np.asarray(false_alarm, float)
        return np.asarray(cost / min(always_no, always_yes))


TDT = CostModel()


@dataclass(frozen=True, slots=True)
class Errors:
    """The two error rates, and the C_norm that they come to."""

    miss: float
    false_alarm: float
    cost: float


@dataclass(frozen=True, slots=True, eq=False)
class Curve:
    """The error rates of saying yes to every score at or above each threshold.

    Thresholds fall from infinity, which says no to everything, to the lowest score.
    """

    thresholds: Floats
    miss: Floats
    false_alarm: Floats

    def best(self, model: CostModel = TDT) -> tuple[float, Errors]:
        """The threshold of least cost, and its errors."""
        costs = model.normalised(self.miss, self.false_alarm)
        at = int(costs.argmin())
        errors = Errors(float(self.miss[at]), float(self.false_alarm[at]), float(costs[at]))
        return float(self.thresholds[at]), errors


def errors(
    truth: ArrayLike, decided: ArrayLike, weights: ArrayLike | None = None, model: CostModel = TDT
) -> Errors:
    """The errors of yes-or-no decisions. Trials count equally unless `weights` are given."""
    targets, others = _shares(truth, weights)
    yes = np.asarray(decided, bool)
    miss, false_alarm = float(targets[~yes].sum()), float(others[yes].sum())
    return Errors(miss, false_alarm, float(model.normalised(miss, false_alarm)))


def curve(truth: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> Curve:
    """The trade-off between the two errors. No threshold can part equal scores."""
    targets, others = _shares(truth, weights)
    values = np.asarray(scores, float)
    if not np.isfinite(values).all():
        raise EvaluationError("every score must be a finite number")
    order = np.argsort(-values)
    ranked = values[order]
    last_of_tie = np.append(ranked[1:] != ranked[:-1], True)
    found, false_alarm = (np.cumsum(share[order])[last_of_tie] for share in (targets, others))
    return Curve(
        np.append(np.inf, ranked[last_of_tie]),
        np.append(1.0, 1 - found / found[-1]),
        np.append(0.0, false_alarm / false_alarm[-1]),
    )


def actual_cost(truth: ArrayLike, decided: ArrayLike, weights: ArrayLike | None = None) -> float:
    """C_norm of the decisions: P_miss + 4.9 P_fa."""
    return errors(truth, decided, weights).cost


def minimum_cost(truth: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> float:
    """C_norm at the best threshold in hindsight."""
    return curve(truth, scores, weights).best()[1].cost


def _shares(truth: ArrayLike, weights: ArrayLike | None) -> tuple[Floats, Floats]:
    """Each trial's share of the targets, and of the non-targets."""
    target = np.asarray(truth, bool)
    weight = np.ones(len(target)) if weights is None else np.asarray(weights, float)
    targets, others = weight * target, weight * ~target
    if not (targets.any() and others.any()):
        raise EvaluationError("a cost needs both linked and unlinked pairs in the key")
    return targets / targets.sum(), others / others.sum()
