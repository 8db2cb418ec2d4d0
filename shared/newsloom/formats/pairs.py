"""Files that list pairs of stories by id: tables, and NIST's link files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.columns import read_table
from newsloom.formats.opening import file_faults
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.records import identifier
from newsloom.formats.source import Refuse, stop
from newsloom.formats.tdt_nist import read_link_file, read_nist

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
    layout, text = read_nist(Path(path), options)
    if layout:
        with file_faults(str(path)):
            listed = list(read_link_file(text, layout))
        yield from (Pair(*pair.ids, f"{path}, {pair.place}", pair._asdict()) for pair in listed)
        return
    for place, record in read_table(path, _COLUMNS, options, refuse):
        try:
            a, b = identifier(record["a"]), identifier(record["b"])
        except InvalidStoryError as error:
            refuse(InvalidFileError(f"{place}: {error}"))
        else:
            yield Pair(a, b, place, record)
