"""The corrections that stand, and what they say of the stories and groups that they touched."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from newsloom.decisions import (
    Action,
    Delete,
    EventDecision,
    Level,
    Merge,
    Move,
    Outcome,
    TopicDecision,
    Undo,
)
from newsloom.errors import NotFoundError
from newsloom.store.snapshot import State, pack_values, unpack_values
from newsloom.successors import Successors


class Placed(NamedTuple):
    """A stored story."""

    id: str
    # The event that it was put in, before merges.
    event: int
    # 0 if it has left the window.
    number: int


class Correction(msgspec.Struct, array_like=True):
    """Stories went from one event to another, or events from one topic to another."""

    level: Level
    action: Action
    source: int
    target: int
    # 0 if it cannot be undone.
    number: int = 0
    # The number of the latest story at the time. Later ones were not touched.
    latest: int = 0
    # Stories' ids, or events with all that had been merged into them.
    moved: set[str | int] = set()
    # What `target` held before, and what stayed in `source`.
    kept: set[str | int] = set()
    stayed: set[str | int] = set()
    # For a merge: the ids that stood for `source`.
    aliases: list[int] = []
    # Whether it is only what a merge of two events meant for their topics.
    implied: bool = False


class Corrections:
    """It follows both logs by itself, since linking holds no clusters to ask.

    Its ids are not quite the published ones. When a merge is undone, the absorbed id stands here
    for the side that was parted, so that earlier corrections go on meaning the same stories.
    Clustering sees no decision on topics, so it may ask about events only.
    """

    def __init__(self, stories_in: Callable[[list[int]], list[str]]) -> None:
        self._stories_in = stories_in
        self._ids = {level: Successors() for level in Level}
        self._topic_by_event = array("q", [0])
        self._standing: list[Correction] = []
        # The last number that was given.
        self.count = 0
        # The events that an editor has shaped, which are never split.
        self.edited: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._standing)

    def resolve(self, level: Level, group: int) -> int:
        return self._ids[level].resolve(group)

    def topic_of(self, event: int) -> int:
        return self.resolve(Level.TOPIC, self._topic_by_event[self.resolve(Level.EVENT, event)])

    def events_in(self, topic: int) -> list[int]:
        """With all that have been merged into them."""
        by_event = np.array(self._topic_by_event)[self._ids[Level.EVENT].survivors()]
        return np.flatnonzero(self._ids[Level.TOPIC].resolve_all(by_event) == topic).tolist()

    def current_events(self, events: Iterable[str | int]) -> set[int]:
        return {self.resolve(Level.EVENT, int(event)) for event in events}

    def find(self, level: Level, number: int) -> Correction | None:
        return next((one for one in self._at(level) if one.number == number > 0), None)

    def ends(self, correction: Correction) -> tuple[int, int]:
        """What its source and its target have become."""
        ids = self._ids[correction.level]
        return ids.resolve(correction.source), ids.resolve(correction.target)

    def rejoining(self, split: Correction) -> Merge:
        """The merge that undoes a split."""
        source, target = self.ends(split)
        if source == target:
            raise NotFoundError(f"correction {split.number} has been overtaken by a merge")
        for later in self._at(split.level):
            is_in_the_way = later.action is Action.MERGE and self.ends(later)[1] == target
            if is_in_the_way and later.number > split.number:
                raise NotFoundError(f"undo correction {later.number} first")
        return Merge(split.level, min(source, target), max(source, target))

    def keeps_apart(self, level: Level, a: int, b: int) -> bool:
        return any(not one.implied and {*self.ends(one)} == {a, b} for one in self._at(level))

    def has_merged(self, topic: int) -> bool:
        return any(
            one.action is Action.MERGE and self.ends(one)[1] == topic
            for one in self._at(Level.TOPIC)
        )

    def chosen_topic(self, event: int) -> int:
        """The topic that an editor last moved an event to, or any part of it; else 0."""
        for one in reversed(self._standing):
            is_move = one.level is Level.TOPIC and one.action is not Action.MERGE
            if is_move and not one.implied and event in self.current_events(one.moved):
                return self.ends(one)[1]
        return 0

    def verdict(self, a: Placed, b: Placed, level: Level) -> bool | None:
        """Whether an editor has linked the two stories or parted them; None if neither."""
        groups = {
            Level.EVENT: {self.resolve(Level.EVENT, story.event) for story in (a, b)},
            Level.TOPIC: {self.topic_of(story.event) for story in (a, b)},
        }
        members: dict[Level, set[str | int]] = {
            Level.EVENT: {a.id, b.id},
            Level.TOPIC: {a.event, b.event},
        }
        touching = [one for one in self._standing if not one.moved.isdisjoint(members[one.level])]
        for one in reversed(touching):
            others = members[one.level] - one.moved
            if one.implied or not others or max(a.number, b.number) > one.latest:
                continue
            # What is one event is one topic, and what is two topics is two events.
            if len(groups[one.level]) == 1:
                if others <= one.kept and one.level in (level, Level.EVENT):
                    return True
            elif one.level in (level, Level.TOPIC) and others <= one.stayed:
                return False
        return None

    def apply_events(self, decision: EventDecision, latest: int) -> None:
        ids, split, edit = self._ids[Level.EVENT], decision.split, decision.edit
        ids.admit(split.event if split else decision.event)
        self._topic_by_event.extend([0] * (len(ids) - len(self._topic_by_event)))
        parent = decision.event
        if edit and decision.outcome is Outcome.EDITED:
            self.count = max(self.count, decision.correction)
            self.edited |= {decision.event, decision.left if decision.event else 0}
            if isinstance(edit, Undo):
                undone = self._withdraw(Level.EVENT, edit.correction, split.event if split else 0)
                parent = undone.source if undone else parent
            elif isinstance(edit, Delete):
                for one in self._at(Level.EVENT):
                    for side in (one.moved, one.kept, one.stayed):
                        side.discard(edit.story_id)
            elif correction := self._of_events(decision):
                self._note(correction, decision, latest)
        if split:
            self._inherit(split.event, decision, parent)
        for merge in decision.merges:
            if merge.absorbed in self.edited:
                self.edited.add(merge.into)
            ids.merge(merge.absorbed, merge.into)

    def apply_topics(self, decision: EventDecision, result: TopicDecision, latest: int) -> None:
        ids, moved = self._ids[Level.TOPIC], result.moved
        edit = decision.edit if decision.outcome is Outcome.EDITED and not result.reason else None
        if isinstance(edit, Undo):
            # No event that stays may go on naming an id that is about to stand for the other side.
            resolved = ids.resolve_all(np.array(self._topic_by_event))
            self._topic_by_event = array("q", resolved.tobytes())
            self._withdraw(Level.TOPIC, edit.correction, moved.topic if moved else 0)
        elif edit and (correction := self._of_topics(decision, result)):
            self._note(correction, decision, latest)
        ids.admit(max(result.topic, moved.topic if moved else 0))
        for merge in result.merges:
            ids.merge(merge.absorbed, merge.into)
        for event in (result.event, *([decision.split.event] if decision.split else ())):
            self._topic_by_event[event] = result.topic
        if moved:
            for event in moved.events:
                self._topic_by_event[event] = moved.topic

    def _at(self, level: Level) -> Iterator[Correction]:
        return (one for one in self._standing if one.level is level)

    def _aliases(self, level: Level, group: int) -> list[int]:
        return np.flatnonzero(self._ids[level].survivors() == group).tolist()

    def _members(self, level: Level, group: int) -> set[str | int]:
        if level is Level.TOPIC:
            return {*self.events_in(group)}
        return {*self._stories_in(self._aliases(level, group))}

    def _of_events(self, decision: EventDecision) -> Correction | None:
        level, event = Level.EVENT, decision.event
        if decision.merges:
            return self._of_merge(decision.merges[0])
        if split := decision.split:
            return Correction(level, Action.SPLIT, event, split.event, moved={*split.story_ids})
        if isinstance(decision.edit, Move):
            return Correction(level, Action.MOVE, decision.left, event, moved={decision.story_id})
        return None

    def _of_topics(self, decision: EventDecision, result: TopicDecision) -> Correction | None:
        level = Level.TOPIC
        if moved := result.moved:
            action = Action.MOVE if moved.topic < len(self._ids[level]) else Action.SPLIT
            events = np.flatnonzero(np.isin(self._ids[Level.EVENT].survivors(), moved.events))
            return Correction(level, action, result.left, moved.topic, moved={*events.tolist()})
        if not decision.merges:
            merged = result.merges and isinstance(decision.edit, Merge)
            return self._of_merge(result.merges[0]) if merged else None
        # The events are one by now, but the absorbed one still names the topic that it had.
        of_events = self._standing[-1]
        former = self.resolve(level, self._topic_by_event[of_events.source])
        if not result.merges:
            aliases: set[str | int] = {*of_events.aliases}
            return Correction(level, Action.MOVE, former, result.topic, moved=aliases, implied=True)
        merge = self._of_merge(result.merges[0])
        for side, topic in ((merge.moved, merge.source), (merge.kept, merge.target)):
            (side.update if topic == former else side.difference_update)(of_events.aliases)
        merge.implied = True
        return merge

    def _of_merge(self, merge: Merge) -> Correction:
        level = merge.level
        return Correction(
            level,
            Action.MERGE,
            merge.absorbed,
            merge.into,
            moved=self._members(level, merge.absorbed),
            kept=self._members(level, merge.into),
            aliases=self._aliases(level, merge.absorbed),
        )

    def _note(self, correction: Correction, decision: EventDecision, latest: int) -> None:
        correction.number, correction.latest = decision.correction, latest
        if correction.action is not Action.MERGE:
            correction.kept, correction.stayed = (
                self._members(correction.level, group) - correction.moved
                for group in (correction.target, correction.source)
            )
        self._standing.append(correction)

    def _withdraw(self, level: Level, number: int, parted: int) -> Correction | None:
        """`parted` is the new group of an undone merge, which stays apart from the other side."""
        if not (correction := self.find(level, number)):
            return None
        self._standing.remove(correction)
        if correction.action is Action.MERGE and parted:
            ids, home = self._ids[level], self.ends(correction)[1]
            ids.redirect([one for one in correction.aliases if ids.resolve(one) == home], parted)
            self._standing.append(Correction(level, Action.SPLIT, home, parted))
        return correction

    def _inherit(self, event: int, decision: EventDecision, parent: int) -> None:
        """An event that was split off has had the topics of the one that its stories were in."""
        self._topic_by_event[event] = self._topic_by_event[decision.event]
        if decision.edit:
            self.edited.add(event)
        for one in self._at(Level.TOPIC):
            for side in (one.moved, one.kept, one.stayed):
                if parent in side:
                    side.add(event)

    def state(self) -> State:
        return {
            "events": self._ids[Level.EVENT].survivors(),
            "topics": self._ids[Level.TOPIC].survivors(),
            "topic_by_event": np.array(self._topic_by_event),
            "edited": np.array(sorted(self.edited), np.int64),
            "standing": pack_values((self.count, self._standing)),
        }

    def restore(self, state: State) -> None:
        self._ids = {level: Successors(state[f"{level}s"]) for level in Level}
        self._topic_by_event = array("q", state["topic_by_event"].tobytes())
        self.edited = set(state["edited"].tolist())
        standing = unpack_values(state["standing"])
        self.count, self._standing = msgspec.convert(standing, tuple[int, list[Correction]])
