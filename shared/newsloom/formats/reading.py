"""Stories from files, folders and streams, in the order in which they are to be processed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from newsloom.errors import InvalidFileError, NewsloomError
from newsloom.formats.dates import AmbiguousDateError
from newsloom.formats.json_files import line_row, line_rows, wrapped_stories
from newsloom.formats.opening import file_faults, open_path, open_stream
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.ordering import Backlog
from newsloom.formats.records import StoryParser
from newsloom.formats.registry import FORMATS, format_named, format_of
from newsloom.formats.source import MAX_RECORD_BYTES, Refuse, Row, stop
from newsloom.story import Story

_RESULTS = ("assignments", "events", "topics", "report")


def read_stories(
    path: Path | str,
    options: ReadOptions = DEFAULTS,
    refuse: Refuse = stop,
) -> Iterator[Story]:
    """The stories of a file or folder. See `StoryReader`."""
    return StoryReader(options, refuse).path(Path(path))


class StoryReader:
    """Reads stories, and hands each fault to `refuse`, naming the file, the line and the cause.

    If `refuse` returns, reading goes on. By default it raises.
    """

    def __init__(self, options: ReadOptions = DEFAULTS, refuse: Refuse = stop) -> None:
        self._options = options
        self._refuse = refuse
        # How many stories have been found so far: all of a file's, before its first is yielded.
        self.found = 0

    def path(self, path: Path) -> Iterator[Story]:
        """A file's or a folder's stories, in order of publication; a feed's as they come."""
        backlog, by_date = Backlog(), True
        with self._refusing(str(path)):
            if path.is_dir():
                self._collect(self._folder_rows(path), backlog)
            else:
                with open_path(path, self._options) as source:
                    format = format_of(source)
                    by_date = format.ordered
                    self._collect(self._rows(source.name, format.load()(source)), backlog)
        yield from backlog.drain(by_date=by_date)

    def stream(self, name: str, file: IO[bytes]) -> Iterator[Story]:
        """A stream's stories as they come: JSON Lines one by one, other formats at its end."""
        backlog = Backlog()
        with self._refusing(name):
            head = b"" if file.seekable() else file.readline(MAX_RECORD_BYTES)
            first = line_row(head, 1)
            if self._starts_json_lines(first):
                parse = StoryParser(self._options)
                for row in self._rows(name, chain([first], line_rows(file, 1))):
                    if story := self._accepted(_parsed(parse, row)):
                        self.found += 1
                        yield story
                return
            with open_stream(name, file, self._options, head=head) as source:
                self._collect(self._rows(source.name, format_of(source).load()(source)), backlog)
        yield from backlog.drain(by_date=False)

    def _starts_json_lines(self, first: Row) -> bool:
        options = self._options
        if options.encoding not in (None, "utf-8") or options.format not in (None, "jsonl"):
            return False
        return isinstance(first.record, dict) and not wrapped_stories(first.record)

    def _folder_rows(self, folder: Path) -> Iterator[Row]:
        named = self._options.format
        formats = [FORMATS[named]] if named else [f for f in FORMATS.values() if f.in_folders]
        paths = [
            (path, format)
            for path in sorted(folder.rglob("*"))
            if (format := format_named(path.name)) in formats and path.is_file()
            if not any(part.startswith(".") for part in path.relative_to(folder).parts)
            # An earlier run's results may lie inside the folder.
            if not path.with_name("assignments.jsonl").exists() or path.stem not in _RESULTS
        ]
        if not paths:
            suffixes = ", ".join(suffix for format in formats for suffix in format.suffixes)
            raise InvalidFileError(f"the folder has no {suffixes} files; for others give --format")
        for path, format in paths:
            assert format
            with self._refusing(str(path)), open_path(path, self._options) as source:
                for place, record in self._rows(source.name, format.load()(source)):
                    if isinstance(record, dict):
                        record.setdefault("file", path.relative_to(folder).as_posix())
                    yield Row(place, record)

    def _rows(self, name: str, rows: Iterable[Row]) -> Iterator[Row]:
        """Rows that name their file. A fault that ends the file spares the rows before it."""
        with self._refusing(name):
            for place, record in rows:
                yield Row(f"{name}, {place}" if place else name, record)

    def _collect(self, rows: Iterable[Row], backlog: Backlog) -> None:
        parse = StoryParser(self._options)
        # 03/04/2020 waits, since a later 18/04/2020 settles it.
        waiting: list[tuple[int, Row]] = []
        for number, row in enumerate(rows):
            outcome = _parsed(parse, row)
            if isinstance(outcome, AmbiguousDateError):
                waiting.append((number, row))
            elif story := self._accepted(outcome):
                backlog.add(number, story)
        parse.dates.settle_order()
        for number, row in waiting:
            if story := self._accepted(_parsed(parse, row)):
                backlog.add(number, story)
        self.found += len(backlog)

    def _accepted(self, outcome: Story | NewsloomError) -> Story | None:
        if isinstance(outcome, Story):
            return outcome
        self._refuse(outcome)
        return None

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            with file_faults(name):
                yield
        except InvalidFileError as error:
            self._refuse(error)


def _parsed(parse: StoryParser, row: Row) -> Story | NewsloomError:
    try:
        if isinstance(row.record, NewsloomError):
            raise row.record
        return parse(row.record)
    except NewsloomError as error:
        return type(error)(f"{row.place}: {error}")
