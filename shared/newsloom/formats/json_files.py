"""JSON Lines and JSON arrays. Either is accepted under the other's name."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.dialects import unwrapped
from newsloom.formats.records import decode_json
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source

_SPACE = re.compile(r"[\s\ufeff]*")
_SPACE_OR_COMMA = re.compile(r"[\s,]*")
_DOCUMENT_START = re.compile(rb"\s*(\[\s*(\{|\]\s*$)|\{\s*[\r\n]\s*\")")
_OBJECT_A_LINE = re.compile(rb"\s*\{[^\r\n]*[\r\n]\s*\{")
_BLOCK = 1 << 20


def stories_in_json_lines(source: Source) -> Iterator[Row]:
    return unwrapped(read_json_lines(source), source.url)


def stories_in_json(source: Source) -> Iterator[Row]:
    return unwrapped(read_json(source), source.url)


def read_json_lines(source: Source) -> Iterator[Row]:
    with source.utf8() as file:
        is_document = _DOCUMENT_START.match(_head(file))
        yield from _document_rows(file, source.whole_limit) if is_document else line_rows(file)


def read_json(source: Source) -> Iterator[Row]:
    with source.utf8() as file:
        is_lines = _OBJECT_A_LINE.match(_head(file))
        yield from line_rows(file) if is_lines else _document_rows(file, source.whole_limit)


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
    head = file.read(_BLOCK)
    file.seek(start)
    return head


def _document_rows(file: IO[bytes], limit: int) -> Iterator[Row]:
    """The items of arrays, and values outside them, up to the first fault of syntax."""
    decoder, decode = json.JSONDecoder(strict=False), codecs.getincrementaldecoder("utf-8")().decode
    text, ended = "", False
    position, line, items, in_array = 0, 1, 0, False
    while True:
        gap = (_SPACE_OR_COMMA if in_array else _SPACE).match(text, position)
        assert gap
        line += gap[0].count("\n")
        start = position = gap.end()
        if ended and start == len(text) and not in_array:
            return
        if text.startswith("]" if in_array else "[", start):
            position, in_array = start + 1, not in_array
            continue
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if ended or not _is_cut_short(error):
                fault = line + text.count("\n", start, getattr(error, "pos", start))
                cause = f"{getattr(error, 'msg', 'too deep, or a number too long')} (line {fault})"
                raise InvalidFileError(f"malformed JSON, read no further: {cause}") from None
            position = len(text)
        if position == len(text) and not ended:
            # The value goes on, or may. Reading thrice as much again keeps the retries cheap.
            held = len(text) - start
            if held >= limit:
                raise InvalidFileError(
                    f"too large: the value at line {line} is over {limit >> 20} MiB"
                )
            block = file.read(min(max(_BLOCK, 3 * held), max(limit - held, 4)))
            ended = not block
            text, position = text[start:] + decode(block, ended), 0
            continue
        items += 1
        yield Row(f"item {items} (line {line})", value)
        line += text.count("\n", start, position)


def _is_cut_short(error: Exception) -> bool:
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos < len(
        "\\ud83d\\ude00"
    )
