"""Excel workbooks: every visible sheet that has a header."""

import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import chain, islice
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from newsloom.errors import InvalidFileError
from newsloom.formats.opening import check_growth
from newsloom.formats.source import Row, Source
from newsloom.formats.tables import HEADER_ROWS, Cells, Header, named_rows, story_header

_MOST_GROWTH = 60
# Gaps cost a file nothing, but the reader a step each. A sheet has 1,048,576 rows at most.
_SPARE_CELLS = 1_100_000
_CELLS_A_BYTE = 10


def read_workbook(source: Source, header: Header | None = None) -> Iterator[Row]:
    header = header or story_header(source.options)
    found = False
    try:
        for title, rows in _sheets(source):
            top = list(islice(rows, HEADER_ROWS))
            score, index = header.find(top)
            if heading := header.numbers(top) or (score and (top[index], index + 1)):
                found = True
                names, skipped = heading
                below = enumerate(chain(top[skipped:], rows), skipped + 1)
                placed = ((f"sheet {title!r}, row {n}", cells) for n, cells in below if cells)
                yield from named_rows(header, names, placed)
    except InvalidFileError:
        raise
    except (BadZipFile, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise InvalidFileError(f"not a readable xlsx workbook: {error}") from error
    if not found:
        raise InvalidFileError(header.advice)


def _sheets(source: Source) -> Iterator[tuple[str, Iterator[Cells]]]:
    with ZipFile(source.file) as parts:
        check_growth(source.size, sum(part.file_size for part in parts.infolist()), _MOST_GROWTH)
    allowed = _SPARE_CELLS + _CELLS_A_BYTE * source.size

    def cells(row: Cells) -> Cells:
        nonlocal allowed
        allowed -= len(row) or 1
        if allowed < 0:
            raise InvalidFileError("too large: it has cells far beyond its last real row or column")
        return row and [*map(_value, row)]

    # It warns of styles and extensions that it would drop on saving.
    with warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(source.file, read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            # Some writers record a wrong size, which would cut rows off.
            sheet.reset_dimensions()
            yield sheet.title, map(cells, sheet.iter_rows(values_only=True))


def _value(cell: object) -> object:
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, str | timedelta):
        return unescape(str(cell))
    return "" if cell is None else cell
