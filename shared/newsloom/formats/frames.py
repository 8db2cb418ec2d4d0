"""Stories as a program holds them: dicts, strings and data frames."""

from collections.abc import Iterator, Mapping
from datetime import date, time
from typing import Any

from newsloom.errors import InvalidStoryError
from newsloom.formats.fields import find_fields, plain_name
from newsloom.formats.options import ReadOptions
from newsloom.formats.source import Row
from newsloom.story import MAX_METADATA_DEPTH, wrong_type


def frame_rows(table: Any, options: ReadOptions) -> Iterator[Row] | None:
    """The rows of a table of pandas, Polars or Arrow. None for anything else."""
    if hasattr(table, "itertuples"):
        # An index with a name is a column that was set aside, and so is one of dates.
        names = ["timestamp"] if table.index.dtype.kind == "M" else table.index.names
        if levels := [n for n, name in enumerate(names) if name and name not in table.columns]:
            table = table.rename_axis(names).reset_index(levels)
        columns = list(table.columns)
        rows = table.itertuples(index=False, name=None)
        records = (dict(zip(columns, row, strict=True)) for row in rows)
    elif hasattr(table, "to_dicts"):
        columns, records = table.columns, table.iter_rows(named=True)
    elif hasattr(table, "to_batches"):
        columns, records = table.column_names, iter(table.to_pylist())
    else:
        return None
    _check_columns(tuple(map(str, columns)), options)
    return (Row(f"row {n}", as_record(one, options)) for n, one in enumerate(records))


def _check_columns(columns: tuple[str, ...], options: ReadOptions) -> None:
    for _, column in options.fields:
        if plain_name(column) not in map(plain_name, columns):
            raise InvalidStoryError(f"the table has no column {column!r}")
    found = find_fields(columns, options.fields)
    if columns and not found.keys() & {"title", "text"}:
        raise InvalidStoryError(
            f"none of the columns {', '.join(map(repr, columns[:20]))} is known as a title or "
            "text; name one, as in fields={'text': COLUMN}"
        )
    if twice := [keys[0] for keys in found.values() if columns.count(keys[0]) > 1]:
        raise InvalidStoryError(f"the table has two columns named {twice[0]!r}")


def as_record(item: object, options: ReadOptions) -> dict[str, Any]:
    """A text, a mapping or a frame's row, as a reader of files would give it."""
    if hasattr(item, "_asdict"):
        item = item._asdict()
    elif hasattr(item, "to_dict"):
        item = item.to_dict()
    if isinstance(item, str) or plain_value(item) is None:
        return {"text": plain_value(item)}
    if not isinstance(item, Mapping):
        raise wrong_type("a story", "a Story, a dict or a string", item)
    record = {str(key): plain_value(value) for key, value in item.items()}
    fields = find_fields(tuple(record), options.fields)
    # A spreadsheet makes a number of the headline "1984".
    for key in fields.get("title", ()):
        if type(record[key]) is int:
            record[key] = str(record[key])
    return record


def plain_value(value: Any, depth: int = 0) -> Any:
    """A cell as JSON would hold it. Every kind of missing value is None."""
    # `Story` refuses what is nested this deep.
    if value is None or type(value) in (str, int, bool) or depth > MAX_METADATA_DEPTH:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ == "datetime64":
        value = value.astype("datetime64[us]")
    if hasattr(value, "tolist"):
        return plain_value(value.tolist(), depth + 1)
    match value:
        case float():
            return value if value == value else None
        case date() | time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="replace")
        case Mapping():
            return {str(key): plain_value(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [plain_value(item, depth + 1) for item in value]
        case set() | frozenset():
            return sorted(map(str, value))
    return str(value)
