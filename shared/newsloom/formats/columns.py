"""Files of other things than stories, such as pairs and labels, in the same formats."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from newsloom.errors import InvalidFileError
from newsloom.formats.delimited import read_delimited
from newsloom.formats.fields import plain_name
from newsloom.formats.json_files import read_json, read_json_lines
from newsloom.formats.opening import file_faults, open_path
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.registry import FORMATS, format_of
from newsloom.formats.source import Refuse, Row, Source, stop
from newsloom.formats.tables import Header


class Entry(NamedTuple):
    # The file and line, for messages.
    place: str
    # Known columns are under our names for them, and the others under their own.
    record: dict[str, Any]


def read_table(
    path: Path | str,
    columns: Mapping[str, str],
    options: ReadOptions = DEFAULTS,
    refuse: Refuse = stop,
) -> Iterator[Entry]:
    """The rows of a JSON Lines, JSON, CSV, TSV or xlsx file.

    `columns` maps each column that a row must have to its other names, separated by spaces.
    A row that is a JSON array holds those columns in order.
    """
    with file_faults(str(path)), open_path(Path(path), options) as source:
        yield from table_entries(source, columns, refuse)


def table_entries(source: Source, columns: Mapping[str, str], refuse: Refuse) -> Iterator[Entry]:
    ours = {name: column for column, names in columns.items() for name in (column, *names.split())}

    @lru_cache(maxsize=256)
    def renamed(keys: tuple[str, ...]) -> tuple[str, ...]:
        names = list(keys)
        for index, key in enumerate(keys):
            if (column := ours.get(plain_name(key))) and column not in names:
                names[index] = column
        return tuple(names)

    wanted = " and ".join(map(repr, columns))

    def known(names: tuple[str, ...]) -> list[str]:
        found = [name for name, ours in zip(names, renamed(names), strict=True) if ours in columns]
        return found if len(found) >= len(columns) else []

    header = Header(known, f"no header row names the columns {wanted}")
    source = replace(source, options=replace(source.options, format=None))
    for place, record in _rows(source, header):
        if isinstance(record, dict):
            record = dict(zip(renamed(tuple(record)), record.values(), strict=True))
        elif isinstance(record, list) and len(record) == len(columns):
            record = dict(zip(columns, record, strict=True))
        if isinstance(record, dict) and columns.keys() <= record.keys():
            yield Entry(f"{source.name}, {place}", record)
        else:
            cause = record if isinstance(record, Exception) else f"it must have {wanted}"
            refuse(InvalidFileError(f"{source.name}, {place}: {cause}"))


def _rows(source: Source, header: Header) -> Iterator[Row]:
    format = format_of(source)
    if format is FORMATS["xlsx"]:
        from newsloom.formats.workbooks import read_workbook

        return read_workbook(source, header)
    if format is FORMATS["parquet"]:
        return format.load()(source)
    if format is FORMATS["json"]:
        return read_json(source)
    return read_json_lines(source) if format is FORMATS["jsonl"] else read_delimited(source, header)
