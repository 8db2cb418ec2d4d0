"""Stories from files, folders and streams, in the order in which they are to be processed."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, NoReturn, cast

from newsloom.errors import InvalidFileError, InvalidStoryError, NewsloomError
from newsloom.formats.dates import AmbiguousDateError
from newsloom.formats.json_files import line_row, line_rows
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.ordering import Backlog
from newsloom.formats.records import NOT_TEXT, StoryParser
from newsloom.formats.registry import FORMATS, format_named, format_of
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source
from newsloom.story import Story


def _stop(error: NewsloomError) -> NoReturn:
    raise error


def read_stories(
    path: Path | str,
    options: ReadOptions = DEFAULTS,
    refuse: Callable[[NewsloomError], None] = _stop,
) -> Iterator[Story]:
    """The stories of a file or folder. See `StoryReader`."""
    return StoryReader(options, refuse).path(Path(path))


class StoryReader:
    """Reads stories, and hands each fault to `refuse`, naming the file, the line and the cause.

    If `refuse` returns, reading goes on. By default it raises.
    """

    def __init__(
        self, options: ReadOptions = DEFAULTS, refuse: Callable[[NewsloomError], None] = _stop
    ) -> None:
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
                with (
                    path.open("rb") as file,
                    opened(str(path), file, self._options, path) as source,
                ):
                    format = format_of(source)
                    by_date = format.ordered
                    self._collect(self._rows(source, format.load()(source)), backlog)
        yield from backlog.drain(by_date=by_date)

    def stream(self, name: str, file: IO[bytes]) -> Iterator[Story]:
        """A stream's stories as they come: JSON Lines one by one, other formats at its end."""
        backlog = Backlog()
        with self._refusing(name):
            head = b"" if file.seekable() else file.readline(MAX_RECORD_BYTES)
            first = line_row(head, 1)
            if self._is_line_of_stories(first):
                parse = StoryParser(self._options)
                for place, record in chain([first], line_rows(file, 1)):
                    if story := self._parse(parse, f"{name}, {place}", record):
                        self.found += 1
                        yield story
                return
            with opened(name, file, self._options, head=head) as source:
                self._collect(self._rows(source, format_of(source).load()(source)), backlog)
        yield from backlog.drain(by_date=False)

    def _is_line_of_stories(self, first: Row) -> bool:
        if self._options.encoding or self._options.format not in (None, "jsonl"):
            return False
        try:
            return bool(StoryParser(self._options)(first.record))
        except InvalidStoryError:
            return False

    def _folder_rows(self, folder: Path) -> Iterator[Row]:
        named = self._options.format
        formats = [FORMATS[named]] if named else [f for f in FORMATS.values() if f.in_folders]
        paths = [
            (path, format)
            for path in sorted(folder.rglob("*"))
            if (format := format_named(path.name)) in formats and path.is_file()
            if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        if not paths:
            suffixes = ", ".join(suffix for format in formats for suffix in format.suffixes)
            raise InvalidFileError(f"the folder has no {suffixes} files; for others give --format")
        for path, format in paths:
            assert format
            with (
                self._refusing(str(path)),
                path.open("rb") as file,
                opened(str(path), file, self._options, path) as source,
            ):
                for place, record in self._rows(source, format.load()(source)):
                    if isinstance(record, dict):
                        record.setdefault("file", path.relative_to(folder).as_posix())
                    yield Row(place, record)

    def _rows(self, source: Source, rows: Iterable[Row]) -> Iterator[Row]:
        """Rows that name their file. A fault that ends the file spares the rows before it."""
        with self._refusing(source.name):
            for place, record in rows:
                yield Row(f"{source.name}, {place}" if place else source.name, record)

    def _collect(self, rows: Iterable[Row], backlog: Backlog) -> None:
        parse = StoryParser(self._options)
        # 03/04/2020 waits, since a later 18/04/2020 settles it.
        waiting: list[tuple[int, Row]] = []
        for number, row in enumerate(rows):
            if story := self._parse(parse, *row, wait=lambda: waiting.append((number, row))):  # noqa: B023
                backlog.add(number, story)
        parse.dates.settle_order()
        for number, row in waiting:
            if story := self._parse(parse, *row):
                backlog.add(number, story)
        self.found += len(backlog)

    def _parse(
        self, parse: StoryParser, place: str, record: object, wait: Callable[[], None] | None = None
    ) -> Story | None:
        try:
            if isinstance(record, NewsloomError):
                raise record
            return parse(record)
        except NewsloomError as error:
            if wait and isinstance(error, AmbiguousDateError):
                wait()
            else:
                self._refuse(InvalidStoryError(f"{place}: {error}"))
            return None

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            with file_faults(name):
                yield
        except InvalidFileError as error:
            self._refuse(error)


class _NamedFileError(InvalidFileError):
    """A fault whose message names its file already."""


@contextmanager
def file_faults(name: str) -> Iterator[None]:
    """Turn any fault of a file as a whole into an `InvalidFileError` that names it."""
    try:
        yield
    except (_NamedFileError, BrokenPipeError):
        raise
    except UnicodeError as error:
        raise _NamedFileError(f"{name}: {NOT_TEXT}") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise _NamedFileError(f"{name}: damaged gzip, read no further: {error}") from error
    except (InvalidFileError, OSError) as error:
        raise _NamedFileError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def opened(
    name: str, file: IO[bytes], options: ReadOptions, path: Path | None = None, head: bytes = b""
) -> Iterator[Source]:
    """A file as readers need it: seekable and decompressed. `head` was read from it already."""
    with ExitStack() as stack:
        if not file.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            copy.write(head)
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            file = copy
        is_gzip = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        if is_gzip:
            file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
        yield Source(name, file, options, path)
