"""A run of the stateful stages over a labelled stream."""

from collections.abc import Callable
from typing import Self

from newsloom.config import Config
from newsloom.decisions import TopicDecision
from newsloom.model.events import EventTracker
from newsloom.model.methods import Methods
from newsloom.model.topics import TopicTracker
from training.combiners.streams import Stream


class Rollout:
    def __init__(self, stream: Stream, config: Config, methods: Methods) -> None:
        self.stream = stream
        config = stream.whole_in_window(config)
        self.events = EventTracker(config, methods, labels=False)
        self.topics = TopicTracker(config, methods, self.events)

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
