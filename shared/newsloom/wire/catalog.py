"""The catalog's records and filters. A record's fields have the names of its message's."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from newsloom.catalog.filters import Filter, InvalidQueryError, Order
from newsloom.catalog.records import Record
from newsloom.v1 import catalog_pb2, query_pb2

AnyRecord = TypeVar("AnyRecord", bound=Record)

_TIMES = ("since", "until")
# A filter's single fields, each with the repeated one that holds its other values.
_REPEATED = {
    "query": "queries",
    "lang": "langs",
    "type": "types",
    "entity": "entities",
    "source": "sources",
    "tracked": "tracked_topics",
    "event": "events",
    "topic": "topics",
}
# As many as an address may have.
_MOST_VALUES = 1000
_KIND_PREFIX = "CHANGE_KIND_"
# The messages that are not read as records.
_SPECIAL: dict[str, Callable[[Any], Any]] = {
    "Timestamp": lambda time: time.ToDatetime(UTC),
    "KeyTerms": lambda message: message.terms[:],
}


def write_record(record: Record) -> Any:
    """The record as a dict that protobuf takes for its message."""
    return _adapted(msgspec.to_builtins(record, builtin_types=(datetime,)))


def _adapted(fields: dict[str, Any]) -> dict[str, Any]:
    if "metadata" in fields:
        fields["metadata_json"] = msgspec.json.encode(fields.pop("metadata")).decode()
    if "terms" in fields:
        fields["terms"] = {
            language: catalog_pb2.KeyTerms(terms=terms)
            for language, terms in fields["terms"].items()
        }
    if "leading" in fields:
        for name in ("leading", "new", "growing", "english_only", "chinese_only"):
            fields[name] = list(map(_adapted, fields[name]))
    if "cursor" in fields:
        fields["kind"] = _KIND_PREFIX + fields["kind"].upper()
        fields["story"] = fields["story"] and _adapted(fields["story"])
    return fields


def read_record(message: Message, kind: type[AnyRecord]) -> AnyRecord:
    return msgspec.convert(_plain(message), kind)


def _plain(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: None if optional and not message.HasField(name) else read(getattr(message, name))
        for name, optional, read in _readers(message.DESCRIPTOR)
    }
    if "metadata_json" in fields:
        fields["metadata"] = msgspec.json.decode(fields.pop("metadata_json"))
    if "cursor" in fields:
        name = catalog_pb2.ChangeKind.Name(fields["kind"])
        fields["kind"] = name.removeprefix(_KIND_PREFIX).lower()
    return fields


@cache
def _readers(descriptor: Any) -> list[tuple[str, bool, Callable[[Any], Any]]]:
    """For each field of a message: its name, whether it may be absent, and what makes it plain."""
    return [(field.name, field.has_presence, _reader(field)) for field in descriptor.fields]


def _reader(field: Any) -> Callable[[Any], Any]:
    kind = field.message_type
    if kind and kind.GetOptions().map_entry:
        read = _reader(kind.fields_by_name["value"])
        return lambda values: {key: read(values[key]) for key in sorted(values)}
    if not kind:
        return (lambda values: values[:]) if field.is_repeated else lambda value: value
    read = _SPECIAL.get(kind.name, _plain)
    return (lambda values: list(map(read, values[:]))) if field.is_repeated else read


def write_filter(wanted: Filter) -> query_pb2.Filter:
    fields = msgspec.structs.asdict(wanted)
    times = {f"{name}_time": fields.pop(name) for name in _TIMES}
    for name, repeated in _REPEATED.items():
        fields[name], *fields[repeated] = fields[name] or [None]
    return query_pb2.Filter(watches=fields.pop("watch"), **fields, **times)


def read_filter(message: query_pb2.Filter) -> Filter:
    if max(len(getattr(message, name)) for name in _REPEATED.values()) > _MOST_VALUES:
        raise InvalidQueryError(f"a filter's list has over {_MOST_VALUES:,} values")
    try:
        fields = _plain(message)
    except ValueError as error:
        raise InvalidQueryError(f"the filter's time is impossible: {error}") from None
    times = {name: fields.pop(f"{name}_time") for name in _TIMES}
    for name, repeated in _REPEATED.items():
        fields[name] = tuple(filter(None, [fields[name], *fields.pop(repeated)]))
    return Filter(watch=tuple(fields.pop("watches")), **fields, **times)


def write_order(order: Order) -> query_pb2.Order.ValueType:
    return query_pb2.Order.Value(f"ORDER_{order.name}")


def read_order(order: query_pb2.Order.ValueType) -> Order:
    if order not in query_pb2.Order.values():
        raise InvalidQueryError(f"there is no order {order}")
    return Order[query_pb2.Order.Name(order).removeprefix("ORDER_")] if order else Order.TOP
