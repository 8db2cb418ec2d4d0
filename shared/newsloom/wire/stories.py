"""Stories and levels."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any

import msgspec

from newsloom.decisions import Level
from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.story import Story, about_story
from newsloom.v1 import story_pb2

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LEVELS = {Level.EVENT: story_pb2.LEVEL_EVENT, Level.TOPIC: story_pb2.LEVEL_TOPIC}


def write_level(level: Level | str) -> story_pb2.Level.ValueType:
    if level not in _LEVELS:
        raise InvalidStoryError(f"there is no level {level!r}: give event or topic")
    return _LEVELS[Level(level)]


def read_level(level: story_pb2.Level.ValueType) -> Level:
    if level not in story_pb2.Level.values():
        raise NewsloomError(f"there is no level {level}")
    return Level.TOPIC if level == story_pb2.LEVEL_TOPIC else Level.EVENT


def write_story(story: Story, message: story_pb2.Story) -> None:
    message.id = story.id
    message.title = story.title
    message.text = story.text
    message.source = story.source
    message.url = story.url
    message.lang = story.lang
    if story.published:
        since, published = story.published - _EPOCH, message.published
        published.seconds = since.days * 86_400 + since.seconds
        published.nanos = since.microseconds * 1000
    if story.entities or story.keywords or story.topics:
        message.entities[:] = story.entities
        message.keywords[:] = story.keywords
        message.topics[:] = story.topics
    if story.metadata:
        message.metadata_json = msgspec.json.encode(story.metadata).decode()


def write_afresh(story: Story, message: story_pb2.Story) -> None:
    """Over the message that it came in, whose padding and unknown fields no limit has counted."""
    message.Clear()
    write_story(story, message)


def read_story(message: story_pb2.Story) -> Story:
    """Check a story that came from outside."""
    try:
        fields = {name: read(message) for name, read in _FIELDS.items()}
    except (ValueError, OverflowError, RecursionError) as error:
        cause = f"published or metadata_json is malformed: {error}"
        raise InvalidStoryError(about_story(message.id, cause)) from error
    if not isinstance(fields["metadata"], dict):
        raise InvalidStoryError(about_story(message.id, "metadata_json is not a JSON object"))
    return Story(**fields)


def _published(message: story_pb2.Story) -> datetime | None:
    if not message.HasField("published"):
        return None
    published = message.published
    if not 0 <= published.nanos < 1_000_000_000:
        raise ValueError("nanos is out of range")
    return _EPOCH + timedelta(0, published.seconds, published.nanos // 1000)


_FIELDS: dict[str, Callable[[story_pb2.Story], Any]] = {
    **{name: attrgetter(name) for name in ("id", "title", "text", "source", "url", "lang")},
    "published": _published,
    "entities": lambda message: tuple(message.entities[:]),
    "keywords": lambda message: tuple(message.keywords[:]),
    "topics": lambda message: tuple(message.topics[:]),
    "metadata": lambda message: json.loads(message.metadata_json or "{}"),
}


class CheckedStory(Story):
    """A story that was checked on its way in, or what deletion has left of one.

    A field is decoded only when it is read, since most stages read few and the text is long.
    """

    __slots__ = ("message",)
    message: story_pb2.Story

    def __init__(self, message: story_pb2.Story, digest: bytes) -> None:
        object.__setattr__(self, "message", message)
        object.__setattr__(self, "digest", digest)


def _decoded(read: Callable[[story_pb2.Story], Any]) -> property:
    return property(lambda story: read(story.message))


for _name, _read in _FIELDS.items():
    setattr(CheckedStory, _name, _decoded(_read))
