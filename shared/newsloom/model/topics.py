"""The stage that puts each event in a topic."""

import weakref
from array import array
from collections.abc import Iterable
from functools import partial
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from newsloom.config import Config
from newsloom.decisions import (
    Delete,
    EventDecision,
    Fit,
    Level,
    Merge,
    MoveEvents,
    Outcome,
    TopicDecision,
    Track,
    Undo,
)
from newsloom.errors import NotFoundError
from newsloom.model.clusterer import Choice, Clusterer
from newsloom.model.events import EventTracker
from newsloom.model.methods import Methods
from newsloom.model.splits import mean_chances, spread
from newsloom.model.tracking import TrackedTopics, pack_examples
from newsloom.model.undoing import undo_among_topics
from newsloom.store.clusters import Clusters
from newsloom.store.snapshot import State

# An event is judged against so many of its topic's stories, however large that has grown.
_LATEST_OF_A_TOPIC = 1024


class TopicTracker:
    """Takes each event decision in turn, just after `events` has applied it."""

    def __init__(self, config: Config, methods: Methods, events: EventTracker) -> None:
        self.events = events
        self.clusters = Clusters(events.window)
        scorer, settings = methods.scorer(Level.TOPIC, config, self.clusters), config.topics
        self.clusterer = Clusterer(
            Level.TOPIC,
            self.clusters,
            scorer,
            events.corrections,
            settings.threshold,
            settings.merge_threshold,
            thorough=settings.method != "learned",
        )
        self._split_threshold = settings.split_threshold if settings.method == "learned" else 0
        # A cycle would keep a dropped tracker's window in memory until the next full collection.
        topic_of = partial(TopicTracker.topic_of, weakref.proxy(self))
        self.tracked = TrackedTopics(self.clusters, topic_of, settings.tracking_threshold)
        # By event id: the topic that it was put in, before merges, and how well it fitted.
        self._topics, self._scores = array("q", [0]), array("d", [0])
        # By topic id: how many events it has.
        self._event_counts = array("q", [0])

    @property
    def active(self) -> int:
        return len(self.clusters)

    def resolve(self, topic: int) -> int:
        return self.clusterer.resolve(topic)

    def topic_of(self, event: int) -> int:
        return self._last_topic_of(self.events.resolve(event))

    def _last_topic_of(self, event: int) -> int:
        """0 for an event that has only just been founded."""
        return self.clusters.resolve(self._topics[event]) if event < len(self._topics) else 0

    def decide(self, decision: EventDecision) -> TopicDecision:
        if decision.outcome != Outcome.EDITED:
            return self._decide_event(decision)
        try:
            match decision.edit:
                case Merge(Level.TOPIC) as merge:
                    return TopicDecision(merges=self.clusterer.requested(merge))
                case MoveEvents() as move:
                    return self._decide_move(move)
                case Undo(number):
                    return self._decide_undo(number, decision)
        except NotFoundError as error:
            if not decision.event:
                return TopicDecision(reason=str(error))
        return self._decide_event(decision)

    def _decide_move(self, move: MoveEvents) -> TopicDecision:
        events = tuple(sorted(set(map(self.events.resolve, move.events))))
        if len(sources := set(map(self.topic_of, events))) != 1:
            raise NotFoundError("the events to move must be of one topic")
        topic = self.resolve(move.topic) if move.topic else self.clusters.next_id
        return TopicDecision(moved=MoveEvents(events, topic), left=sources.pop())

    def _decide_undo(self, number: int, decision: EventDecision) -> TopicDecision:
        """An undone merge of events may have a part among topics too."""
        events = self.events
        if not (correction := events.corrections.find(Level.TOPIC, number)):
            raise NotFoundError(f"there is no correction {number} to undo")
        undone = undo_among_topics(correction, events, events.clusters, self.clusters)
        if not decision.event:
            return undone
        return replace(self._decide_event(decision), moved=undone.moved, left=undone.left)

    def _decide_event(self, decision: EventDecision) -> TopicDecision:
        if not decision.event:
            return TopicDecision()
        home, merges, alternatives = self._choose(decision)
        result = TopicDecision(decision.event, home.id, home.score, merges, alternatives)
        if self.tracked and decision.placement and self.events.touched_row is not None:
            return replace(result, tracked=self.tracked.flag(self.events.touched_row, result))
        return result

    def _choose(self, decision: EventDecision) -> Choice:
        event, row = decision.event, self.events.touched_row
        topic = self._last_topic_of(event)
        if not topic:
            fits = [] if row is None else self.clusterer.rank(row)
            home = self.clusterer.best(fits)
            # An edit does no more than its undoing can take back.
            return Choice(home) if decision.edit else self.clusterer.choose(home, fits)
        home = Fit(topic, self._scores[event])
        if decision.merges:
            return self._after_merge(decision.merges[0], home, by_user=bool(decision.edit))
        if row is None or not decision.placement or decision.split:
            return Choice(home)
        # An event is looked at again each time that it doubles. The papers' methods always look.
        doubled = self.events.clusters.size_of(event).bit_count() == 1
        if not (doubled or self.clusterer.thorough):
            return Choice(home)
        choice = self.clusterer.choose(home, self.clusterer.rank(row))
        if doubled and not choice.merges and self._may_leave(topic):
            elsewhere = self._elsewhere(event, home, choice.alternatives)
            if elsewhere and not self._is_held(event, topic, elsewhere.home.id):
                return elsewhere
        return choice

    def _elsewhere(self, event: int, home: Fit, alternatives: tuple[Fit, ...]) -> Choice | None:
        """Another topic that an event fits better, or a new one if it no longer fits its own."""
        fit = home.score if self.clusterer.thorough else self._fit_at_home(event, home.id)
        if alternatives:
            rival = alternatives[0].id
            score = self.clusterer.fit(*self.events.clusters.view(event), rival)
            if score > max(fit, 0 if self.clusterer.thorough else self.clusterer.threshold):
                return Choice(Fit(rival, score), (), (home, *alternatives[1:]))
        is_smaller_part = 2 * self.events.clusters.size_of(event) <= self.clusters.size_of(home.id)
        if fit < self._split_threshold and is_smaller_part:
            return Choice(Fit(self.clusters.next_id, 1.0))
        return None

    def _fit_at_home(self, event: int, topic: int) -> float:
        """The mean chance of a link between an event and the topic's other stories."""
        events = self.events.clusters
        rows, latest = events.rows_of(event), self.clusters.rows_of(topic, _LATEST_OF_A_TOPIC)
        others = latest[events.slot_of_row[latest] != events.slot_of(event)]
        if not len(others):
            return 1.0
        means = mean_chances(self.events.window, spread(others, 4), spread(rows, 2), Level.TOPIC)
        return fmean(means.tolist())

    def _after_merge(self, merge: Merge, home: Fit, *, by_user: bool) -> Choice:
        """Two events became one. A topic that was only one of them is then part of the other."""
        other = self._last_topic_of(merge.absorbed)
        if other != home.id and not by_user:
            if chosen := self.events.corrections.chosen_topic(merge.into):
                return Choice(Fit(other, home.score) if chosen == other else home)
            if self.clusterer.are_apart(home.id, other):
                return Choice(home)
        was_whole_topic = 1 in (self._event_counts[home.id], self._event_counts[other])
        if other != home.id and was_whole_topic and self.clusterer.merge_threshold < 1:
            merger = self.clusterer.merger(home.id, other)
            return Choice(Fit(merger.into, home.score), (merger,))
        return Choice(home)

    def _may_leave(self, topic: int) -> bool:
        """Whether an event may leave it: not if it is the only one."""
        movable = self.clusterer.merge_threshold < 1 and self.clusters.slot_of(topic) > 0
        return movable and self._event_counts[topic] > 1

    def _is_held(self, event: int, topic: int, rival: int) -> bool:
        """Whether a correction keeps an event from leaving its topic for this other."""
        corrections = self.events.corrections
        return (
            corrections.has_merged(topic)
            or corrections.chosen_topic(event) == topic
            or self.clusterer.are_apart(topic, rival)
        )

    def apply(self, decision: EventDecision, result: TopicDecision) -> None:
        row = self.events.touched_row
        if decision.left and decision.left != decision.event:
            self.clusters.remove([row] if row else [], [self._last_topic_of(decision.left)])
        for merge in result.merges:
            self.clusters.merge(merge)
            self._event_counts[merge.into] += self._event_counts[merge.absorbed]
        if decision.placement:
            # Before any centroid is made anew, which must not be from stories that are leaving.
            self.clusters.expire()
        if result.event:
            self._place(decision, result)
            if row is not None and not self.clusters.slot_of_row[row]:
                self.clusters.add(result.topic, row)
            elif decision.outcome == Outcome.REVISED:
                self.clusters.revise(result.topic, row)
        if decision.split:
            self._topics.append(result.topic)
            self._scores.append(result.score)
            self._event_counts[result.topic] += 1
        if result.moved:
            self._move(result.moved, result.left)
        self.events.apply_topics(decision, result)
        if isinstance(decision.edit, Track) and decision.outcome == Outcome.EDITED:
            events, ids = self.events, decision.edit.example_ids
            # A log of format 1 names the examples and does not hold them.
            examples = decision.examples or pack_examples(events.window, ids)
            homes = [events.event_of(story_id) for story_id in dict.fromkeys(ids)]
            self.tracked.define(decision.edit.name, examples, homes)
        elif isinstance(decision.edit, Delete) and decision.left and not decision.edit.expired:
            self.tracked.forget(decision.story_id, decision.left, self.events.clusters)

    def _move(self, move: MoveEvents, left: int) -> None:
        self._admit(move.topic)
        self._event_counts[left] -= len(move.events)
        self._event_counts[move.topic] += len(move.events)
        for event in move.events:
            self._topics[event], self._scores[event] = move.topic, 1.0
        self._bring(move.events, [left], move.topic)

    def _admit(self, topic: int) -> None:
        self.clusters.admit(topic)
        if topic == len(self._event_counts):
            self._event_counts.append(0)

    def _bring(self, events: Iterable[int], sources: list[int], topic: int) -> None:
        """Those of the events' stories that lie in other topics."""
        rows = np.concatenate([self.events.clusters.rows_of(event) for event in events])
        slots = self.clusters.slot_of_row[rows]
        strays = rows[(slots != 0) & (slots != self.clusters.slot_of(topic))].tolist()
        self.clusters.remove(strays, sources)
        for row in strays:
            self.clusters.add(topic, row)

    def _place(self, decision: EventDecision, result: TopicDecision) -> None:
        """Record the event's topic, and bring there any of its stories that lie elsewhere."""
        event, topic = result.event, result.topic
        self._admit(topic)
        while event >= len(self._topics):
            self._topics.append(0)
            self._scores.append(0)
        parts = (event, *(merge.absorbed for merge in decision.merges))
        sources = [self._last_topic_of(part) for part in parts]
        for source in sources:
            self._event_counts[source] -= 1
        self._event_counts[topic] += 1
        self._topics[event], self._scores[event] = topic, result.score

        if any(source not in (0, topic) for source in sources):
            self._bring([event], [source for source in sources if source != topic], topic)

    def state(self) -> State:
        return {
            "grouper": self.clusterer.state(),
            "watchlist": self.tracked.state(),
            "topics": np.array(self._topics),
            "scores": np.array(self._scores),
            "event_counts": np.array(self._event_counts),
        }

    def restore(self, state: State) -> None:
        self.clusterer.restore(state["grouper"])
        self.tracked.restore(state["watchlist"])
        self._topics = array("q", state["topics"].tobytes())
        self._scores = array("d", state["scores"].tobytes())
        self._event_counts = array("q", state["event_counts"].tobytes())
