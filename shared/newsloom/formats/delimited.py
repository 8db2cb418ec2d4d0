"""CSV and TSV, with whichever separator makes a header."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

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
        text = io.TextIOWrapper(file, "utf-8", "surrogateescape")
        lines = _lines(text)
        try:
            top = [*_until_large(islice(lines, HEADER_ROWS))]
            if not any(line.strip() for line in top):
                return
            names, skipped, separator = _numbered(top, header) or _named(top, header)
            rows = _rows(chain(top[skipped:], lines), separator, len(names), skipped + 1)
            yield from named_rows(header, names, rows)
        finally:
            # The file is the caller's, who may have closed it on a fault.
            if not file.closed:
                text.detach()


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(MAX_RECORD_BYTES):
        if len(line) == MAX_RECORD_BYTES:
            while (rest := text.readline(MAX_RECORD_BYTES)) and not rest.endswith("\n"):
                pass
        yield line


def _until_large(lines: Iterable[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        yield line
        if (size := size + len(line)) >= MAX_RECORD_BYTES:
            return


def _named(top: list[str], header: Header) -> tuple[Cells, int, str]:
    """The header's cells, the number of lines down to it, and the separator."""
    found = (
        (*header.find(_cells(line[:10_000], separator) for line in top), separator)
        for separator in _SEPARATORS
    )
    score, index, separator = max(found, key=lambda candidate: (candidate[0], -candidate[1]))
    if not score:
        raise InvalidFileError(header.advice)
    return _cells(top[index][:10_000], separator), index + 1, separator


def _numbered(top: list[str], header: Header) -> tuple[Cells, int, str] | None:
    """The same for columns by number. The separator is that which makes most rows equally wide."""
    if not header.numbered:
        return None
    candidates: list[tuple[int, str, list[Cells]]] = []
    for separator in "\t,;|":
        rows: list[Cells] = [
            row for _, row in _rows(top, separator, 0, 1) if not isinstance(row, Exception)
        ]
        widths = Counter(len(row) for row in rows if len(row) >= max(2, header.numbered))
        for width, count in widths.most_common(1):
            candidates.append((count, separator, [row for row in rows if len(row) == width]))
    one_column: list[Cells] = [top[:1]]
    _, separator, rows = max(candidates or [(0, "\t", one_column)], key=lambda one: one[0])
    numbers = header.numbers(rows)
    return (*numbers, separator) if numbers else None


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
                csv.reader(
                    _until_large(take()), delimiter=separator, skipinitialspace=True, strict=True
                )
            )
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _unquoted(taken[0], separator, width)
        if len(taken[0]) >= MAX_RECORD_BYTES:
            cells = InvalidStoryError("too large: over the limit of 256 KiB")
        elif any(not line.isascii() and _UNDECODED.search(line) for line in taken):
            cells = InvalidStoryError(NOT_TEXT)
        yield f"line {number}", cells
        number += len(taken)
        taken.clear()


def _unquoted(line: str, separator: str, width: int) -> Cells | Exception:
    """A line whose quotes are part of its text, as in TSV that was written with no quoting."""
    cells = line.rstrip("\n").split(separator)
    if len(cells) == width and (separator == "\t" or line.count('"') % 2 == 0):
        return cells
    return InvalidStoryError('a quote is not closed, or not doubled ("") inside quoted text')
