"""Stories and levels."""

import json
from datetime import UTC
from typing import Any

from newsloom.decisions import Level
from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.story import Story, about_story
from newsloom.v1 import story_pb2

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
        message.published.FromDatetime(story.published)
    if story.entities or story.keywords or story.topics:
        message.entities[:] = story.entities
        message.keywords[:] = story.keywords
        message.topics[:] = story.topics
    if story.metadata:
        message.metadata_json = json.dumps(
            dict(story.metadata), ensure_ascii=False, separators=(",", ":")
        )


def write_afresh(story: Story, message: story_pb2.Story) -> None:
    """Over the message that it came in, whose padding and unknown fields no limit has counted."""
    message.Clear()
    write_story(story, message)


def read_story(message: story_pb2.Story) -> Story:
    """Check a story that came from outside."""
    try:
        fields = _fields(message)
    except (ValueError, RecursionError) as error:
        cause = f"published or metadata_json is malformed: {error}"
        raise InvalidStoryError(about_story(message.id, cause)) from error
    if not isinstance(fields["metadata"], dict):
        raise InvalidStoryError(about_story(message.id, "metadata_json is not a JSON object"))
    return Story(**fields)


def read_checked_story(message: story_pb2.Story, digest: bytes) -> Story:
    """Rebuild a story that was checked on its way in, or what deletion has left of one."""
    story = object.__new__(Story)
    for name, value in _fields(message).items():
        object.__setattr__(story, name, value)
    object.__setattr__(story, "digest", digest)
    return story


def _fields(message: story_pb2.Story) -> dict[str, Any]:
    return {
        "id": message.id,
        "title": message.title,
        "text": message.text,
        "published": message.published.ToDatetime(UTC) if message.HasField("published") else None,
        "source": message.source,
        "url": message.url,
        "lang": message.lang,
        "entities": tuple(message.entities[:]),
        "keywords": tuple(message.keywords[:]),
        "topics": tuple(message.topics[:]),
        "metadata": json.loads(message.metadata_json) if message.metadata_json else {},
    }
