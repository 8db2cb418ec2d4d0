"""The record of the stateful stages: what was asked of them, and what they decided."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from newsloom.analysed import Analysed


class Level(StrEnum):
    EVENT = "event"
    TOPIC = "topic"


@dataclass(frozen=True, slots=True)
class Delete:
    story_id: str
    # Whether its retention period has ended, rather than a user asked for it.
    expired: bool = False


@dataclass(frozen=True, slots=True)
class Merge:
    """Two events or topics become one. Once decided, `into` is the earlier and survives."""

    level: Level
    into: int
    absorbed: int


@dataclass(frozen=True, slots=True)
class Move:
    """A story belongs in another event; in a new one of its own if `event` is 0."""

    story_id: str
    event: int


@dataclass(frozen=True, slots=True)
class SplitEvent:
    """Some of one event's stories are another event, in the same topic."""

    story_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class MoveEvents:
    """Some of one topic's events belong in another; in a new one if `topic` is 0."""

    events: tuple[int, ...]
    topic: int = 0


@dataclass(frozen=True, slots=True)
class Undo:
    """Take back a merge, a move or a split, by the number that its decision gave it."""

    correction: int


class Action(StrEnum):
    """What a correction does."""

    MERGE = "merge"
    MOVE = "move"
    SPLIT = "split"


@dataclass(frozen=True, slots=True)
class Track:
    """Flag later stories that are on the topic of these examples. No examples ends tracking."""

    name: str
    example_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Watch:
    """Save a filter, written as in a page's address, and take its matches as read. None ends it."""

    name: str
    filter: str


@dataclass(frozen=True, slots=True)
class Mute:
    """Keep a topic out of briefings, or let it in again."""

    topic: int
    muted: bool = True


Edit = Delete | Merge | Move | SplitEvent | MoveEvents | Undo | Track | Watch | Mute


@dataclass(frozen=True, slots=True)
class Split:
    """These stories leave the decision's event for the new `event`, which is in the same topic."""

    event: int
    story_ids: tuple[str, ...]


class Outcome(StrEnum):
    ASSIGNED = "assigned"  # a new story got its event
    REVISED = "revised"  # new content under a known id
    REPEATED = "repeated"  # seen before, so nothing changed
    EDITED = "edited"  # an edit was carried out
    REFUSED = "refused"  # an edit named something that does not exist


# What is made for every story is a struct, which is made ten times as quickly as a dataclass.
class Fit(Struct, frozen=True, gc=False):
    """How well something fits an event or a topic, from 0 to 1."""

    id: int
    score: float


class Placement(Struct, frozen=True, eq=False, gc=False):
    """Where a new story lies in the stream."""

    # Stories are numbered from 1, in order of arrival.
    number: int
    # Seconds since the epoch: its date, else the stream's clock; None if neither is known.
    time: float | None
    # The number of the story that this one reprints; its own if it is original.
    original: int
    # Its nearest earlier stories: an array of `store.graph.NEIGHBOUR`, packed.
    neighbours: bytes


class EventDecision(Struct, frozen=True, eq=False):
    """What became of one story or edit. Events and topics are numbered from 1; 0 is none."""

    outcome: Outcome
    # The story concerned, if there is one.
    story_id: str = ""
    # Its event, with `merges` applied.
    event: int = 0
    # The event that a moved or deleted story left.
    left: int = 0
    # How well it fits an event that it joined; 1 if it founded the event.
    score: float = 1.0
    # For an assigned or revised story.
    analysed: Analysed | None = None
    # For an assigned story.
    placement: Placement | None = None
    merges: tuple[Merge, ...] = ()
    # Other events that the story also fits, the best first.
    alternatives: tuple[Fit, ...] = ()
    edit: Edit | None = None
    # For `Track`: the examples as `model.tracking` packs them. In a replay with a smaller window
    # they may no longer be in memory.
    examples: bytes = b""
    # Why an edit was refused.
    reason: str = ""
    # Never beside `merges`. For an assigned story, it follows the assignment and moves others.
    split: Split | None = None
    # The number by which to undo a merge, a move or a split. One that comes to nothing, or that
    # topics refuses, uses up its number.
    correction: int = 0
    # For an assigned or revised story: its weights, meanings and places, as `store.rows` packs
    # them. Without them a follower works them out.
    weighed: bytes = b""
    # For an assigned story: how many its event has with it, counting those known to memory.
    ordinal: int = 0


class TopicDecision(Struct, frozen=True):
    """What one `EventDecision` means for topics."""

    # The event that was decided on, and its topic from now on, with `merges` applied.
    # A topic other than the one it had means that the event has moved, with all of its stories.
    event: int = 0
    topic: int = 0
    score: float = 1.0
    merges: tuple[Merge, ...] = ()
    # Other topics that the event also fits, the best first.
    alternatives: tuple[Fit, ...] = ()
    # The tracked topics that a new story is on, by name, with scores.
    tracked: tuple[tuple[str, float], ...] = ()
    # Why an edit of topics was refused.
    reason: str = ""
    # Events that an edit took out of the topic `left`, after all of the above.
    moved: MoveEvents | None = None
    left: int = 0


class Update(Struct, frozen=True, eq=False):
    """Both decisions on one story or edit: all that a reader of the logs needs."""

    events: EventDecision
    topics: TopicDecision

    @property
    def correction(self) -> int:
        """The number of the correction that this made; 0 if it made none."""
        events, topics = self.events, self.topics
        changed = events.merges or events.split or events.left or topics.merges or topics.moved
        return events.correction if changed else 0

    @property
    def undone(self) -> int:
        """The number of the correction that this undid; 0 if it undid none."""
        edit, refused = self.events.edit, self.events.reason or self.topics.reason
        return edit.correction if isinstance(edit, Undo) and not refused else 0
