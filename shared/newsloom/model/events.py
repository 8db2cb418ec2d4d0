"""The stage that puts each story in an event."""

import json

import numpy as np
from msgspec.structs import replace

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import (
    Delete,
    Edit,
    EventDecision,
    Level,
    Merge,
    Move,
    MoveEvents,
    Outcome,
    Split,
    SplitEvent,
    Track,
    Undo,
)
from newsloom.errors import NotFoundError
from newsloom.model.clusterer import Clusterer
from newsloom.model.methods import Methods
from newsloom.model.scorers import LanguageNormalised
from newsloom.model.splits import is_due, stray_part
from newsloom.model.tracking import pack_examples
from newsloom.model.undoing import undo_among_events
from newsloom.store.clusters import Clusters
from newsloom.store.snapshot import Stateful
from newsloom.store.stories import StoryStore, WindowTooLargeError

# The ids of a split must fit in the slack of a message on the bus.
MAX_SPLIT_BYTES = 16 * 1024
# A part of a larger event would seldom fit, and judging it would hold up the stream.
_LARGEST_SPLIT = 4096


class EventTracker(StoryStore):
    """`decide` changes nothing; every decision must be applied, in order, before the next."""

    def __init__(self, config: Config, methods: Methods, *, labels: bool = True) -> None:
        super().__init__(config, labels=labels)
        try:
            self.clusters = Clusters(self.window)
        except MemoryError:
            raise WindowTooLargeError(config) from None
        scorer, settings = methods.scorer(Level.EVENT, config, self.clusters), config.events
        if not settings.language_factors.neutral:
            scorer = LanguageNormalised(scorer, self.clusters, settings.language_factors)
        self._split_threshold = settings.split_threshold if settings.method == "learned" else 0
        self.clusterer = Clusterer(
            Level.EVENT,
            self.clusters,
            scorer,
            self.corrections,
            settings.threshold,
            settings.merge_threshold,
            thorough=settings.method != "learned",
        )

    @property
    def active(self) -> int:
        return len(self.clusters)

    def resolve(self, event: int) -> int:
        return self.clusterer.resolve(event)

    def event_of(self, story_id: str) -> int:
        if event := self._ledger.history(story_id).event:
            return self.resolve(event)
        raise NotFoundError(f"there is no story {story_id!r}")

    def decide(self, item: Analysed | Edit) -> EventDecision:
        if not isinstance(item, Analysed):
            try:
                decision = self._decide_edit(item)
            except NotFoundError as error:
                return EventDecision(Outcome.REFUSED, edit=item, reason=str(error))
            if isinstance(item, Merge | Move | MoveEvents | SplitEvent):
                return replace(decision, correction=self.corrections.count + 1)
            return decision
        story = item.story
        history = self._ledger.history(story.id)
        if story.digest in history.digests:
            return EventDecision(Outcome.REPEATED, story.id, self.clusters.resolve(history.event))
        if history.event:
            event, weighed = self.resolve(history.event), self.window.weighed(0, item)
            return EventDecision(Outcome.REVISED, story.id, event, analysed=item, weighed=weighed)
        placement = self.window.host(0, item, self.time_of(item), labels=False)
        fits = self.clusterer.rank(0)
        home, merges, alternatives = self.clusterer.choose(self.clusterer.best(fits), fits)
        ordinal = self.clusters.size_of(home.id) + 1
        return EventDecision(
            Outcome.ASSIGNED,
            story.id,
            home.id,
            score=home.score,
            analysed=item,
            placement=placement,
            merges=merges,
            alternatives=alternatives,
            split=self._split(home.id) if is_due(ordinal) and not merges else None,
            weighed=self.window.weighed(0),
            ordinal=ordinal,
        )

    def _split(self, event: int) -> Split | None:
        """Of the event that the story in guest row 0 is about to join."""
        clusters = self.clusters
        if not self._split_threshold or event in self.corrections.edited:
            return None
        rows = np.append(clusters.rows_of(event, _LARGEST_SPLIT), 0)
        if not 3 <= len(rows) <= _LARGEST_SPLIT:
            return None
        strays = np.sort(stray_part(self.window, rows, self._split_threshold)).tolist()
        ids = tuple(self.window.ids[row] for row in strays)
        if not strays or 0 in strays or len(json.dumps(ids)) > MAX_SPLIT_BYTES:
            return None
        return Split(clusters.next_id, ids)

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
                merges = self.clusterer.requested(edit)
                event = min(self.resolve(edit.into), self.resolve(edit.absorbed))
                return EventDecision(Outcome.EDITED, event=event, merges=merges, edit=edit)
            case SplitEvent(story_ids):
                if len(events := set(map(self.event_of, story_ids))) != 1:
                    raise NotFoundError("the stories to split off must be of one event")
                split = Split(self.clusters.next_id, tuple(dict.fromkeys(story_ids)))
                return EventDecision(Outcome.EDITED, event=events.pop(), split=split, edit=edit)
            case Undo():
                return undo_among_events(edit, self, self.clusters)
            case Track(example_ids=examples):
                for story_id in examples:
                    if self.row_of(story_id) is None:
                        raise NotFoundError(f"there is no story {story_id!r} among the latest")
                packed = pack_examples(self.window, examples) if examples else b""
                return EventDecision(Outcome.EDITED, edit=edit, examples=packed)
        return EventDecision(Outcome.EDITED, edit=edit)

    def apply(self, decision: EventDecision) -> None:
        for merge in decision.merges:
            self.clusters.merge(merge)
        super().apply(decision)

    def _apply_story(self, decision: EventDecision, analysed: Analysed) -> None:
        super()._apply_story(decision, analysed)
        if decision.placement and self.touched_row:
            self.clusters.add(decision.event, self.touched_row)
            self.clusters.expire()
        else:
            self.clusters.revise(decision.event, self.touched_row)

    def _apply_split(self, split: Split, source: int) -> None:
        self._move([self.row_of(story_id) for story_id in split.story_ids], source, split.event)
        super()._apply_split(split, source)

    def _apply_departure(self, decision: EventDecision) -> None:
        self._move([self.touched_row], decision.left, decision.event)
        super()._apply_departure(decision)

    def _move(self, rows: list[int | None], source: int, target: int) -> None:
        held = list(filter(None, rows))
        self.clusters.remove(held, [source])
        self.clusters.admit(target)
        for row in held if target else ():
            self.clusters.add(target, row)

    def _parts(self) -> dict[str, Stateful]:
        return super()._parts() | {"grouper": self.clusterer}
