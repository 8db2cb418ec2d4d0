"""The shapes in which tools and APIs save stories as JSON, reduced to one flat record a story."""

from collections.abc import Iterable, Iterator
from typing import Any

from newsloom.formats.entries import feed_rows
from newsloom.formats.fields import find_fields, plain_name
from newsloom.formats.source import Row

# Keys under which a reply lists its stories, even if it has a description of its own.
_LISTS = frozenset("articles data docs entries hits items list news posts results stories".split())
_SUMMARIES = ("description", "summary", "desc", "abstract")
_MOST_DEPTH = 4
# Elasticsearch, the Guardian and Reddit put a story's fields one level down.
_INNER = ("_source", "fields", "data")
# Where a value lies inside an object: ninjs, WordPress, the New York Times, Feedly, MongoDB.
_VALUES = ("value", "rendered", "main", "content", "$date", "$numberLong", "$oid")
_MARKS = frozenset(("source-hostname", "source_hostname", "screen_name", "uri"))
# The dates of ninjs and of Event Registry, whose `uri` is an id.
_URI_IS_ID = {"versioncreated", "versionCreated", "dateTime"}
_NESTED = frozenset((dict, list))

Record = dict[str, Any]


def unwrapped(rows: Iterable[Row], url: str = "") -> Iterator[Row]:
    """A row for each story of a row that holds many, such as an API's reply or a JSON Feed."""
    for row in rows:
        place, record = row
        if not isinstance(record, dict) or isinstance(record.get("text"), str):
            yield row
        elif "jsonfeed.org" in str(record.get("version")):
            yield from feed_rows(_json_feed(record), url, str(record.get("home_page_url", "")))
        elif (stories := _stories_in(record, _MOST_DEPTH)) is None:
            yield row
        else:
            yield from (Row(f"{place}, story {n}", story) for n, story in enumerate(stories, 1))


def translated(record: Record) -> Record:
    """A story's record with each field at the top, as plain values, under a name that we know."""
    if _MARKS.isdisjoint(record) and _NESTED.isdisjoint(map(type, record.values())):
        return record
    record = dict(record)
    for key in _INNER:
        if _is_story(record.get(key)) and "text" not in find_fields(tuple(record)):
            record |= record.pop(key)
    for field in ("id", "title", "text", "published"):
        for key in find_fields(tuple(record)).get(field, ()):
            record[key] = _plain_value(record[key])
    for key in ("source-hostname", "source_hostname"):  # trafilatura's source is the address
        if key in record and "url" not in record:
            record["url"], record["source"] = record.get("source"), record.pop(key)
    if "screen_name" in record and "source" in record:  # Weibo's source is the author's phone
        record["client"], record["source"] = record["source"], record["screen_name"]
    if isinstance(feed := record.get("feed"), dict) and "title" in feed:  # Miniflux
        record.setdefault("source", feed["title"])
    if "uri" in record and record.keys() & _URI_IS_ID:
        record.setdefault("id", record["uri"])
    return record


def _plain_value(value: object) -> object:
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        main = next((item for item in value if item.get("role") == "main"), value[0])
        return main.get("value", value)
    while isinstance(value, dict) and (keys := [key for key in _VALUES if key in value]):
        value = value[keys[0]]
    return value


def _stories_in(reply: Record, depth: int) -> list[object] | None:
    """None if this is no wrapper of stories."""
    if table := _pandas_rows(reply):
        return table
    fields = find_fields(tuple(reply))
    texts = [key for key in fields.get("text", ()) if isinstance(_plain_value(reply[key]), str)]
    if not depth or any(plain_name(key) not in _SUMMARIES for key in texts):
        return None
    lists = {
        key: stories
        for key, inner in reply.items()
        if (stories := _listed(key, inner, depth)) is not None
    }
    chosen = [stories for key, stories in lists.items() if key in _LISTS]
    if texts or "title" in fields:
        # This may be a story, whose pictures and related links have titles too.
        is_story = fields.keys() & {"id", "published", "url"}
        dated = [stories for stories in lists.values() if any(map(_is_dated, stories))]
        chosen = [*filter(None, chosen)] or ([] if is_story else dated)
    elif len(reply) > 1 and not lists and all(map(_is_story, reply.values())):
        return [*reply.values()]
    elif not any(chosen):
        chosen = [*lists.values()]
    return [story for stories in chosen for story in stories] if chosen else None


def _listed(key: str, value: object, depth: int) -> list[object] | None:
    if isinstance(value, dict):
        return _stories_in(value, depth - 1)
    if isinstance(value, list) and (any(map(_is_story, value[:10])) if value else key in _LISTS):
        return value
    return None


def _pandas_rows(frame: Record) -> list[object]:
    """The rows of a DataFrame that was saved by column, or with `orient="split"`."""
    match frame:
        case {"columns": list(names), "data": list(rows)} if all(isinstance(r, list) for r in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    if not _is_story(frame) or [*map(type, frame.values())] == [list]:
        return []
    columns = [dict(enumerate(one)) if isinstance(one, list) else one for one in frame.values()]
    first = columns[0]
    if not all(isinstance(one, dict) and one.keys() == first.keys() for one in columns):
        return []
    indexes = first if first.keys().isdisjoint(_VALUES) else ()
    return [{name: one[i] for name, one in zip(frame, columns, strict=True)} for i in indexes]


def _is_dated(value: object) -> bool:
    return isinstance(value, dict) and "published" in find_fields(tuple(value))


def _is_story(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    records = [value, *(value[key] for key in _INNER if isinstance(value.get(key), dict))]
    return any(find_fields(tuple(record)).keys() & {"title", "text"} for record in records)


def _json_feed(feed: Record) -> Iterator[Record]:
    items = feed.get("items")
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            tags = {"keywords": item.pop("tags")} if "tags" in item else {}
            yield {"source": feed.get("title"), **item, **tags}
