"""RSS and Atom."""

import calendar
import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import feedparser

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.dates import AmbiguousDateError, DateReader
from newsloom.formats.markup import html_text
from newsloom.formats.source import Row, Source

_END = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>")


def read_feed(source: Source) -> Iterator[Row]:
    # Given bytes or text, feedparser would try them as a path or a URL.
    content = source.file.read()
    charset = source.options.encoding
    headers = {"content-type": f"application/xml; charset={charset}"} if charset else None
    parsed = feedparser.parse(
        io.BytesIO(content),
        response_headers=headers,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.get("version"):
        raise InvalidFileError("not an RSS or Atom feed")
    for number, entry in enumerate(parsed.entries, 1):
        yield Row(f"entry {number}", _record(entry, parsed.feed))
    # Small faults of XML are common and harmless, but a missing end means missing entries.
    if parsed.bozo and not _END.search(content[-1000:].replace(b"\0", b"")):
        raise InvalidFileError("the feed is cut off before its end")


def _record(entry: Any, feed: Any) -> dict[str, object]:
    bodies = [*entry.get("content", ()), entry.get("summary_detail")]
    record = {
        "id": _id(entry),
        "title": _text(entry.get("title_detail")),
        "text": next((body.value for body in bodies if body and body.value), ""),
        "published": _date(entry),
        "source": entry.get("source", {}).get("title") or _text(feed.get("title_detail")),
        "url": entry.get("link"),
        "keywords": [tag.term for tag in entry.get("tags", ()) if tag.term],
    }
    # A feed's declared language is left out: it is often its software's default.
    return record | ({"author": entry.author} if entry.get("author") else {})


def _id(entry: Any) -> str:
    guid: str = entry.get("id", "")
    link: str = entry.get("link", "")
    if guid.isdigit() and "//" in link:
        # Another site counts from 1 too, and its stories must not replace this one's.
        return f"{urlsplit(link.replace('[', '').replace(']', '')).netloc}/{guid}"
    return guid or link


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return html_text(detail.value) if "html" in detail.type else str(detail.value)


def _date(entry: Any) -> object:
    """The date as written, so that options apply to it, unless only feedparser can read it."""
    key = "published" if "published" in entry else "updated"
    if key not in entry:
        return None
    try:
        DateReader()(entry[key])
    except InvalidStoryError as error:
        if (parts := entry.get(f"{key}_parsed")) and not isinstance(error, AmbiguousDateError):
            return calendar.timegm(parts)
    return entry[key]
