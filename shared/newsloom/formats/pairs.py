"""Files that list pairs of stories by id."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.columns import read_table
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.records import identifier
from newsloom.formats.source import Refuse, stop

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
    for place, record in read_table(path, _COLUMNS, options, refuse):
        try:
            a, b = identifier(record["a"]), identifier(record["b"])
        except InvalidStoryError as error:
            refuse(InvalidFileError(f"{place}: {error}"))
        else:
            yield Pair(a, b, place, record)
