"""The output files, which `run` and `export` both write."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from newsloom.catalog.pages.report import report
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.records import Assignment, Event, Record, Topic
from newsloom.errors import NewsloomError

# A file's name, and the next part of its content.
Chunk = tuple[str, bytes]

_TABLES: dict[type[Record], str] = {Assignment: "assignments", Event: "events", Topic: "topics"}
_BATCH = 128
_CHUNK_BYTES = 512 * 1024
_encoder = msgspec.json.Encoder()


def write_files(
    reader: Reader, folder: Path, *, csv: bool = False, summaries: bool = False
) -> None:
    write_chunks(render(reader, csv=csv, summaries=summaries), folder)


def render(reader: Reader, *, csv: bool = False, summaries: bool = False) -> Iterator[Chunk]:
    """Every file, in parts small enough for a gRPC message."""
    for name, content in _contents(reader, csv, summaries):
        for start in range(0, len(content) or 1, _CHUNK_BYTES):
            yield name, content[start : start + _CHUNK_BYTES]


def write_chunks(chunks: Iterable[Chunk], folder: Path) -> None:
    """Write the files, replacing earlier ones only when all are complete."""
    partial: dict[Path, BinaryIO] = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            for name, content in chunks:
                path = folder / f"{Path(name).name}.partial"
                if path not in partial:
                    partial[path] = stack.enter_context(path.open("wb"))
                partial[path].write(content)
        for path in partial:
            path.replace(path.with_suffix(""))
    except OSError as error:
        raise NewsloomError(f"cannot write to {folder}: {error.strerror}") from error
    finally:
        for path in partial:
            path.unlink(missing_ok=True)


def _contents(reader: Reader, with_csv: bool, summaries: bool) -> Iterator[Chunk]:
    for kind, name in _TABLES.items():
        yield f"{name}.jsonl", b""
        if with_csv:
            # Spreadsheets take a file for UTF-8 only if it starts with a byte-order mark.
            yield f"{name}.csv", "\ufeff".encode() + _csv([kind.__struct_fields__])
    records = chain(reader.assignments(reader.everything()), reader.groups())
    while batch := list(islice(records, _BATCH)):
        for kind, name in _TABLES.items():
            if rows := [record for record in batch if type(record) is kind]:
                yield f"{name}.jsonl", _encoder.encode_lines(rows)
                if with_csv:
                    yield f"{name}.csv", _csv(map(msgspec.structs.astuple, rows))
    yield "report.html", report(Queries(reader), summaries=summaries).encode()


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    match value:
        case str():
            # A spreadsheet would run such a cell as a formula.
            risky = value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value.startswith(
                ("\t", "\r")
            )
            return f"'{value}" if risky else value
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
        case [str(), *_]:
            return _cell("; ".join(map(str, value)))
        case list() | dict() | Record():
            return _encoder.encode(value).decode() if value else ""
    return value
