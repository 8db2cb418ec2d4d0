"""Parquet, a few rows at a time."""

from collections.abc import Iterator

import msgspec

from newsloom.errors import InvalidFileError
from newsloom.formats.frames import plain_value
from newsloom.formats.opening import check_growth
from newsloom.formats.source import Row, Source

_BATCH_ROWS = 32


class _Range(msgspec.Struct):
    name: str | int | None
    start: int
    step: int


class _PandasMetadata(msgspec.Struct):
    index_columns: list[str | _Range] = []


def read_parquet(source: Source) -> Iterator[Row]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InvalidFileError("Parquet needs pyarrow: pip install 'newsloom[parquet]'") from None
    try:
        table = ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        about = table.metadata
        stored = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        # A value that every row repeats is stored once, and may be as long as all that is stored.
        check_growth(source.size, stored + 250 * about.num_rows)
        batch_rows = _BATCH_ROWS if stored < source.whole_limit else 1
        # Python's times end at microseconds.
        schema = pyarrow.schema(
            field.with_type(pyarrow.timestamp("us", field.type.tz))
            if pyarrow.types.is_timestamp(field.type)
            else field
            for field in table.schema_arrow
        )
        counters = _range_indexes(table.schema_arrow.metadata or {})
        number = unpacked = 0
        for batch in table.iter_batches(batch_rows, use_threads=False):
            unpacked += batch.nbytes
            check_growth(source.size, unpacked)
            for record in batch.cast(schema, safe=False).to_pylist():
                record |= {name: start + number * step for name, start, step in counters}
                number += 1
                yield Row(f"row {number}", plain_value(record))
    except (pyarrow.ArrowException, OverflowError, msgspec.DecodeError) as error:
        raise InvalidFileError(f"not a readable Parquet file: {error}") from error


def _range_indexes(metadata: dict[bytes, bytes]) -> list[tuple[str, int, int]]:
    """pandas saves an index of evenly spaced ids as a name, a start and a step, with no column."""
    indexes = msgspec.json.decode(
        metadata.get(b"pandas", b"{}"), type=_PandasMetadata
    ).index_columns
    return [
        (str(it.name), it.start, it.step) for it in indexes if isinstance(it, _Range) and it.name
    ]
