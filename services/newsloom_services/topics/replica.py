"""Both trackers, which only topics holds."""

from newsloom.events.tracker import EventTracker
from newsloom.stream.state import Stateful
from newsloom.topics.tracker import TopicTracker
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.replica import Replica


class TopicReplica(Replica[EventTracker]):
    topics: TopicTracker

    def __init__(self, process: Process) -> None:
        super().__init__(process, EventTracker)

    def parts(self) -> dict[str, Stateful]:
        return super().parts() | {"topics": self.topics}

    def _renew(self) -> None:
        super()._renew()
        self.topics = TopicTracker(self._config, self.events)
