"""The stage that puts each event in a topic."""

import weakref
from array import array
from functools import partial

import numpy as np
from msgspec.structs import replace

from newsloom.config import Config
from newsloom.decisions import EventDecision, Fit, Level, Merge, Outcome, TopicDecision, Track
from newsloom.errors import NotFoundError
from newsloom.model.clusterer import Choice, Clusterer
from newsloom.model.events import EventTracker
from newsloom.model.methods import Methods
from newsloom.model.splits import mean_chances, spread
from newsloom.model.tracking import TrackedTopics, pack_examples
from newsloom.store.clusters import Clusters
from newsloom.store.snapshot import State, pack_values, unpack_values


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
        # Topics that a user has merged, which events do not leave.
        self._pinned: set[int] = set()

    @property
    def active(self) -> int:
        return len(self.clusters.slots)

    def resolve(self, topic: int) -> int:
        return self.clusterer.resolve(topic)

    def topic_of(self, event: int) -> int:
        return self._last_topic_of(self.events.resolve(event))

    def _last_topic_of(self, event: int) -> int:
        """0 for an event that has only just been founded."""
        return self.clusters.resolve(self._topics[event]) if event < len(self._topics) else 0

    def decide(self, decision: EventDecision) -> TopicDecision:
        edit = decision.edit
        if isinstance(edit, Merge) and edit.level == Level.TOPIC:
            try:
                return TopicDecision(merges=self.clusterer.requested(edit))
            except NotFoundError as error:
                return TopicDecision(reason=str(error))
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
            return self.clusterer.choose(self.clusterer.best(fits), fits)
        home = Fit(topic, self._scores[event])
        if decision.merges:
            return self._after_merge(decision.merges[0], home)
        if row is None or not decision.placement or decision.split:
            return Choice(home)
        # An event is looked at again each time that it doubles. The papers' methods always look.
        doubled = self.events.clusters.size_of(event).bit_count() == 1
        if not (doubled or self.clusterer.thorough):
            return Choice(home)
        choice = self.clusterer.choose(home, self.clusterer.rank(row))
        if doubled and not choice.merges and self._may_leave(topic):
            return self._elsewhere(event, home, choice.alternatives) or choice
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
        rows = self.events.clusters.rows_of(event)
        others = np.setdiff1d(self.clusters.rows_of(topic), rows, assume_unique=True)
        if not len(others):
            return 1.0
        return float(
            mean_chances(self.events.window, spread(others, 4), spread(rows, 2), Level.TOPIC).mean()
        )

    def _after_merge(self, merge: Merge, home: Fit) -> Choice:
        """Two events became one. A topic that was only one of them is then part of the other."""
        other = self._last_topic_of(merge.absorbed)
        was_whole_topic = 1 in (self._event_counts[home.id], self._event_counts[other])
        if other != home.id and was_whole_topic and self.clusterer.merge_threshold < 1:
            merger = self.clusterer.merger(home.id, other)
            return Choice(Fit(merger.into, home.score), (merger,))
        return Choice(home)

    def _may_leave(self, topic: int) -> bool:
        """Whether an event may leave it: not if it is the only one, or an editor put it there."""
        movable = self.clusterer.merge_threshold < 1 and topic in self.clusters.slots
        return movable and self._event_counts[topic] > 1 and topic not in self._pinned

    def apply(self, decision: EventDecision, result: TopicDecision) -> None:
        row = self.events.touched_row
        if row is not None and decision.left and decision.left != decision.event:
            self.clusters.remove(np.array([row]))
        for merge in result.merges:
            self._merge(merge, by_user=isinstance(decision.edit, Merge))
        if result.event:
            self._place(decision, result)
            if row is not None and not self.clusters.slot_of_row[row]:
                self.clusters.add(result.topic, row)
            elif row is not None and decision.outcome == Outcome.REVISED:
                self.clusters.rebuild(self.clusters.slots[result.topic])
        if decision.split:
            self._topics.append(result.topic)
            self._scores.append(result.score)
            self._event_counts[result.topic] += 1
        if decision.placement:
            self.clusters.expire()
        self.events.apply_topics(decision, result)
        if isinstance(decision.edit, Track) and decision.outcome == Outcome.EDITED:
            events, ids = self.events, decision.edit.example_ids
            # A log of format 1 names the examples and does not hold them.
            examples = decision.examples or pack_examples(events.window, ids)
            homes = [events.event_of(story_id) for story_id in dict.fromkeys(ids)]
            self.tracked.define(decision.edit.name, examples, homes)

    def _merge(self, merge: Merge, *, by_user: bool) -> None:
        self.clusterer.merge(merge)
        self._event_counts[merge.into] += self._event_counts[merge.absorbed]
        if by_user or merge.absorbed in self._pinned:
            self._pinned.add(merge.into)

    def _place(self, decision: EventDecision, result: TopicDecision) -> None:
        """Record the event's topic, and bring there any of its stories that lie elsewhere."""
        event, topic = result.event, result.topic
        self.clusters.admit(topic)
        while event >= len(self._topics):
            self._topics.append(0)
            self._scores.append(0)
        if topic == len(self._event_counts):
            self._event_counts.append(0)
        parts = (event, *(merge.absorbed for merge in decision.merges))
        sources = [self._last_topic_of(part) for part in parts]
        for source in sources:
            self._event_counts[source] -= 1
        self._event_counts[topic] += 1
        self._topics[event], self._scores[event] = topic, result.score

        if any(source not in (0, topic) for source in sources):
            rows = self.events.clusters.rows_of(event)
            slots = self.clusters.slot_of_row[rows]
            rows = rows[(slots != 0) & (slots != self.clusters.slots.get(topic, 0))]
            self.clusters.remove(rows)
            for row in rows.tolist():
                self.clusters.add(topic, row)

    def state(self) -> State:
        return {
            "grouper": self.clusterer.state(),
            "watchlist": self.tracked.state(),
            "topics": np.array(self._topics),
            "scores": np.array(self._scores),
            "event_counts": np.array(self._event_counts),
            "pinned": pack_values(sorted(self._pinned)),
        }

    def restore(self, state: State) -> None:
        self.clusterer.restore(state["grouper"])
        self.tracked.restore(state["watchlist"])
        self._topics = array("q", state["topics"].tobytes())
        self._scores = array("d", state["scores"].tobytes())
        self._event_counts = array("q", state["event_counts"].tobytes())
        self._pinned = set(unpack_values(state["pinned"]))
