"""What a query asks for: a filter, an order and a page."""

import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qs, urlencode
from zlib import crc32
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TOPIC_TYPES, Kind
from newsloom.decisions import Level, Track, Watch
from newsloom.errors import NewsloomError, NotFoundError

MAX_QUERY_CHARACTERS = 500
MAX_VALUES = 100
# A query holds up the others for as long as its searches take.
_ALL_SEARCHES = 2 * MAX_QUERY_CHARACTERS
MAX_ID = 2**32 - 1
DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 200
_TOKEN = struct.Struct("<dqI")
_SAVED = ("query", "lang", "type", "entity", "source", "tracked", "event", "topic", "routine")
_AGO = re.compile(r"(\d{1,5}) ?([hdw])")
_HOURS = {"h": 1, "d": 24, "w": 168}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class InvalidQueryError(NewsloomError, ValueError):
    """A filter, order, page token or cursor makes no sense."""


class Order(StrEnum):
    TOP = "top"  # groups by independent sources and growth; stories by how well they match
    COVERAGE = "coverage"
    GROWTH = "growth"
    NEWEST = "newest"
    OLDEST = "oldest"


class Filter(msgspec.Struct, frozen=True, kw_only=True):
    """A story must pass every part that is set, by any of its values.

    A group passes if one of its stories does, but is judged by its own `type` and `routine`.
    """

    query: tuple[str, ...] = ()
    # From `since`, and before `until`.
    since: datetime | None = None
    until: datetime | None = None
    lang: tuple[str, ...] = ()
    type: tuple[str, ...] = ()
    entity: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    tracked: tuple[str, ...] = ()
    event: tuple[int, ...] = ()
    topic: tuple[int, ...] = ()
    routine: bool | None = None
    # Whether the story's topic is.
    muted: bool | None = None
    watch: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InvalidQueryError("`since` is later than `until`")
        if not set(self.lang) <= {"en", "zh", "other"}:
            raise InvalidQueryError("`lang` is en, zh or other")
        if not set(self.type) <= TOPIC_TYPES.keys():
            raise InvalidQueryError(f"`type` is one of {', '.join(TOPIC_TYPES)}")
        for text in self.query + self.entity + self.source:
            parse_name(text)
        lists = self.query, self.entity, self.source, self.tracked, self.watch
        if max(map(len, lists)) > MAX_VALUES:
            raise InvalidQueryError(f"a filter has at most {MAX_VALUES} values")
        if sum(map(len, self.query)) > _ALL_SEARCHES:
            raise InvalidQueryError(f"a filter's searches have {_ALL_SEARCHES} characters at most")
        if not all(0 < group <= MAX_ID for group in self.event + self.topic):
            raise InvalidQueryError("`event` and `topic` are ids, counted from 1")


@dataclass(frozen=True, slots=True)
class Paging:
    """A token names the last item given, so new stories shift no later page."""

    size: int = DEFAULT_PAGE_SIZE
    token: str = ""

    def cut(
        self, ids: NDArray[np.int64], scores: NDArray[np.float64], request: object
    ) -> tuple[list[int], str]:
        """This page's ids and the next page's token. High scores come first, then low ids."""
        size = min(self.size or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)
        check = crc32(msgspec.json.encode(request))
        scores = np.nan_to_num(scores, nan=-np.inf)
        if self.token:
            score, last = self._read_token(check)
            later = (scores < score) | ((scores == score) & (ids > last))
            ids, scores = ids[later], scores[later]
        if len(ids) <= size:
            return ids[np.lexsort((ids, -scores))].tolist(), ""
        contenders = np.flatnonzero(scores >= np.partition(scores, -size)[-size])
        best = contenders[np.lexsort((ids[contenders], -scores[contenders]))[:size]]
        token = _TOKEN.pack(scores[best[-1]], ids[best[-1]], check)
        return ids[best].tolist(), token.hex()

    def _read_token(self, expected: int) -> tuple[float, int]:
        try:
            score, last, check = _TOKEN.unpack(bytes.fromhex(self.token))
        except (ValueError, struct.error):
            check = None
        if check != expected:
            raise InvalidQueryError("the page token does not belong to this query")
        return score, last


