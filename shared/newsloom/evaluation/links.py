"""Scoring a system's link decisions against a key."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from newsloom.evaluation.cost import (
    TDT,
    CostModel,
    Curve,
    Errors,
    EvaluationError,
    Floats,
    curve,
    errors,
)


class Weighting(StrEnum):
    """What counts equally in an error rate."""

    PAIR = "pair"
    STORY = "story"
    TOPIC = "topic"


@dataclass(frozen=True, slots=True)
class Trial:
    """A pair of the key."""

    a: str
    b: str
    linked: bool
    # The topics that the pair was drawn for.
    topics: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """A pair of a system's output."""

    a: str
    b: str
    linked: bool
    score: float


@dataclass(frozen=True, slots=True)
class LinkScore:
    pairs: int
    targets: int
    actual: Errors
    minimum: Errors
    # The lowest score that is linked at the minimum; infinite if none is.
    threshold: float
    curve: Curve


def score_links(
    key: Sequence[Trial],
    output: Iterable[Answer],
    weighting: Weighting = Weighting.PAIR,
    model: CostModel = TDT,
) -> LinkScore:
    """Score the key's pairs, which the output may give in any order and either way round."""
    answers = _matched(key, output)
    truth, weights = [trial.linked for trial in key], trial_weights(key, weighting)
    tradeoff = curve(truth, [answer.score for answer in answers], weights)
    threshold, minimum = tradeoff.best(model)
    actual = errors(truth, [answer.linked for answer in answers], weights, model)
    return LinkScore(len(key), sum(truth), actual, minimum, threshold, tradeoff)


def trial_weights(key: Sequence[Trial], weighting: Weighting) -> Floats:
    """Weights under which an error rate is the mean of each story's, or each topic's, own rate."""
    if weighting == Weighting.PAIR:
        return np.ones(len(key))
    if weighting == Weighting.TOPIC and not any(trial.topics for trial in key):
        raise EvaluationError("to weight by topic, the key's pairs need topics; give --labels")
    groups: list[list[Hashable]] = [
        [(unit, trial.linked) for unit in units]
        for trial in key
        for units in [trial.topics if weighting == Weighting.TOPIC else (trial.a, trial.b)]
    ]
    sizes = Counter(group for trial_groups in groups for group in trial_groups)
    return np.array([sum(1 / sizes[group] for group in trial_groups) for trial_groups in groups])


def with_topics(key: Iterable[Trial], labels: Mapping[str, str | None]) -> list[Trial]:
    """The key, with each pair counting towards the topics of both of its stories."""
    return [
        Trial(t.a, t.b, t.linked, tuple(sorted(filter(None, {labels.get(t.a), labels.get(t.b)}))))
        for t in key
    ]


def by_language_pair(key: Iterable[Trial], languages: Mapping[str, str]) -> dict[str, list[Trial]]:
    """The key's pairs under names such as "en-zh"."""
    parts: dict[str, list[Trial]] = {}
    for trial in key:
        for story in (trial.a, trial.b):
            if story not in languages:
                raise EvaluationError(f"story {story!r} of the key is not among the stories")
        name = "-".join(sorted((languages[trial.a], languages[trial.b])))
        parts.setdefault(name, []).append(trial)
    return dict(sorted(parts.items()))


def _matched(key: Sequence[Trial], output: Iterable[Answer]) -> list[Answer]:
    given = {(answer.a, answer.b): answer for answer in output}
    answers = [given.get((t.a, t.b)) or given.get((t.b, t.a)) for t in key]
    if missing := [trial for trial, answer in zip(key, answers, strict=True) if not answer]:
        raise EvaluationError(
            f"the output lacks {len(missing):,} of the key's pairs, "
            f"such as {missing[0].a!r} and {missing[0].b!r}"
        )
    return list(filter(None, answers))
