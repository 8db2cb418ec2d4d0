"""Fitting thresholds and language factors to labelled stories."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Language
from newsloom.config import Config
from newsloom.config.papers import LanguageFactors
from newsloom.decisions import Level
from newsloom.evaluation.bcubed import bcubed
from newsloom.evaluation.cost import TDT, CostModel, Floats, curve
from newsloom.model.events import EventTracker
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS

# By how many of a pair's stories are in English.
PAIRINGS = ("chinese", "mixed", "english")
# With fewer linked or unlinked pairs than this, or labelled stories, a factor would fit noise.
_ENOUGH = 20

Changes = dict[str, Any]
# A configuration, one step up or down along some parameter.
Step = Callable[[Config, float], Changes]


class Trials(NamedTuple):
    """Pairs, as a configuration scores them."""

    linked: NDArray[np.bool_]
    scores: Floats
    # Indices of `PAIRINGS`.
    pairings: NDArray[np.intp]
    weights: Floats


def fit_links(config: Config, level: Level, trials: Trials, model: CostModel = TDT) -> Config:
    """As in Huang 7.4.1: find each pairing's best threshold, and scale them all to the lowest."""
    every = np.ones(len(trials.linked), bool)
    thresholds = dict.fromkeys(PAIRINGS, _best_threshold(trials, every, model))
    for index, pairing in enumerate(PAIRINGS):
        part = trials.pairings == index
        counted = trials.linked[part & (trials.weights > 0)]
        if min(counted.sum(), (~counted).sum()) >= _ENOUGH:
            thresholds[pairing] = _best_threshold(trials, part, model)
    lowest, before = min(thresholds.values()), asdict(config.links.factors(level))
    factors = {name: _rounded(before[name] * lowest / thresholds[name]) for name in PAIRINGS}
    # The pairings that had too few pairs can still move the one threshold.
    scores = rescored(trials, config.links.factors(level), LanguageFactors(**factors))
    threshold = _rounded(_best_threshold(trials._replace(scores=scores), every, model))
    return config.changed({"links": {f"{level}_threshold": threshold, f"{level}_factors": factors}})


def rescored(trials: Trials, before: LanguageFactors, after: LanguageFactors) -> Floats:
    """The scores, had other factors been applied."""
    ratios = [getattr(after, name) / (getattr(before, name) or 1) for name in PAIRINGS]
    return np.asarray(trials.scores * np.take(ratios, trials.pairings))


def _best_threshold(trials: Trials, part: NDArray[np.bool_], model: CostModel) -> float:
    """Where `part` adds least to the cost of all trials: midway between two of its scores."""
    linked, scores, _, weights = trials
    tradeoff = curve(linked[part], scores[part], weights[part])
    targets, others = (
        weights[part & kind].sum() / weights[kind].sum() for kind in (linked, ~linked)
    )
    own = replace(model, miss=model.miss * targets, false_alarm=model.false_alarm * others)
    best = tradeoff.best(own)[0]
    return max((min(best, 1.0) + scores[part & (scores < best)].max(initial=0.0)) / 2, 1e-6)


def fit_clusters(
    config: Config,
    level: Level,
    stories: Sequence[Analysed],
    labels: Mapping[str, str | None],
    watch: Callable[[Sequence[Analysed]], Iterable[Analysed]] = iter,
) -> tuple[Config, float, float]:
    """The configuration of best B-cubed F1 near `config`; and the F1 before and after.

    Each run of the stream passes through `watch`, which may show its progress.
    """
    steps: list[Step] = [partial(threshold_step, level)]
    chinese = [item.language == Language.CHINESE for item in stories if labels.get(item.story.id)]
    if level == Level.EVENT and min(sum(chinese), len(chinese) - sum(chinese)) >= _ENOUGH:
        steps += [partial(_factor_step, pairing) for pairing in PAIRINGS]

    def merit(tried: Config) -> float:
        return bcubed(labels, cluster(tried, level, watch(stories))).f1

    return climb(config, steps, merit)


def cluster(config: Config, level: Level, stories: Iterable[Analysed]) -> dict[str, int]:
    """Each story's event or topic at the end of the stream."""
    events = EventTracker(config, METHODS)
    topics = TopicTracker(config, METHODS, events) if level == Level.TOPIC else None
    ids = []
    for item in stories:
        ids.append(item.story.id)
        events.apply(decision := events.decide(item))
        if topics:
            topics.apply(decision, topics.decide(decision))
    homes = {story: events.event_of(story) for story in ids}
    return {story: topics.topic_of(event) for story, event in homes.items()} if topics else homes


def climb(
    config: Config, steps: Sequence[Step], merit: Callable[[Config], float]
) -> tuple[Config, float, float]:
    """Follow each parameter in turn while `merit` rises, in long strides and then in short ones.

    Returns the best configuration, and the merits of the first and of that one.
    """
    known: dict[str, float] = {}

    def measured(tried: Config) -> float:
        key = repr(tried)
        if key not in known:
            known[key] = merit(tried)
        return known[key]

    def walk(step: Step, stride: float) -> Iterator[Config]:
        tried = config
        for _ in range(8):
            yield (tried := tried.changed(step(tried, stride)))

    first = measured(config)
    for size in (2.0, 1.25):
        for step in steps:
            for stride in (size, 1 / size):
                # A level stretch is crossed, since a small set's merit changes in jumps.
                for tried in walk(step, stride):
                    if measured(tried) < measured(config):
                        break
                    config = max(config, tried, key=measured)
    return config, first, measured(config)


def threshold_step(level: Level, config: Config, stride: float) -> Changes:
    """The odds are multiplied, which keeps a threshold between 0 and 1, and leaves 1 as it is."""
    settings = config.events if level == Level.EVENT else config.topics
    return {
        f"{level}s": {
            name: _rounded(value * stride / (1 - value + value * stride))
            for name in ("threshold", "merge_threshold")
            for value in [getattr(settings, name)]
        }
    }


def _factor_step(pairing: str, config: Config, stride: float) -> Changes:
    """No factor may pass 1, so the others and the threshold come down instead."""
    factors = asdict(config.events.language_factors)
    factors[pairing] *= stride**0.5
    top = max(1.0, *factors.values())
    merge = config.events.merge_threshold
    return {
        "events": {
            "language_factors": {name: _rounded(value / top) for name, value in factors.items()},
            "threshold": _rounded(config.events.threshold / top),
            "merge_threshold": merge if merge == 1 else _rounded(merge / top),
        }
    }


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
