"""The options and the reading that `run`, `link` and `feed` share."""

import argparse
import codecs
import io
import queue
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo

from newsloom.errors import InvalidFileError, NewsloomError
from newsloom.formats.fields import STORY_FIELDS
from newsloom.formats.options import DateOrder, ReadOptions
from newsloom.formats.reading import StoryReader
from newsloom.formats.registry import FORMATS
from newsloom.story import Story
from newsloom_services.cli.terminal import printable, warn

FILES_HELP = "a file, a folder of .txt or .html files, a feed's URL, or - for standard input"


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
        help="of times that name none, such as Asia/Shanghai or +08:00 (default: UTC)",
    )
    group.add_argument("--date-order", choices=get_args(DateOrder), help="how to read 03/04/2020")
    group.add_argument(
        "--field",
        type=_field,
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="the column or key that holds a field, such as text=Article; may be repeated",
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

    def __init__(self, names: Sequence[str], arguments: argparse.Namespace) -> None:
        self.options = ReadOptions(
            format=arguments.format,
            encoding=arguments.encoding,
            timezone=arguments.timezone,
            date_order=arguments.date_order,
            fields=tuple(arguments.field),
            silence=arguments.silence,
        )
        self.refused = 0
        self._names = names
        self._reader = StoryReader(self.options, self.refuse)
        self._downloaded = 0
        self._interval = arguments.interval if getattr(arguments, "follow", False) else None
        if self._interval and not any(map(_is_url, names)):
            raise InvalidFileError("--follow polls feeds, so it needs an http or https URL")
        for name in names:
            if not (name == "-" or _is_url(name) or Path(name).exists()):
                raise InvalidFileError(f"{name}: no such file or folder")

    def found(self) -> int:
        """How many stories are known of so far."""
        return self._reader.found + self._downloaded

    def refuse(self, cause: object) -> None:
        self.refused += 1
        warn(printable(cause))

    def __iter__(self) -> Iterator[Story]:
        for name in self._names:
            if name == "-":
                # Not sys.stdin, whose lock a reading thread would hold while Python exits.
                with open(0, "rb", closefd=False) as file:
                    yield from self._reader.stream("standard input", file)
            elif not _is_url(name):
                yield from self._reader.path(Path(name))
            elif not self._interval:
                yield from next(self._poll(name))
        if self._interval:
            yield from self._follow(self._interval)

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

    def _follow(self, interval: float) -> Iterator[Story]:
        """Each feed is polled by a thread of its own, so that a slow one delays no other."""
        urls = [*filter(_is_url, self._names)]
        found: queue.Queue[list[Story]] = queue.Queue(len(urls))
        stopped = threading.Event()

        def follow(url: str) -> None:
            for stories in self._poll(url):
                found.put(stories)
                if stopped.wait(interval):
                    return

        for url in urls:
            threading.Thread(target=follow, args=(url,), daemon=True).start()
        try:
            while True:
                yield from found.get()
        finally:
            stopped.set()

    def _poll(self, url: str) -> Iterator[list[Story]]:
        """At each step, the stories that are new or changed since the feed was last read."""
        from newsloom_services.downloads import Feed

        feed = Feed(url)
        seen: set[tuple[str, bytes]] = set()
        while True:
            stories = []
            try:
                if download := feed.fetch():
                    encoding = self.options.encoding or download.charset
                    options = replace(self.options, format="feed", encoding=encoding)
                    reader = StoryReader(options, self.refuse)
                    stories = list(reader.stream(feed.name, io.BytesIO(download.content)))
            except NewsloomError as error:
                self.refuse(error)
            fresh = [story for story in stories if (story.id, story.digest) not in seen]
            seen = {(story.id, story.digest) for story in stories} or seen
            self._downloaded += len(fresh)
            yield fresh


def _is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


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