def parse_filter(typed: Mapping[str, Any], now: datetime | None = None) -> Filter:
    """A filter from what a user gave: a value or several for each name, or a name repeated.

    With `now`, times may be such as "yesterday" and "24h", and one with no zone has that of `now`.
    """
    given: dict[str, list[str]] = {name: [] for name in Filter.__struct_fields__}
    for name, values in typed.items():
        if name in given and values is not None:
            several = isinstance(values, Iterable) and not isinstance(values, str)
            given[name] += filter(None, map(_cleaned, values if several else [values]))
    fields: dict[str, Any] = {}
    for name, texts in given.items():
        if name in ("since", "until"):
            times = [_parse_time(name, text, now) for text in texts]
            fields[name] = (min if name == "since" else max)(times, default=None)
        elif name in ("routine", "muted"):
            truths = {_parse_truth(name, text) for text in texts}
            fields[name] = truths.pop() if len(truths) == 1 else None
        elif name in ("event", "topic"):
            fields[name] = tuple(filter(None, (parse_number(name, text) for text in texts)))
        else:
            fields[name] = tuple(map(str.lower, texts) if name in ("lang", "type") else texts)
    return Filter(**fields)


def parse_saved_filter(saved: str) -> Filter:
    """The filter of a watch."""
    try:
        typed = parse_qs(saved, strict_parsing=bool(saved), max_num_fields=8 * MAX_VALUES)
    except ValueError:
        raise InvalidQueryError("a watch's filter is written as name=value&name=value") from None
    _check_savable(typed)
    return parse_filter(typed)


def watching(name: str, wanted: Filter) -> Watch:
    """The edit that saves a filter. A watch has no period, since it looks ahead."""
    name, fields = name.strip(), msgspec.structs.asdict(wanted)
    given = {field: value for field, value in fields.items() if value not in (None, ())}
    _check_savable(given)
    if not (saved := urlencode(given, doseq=True)):
        raise InvalidQueryError("a watch needs a search, a name or another filter")
    if name in wanted.tracked and saved != tracked_filter(name):
        raise InvalidQueryError("a watch cannot take the name of a tracked topic that it uses")
    return Watch(name, saved)


def tracked_filter(name: str) -> str:
    """The filter of the watch that a tracked topic has under its own name."""
    return urlencode({"tracked": name})


def stopping(name: str, saved: str) -> Track | Watch:
    """The edit that ends the watch which has this filter. A tracked topic's ends the tracking."""
    if not saved:
        raise NotFoundError(f"there is no watch {name[:100]!r}")
    return Track(name, ()) if saved == tracked_filter(name) else Watch(name, "")


def parse_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidQueryError(f"{name[:40]!r} is not a time zone such as Asia/Taipei") from None


def parse_name(text: str) -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidQueryError(f"a search is at most {MAX_QUERY_CHARACTERS} characters")
    return _cleaned(text)


def parse_kind(text: str) -> Kind | None:
    kinds = {kind.name.lower(): kind for kind in Kind if kind < Kind.CONTENT}
    if text and text not in kinds:
        raise InvalidQueryError(f"`kind` is one of {', '.join(kinds)}")
    return kinds.get(text)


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


def _check_savable(fields: Mapping[str, object]) -> None:
    if unfit := fields.keys() - _SAVED:
        raise InvalidQueryError(f"a watch cannot have the filter {min(unfit)[:40]!r}")


def _cleaned(value: object) -> str:
    return str(value).encode(errors="replace").decode().strip()


def _parse_truth(name: str, text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise InvalidQueryError(f"`{name}` is true or false, not {text[:40]!r}")
    return _TRUTHS[text.lower()]


def _parse_time(name: str, text: str, now: datetime | None) -> datetime:
    zone = now.tzinfo if now else UTC
    try:
        if now and (ago := _AGO.fullmatch(text.lower())):
            return now.astimezone(UTC) - timedelta(hours=int(ago[1]) * _HOURS[ago[2]])
        if now and text.lower() in _DAYS_AGO:
            given = datetime.combine(now.date() - timedelta(_DAYS_AGO[text.lower()]), time())
        else:
            given = datetime.fromisoformat(text)
        return given.replace(tzinfo=given.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidQueryError(
            f"`{name}` is a date such as 2025-09-01 or 2025-09-01T08:00Z, or today, yesterday, "
            f"24h or 7d, not {text[:40]!r}"
        ) from None
