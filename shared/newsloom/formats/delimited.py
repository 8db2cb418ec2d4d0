"""CSV and TSV, with whichever separator makes a header."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.records import NOT_TEXT
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source
from newsloom.formats.tables import HEADER_ROWS, Cells, Header, named_rows, story_header

_SEPARATORS = ",\t;|"
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_delimited(source: Source, header: Header | None = None) -> Iterator[Row]:
    header = header or story_header(source.options)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    with source.utf8() as file:
        lines = io.TextIOWrapper(file, "utf-8", "surrogateescape")
        try:
            top = list(islice(lines, HEADER_ROWS))
            if not any(line.strip() for line in top):
                return
            score, index, separator = _find_header(top, header)
            if not score:
                raise InvalidFileError(header.advice)
            names = _cells(top[index][:10_000], separator)
            rows = _rows(chain(top[index + 1 :], lines), separator, len(names), index + 2)
            yield from named_rows(header, names, rows)
        finally:
            # The file is the caller's, who may have closed it on a fault.
            if not file.closed:
                lines.detach()


def _find_header(lines: list[str], header: Header) -> tuple[int, int, str]:
    found = (
        (*header.find(_cells(line[:10_000], separator) for line in lines), separator)
        for separator in _SEPARATORS
    )
    return max(found, key=lambda candidate: (candidate[0], -candidate[1]))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _rows(
    lines: Iterable[str], separator: str, width: int, number: int
) -> Iterator[tuple[str, Cells | Exception]]:
    """Rows, each by its first line. A stray quote never swallows the rows that follow it."""
    rest = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> Iterator[str]:
        while line := again.popleft() if again else next(rest, ""):
            taken.append(line)
            yield line

    while True:
        cells: Cells | Exception
        try:
            cells = next(
                csv.reader(take(), delimiter=separator, skipinitialspace=True, strict=True)
            )
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _unquoted(taken[0], separator, width)
        if any(not line.isascii() and _UNDECODED.search(line) for line in taken):
            cells = InvalidStoryError(NOT_TEXT)
        yield f"line {number}", cells
        number += len(taken)
        taken.clear()


def _unquoted(line: str, separator: str, width: int) -> Cells | Exception:
    """A line whose quotes are part of its text, as in TSV that was written with no quoting."""
    cells = line.rstrip("\n").split(separator)
    if len(line) > MAX_RECORD_BYTES:
        return InvalidStoryError("too large: over the limit of 256 KiB")
    if len(cells) == width and (separator == "\t" or line.count('"') % 2 == 0):
        return cells
    return InvalidStoryError('a quote is not closed, or not doubled ("") inside quoted text')
