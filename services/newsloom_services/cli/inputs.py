"""The options and the reading that `run`, `link` and `feed` share."""

import argparse
import codecs
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo

from newsloom.errors import InvalidFileError
from newsloom.formats.feed_lists import is_opml, is_url, read_feed_list
from newsloom.formats.fields import STORY_FIELDS
from newsloom.formats.identity import Deletions, Found, Lookup
from newsloom.formats.opening import STANDARD_INPUT, open_binary
from newsloom.formats.options import DateOrder, ReadOptions
from newsloom.formats.reading import StoryReader
from newsloom.formats.registry import FORMATS
from newsloom.story import Story
from newsloom_services.cli.terminal import printable, warn

FILES_HELP = "a file, folder or zip, a feed's URL, an OPML list of feeds, or - for standard input"


def add_input_arguments(parser: argparse.ArgumentParser, *, follow: bool = False) -> None:
    group = parser.add_argument_group("reading stories")
    group.add_argument("--format", choices=FORMATS, help="default: by the name and the content")
    group.add_argument(
        "--encoding", type=encoding_name, metavar="NAME", help="such as gb18030 (default: detected)"
    )
    group.add_argument(
        "--timezone",
        type=_timezone,
        default=UTC,
        metavar="ZONE",
        help="of times with none, or an ambiguous one: Asia/Shanghai, +08:00 (default: UTC)",
    )
    group.add_argument("--date-order", choices=get_args(DateOrder), help="how to read 03/04/2020")
    group.add_argument(
        "--field",
        type=_field,
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="the column or key that holds a field, such as text=Article, or text=3 in a table "
        "with no header; may be repeated",
    )
    group.add_argument(
        "--silence",
        type=_seconds,
        default=ReadOptions().silence,
        metavar="SECONDS",
        help="the pause that ends a sentence in TDT's broadcast files (default: %(default)s)",
    )
    if follow:
        group.add_argument("--follow", action="store_true", help="poll the URLs until Ctrl-C")
        group.add_argument(
            "--interval",
            type=_seconds,
            default=300.0,
            metavar="SECONDS",
            help="between polls (default: 300)",
        )


class Inputs:
    """The stories in what a user named. Each refusal is printed and counted; the rest go on."""

    def __init__(
        self, names: Sequence[str], arguments: argparse.Namespace, *, summarise: bool = False
    ) -> None:
        self.options = ReadOptions(
            format=arguments.format,
            encoding=arguments.encoding,
            timezone=arguments.timezone,
            date_order=arguments.date_order,
            fields=tuple(arguments.field),
            silence=arguments.silence,
        )
        self.refused = 0
        self._summarise = summarise
        self._reader = StoryReader(self.options, self.refuse)
        self._interval = arguments.interval if getattr(arguments, "follow", False) else None
        self._piped = "-" in names
        self._paths: list[Path] = []
        self._urls: list[str] = []
        self._deletions: Deletions | None = None
        for name in names:
            if is_url(name):
                self._urls.append(name)
            elif name != "-":
                self._add_path(Path(name))
        if self._interval and not self._urls:
            raise InvalidFileError("--follow polls feeds, so it needs an http or https URL")

    def _add_path(self, path: Path) -> None:
        if not path.exists():
            raise InvalidFileError(f"{path}: no such file or folder")
        if self.options.format == "feed-list" or is_opml(path):
            self._urls += read_feed_list(path)
        else:
            self._paths.append(path)

    def beware_of(self, stored: Lookup, deletions: Deletions | None = None) -> None:
        self._deletions = deletions
        self._reader.beware_of(stored)

    def found(self) -> int:
        """How many stories are known of so far."""
        return self._reader.found

    def shared_ids(self) -> set[str]:
        """The ids that different stories came with."""
        return self._reader.summary.shared_ids

    def refuse(self, cause: object) -> None:
        self.refused += 1
        warn(printable(cause))

    def __iter__(self) -> Iterator[Story]:
        files: list[Iterable[Found]] = [*map(self._reader.scan, self._paths)]
        if self._urls:
            from newsloom_services.polling import Poller

            poller = Poller(self._urls, self._reader, self.options, self.refuse, self._deletions)
            if not self._interval:
                files += poller.once()
        yield from self._reported(
            self._reader.merge(files, last=not (self._piped or self._interval))
        )
        if self._piped:
            with open_binary(STANDARD_INPUT) as file:
                yield from self._reported(self._reader.stream(str(STANDARD_INPUT), file))
        if self._interval:
            for feeds in poller.rounds(self._interval):
                yield from self._reported(self._reader.merge(feeds, last=False))

    def _reported(self, stories: Iterable[Story]) -> Iterator[Story]:
        """What reading showed is told before the long work, and what ids showed after it."""
        self._report()
        yield from stories
        self._report()

    def _report(self) -> None:
        for line in self._reader.summary.take() if self._summarise else ():
            warn(printable(line))

    def batches(self, size: int = 256) -> Iterator[list[Story]]:
        """The stories in lists of up to `size`. None waits for a slow pipe or the next poll."""
        ready: queue.Queue[Story | Exception | None] = queue.Queue(2 * size)

        def read() -> None:
            try:
                for story in self:
                    ready.put(story)
                ready.put(None)
            except Exception as error:
                ready.put(error)

        threading.Thread(target=read, daemon=True).start()
        batch: list[Story] = []
        while True:
            try:
                item = ready.get(timeout=0.005 if batch else None)
            except queue.Empty:
                yield batch
                batch = []
                continue
            if not isinstance(item, Story):
                break
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
        if batch:
            yield batch
        if item:
            raise item


def encoding_name(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return codecs.lookup(name).name


def _timezone(name: str) -> tzinfo:
    try:
        offset = name.startswith(("+", "-"))
        return (
            (datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo or UTC)
            if offset
            else ZoneInfo(name)
        )
    except (KeyError, OSError, ValueError):
        raise argparse.ArgumentTypeError(
            f"{name!r} is no zone like Asia/Shanghai or +08:00"
        ) from None


def _field(text: str) -> tuple[str, str]:
    field, _, column = text.partition("=")
    if field not in STORY_FIELDS or not column:
        raise argparse.ArgumentTypeError(f"give FIELD=COLUMN, of {', '.join(STORY_FIELDS)}")
    return field, column


def _seconds(text: str) -> float:
    if not 0 < float(text) < 1e7:
        raise argparse.ArgumentTypeError("give a positive number of seconds")
    return float(text)
