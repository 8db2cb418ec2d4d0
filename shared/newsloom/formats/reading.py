"""Stories from files, folders and streams, in the order in which they are to be processed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from os import PathLike
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from newsloom.errors import InvalidFileError, NewsloomError
from newsloom.formats.dates import AmbiguousDateError
from newsloom.formats.dialects import unwrapped
from newsloom.formats.entries import FeedEntry, IdKind
from newsloom.formats.identity import Found, Identities, Lookup
from newsloom.formats.json_files import line_row, line_rows
from newsloom.formats.opening import file_faults, open_path, open_stream, zip_members
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.ordering import Backlog
from newsloom.formats.records import StoryParser
from newsloom.formats.registry import FORMATS, format_named, format_of, is_archive
from newsloom.formats.source import MAX_RECORD_BYTES, Refuse, Row, Source, stop
from newsloom.formats.summary import Summary
from newsloom.story import Story

_RESULTS = ("assignments", "events", "topics", "report")
_NOT_NEWS = ("readme", "license", "licence")
# A file that starts with this many faulty rows is not what it was taken for.
_MOST_FAULTS_AT_START = 10_000


def read_stories(
    path: PathLike[str] | str | Iterable[PathLike[str] | str],
    options: ReadOptions = DEFAULTS,
    refuse: Refuse = stop,
) -> Iterator[Story]:
    """The stories of a file or folder, or of several, merged by time. See `StoryReader`."""
    reader = StoryReader(options, refuse)
    paths = [path] if isinstance(path, str | PathLike) else path
    yield from reader.merge(reader.scan(Path(path)) for path in paths)


class _Record(NamedTuple):
    file: str
    place: str
    content: object


class StoryReader:
    """Reads stories, and hands each fault to `refuse`, naming the file, the line and the cause.

    If `refuse` returns, reading goes on. By default it raises.
    """

    def __init__(
        self, options: ReadOptions = DEFAULTS, refuse: Refuse = stop, *, in_python: bool = False
    ) -> None:
        self._options = options
        self._refuse = refuse
        self.summary = Summary(options.fields, in_python=in_python)
        self._identities = Identities(self.summary)
        # How many stories have been found so far: all of a merge's, before its first is yielded.
        self.found = 0

    def beware_of(self, stored: Lookup) -> None:
        """Keep the stories of earlier commands from being replaced by others with their ids."""
        self._identities = Identities(self.summary, stored)

    def scan(self, path: Path) -> Iterator[Found]:
        """A file's or a folder's stories, for `merge`."""
        return self._stories(self._folder_records(path) if path.is_dir() else self._file(path))

    def scan_rows(self, name: str, rows: Iterable[Row]) -> Iterator[Found]:
        """The stories of a table that is in memory, for `merge`."""
        return self._stories(_Record(name, *row) for row in rows)

    def scan_feed(self, source: Source) -> list[Found]:
        """A downloaded feed's stories, for `merge`. A fault that leaves none is raised."""
        records = []
        try:
            with file_faults(source.name):
                for row in FORMATS["feed"].load()(source):
                    records.append(_Record(source.name, *row))
        except InvalidFileError as error:
            (self._refuse if records else stop)(error)
        return list(self._stories(records))

    def merge(
        self, files: Iterable[Iterable[Found]], *, last: bool = True, by_date: bool = True
    ) -> Iterator[Story]:
        """Read the files now, and give their stories in order of publication.

        Unless this is the `last` input, every story is remembered, in case its id comes again.
        """
        return (found.story for found in self.settled(files, last=last, by_date=by_date))

    def settled(
        self, files: Iterable[Iterable[Found]], *, last: bool = True, by_date: bool = True
    ) -> Iterator[Found]:
        """As `merge`, with the place that each story came from."""
        backlog = Backlog(by_date=by_date)
        for stories in files:
            backlog.add_file(map(self._counted, stories))
        recurring = backlog.recurring_id_hashes()
        self._identities.forget_oldest()
        return (
            self._identities.settle(found, may_recur=not last or hash(found.story.id) in recurring)
            for found in backlog.drain()
        )

    def stream(self, name: str, file: IO[bytes]) -> Iterator[Story]:
        """A stream's stories as they come: JSON Lines one by one, other formats at its end."""
        with self._refusing(name):
            head = b"" if file.seekable() else file.readline(MAX_RECORD_BYTES)
            first = line_row(head, 1)
            if self._starts_json_lines(first):
                rows = unwrapped(chain([first], line_rows(file, 1)))
                for found in self._stories((_Record(name, *row) for row in rows), live=True):
                    self._identities.forget_oldest()
                    yield self._identities.settle(self._counted(found)).story
                return
            with open_stream(name, file, self._options, head=head) as source:
                stories = self.merge([self._stories(self._records(source))], by_date=False)
            yield from stories

    def _starts_json_lines(self, first: Row) -> bool:
        options = self._options
        if options.encoding not in (None, "utf-8") or options.format not in (None, "jsonl"):
            return False
        return isinstance(first.record, dict)

    def _counted(self, found: Found) -> Found:
        self.found += 1
        self.summary.count(found.story)
        return found

    def _file(self, path: Path) -> Iterator[_Record]:
        with self._refusing(str(path)), open_path(path, self._options) as source:
            yield from self._records(source)

    def _records(self, source: Source) -> Iterator[_Record]:
        """A fault that ends the file spares the records before it."""
        with self._refusing(source.name):
            if is_archive(source):
                yield from self._archive_records(source)
            else:
                for count, (place, content) in enumerate(format_of(source).load()(source)):
                    source.check_count(count, "rows")
                    yield _Record(source.name, place, content)

    def _folder_records(self, folder: Path) -> Iterator[_Record]:
        names = [
            path.relative_to(folder).as_posix()
            for path in sorted(folder.rglob("*"))
            if path.is_file()
            # An earlier run's results may lie inside the folder.
            if path.stem not in _RESULTS or not path.with_name("assignments.jsonl").exists()
        ]
        with self._refusing(str(folder)):
            for name in self._chosen(str(folder), names, documents_first=True):
                for record in self._file(folder / name):
                    if isinstance(record.content, dict):
                        record.content.setdefault("file", name)
                    yield record

    def _archive_records(self, archive: Source) -> Iterator[_Record]:
        with zip_members(archive) as members:
            names = [*members] if len(members) == 1 else self._chosen(archive.name, [*members])
            for name in names:
                with self._refusing(f"{archive.name}/{name}"), members[name]() as source:
                    if is_archive(source):
                        raise InvalidFileError("a zip inside a zip is not read; unpack the outer")
                    yield from self._records(source)

    def _chosen(self, holder: str, names: list[str], *, documents_first: bool = False) -> list[str]:
        """Which files of a folder or an archive to read."""
        formats = {
            name: format_named(name)
            for name in names
            if not any(part.startswith((".", "__MACOSX")) for part in PurePath(name).parts)
            if PurePath(name).stem.lower() not in _NOT_NEWS
        }
        wanted = [FORMATS[self._options.format]] if self._options.format else [*FORMATS.values()]
        # Tables beside a folder's documents are as a rule their labels.
        documents = [format for format in wanted if format.is_document and documents_first]
        chosen = [name for name, format in formats.items() if format in documents] or [
            name for name, format in formats.items() if format in wanted
        ]
        if self._options.format:
            chosen = chosen or [name for name, format in formats.items() if not format]
        else:
            for name in sorted(formats.keys() - set(chosen)) if chosen else ():
                self.summary.mended("skipped", f"{holder}/{name} was not read; to read it, name it")
        if not chosen:
            raise InvalidFileError("the folder has no files of a known kind; give --format")
        return chosen

    def _stories(self, records: Iterable[_Record], *, live: bool = False) -> Iterator[Found]:
        parse = StoryParser(self._options, self.summary)
        # 03/04/2020 waits, since a later 18/04/2020 settles it.
        waiting: list[tuple[int, _Record]] = []
        faults, any_story = 0, live
        for row, record in enumerate(records):
            outcome = _parsed(parse, row, record)
            if isinstance(outcome, Found):
                any_story = True
                yield outcome
            elif isinstance(outcome, AmbiguousDateError) and not live:
                waiting.append((row, record))
            else:
                self._refuse(outcome)
                faults += 1
                if faults == _MOST_FAULTS_AT_START and not any_story:
                    cause = f"none of its first {faults:,} rows is a story; read no further"
                    self._refuse(InvalidFileError(f"{record.file}: {cause}"))
                    break
        parse.dates.settle_order()
        for row, record in waiting:
            if isinstance(outcome := _parsed(parse, row, record), Found):
                yield outcome
            else:
                self._refuse(outcome)

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            with file_faults(name):
                yield
        except InvalidFileError as error:
            self._refuse(error)


def _parsed(parse: StoryParser, row: int, record: _Record) -> Found | NewsloomError:
    file, place, content = record
    try:
        if isinstance(content, NewsloomError):
            raise content
        id_kind = content.id_kind if isinstance(content, FeedEntry) else IdKind.FIELD
        return Found(parse(content, file), file, place, row, id_kind)
    except NewsloomError as error:
        return type(error)(f"{file}, {place}: {error}" if place else f"{file}: {error}")
