"""What delimited files and workbooks share: finding the header, and naming each row's cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from newsloom.errors import InvalidStoryError
from newsloom.formats.fields import find_fields
from newsloom.formats.options import ReadOptions
from newsloom.formats.source import Row

# A header may lie under a title, notes and empty rows, but no further down than this.
HEADER_ROWS = 50

Cells = Sequence[object]


@dataclass(frozen=True, slots=True)
class Header:
    """What the header of some kind of table looks like."""

    # The cells of a row that name columns that we know; none if it cannot be the header.
    known: Callable[[tuple[str, ...]], list[str]]
    # What to tell a user whose table has none.
    advice: str
    # The highest column that the user gave by its number, if they gave all so.
    numbered: int = 0

    def find(self, rows: Iterable[Cells]) -> tuple[int, int]:
        """The best row's score and index."""
        scores = [len(self.known(_names(cells))) for cells in rows] or [0]
        return max(scores), scores.index(max(scores))

    def numbers(self, rows: Sequence[Cells]) -> tuple[Cells, int] | None:
        """Numbers to stand in for the header, and how many rows to skip, if the user wants that."""
        width = max(map(len, rows), default=0)
        if not 0 < self.numbered <= width:
            return None
        first = _names(rows[0])
        # pandas heads nameless columns 0, 1, 2, and those are then their names.
        if width > 1 and first == tuple(map(str, range(width))):
            return None
        is_headed = find_fields(tuple(name[:100] for name in first)).keys() & {"title", "text"}
        return range(1, width + 1), int(bool(is_headed))


def story_header(options: ReadOptions) -> Header:
    def known(names: tuple[str, ...]) -> list[str]:
        # A story's own text is too long to be a name, and not worth caching.
        fields = find_fields(tuple(name[:100] for name in names), options.fields)
        return [keys[0] for keys in fields.values()] if fields.keys() & {"title", "text"} else []

    columns = [column for _, column in options.fields]
    by_number = all(column.isdecimal() and int(column) for column in columns)
    advice = (
        "no header row names a title or text column; add one, or give --field text=COLUMN, "
        "where a table with no header has the columns 1, 2, 3"
    )
    return Header(known, advice, max(map(int, columns), default=0) if by_number else 0)


def named_rows(
    header: Header, top: Cells, rows: Iterable[tuple[str, Cells | Exception]]
) -> Iterator[Row]:
    """A record for each row under `top`, but for empty rows, remarks and repeated headers."""
    names = _names(top)
    known = header.known(names)
    first = {name: index for index, name in reversed([*enumerate(names)])}
    keys = [
        name if name and first[name] == index else f"{name or 'column'} {index + 1}"
        for index, name in enumerate(names)
    ]
    for place, cells in rows:
        if isinstance(cells, Exception):
            yield Row(place, cells)
            continue
        texts = _names(cells)
        is_remark = len(cells) == 1 < len(names) and texts[0].startswith(("#", "```"))
        if not any(texts) or texts == names or is_remark:
            continue
        if any(texts[len(names) :]):
            cause = f"{len(cells)} cells under {len(names)} headings: quote text with separators"
            yield Row(place, InvalidStoryError(cause))
            continue
        columns = zip_longest(keys, names, cells[: len(keys)], fillvalue="")
        record = {key: cell for key, name, cell in columns if name or cell != ""}
        # Spreadsheets make numbers of ids and of the headline "1984", and pandas adds a point.
        for key in known:
            text = str(record[key])
            record[key] = text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text
        yield Row(place, record)


def _names(cells: Cells) -> tuple[str, ...]:
    return tuple(str(cell).strip() for cell in cells)
