"""The fold that puts each story in an event."""

import numpy as np

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import Delete, Edit, EventDecision, Level, Merge, Move, Outcome, Track
from newsloom.errors import InvalidConfigError, NotFoundError
from newsloom.methods import event_judge
from newsloom.stream.clock import Clock
from newsloom.stream.clusters import Clusters
from newsloom.stream.grouper import Grouper
from newsloom.stream.ledger import Ledger
from newsloom.stream.state import State, Stateful
from newsloom.stream.window import Window


class EventTracker:
    """`decide` changes nothing; every decision must be applied, in order, before the next."""

    def __init__(self, config: Config) -> None:
        try:
            self.window = Window(config.stream.window)
            self.clusters = Clusters(self.window)
        except MemoryError:
            raise InvalidConfigError(
                f"there is too little memory for a `stream.window` of {config.stream.window:,}"
            ) from None
        judge, settings = event_judge(config, self.clusters), config.events
        self.grouper = Grouper(
            Level.EVENT, self.clusters, judge, settings.threshold, settings.merge_threshold
        )
        # The row of the story that the last decision concerned, if that was in memory.
        self.touched_row: int | None = None
        self._ledger = Ledger()
        self._clock = Clock()

    @property
    def active(self) -> int:
        return len(self.clusters.slots)

    @property
    def clock(self) -> float | None:
        return self._clock.now

    def resolve(self, event: int) -> int:
        return self.grouper.resolve(event)

    def knows(self, story_id: str) -> bool:
        return bool(self._ledger.history(story_id).event)

    def event_of(self, story_id: str) -> int:
        if event := self._ledger.history(story_id).event:
            return self.resolve(event)
        raise NotFoundError(f"there is no story {story_id!r}")

    def row_of(self, story_id: str) -> int | None:
        """None for a story that is not in memory, or is about to leave it."""
        row = self.window.rows.get(story_id)
        return None if row == self.window.next_row else row

    def time_of(self, analysed: Analysed) -> float | None:
        published = analysed.story.published
        return published.timestamp() if published else self.clock

    def decide(self, item: Analysed | Edit) -> EventDecision:
        if not isinstance(item, Analysed):
            try:
                return self._decide_edit(item)
            except NotFoundError as error:
                return EventDecision(Outcome.REFUSED, edit=item, reason=str(error))
        story = item.story
        history = self._ledger.history(story.id)
        if story.digest in history.digests:
            return EventDecision(Outcome.REPEATED, story.id, self.clusters.resolve(history.event))
        if history.event:
            event = self.resolve(history.event)
            return EventDecision(Outcome.REVISED, story.id, event, analysed=item)
        placement = self.window.host(0, item, self.time_of(item))
        fits = self.grouper.rank(0)
        home, merges, alternatives = self.grouper.choose(self.grouper.best(fits), fits)
        return EventDecision(
            Outcome.ASSIGNED,
            story.id,
            home.id,
            score=home.score,
            analysed=item,
            placement=placement,
            merges=merges,
            alternatives=alternatives,
        )

    def _decide_edit(self, edit: Edit) -> EventDecision:
        match edit:
            case Delete(story_id):
                left = self.event_of(story_id)
                return EventDecision(Outcome.EDITED, story_id, left=left, edit=edit)
            case Move(story_id, event):
                event = self.resolve(event) if event else self.clusters.next_id
                left = self.event_of(story_id)
                return EventDecision(Outcome.EDITED, story_id, event, left=left, edit=edit)
            case Merge(Level.EVENT):
                merges = self.grouper.requested(edit)
                event = min(self.resolve(edit.into), self.resolve(edit.absorbed))
                return EventDecision(Outcome.EDITED, event=event, merges=merges, edit=edit)
            case Track(example_ids=examples):
                for story_id in examples:
                    if self.row_of(story_id) is None:
                        raise NotFoundError(f"there is no story {story_id!r} among the latest")
        return EventDecision(Outcome.EDITED, edit=edit)

    def apply(self, decision: EventDecision) -> None:
        self.touched_row = self.row_of(decision.story_id)
        for merge in decision.merges:
            self.grouper.merge(merge)
        if decision.analysed:
            self._apply_story(decision, decision.analysed)
        elif decision.left and decision.left != decision.event:
            self._apply_departure(decision)

    def _apply_story(self, decision: EventDecision, analysed: Analysed) -> None:
        self._ledger.record(decision.story_id, analysed.story.digest, decision.event)
        if placement := decision.placement:
            if published := analysed.story.published:
                self._clock.observe(published.timestamp())
            self.touched_row = self.window.store(analysed, placement)
            self.clusters.add(decision.event, self.touched_row)
            self.clusters.expire()
        elif self.touched_row is not None:
            self.window.revise(self.touched_row, analysed)
            self.clusters.rebuild(self.clusters.slots[decision.event])

    def _apply_departure(self, decision: EventDecision) -> None:
        """A story leaves its event, for another or for good."""
        self._ledger.reassign(decision.story_id, decision.event)
        row = self.touched_row
        if row is not None:
            self.clusters.remove(np.array([row]))
        if decision.event:
            self.clusters.admit(decision.event)
            self.grouper.part(decision.left, decision.event)
            if row is not None:
                self.clusters.add(decision.event, row)
        elif decision.story_id in self.window.rows:
            self.window.erase(self.window.rows[decision.story_id])

    def _parts(self) -> dict[str, Stateful]:
        return {
            "window": self.window,
            "grouper": self.grouper,
            "ledger": self._ledger,
            "clock": self._clock,
        }

    def state(self) -> State:
        return {name: part.state() for name, part in self._parts().items()}

    def restore(self, state: State) -> None:
        for name, part in self._parts().items():
            part.restore(state[name])
