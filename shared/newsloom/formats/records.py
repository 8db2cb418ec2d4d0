"""One record, from the bus or from a row of a file, into a story."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec

from newsloom.errors import InvalidStoryError
from newsloom.formats.dates import AmbiguousDateError, AmbiguousZoneError, DateReader
from newsloom.formats.dialects import translated
from newsloom.formats.entries import FeedEntry
from newsloom.formats.fields import STAND_IN_DATES, STORY_FIELDS, find_fields, plain_name
from newsloom.formats.markup import plain_text, unescaped
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.summary import Summary
from newsloom.story import Story, about_story, wrong_type

NOT_TEXT = "not valid text in the expected encoding; name the right one with --encoding"

_NO_VALUE = frozenset(("", "-", "n/a", "na", "#n/a", "nan", "nat", "none", "null", "\\n"))
_LIST_SEPARATOR = re.compile(r"[,;|，；、\n]")
_ROUNDED = re.compile(r"\d\.\d+E\+\d\d")
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?( ?[AaPp][Mm])?")
# What NewsData.io gives in place of a body.
_WITHHELD = "ONLY AVAILABLE IN "
# Compiled when it is first needed, as a range this wide takes milliseconds.
_HAN = "[\u4e00-\u9fff]"
_LANGUAGES = {
    **dict.fromkeys(("english", "eng", "英文", "英语", "英語"), "en"),
    **dict.fromkeys(("chinese", "zho", "chi", "cmn", "cn", "中文", "汉语", "漢語"), "zh"),
}


def parse_json(payload: bytes) -> Story:
    """The story in one JSON object. Raises `InvalidStoryError`, with its id if it has one."""
    return StoryParser()(decode_json(payload))


def to_record(story: Story) -> dict[str, Any]:
    """A story as a JSON object, without its empty fields."""
    fields = {name: getattr(story, name) for name in (*STORY_FIELDS, "metadata")}
    return {name: msgspec.to_builtins(value) for name, value in fields.items() if value}


def decode_json(payload: bytes) -> Any:
    try:
        return msgspec.json.decode(payload)
    except (ValueError, RecursionError):
        pass
    # The slower parser takes what Python and JavaScript write beyond the standard: NaN, half of
    # a surrogate pair, a raw tab. It also says better what is wrong.
    try:
        return json.loads(payload.decode("utf-8-sig"), strict=False)
    except UnicodeDecodeError:
        raise InvalidStoryError(NOT_TEXT) from None
    except json.JSONDecodeError as error:
        raise InvalidStoryError(f"malformed JSON: {error.msg} (column {error.colno})") from None
    except (ValueError, RecursionError):
        raise InvalidStoryError("malformed JSON: too deep, or a number too long") from None


class StoryParser:
    """Turns the records of one file into stories, or raises `InvalidStoryError`."""

    def __init__(self, options: ReadOptions = DEFAULTS, summary: Summary | None = None) -> None:
        self.dates = DateReader(options.timezone, options.date_order)
        self._chosen = options.fields
        self._summary = summary

    def __call__(self, record: object, file: str = "") -> Story:
        if not isinstance(record, dict):
            raise wrong_type("a story", "a JSON object", record)
        is_entry = isinstance(record, FeedEntry)
        record = translated(record)
        rest, names = dict(record), tuple(record)
        values, taken = {}, {}
        for field, keys in find_fields(names, self._chosen).items():
            key = keys[0] if len(keys) == 1 else _fullest(field, keys, record)
            value = record[key]
            is_text = isinstance(value, str)
            if not (is_text and key == field) and _is_foreign(field, key, value):
                continue
            del rest[key]
            taken[field] = key
            if len(keys) > 1 and field == "published":
                value = _with_time_of_day(value, [record[other] for other in keys if other != key])
            if is_text:
                values[field] = _FROM_TEXT[field](value)
            elif value is not None and value == value:  # NaN is pandas' empty cell
                values[field] = _source_name(value) if field == "source" else value
        if self._summary:
            self._summary.layout(names, taken)
        if "id" in values:
            values["id"] = identifier(values["id"])
        if values.get("published") is not None:
            try:
                values["published"] = self._date(values, taken["published"], file, is_entry)
            except InvalidStoryError as error:
                raise type(error)(about_story(values.get("id"), error)) from None
        return Story(**values, metadata=rest and _metadata(rest))

    def _date(self, values: dict[str, Any], key: str, file: str, is_entry: bool) -> datetime | None:
        written = values["published"]
        in_chinese = (
            isinstance(written, str)
            and "CST" in written
            and any(
                re.search(_HAN, str(values.get(name))[:200]) for name in ("title", "text", "source")
            )
        )
        try:
            return self.dates(written, in_chinese=in_chinese)
        except InvalidStoryError as error:
            may_do_without = is_entry or plain_name(key) in STAND_IN_DATES.split()
            may_settle = (
                isinstance(error, AmbiguousDateError) and self._summary and not self.dates.settled
            )
            if may_settle or not may_do_without:
                raise
            likeliest = error.likeliest if isinstance(error, AmbiguousZoneError) else None
            outcome = (
                f"taken as {likeliest:%z}" if likeliest else "the story is kept without a date"
            )
            if self._summary:
                cause = str(error).partition("; write")[0]
                self._summary.mended(outcome, f"{file}: {cause}; {outcome}")
            return likeliest


def _fullest(field: str, keys: list[str], record: dict[str, Any]) -> str:
    """Feeds leave the body empty and give a summary; joined exports fill either column."""
    if field != "id":
        for key in keys:
            if not _is_foreign(field, key, record[key]) and _is_filled(record[key]):
                return key
    return keys[0]


def _source_name(value: object) -> object:
    """`Story` refuses what is left of a wrong type."""
    match value:
        case {"name": str(name)} | {"title": str(name)}:
            return name
        case int():
            return str(value)
    return value


def _title(text: str) -> str:
    text = unescaped(text).strip()
    # Of all white space, only the plain space is printable.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def _body(text: str) -> str:
    text = text.strip()
    return plain_text(text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)


def _written_date(text: str) -> str | None:
    text = text.strip()
    return None if text.lower() in _NO_VALUE else text


def _language(text: str) -> str:
    text = text.strip()
    return "" if text.lower() in _NO_VALUE else _LANGUAGES.get(text.lower(), text)


def _items(text: str) -> tuple[str, ...]:
    items = (item.strip(" '\"") for item in _LIST_SEPARATOR.split(text.strip().strip("[]")))
    return tuple(filter(None, items))


_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("id", "source", "url"), str.strip),
    **dict.fromkeys(("entities", "keywords", "topics"), _items),
    **{"title": _title, "text": _body, "published": _written_date, "lang": _language},
}


def identifier(value: object) -> str:
    """A story's id as text: 17, 17.0 and "17" are the same."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise wrong_type("id", "text or a number", value)
    text = str(value).strip()
    if "E+" in text and _ROUNDED.fullmatch(text):
        # Many stories would share it, and each would replace the one before.
        raise InvalidStoryError(f"a spreadsheet rounded the id to {text}; save that column as text")
    return text


