"""A run of the stateful stages over a labelled stream, with judges that are still in training."""

from collections.abc import Callable, Mapping
from typing import Self

from newsloom.combiner import Combiner
from newsloom.config import Config
from newsloom.decisions import Level, TopicDecision
from newsloom.events.tracker import EventTracker
from newsloom.stream.graph import GUESTS
from newsloom.stream.judge import LearnedJudge
from newsloom.topics.tracker import TopicTracker
from training.combiners.streams import Stream

Judges = Mapping[Level, Combiner]


class Rollout:
    def __init__(self, stream: Stream, judges: Judges, config: Config) -> None:
        self.stream = stream
        config = stream.whole_in_window(config)
        self.events = EventTracker(config, labels=False)
        self.topics = TopicTracker(config, self.events)
        self.groupers = {Level.EVENT: self.events.grouper, Level.TOPIC: self.topics.grouper}
        for level, grouper in self.groupers.items():
            grouper.judge = LearnedJudge(grouper.clusters, judges[level])

    def step(self, on_decided: Callable[[TopicDecision], None] | None = None) -> None:
        """Take the next story."""
        decision = self.events.decide(self.stream.stories[self.events.window.latest])
        self.events.apply(decision)
        result = self.topics.decide(decision)
        if on_decided:
            on_decided(result)
        self.topics.apply(decision, result)

    def run(self) -> Self:
        for _ in self.stream.stories:
            self.step()
        return self

    def clusters(self, level: Level) -> dict[str, int]:
        slots = self.groupers[level].clusters.slot_of_row[GUESTS:].tolist()
        return dict(zip(self.stream.positions, slots, strict=False))
