"""TDT's tracking task: a topic is defined by its first stories, and judged on every later one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import Outcome, Track
from newsloom.evaluation.cost import TDT
from newsloom.pipeline import Pipeline

EXAMPLES = (1, 4)


class Tracking(NamedTuple):
    """Topic-weighted: each rate is the mean of the topics' own."""

    examples: int
    topics: int
    miss: float
    false_alarm: float

    @property
    def cost(self) -> float:
        return float(TDT.normalised(self.miss, self.false_alarm))


@dataclass
class Trials:
    """One tracked topic's judged stories, from its last example on."""

    label: str
    examples: int
    targets: int
    others: int
    hits: int = 0
    false_alarms: int = 0


def track(
    config: Config, stream: Iterable[Analysed], labels: Mapping[str, str | None]
) -> list[Tracking]:
    """Track every topic that has a story left to find, from each number of examples."""
    pipeline = Pipeline(config, keep_text=False)
    sizes, to_come = Counter(labels.values()), len(labels)
    seen: dict[str, list[str]] = defaultdict(list)
    trials: dict[str, Trials] = {}
    for item in stream:
        flagged = pipeline.process(item).topics.tracked
        if item.story.id not in labels:
            continue
        label = labels[item.story.id]
        to_come -= 1
        for name, _ in flagged:
            trials[name].hits += trials[name].label == label
            trials[name].false_alarms += trials[name].label != label
        if label is None:
            continue
        examples = seen[label]
        examples.append(item.story.id)
        targets = sizes[label] - len(examples)
        if len(examples) in EXAMPLES and targets:
            name = f"topic-{len(trials)}"
            decision = pipeline.edit(Track(name, tuple(examples)))
            if decision.events.outcome != Outcome.EDITED or decision.topics.reason:
                raise SystemExit(decision.events.reason or decision.topics.reason)
            trials[name] = Trials(label, len(examples), targets, to_come - targets)
    return summarise(trials.values())


def summarise(trials: Iterable[Trials]) -> list[Tracking]:
    by_examples = defaultdict(list)
    for topic in trials:
        by_examples[topic.examples].append(topic)
    return [
        Tracking(
            examples,
            len(topics),
            fmean(1 - topic.hits / topic.targets for topic in topics),
            fmean(topic.false_alarms / topic.others for topic in topics if topic.others),
        )
        for examples, topics in sorted(by_examples.items())
    ]
