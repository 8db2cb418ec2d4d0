"""JSON Lines and JSON arrays. Either is accepted under the other's name."""

import json
import re
from collections.abc import Iterator
from typing import IO

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.fields import find_fields
from newsloom.formats.records import decode_json
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source

_SPACE = re.compile(r"[\s\ufeff]*")
_SPACE_OR_COMMA = re.compile(r"[\s,]*")
_DOCUMENT_START = re.compile(rb"\s*(\[\s*(\{|\]\s*$)|\{\s*[\r\n]\s*\")")
_OBJECT_A_LINE = re.compile(rb"\s*\{[^\r\n]*[\r\n]\s*\{")


def read_json_lines(source: Source) -> Iterator[Row]:
    with source.utf8() as file:
        yield from _document_rows(file) if _DOCUMENT_START.match(_head(file)) else line_rows(file)


def read_json(source: Source) -> Iterator[Row]:
    with source.utf8() as file:
        yield from line_rows(file) if _OBJECT_A_LINE.match(_head(file)) else _document_rows(file)


def line_rows(file: IO[bytes], number: int = 0) -> Iterator[Row]:
    """A row for each line that is not blank, as soon as it can be read."""
    while chunk := file.readline(MAX_RECORD_BYTES):
        if len(chunk) == MAX_RECORD_BYTES:
            while chunk and not chunk.endswith(b"\n"):
                chunk = file.readline(MAX_RECORD_BYTES)
            number += 1
            yield Row(f"line {number}", InvalidStoryError("too large: over the limit of 256 KiB"))
            continue
        for line in chunk.splitlines() if 13 in chunk else (chunk,):
            number += 1
            if line and not line.isspace():
                yield line_row(line, number)


def line_row(line: bytes, number: int) -> Row:
    try:
        return Row(f"line {number}", decode_json(line))
    except InvalidStoryError as error:
        return Row(f"line {number}", error)


def _head(file: IO[bytes]) -> bytes:
    start = file.tell()
    head = file.read(1 << 20)
    file.seek(start)
    return head


def _document_rows(file: IO[bytes]) -> Iterator[Row]:
    """The items of arrays, and objects outside them, up to the first fault of syntax."""
    text = file.read().decode()
    decoder = json.JSONDecoder(strict=False)
    position, line, items, in_array = 0, 1, 0, False
    while True:
        gap = (_SPACE_OR_COMMA if in_array else _SPACE).match(text, position)
        assert gap
        line += gap[0].count("\n")
        start = gap.end()
        if start == len(text) and not in_array:
            return
        if text.startswith("]" if in_array else "[", start):
            position, in_array = start + 1, not in_array
            continue
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InvalidFileError(f"malformed JSON, read no further: {error}") from None
        for record in [value] if in_array else wrapped_stories(value) or [value]:
            items += 1
            yield Row(f"item {items} (line {line})" if record is value else f"item {items}", record)
        line += text.count("\n", start, position)


def wrapped_stories(value: object) -> list[object]:
    """The stories of an API's reply, such as {"status": "ok", "articles": [...]}."""
    if isinstance(value, dict) and "text" not in find_fields(tuple(value)):
        for inner in value.values():
            match inner:
                case [dict(first), *_] if find_fields(tuple(first)).keys() & {"title", "text"}:
                    return list(inner)
    return []
