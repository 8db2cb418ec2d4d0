"""Files that list pairs of stories by id: tables, and NIST's link files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.columns import table_entries
from newsloom.formats.opening import file_faults, open_path
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.records import identifier
from newsloom.formats.source import Refuse, stop
from newsloom.formats.tdt_nist import layout_of, read_link_file

_COLUMNS = {
    "a": "ida aid id1 storya story1 first left",
    "b": "idb bid id2 storyb story2 second right",
}


class Pair(NamedTuple):
    a: str
    b: str
    # The file and line, for messages.
    place: str
    # The whole row, which may hold a label.
    record: dict[str, Any]


def read_pairs(
    path: Path | str, options: ReadOptions = DEFAULTS, refuse: Refuse = stop
) -> Iterator[Pair]:
    path = Path(path) if isinstance(path, str) else path
    with file_faults(str(path)), open_path(path, options) as source:
        if layout := layout_of(source):
            for pair in read_link_file(source.text(), layout):
                yield Pair(*pair.ids, f"{path}, {pair.place}", pair._asdict())
            return
        for place, record in table_entries(source, _COLUMNS, refuse):
            try:
                a, b = identifier(record["a"]), identifier(record["b"])
            except InvalidStoryError as error:
                refuse(InvalidFileError(f"{place}: {error}"))
            else:
                yield Pair(a, b, place, record)
