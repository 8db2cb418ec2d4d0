"""What users read. The output files, the command line, the client and the page share these."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Generic, TypeVar

import msgspec

Item = TypeVar("Item")


class Record(msgspec.Struct, gc=False):
    """Records hold no cycles, so the garbage collector need not track them."""


class Alternative(Record):
    """Another event or topic that something also fits, and how well, from 0 to 1."""

    id: int
    score: float


class Assignment(Record):
    """A story, less its text, and where it belongs now."""

    id: str
    event: int
    topic: int
    # How well it fitted its event on arrival; 1 if it founded the event.
    score: float
    title: str
    published: datetime | None
    lang: str
    source: str
    url: str
    type: str
    types: dict[str, float]
    # Whether it copies an earlier story.
    reprint: bool
    other_events: list[Alternative]
    other_topics: list[Alternative]
    # The tracked topics that it is on, with scores.
    tracked: dict[str, float]
    metadata: dict[str, Any]
    # Whether it is a market tick, a forecast, a listing or a digest.
    routine: bool
    # For a Chinese story, its headline in English words. It is not a translation.
    gloss: str


class Group(Record):
    """An event or a topic."""

    id: int
    # The headline in the language of most of its stories.
    headline: str
    # These three are by language: "en", "zh" or "other".
    headlines: dict[str, str]
    terms: dict[str, list[str]]
    languages: dict[str, int]
    people: list[str]
    places: list[str]
    organisations: list[str]
    type: str
    first_time: datetime | None
    last_time: datetime | None
    first_story: str
    story_count: int
    # Reprints of one story count once.
    source_count: int
    other_topics: list[Alternative]


class Event(Group):
    topic: int
    other_events: list[Alternative]
    # Whether over half of its stories are.
    routine: bool


class Topic(Group):
    event_count: int
    routine: bool


class Coverage(Record):
    """The stories of a group that pass a query's filters."""

    story_count: int
    languages: dict[str, int]
    # Those in the second half of the period, less those in the first.
    growth: int
    start_time: datetime | None
    end_time: datetime | None
    # How many were published in each of some equal steps through the period.
    english: list[int]
    chinese: list[int]
    other: list[int]


class EventResult(Event):
    coverage: Coverage


class TopicResult(Topic):
    coverage: Coverage


class StoryResult(Assignment):
    people: list[str]
    places: list[str]
    organisations: list[str]
    excerpt: str
    # Empty in a list.
    text: str


class Page(Record, Generic[Item]):
    items: list[Item]
    # In all pages.
    total: int
    next_page_token: str


class TrackedTopic(Record):
    name: str
    example_ids: list[str]
    # The later stories that were flagged.
    story_count: int


class EntityResult(Record):
    """A person, place or organisation."""

    # In English, where that is known.
    name: str
    kind: str
    # How stories write it, the commonest first.
    forms: list[str]
    # The stories that pass the filter and have it among their main names.
    story_count: int


class SourceResult(Record):
    name: str
    # Its stories that pass the filter, in all and by language.
    story_count: int
    languages: dict[str, int]


class ChangeKind(StrEnum):
    TOPIC_CREATED = "topic_created"
    EVENT_CREATED = "event_created"
    STORY_ASSIGNED = "story_assigned"
    STORY_REVISED = "story_revised"
    STORY_MOVED = "story_moved"
    STORY_DELETED = "story_deleted"
    EVENT_MOVED = "event_moved"
    EVENTS_MERGED = "events_merged"
    TOPICS_MERGED = "topics_merged"


class Change(Record):
    # Give it to `watch` to resume after this change.
    cursor: str
    kind: ChangeKind
    story_id: str
    # As they were at the time; 0 where there is none.
    event: int
    topic: int
    # What a merge absorbed, or what a moved story or event left.
    former: int
    # The story as it is now; None if the change is of no story, or the story has been deleted.
    story: StoryResult | None


def extended(kind: type[Item], record: Record, *more: object) -> Item:
    """A record of a subclass, given the fields that it adds."""
    return kind(*msgspec.structs.astuple(record), *more)
