"""The types that a user's story is labelled with."""

import re
from collections.abc import Mapping

from newsloom.analysed import TOPIC_TYPES
from newsloom.errors import InvalidStoryError
from newsloom.formats.fields import plain_name
from newsloom.story import Story

NO_TYPE = "none"

_FIELDS = ("type", "types", "topictype", "topictypes", "category", "section")
_SPELLINGS = {plain_name(text): name for name in TOPIC_TYPES for text in (name, TOPIC_TYPES[name])}


def labelled_types(story: Story, sections: Mapping[str, str]) -> frozenset[str] | None:
    """A story's types, or None if it has no label. `sections` maps the user's own labels."""
    fields = {plain_name(key): value for key, value in story.metadata.items()}
    value = next((fields[name] for name in _FIELDS if fields.get(name) not in (None, "")), None)
    if value is None:
        return None
    known = _SPELLINGS | {NO_TYPE: NO_TYPE} | {plain_name(k): v for k, v in sections.items()}
    if not isinstance(value, list):
        value = [value] if plain_name(str(value)) in known else re.split("[,;|]", str(value))
    types = set()
    for label in filter(str.strip, map(str, value)):
        if plain_name(label) not in known:
            raise InvalidStoryError(
                f"story {story.id!r}: {label!r} is no topic type. Use {', '.join(TOPIC_TYPES)}"
                f" or {NO_TYPE}, or say which it is with --map '{label.strip()}=TYPE'"
            )
        types.add(known[plain_name(label)])
    return frozenset(types - {NO_TYPE})
