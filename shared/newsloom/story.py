"""A news story, as users give it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from newsloom.errors import InvalidStoryError

MAX_STORY_BYTES = 256 * 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """A story that is fit to process: building a faulty one raises `InvalidStoryError`."""

    id: str = ""
    title: str = ""
    text: str = ""
    published: datetime | None = None
    source: str = ""
    url: str = ""
    lang: str = ""
    # An editor's own annotations.
    entities: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    # Fields that Newsloom does not know, handed back unchanged.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # Tells a repeat of a story from a revision of it.
    digest: bytes = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not (self.title.strip() or self.text.strip()):
            raise InvalidStoryError("the story has no title and no text")
        if self.published and not self.published.tzinfo:
            object.__setattr__(self, "published", self.published.replace(tzinfo=UTC))
        content = "\0".join((self.title, self.text, self.source, self.url)).encode()
        if len(content) > MAX_STORY_BYTES:
            raise InvalidStoryError("the story is over 256 KiB")
        object.__setattr__(self, "digest", blake2b(content, digest_size=12).digest())
        if not self.id:
            object.__setattr__(self, "id", self.digest.hex())
