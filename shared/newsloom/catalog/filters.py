"""What a query asks for."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import msgspec

from newsloom.analysed import TOPIC_TYPES
from newsloom.decisions import Level, Track
from newsloom.errors import NewsloomError

MAX_QUERY_CHARACTERS = 500
MAX_ID = 2**32 - 1


class InvalidQueryError(NewsloomError, ValueError):
    """A filter, order, page token or cursor makes no sense."""


class Order(StrEnum):
    TOP = "top"  # groups by coverage and growth together; stories by how well they match
    COVERAGE = "coverage"
    GROWTH = "growth"
    NEWEST = "newest"
    OLDEST = "oldest"


class Filter(msgspec.Struct, frozen=True, kw_only=True):
    """A story must pass every part that is set. A group passes if one of its stories does."""

    # Words in either language, all of which must occur.
    query: str = ""
    # From `since`, and before `until`. A time with no zone is UTC.
    since: datetime | None = None
    until: datetime | None = None
    lang: str = ""
    # A group is judged by its own type.
    type: str = ""
    entity: str = ""
    source: str = ""
    tracked: str = ""
    event: int = 0
    topic: int = 0

    def __post_init__(self) -> None:
        for name in ("since", "until"):
            if (time := getattr(self, name)) and not time.tzinfo:
                msgspec.structs.force_setattr(self, name, time.replace(tzinfo=UTC))
        if self.since and self.until and self.since > self.until:
            raise InvalidQueryError("`since` is later than `until`")
        if self.lang not in ("", "en", "zh", "other"):
            raise InvalidQueryError("`lang` is en, zh or other")
        if self.type and self.type not in TOPIC_TYPES:
            raise InvalidQueryError(f"`type` is one of {', '.join(TOPIC_TYPES)}")
        if max(len(self.query), len(self.entity)) > MAX_QUERY_CHARACTERS:
            raise InvalidQueryError(f"a search is at most {MAX_QUERY_CHARACTERS} characters")
        if not (0 <= self.event <= MAX_ID and 0 <= self.topic <= MAX_ID):
            raise InvalidQueryError("`event` and `topic` are ids, counted from 1")


def parse_filter(typed: Mapping[str, Any]) -> Filter:
    """A filter from what a user typed, in an address or on the command line."""
    fields: dict[str, Any] = {}
    for name in Filter.__struct_fields__:
        if text := str(typed.get(name) or "").encode(errors="replace").decode().strip():
            if name in ("since", "until"):
                fields[name] = _parse_time(name, text)
            elif name in ("event", "topic"):
                fields[name] = parse_number(name, text)
            else:
                fields[name] = text.lower() if name in ("lang", "type") else text
    return Filter(**fields)


def parse_number(name: str, text: str) -> int:
    if not (text.isdecimal() and len(text) < 19):
        raise InvalidQueryError(f"`{name}` is a whole number, not {text[:40]!r}")
    return int(text)


def parse_order(text: str) -> Order:
    try:
        return Order(text or Order.TOP)
    except ValueError:
        raise InvalidQueryError(f"`order` is one of {', '.join(Order)}") from None


def parse_level(text: str) -> Level:
    try:
        return Level(text or Level.EVENT)
    except ValueError:
        raise InvalidQueryError("`level` is event or topic") from None


def tracking(name: str, example_ids: Sequence[str]) -> Track:
    """The edit that starts tracking. One with no examples would end it."""
    if not (name.strip() and example_ids):
        raise InvalidQueryError("a tracked topic needs a name and at least one example")
    return Track(name.strip(), tuple(example_ids))


def _parse_time(name: str, text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise InvalidQueryError(
            f"`{name}` is a date such as 2025-09-01 or 2025-09-01T08:00Z, not {text[:40]!r}"
        ) from None