def _with_time_of_day(day: object, others: list[object]) -> object:
    """Exports often have a column for the day and another for the time."""
    times = [time for time in others if isinstance(time, str) and _TIME_OF_DAY.fullmatch(time)]
    if not (times and isinstance(day, str) and day.strip().lower() not in _NO_VALUE):
        return day
    # A workbook's day is a moment at midnight.
    bare = day.strip().removesuffix("T00:00:00")
    return day if ":" in bare or bare.replace(".", "", 1).isdigit() else f"{bare} {times[0]}"


def _is_filled(value: object) -> bool:
    """A time of day alone, or a placeholder, stands in for nothing."""
    if isinstance(value, str):
        return bool(value.strip()) and not (
            value.startswith(_WITHHELD) or _TIME_OF_DAY.fullmatch(value)
        )
    return bool(value) and value == value


def _is_foreign(field: str, key: str, value: object) -> bool:
    """Whether this is another system's structure, under the name of a field that we can spare."""
    match field, value:
        case "source", {"name": str()} | {"title": str()}:
            return False
        case "source", str() if key.lower() == "domain":  # or else a field of knowledge
            return "." not in value
        case "title" | "text", dict() | list():
            return key != field
        case "entities" | "keywords" | "topics", list():
            return not all(isinstance(item, str) for item in value)
        case "entities" | "keywords" | "topics" | "source" | "url" | "lang", dict() | list():
            return True
    return False


def _metadata(unknown: dict[str, Any]) -> dict[str, Any]:
    given = unknown.get("metadata")
    if isinstance(given, dict) and unknown.keys().isdisjoint(given):
        del unknown["metadata"]
        return given | unknown
    return unknown
