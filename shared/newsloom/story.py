"""A news story, as users give it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from operator import attrgetter
from typing import Any, Self

import msgspec

from newsloom.errors import InvalidStoryError

MAX_STORY_BYTES = 256 * 1024
MAX_ID_LENGTH = 1024
MAX_METADATA_DEPTH = 32

_TEXTS = ("title", "text", "source", "url", "lang")
_ANNOTATIONS = ("entities", "keywords", "topics")
_SURROGATE = re.compile("[\ud800-\udfff]")
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\ufeff]")
_UNFIT_FOR_ID = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")

_texts_of, _annotations_of = attrgetter(*_TEXTS), attrgetter(*_ANNOTATIONS)
_write_json = json.JSONEncoder(ensure_ascii=False, default=msgspec.to_builtins).encode
# NaN is how pandas writes an empty cell, and JSON has no such number.
_read_json = json.JSONDecoder(parse_constant=lambda _: None).decode


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """A story that is fit to process: building a faulty one raises `InvalidStoryError`.

    The date is kept in UTC. A NUL becomes a space, and half of a surrogate pair (an emoji cut in
    two) becomes U+FFFD, as neither can be stored. A story rebuilt from its fields is the same.
    """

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
    # Fields that Newsloom does not know, as JSON values, handed back unchanged.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # Tells a repeat of a story from a revision of it: a change in any field is a revision.
    digest: bytes = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        try:
            self._settle()
        except InvalidStoryError as error:
            raise InvalidStoryError(about_story(self.id, error)) from None

    @classmethod
    def restored(cls, fields: Mapping[str, Any], digest: bytes) -> Self:
        """A story that was checked before it was stored, from all of its fields.

        It keeps the digest that it had, even where a deletion has since removed its text.
        """
        story = object.__new__(cls)
        for name, value in {**fields, "digest": digest}.items():
            object.__setattr__(story, name, value)
        return story

    def _settle(self) -> None:
        _check_id(self.id)
        if type(self.id) is not str:
            self._set("id", _plain(self.id))
        parts = self._settle_texts()
        if not (_VISIBLE.search(self.title) or _VISIBLE.search(self.text)):
            raise InvalidStoryError("empty: it has no title and no text")
        is_bare = _annotations_of(self) == ((), (), ())
        parts += (b"", b"", b"") if is_bare else map(self._settle_annotation, _ANNOTATIONS)
        parts.append(self._settle_metadata())
        size = sum(map(len, parts)) + len(self.id.encode())
        # A derived id counts too, or the story would be refused when it is next rebuilt.
        if size + (0 if self.id else 24) > MAX_STORY_BYTES:
            raise too_large(size)
        title, text, source, url, *rest = parts
        hashed = sha256(b"\0".join((title, text, source, url, self._settle_date())))
        if not self.id:
            self._set("id", hashed.hexdigest()[:24])
        hashed.update(b"\0" + b"\0".join(rest))
        self._set("digest", hashed.digest()[:12])

    def _settle_texts(self) -> list[bytes]:
        try:
            texts = [text for text in _texts_of(self) if type(text) is str]
            # So large a text is not copied just to count its bytes.
            if (size := sum(map(len, texts))) > 8 * MAX_STORY_BYTES:
                raise too_large(size)
            parts = list(map(str.encode, texts))
            if len(parts) == len(_TEXTS) and 0 not in b"".join(parts):
                return parts
        except UnicodeEncodeError:
            pass
        for name in _TEXTS:
            if not isinstance(text := getattr(self, name), str):
                raise wrong_type(name, "text", text)
            self._set(name, _storable(_plain(text)))
        return list(map(str.encode, _texts_of(self)))

    def _settle_annotation(self, name: str) -> bytes:
        items = getattr(self, name)
        if not (isinstance(items, list | tuple) and all(isinstance(item, str) for item in items)):
            raise wrong_type(name, "a list of texts", items)
        self._set(name, tuple(_storable(_plain(item)) for item in items))
        return "\n".join(getattr(self, name)).encode()

    def _settle_metadata(self) -> bytes:
        if self.metadata == {}:
            return b""
        if not isinstance(self.metadata, Mapping):
            raise wrong_type("metadata", "an object", self.metadata)
        try:
            written = _storable(_write_json(dict(self.metadata)))
            self._set("metadata", values := _read_json(written))
            encoded = msgspec.json.encode(values, order="sorted")
        except (TypeError, ValueError, RecursionError) as error:
            _check_depth(self.metadata, MAX_METADATA_DEPTH)
            raise InvalidStoryError(f"metadata is not JSON: {error}") from None
        openings = encoded.count(b"{") + encoded.count(b"[")
        if openings > MAX_METADATA_DEPTH and len(encoded) <= MAX_STORY_BYTES:
            _check_depth(values, MAX_METADATA_DEPTH)
        return encoded

    def _settle_date(self) -> bytes:
        date = self.published
        if date is None:
            return b""
        if type(date) is datetime and date.tzinfo is UTC:
            return date.isoformat().encode()
        if not isinstance(date, datetime):
            raise wrong_type("published", "a datetime", date)
        if date != date:  # pandas' NaT
            self._set("published", None)
            return b""
        if type(date) is not datetime:  # pandas' Timestamp, which cannot be stored
            date = datetime.combine(date.date(), date.timetz())
        try:
            date = date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
        except OverflowError:
            raise InvalidStoryError(f"the date {date} is out of range") from None
        self._set("published", date)
        return date.isoformat().encode()

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


class Excerpt(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the stateless stages read of a story. The text may be only its opening."""

    title: str
    text: str
    source: str = ""
    lang: str = ""
    entities: tuple[str, ...] = ()

    @classmethod
    def of(cls, story: "Story | Excerpt", characters: int) -> Self:
        return cls(story.title, story.text[:characters], story.source, story.lang, story.entities)


def about_story(story_id: object, cause: object) -> str:
    """A refusal's message: the story's id, where it has one, and the cause."""
    return f"story {str(story_id)[:100]!r}: {cause}" if story_id else str(cause)


def too_large(size: int) -> InvalidStoryError:
    return InvalidStoryError(f"too large: {size:,} bytes is over the limit of 256 KiB")


def wrong_type(name: str, expected: str, value: object) -> InvalidStoryError:
    return InvalidStoryError(f"{name} must be {expected}, not {type(value).__name__}")


def _check_id(story_id: object) -> None:
    if not isinstance(story_id, str):
        raise wrong_type("id", "text", story_id)
    if len(story_id) > MAX_ID_LENGTH:
        raise InvalidStoryError(f"the id is over {MAX_ID_LENGTH:,} characters")
    if not story_id.isprintable() and _UNFIT_FOR_ID.search(story_id):
        raise InvalidStoryError("the id holds a control character or half of a surrogate pair")


def _check_depth(value: object, allowed: int) -> None:
    if not isinstance(value, str) and isinstance(value, (list, dict, tuple, Mapping)):
        if not allowed:
            raise InvalidStoryError(f"metadata is nested over {MAX_METADATA_DEPTH} deep")
        for item in value.values() if isinstance(value, Mapping) else value:
            _check_depth(item, allowed - 1)


def _plain(text: str) -> str:
    """A subclass of str, such as numpy's or lxml's, cannot be stored."""
    return str.__str__(text)


def _storable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text).replace("\0", " ")
