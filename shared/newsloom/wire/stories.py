"""Stories and levels."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from newsloom.decisions import Level
from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.story import MAX_STORY_BYTES, Excerpt, Story, about_story, too_large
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
    # However it is spaced and escaped, this is over the limit, and decoding it could take seconds.
    if len(message.metadata_json) > 8 * MAX_STORY_BYTES:
        raise InvalidStoryError(about_story(message.id, too_large(len(message.metadata_json))))
    try:
        fields = _fields(message)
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


def restore_story(message: story_pb2.Story, digest: bytes) -> Story:
    """A story that was checked on its way in, or what a deletion has left of one."""
    return Story.restored(_fields(message), digest)


def read_excerpt(message: story_pb2.Story) -> Excerpt:
    entities = tuple(message.entities[:])
    return Excerpt(message.title, message.text, message.source, message.lang, entities)


def _fields(message: story_pb2.Story) -> dict[str, Any]:
    return {
        "id": message.id,
        "title": message.title,
        "text": message.text,
        "source": message.source,
        "url": message.url,
        "lang": message.lang,
        "entities": tuple(message.entities[:]),
        "keywords": tuple(message.keywords[:]),
        "topics": tuple(message.topics[:]),
        "published": _published(message),
        "metadata": json.loads(message.metadata_json) if message.metadata_json else {},
    }
