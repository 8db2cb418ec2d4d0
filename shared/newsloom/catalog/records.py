"""What users read. The output files, the command line, the client and the page share these."""

from datetime import datetime
from typing import Any

import msgspec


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


class Topic(Group):
    event_count: int
