"""Both trackers, which only topics holds."""

from functools import partial

from newsloom.model.events import EventTracker
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS
from newsloom.store.snapshot import Stateful
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.replica import Replica


class TopicReplica(Replica[EventTracker]):
    topics: TopicTracker

    def __init__(self, process: Process) -> None:
        super().__init__(process, partial(EventTracker, methods=METHODS))

    def parts(self) -> dict[str, Stateful]:
        return super().parts() | {"topics": self.topics}

    def _renew(self) -> None:
        super()._renew()
        self.topics = TopicTracker(self._config, METHODS, self.events)
