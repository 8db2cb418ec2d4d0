"""The stories that the stream has brought, and their events' ids: all that links need."""

from collections import deque
from datetime import UTC, datetime
from statistics import median_low

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import Delete, EventDecision, Level, Split, TopicDecision
from newsloom.errors import InvalidConfigError
from newsloom.store.corrections import Corrections, Placed
from newsloom.store.expiry import tenure_of
from newsloom.store.graph import DAY
from newsloom.store.scratch import Ledger
from newsloom.store.snapshot import State, Stateful, pack_values, unpack_values
from newsloom.store.window import Window


class WindowTooLargeError(InvalidConfigError):
    def __init__(self, config: Config) -> None:
        super().__init__(
            f"there is too little memory for a `stream.window` of {config.stream.window:,}"
        )


class StoryStore:
    """Without `labels` it can give no evidence, and nor can one that starts from its snapshot."""

    def __init__(self, config: Config, *, labels: bool = True) -> None:
        try:
            self.window = Window(config.stream.window, labels=labels)
        except MemoryError:
            raise WindowTooLargeError(config) from None
        # The row of the story that the last decision concerned, if that was in memory.
        self.touched_row: int | None = None
        self._ledger = Ledger()
        self._clock = Clock()
        self.corrections = Corrections(self._ledger.stories_in)

    @property
    def clock(self) -> float | None:
        return self._clock.now

    def knows(self, story_id: str) -> bool:
        return bool(self._ledger.history(story_id).event)

    def current_event(self, story_id: str) -> int:
        """0 for a story that is unknown or deleted."""
        return self.corrections.resolve(Level.EVENT, self._ledger.history(story_id).event)

    def row_of(self, story_id: str) -> int | None:
        """None for a story that is not in memory, or is about to leave it."""
        row = self.window.rows.get(story_id)
        return None if row in self.window.leaving else row

    def groups_of(self, story_id: str) -> tuple[int, int]:
        """A story's event and topic."""
        event = self.current_event(story_id)
        return event, self.corrections.topic_of(event)

    def editors_verdict(self, a: str, b: str, level: Level) -> bool | None:
        """None unless a correction has touched both stories."""
        if not self.corrections:
            return None
        return self.corrections.verdict(self._placed(a), self._placed(b), level)

    def _placed(self, story_id: str) -> Placed:
        row = self.window.rows.get(story_id)
        number = int(self.window.stories["number"][row]) if row else 0
        return Placed(story_id, self._ledger.history(story_id).event, number)

    def has_expired(self, story_id: str) -> bool:
        """Of a deleted story: whether retention deleted it, and not a user."""
        return self._ledger.has_expired(story_id)

    def time_of(self, analysed: Analysed) -> float | None:
        time = self._clock.believed(analysed.story.published)
        return self.clock if time is None else time

    def apply(self, decision: EventDecision) -> None:
        self.touched_row = self.row_of(decision.story_id)
        if decision.analysed:
            self._apply_story(decision, decision.analysed)
        elif decision.left and decision.left != decision.event:
            self._apply_departure(decision)
        if split := decision.split:
            self._apply_split(split, decision.event)
        self.corrections.apply_events(decision, self.window.latest)
        if not decision.placement:
            # Even for a story that has left the window, whose erasure may not be on the disk yet.
            self.window.labels.commit()

    def apply_topics(self, decision: EventDecision, result: TopicDecision) -> None:
        """Where links are decided, this must follow each `apply`."""
        self.corrections.apply_topics(decision, result, self.window.latest)

    def _apply_split(self, split: Split, source: int) -> None:
        for story_id in split.story_ids:
            self._ledger.reassign(story_id, split.event)
        if row := next(filter(None, map(self.row_of, split.story_ids)), None):
            self.window.represent(row)

    def _apply_story(self, decision: EventDecision, analysed: Analysed) -> None:
        self._ledger.record(decision.story_id, analysed.story.digest, decision.event)
        if placement := decision.placement:
            if published := analysed.story.published:
                self._clock.observe(published)
            tenure = tenure_of(decision.ordinal)
            self.touched_row = self.window.store(analysed, placement, decision.weighed, tenure)
        elif self.touched_row is not None:
            time = self._clock.believed(analysed.story.published)
            self.window.revise(self.touched_row, analysed, decision.weighed, time)

    def _apply_departure(self, decision: EventDecision) -> None:
        """A story leaves its event, for another or for good."""
        self._ledger.reassign(decision.story_id, decision.event)
        if isinstance(decision.edit, Delete) and decision.edit.expired:
            self._ledger.expire(decision.story_id)
        elif isinstance(decision.edit, Delete):
            self._ledger.delete(decision.story_id)
        if not decision.event and decision.story_id in self.window.rows:
            self.window.erase(self.window.rows[decision.story_id])
        elif self.touched_row:
            self.window.represent(self.touched_row)

    def _parts(self) -> dict[str, Stateful]:
        return {
            "window": self.window,
            "ledger": self._ledger,
            "clock": self._clock,
            "corrections": self.corrections,
        }

    def state(self) -> State:
        return {name: part.state() for name, part in self._parts().items()}

    def restore(self, state: State) -> None:
        for name, part in self._parts().items():
            part.restore(state[name])


_RECENT_DATES = 31
_YEARS = range(1700, 2200)
# What Unix and spreadsheets make of an empty date.
_PLACEHOLDERS = [datetime(*day, tzinfo=UTC) for day in ((1970, 1, 1), (1900, 1, 1), (1899, 12, 30))]
_FAR_AHEAD = 10 * 365 * DAY


class Clock:
    """The stream's own sense of now: the median of the latest dates, which one cannot move."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_RECENT_DATES)

    @property
    def now(self) -> float | None:
        return median_low(self._times) if self._times else None

    def observe(self, published: datetime) -> None:
        if _is_possible(published):
            self._times.append(published.timestamp())

    def believed(self, published: datetime | None) -> float | None:
        """None for no date, an impossible one, or one far ahead of the stream's last two."""
        if not (published and _is_possible(published)):
            return None
        time, times = published.timestamp(), self._times
        if len(times) < _RECENT_DATES or time - _FAR_AHEAD <= min(times[-1], times[-2]):
            return time
        return time if time - _FAR_AHEAD <= median_low(times) else None

    def state(self) -> State:
        return {"times": pack_values(list(self._times))}

    def restore(self, state: State) -> None:
        self._times.extend(unpack_values(state["times"]))


def _is_possible(date: datetime) -> bool:
    return date.year in _YEARS and date not in _PLACEHOLDERS
