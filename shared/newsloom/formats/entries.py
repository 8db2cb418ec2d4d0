"""What the entries of RSS, Atom and JSON feeds share: their ids and their links."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import Any
from urllib.parse import urljoin, urlsplit

from newsloom.formats.source import Row


class IdKind(Enum):
    # A column or key of a file.
    FIELD = auto()
    GUID = auto()
    # The link of a feed's entry that has no guid.
    LINK = auto()
    # A guid or link that several entries of one feed have.
    SHARED = auto()


class FeedEntry(dict[str, Any]):
    """A feed's record. The user cannot mend it, so a faulty date does not cost the story."""

    id_kind = IdKind.GUID


def feed_rows(records: Iterable[dict[str, Any]], address: str, site: str) -> Iterator[Row]:
    """Entries with their ids and whole links. The feed came from `address`, and names `site`."""
    entries = [_entry(record, address, site) for record in records]
    uses = Counter(entry["id"] for entry in entries)
    for number, entry in enumerate(entries, 1):
        if entry["id"] and uses[entry["id"]] > 1:
            entry.id_kind = IdKind.SHARED
        yield Row(f"entry {number}", entry)


def _entry(record: dict[str, Any], address: str, site: str) -> FeedEntry:
    entry = FeedEntry(record)
    guid, link = (str(record.get(key) or "") for key in ("id", "url"))
    entry["id"] = guid or link
    if not guid:
        entry.id_kind = IdKind.LINK
    with suppress(ValueError):
        if guid.isdigit() and "//" in link:
            entry["id"] = f"{urlsplit(link.replace('[', '').replace(']', '')).netloc}/{guid}"
        # A bare guid such as post-17 is no link.
        if link and "://" not in link and (link != guid or "/" in link):
            entry["url"] = _resolved(link, address, site)
    return entry


def _resolved(link: str, address: str, site: str) -> str:
    """Of the feed's own address only the host is used: a private feed's path is its key."""
    root = address and urljoin(address, "/")
    site = urljoin(root, site.partition("?")[0])
    if address and (link.startswith("/") or urlsplit(site).path == urlsplit(address).path):
        return urljoin(root, link)
    return urljoin(site, link)
