"""RSS and Atom."""

import io
import re
from collections.abc import Iterator
from datetime import UTC
from typing import Any

import feedparser

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.dates import AmbiguousDateError, DateReader
from newsloom.formats.entries import feed_rows
from newsloom.formats.json_files import stories_in_json
from newsloom.formats.markup import html_text
from newsloom.formats.source import Row, Source

_END = re.compile(r"</(\w+:)?(rss|feed|RDF)\s*>")
# feedparser takes a zone that it does not know for UTC, so it is believed on these alone.
_PLAIN_ZONE = re.compile(r"(\d ?[-+]\d\d:?\d\d|GMT|\dZ)$")
# A long entity that is used often can stand for gigabytes.
_ENTITY = re.compile(r"<!ENTITY([^<>]*)")
# feedparser would read "AT&T" as "AT&T;". The first part passes over CDATA, where it is lawful.
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?\w{1,32};)", re.DOTALL)


def read_feed(source: Source) -> Iterator[Row]:
    if source.head().lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        yield from stories_in_json(source)
        return
    text = source.text(errors="replace").lstrip()
    if any(len(value) > 200 for value in _ENTITY.findall(text)):
        raise InvalidFileError("too large: the feed declares a long XML entity")
    source.check_count(text.count("<"), "tags")
    # Given bytes or text, feedparser would try them as a path or a URL.
    parsed = feedparser.parse(
        io.BytesIO(_BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text).encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.get("version"):
        raise InvalidFileError("not an RSS or Atom feed")
    feed = parsed.feed
    records = [_record(entry, feed) for entry in parsed.entries]
    if feed.get("language", "").lower().startswith("zh") and source.options.timezone is UTC:
        for record in records:
            record["published"] = record["published"].replace("CST", "+0800")
    yield from feed_rows(records, source.url, feed.get("link", ""))
    # Small faults of XML are common and harmless, but a missing end means missing entries.
    if parsed.bozo and not _END.search(text[-1000:]):
        raise InvalidFileError("the feed is cut off before its end")


def _record(entry: Any, feed: Any) -> dict[str, Any]:
    bodies = [*entry.get("content", ()), entry.get("summary_detail")]
    record = {
        "id": entry.get("id", ""),
        "title": _text(entry.get("title_detail")),
        "text": next((body.value for body in bodies if body and body.value), ""),
        "published": _date(entry),
        "source": entry.get("source", {}).get("title") or _text(feed.get("title_detail")),
        "url": entry.get("link"),
        "keywords": [tag.term for tag in entry.get("tags", ()) if tag.term],
    }
    # A feed's declared language is left out: it is often its software's default.
    return record | ({"author": entry.author} if entry.get("author") else {})


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return html_text(detail.value) if "html" in detail.type else str(detail.value)


def _date(entry: Any) -> str:
    """The date as written, so that options apply to it, unless only feedparser can read it."""
    key = "published" if entry.get("published") else "updated"
    written: str = dict(entry).get(key, "")
    if _PLAIN_ZONE.search(written) and (parts := entry.get(f"{key}_parsed")):
        try:
            DateReader()(written)
        except AmbiguousDateError:
            pass
        except InvalidStoryError:
            return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*parts)
    return written
