"""Excel workbooks: every visible sheet that has a header."""

import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import chain, islice
from zipfile import BadZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from newsloom.errors import InvalidFileError
from newsloom.formats.source import Row, Source
from newsloom.formats.tables import HEADER_ROWS, Cells, Header, named_rows, story_header


def read_workbook(source: Source, header: Header | None = None) -> Iterator[Row]:
    header = header or story_header(source.options)
    found = False
    try:
        for title, rows in _sheets(source):
            top = list(islice(rows, HEADER_ROWS))
            score, index = header.find(top)
            if score:
                found = True
                below = enumerate(chain(top[index + 1 :], rows), index + 2)
                placed = ((f"sheet {title!r}, row {number}", cells) for number, cells in below)
                yield from named_rows(header, top[index], placed)
    except (BadZipFile, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise InvalidFileError(f"not a readable xlsx workbook: {error}") from error
    if not found:
        raise InvalidFileError(header.advice)


def _sheets(source: Source) -> Iterator[tuple[str, Iterator[Cells]]]:
    # It warns of styles and extensions that it would drop on saving.
    with warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(source.file, read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            # Some writers record a wrong size, which would cut rows off.
            sheet.reset_dimensions()
            yield sheet.title, ([*map(_value, row)] for row in sheet.iter_rows(values_only=True))


def _value(cell: object) -> object:
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, str | timedelta):
        return unescape(str(cell))
    return "" if cell is None else cell
