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
    # In a list, these two are from the stories that pass the filter.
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
    # The outlet of its first story.
    first_source: str
    # Its Chinese headline in English words.
    gloss: str


class Development(Record):
    """An event of a topic, and when it began."""

    event: int
    time: datetime | None
    headlines: dict[str, str]
    gloss: str


class Topic(Group):
    event_count: int
    routine: bool
    first_source: str
    # A few names and phrases, in English, which change only when the topic doubles in size.
    name: str
    # The event that gives the headline, and the newest of note. In a list, both pass the filter.
    central_event: int
    latest: Development
    muted: bool
    gloss: str


class Sentence(Record):
    """Quoted from a story."""

    text: str
    lang: str
    source: str
    story_id: str


class Coverage(Record):
    """The stories of a group that pass a query's filters."""

    story_count: int
    languages: dict[str, int]
    # How many more they are than the group's past would give.
    growth: int
    start_time: datetime | None
    end_time: datetime | None
    # How many were published in each of some equal steps through the period.
    english: list[int]
    chinese: list[int]
    other: list[int]
    source_count: int
    event_count: int
    first_time: datetime | None
    last_time: datetime | None


class EventResult(Event):
    coverage: Coverage
    summary: list[Sentence]


class TopicResult(Topic):
    coverage: Coverage
    # That of its central event.
    summary: list[Sentence]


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
    # The stories that its examples' topics had when it began, and the later ones that were flagged.
    story_count: int


class SavedWatch(Record):
    """A saved filter, or a tracked topic."""

    name: str
    # As in the address of a page: "entity=Huawei&entity=Tencent".
    filter: str
    story_count: int
    # Those that have arrived since it was last saved or marked as read.
    new_count: int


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


class RisingEntity(EntityResult):
    # How many stories its past would give.
    usual_count: float


class Briefing(Record):
    """What is new in a period. Routine and muted topics are left out, unless asked for."""

    start_time: datetime | None
    end_time: datetime | None
    story_count: int
    topic_count: int
    # The routine and muted topics that were left out.
    folded_count: int
    leading: list[TopicResult]
    # Topics that began in the period, and older ones that get more than their usual share.
    new: list[TopicResult]
    growing: list[TopicResult]
    # Topics that the other language's press ignores.
    english_only: list[TopicResult]
    chinese_only: list[TopicResult]
    rising_names: list[RisingEntity]
    # The time of the latest story of all, which tells why a period is empty.
    latest_time: datetime | None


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
