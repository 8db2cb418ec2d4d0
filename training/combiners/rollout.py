"""A run of the stateful stages over a labelled stream, with judges that are still in training."""

from collections.abc import Callable, Mapping
from typing import Self

from newsloom.config import Config
from newsloom.decisions import Level, TopicDecision
from newsloom.model.combiner import Combiner
from newsloom.model.events import EventTracker
from newsloom.model.scorers import LearnedScorer
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS
from newsloom.store.graph import GUESTS
from training.combiners.streams import Stream

Judges = Mapping[Level, Combiner]


class Rollout:
    def __init__(self, stream: Stream, judges: Judges, config: Config) -> None:
        self.stream = stream
        config = stream.whole_in_window(config)
        self.events = EventTracker(config, METHODS, labels=False)
        self.topics = TopicTracker(config, METHODS, self.events)
        self.clusterers = {Level.EVENT: self.events.clusterer, Level.TOPIC: self.topics.clusterer}
        for level, clusterer in self.clusterers.items():
            clusterer.scorer = LearnedScorer(clusterer.clusters, judges[level])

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
        slots = self.clusterers[level].clusters.slot_of_row[GUESTS:].tolist()
        return dict(zip(self.stream.positions, slots, strict=False))
