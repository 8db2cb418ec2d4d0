"""Each story's current event and topic, for a consumer of `topics.updated`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from newsloom.decisions import Outcome
from newsloom.successors import Successors
from newsloom.wire.notices import Notice, read_notices


class Assignment(NamedTuple):
    event: int
    topic: int


class Assignments(Mapping[str, Assignment]):
    """Where each story is now, by its id, after every merge, move, split and deletion.

    Give `read` the messages of `topics.updated` in order, from the first. It can be pickled.
    """

    def __init__(self) -> None:
        # The position and index of the last notice that was applied.
        self._last = 0, 0
        self._events, self._topics = Successors(), Successors()
        # Both are as they were before later merges.
        self._event_of: dict[str, int] = {}
        self._topic_of: dict[int, int] = {}
        # Every submission up to this position is reflected.
        self.as_of = 0

    def read(self, message: bytes | str) -> list[Notice]:
        """Apply a message, and return its notices. One that was read before gives none."""
        notices = read_notices(message)
        new = [one for one in notices.updates if (one.position, one.index) > self._last]
        for notice in new:
            self._apply(notice)
            self._last = notice.position, notice.index
        self.as_of = max(self.as_of, notices.as_of)
        return new

    def _apply(self, notice: Notice) -> None:
        if not notice.topics or notice.outcome == Outcome.REFUSED:
            return
        for merge in notice.event_merges:
            self._events.merge(merge.absorbed, merge.into)
        for merge in notice.topics.merges:
            self._topics.merge(merge.absorbed, merge.into)
        if notice.event:
            self._place(notice.event, notice.topic, (notice.id,) if notice.id else ())
        else:
            self._event_of.pop(notice.id, None)
        if notice.split:
            self._place(notice.split.event, notice.topic, notice.split.story_ids)
        if moved := notice.topics.moved:
            for event in moved.events:
                self._place(event, moved.topic, ())

    def _place(self, event: int, topic: int, story_ids: tuple[str, ...]) -> None:
        self._events.admit(event)
        self._topics.admit(topic)
        self._topic_of[event] = topic
        self._event_of.update(dict.fromkeys(story_ids, event))

    def __getitem__(self, story_id: str) -> Assignment:
        event = self._events.resolve(self._event_of[story_id])
        return Assignment(event, self._topics.resolve(self._topic_of[event]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._event_of)

    def __len__(self) -> int:
        return len(self._event_of)
