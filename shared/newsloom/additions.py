"""What one call of `Pipeline.extend` takes in, and what it gives back."""

import pickle
import tempfile
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from os import PathLike
from typing import IO, Any

from newsloom.assignments import Assignment
from newsloom.decisions import Update
from newsloom.errors import InvalidStoryError, NotFoundError
from newsloom.formats.frames import as_record, frame_rows
from newsloom.formats.identity import Lookup
from newsloom.formats.options import ReadOptions
from newsloom.formats.reading import StoryReader
from newsloom.formats.records import StoryParser
from newsloom.formats.source import Refuse
from newsloom.story import Story

# An update holds its story and vector. Beyond this many, they wait on disk.
_HELD_UPDATES = 10_000


class Intake:
    """Turns whatever was given into stories, and remembers which row became which."""

    def __init__(self, options: ReadOptions, refuse: Refuse, stored: Lookup) -> None:
        self._options, self._refuse, self._stored = options, refuse, stored
        # In the order given. None for a row that was refused.
        self.ids: list[str | None] = []

    def stories(self, given: Any) -> Iterable[Story]:
        """A table or a collection is checked whole, before the first story is added."""
        if isinstance(given, str | bytes | PathLike | Mapping | Story):
            raise TypeError(
                f"extend takes many stories, not one {type(given).__name__}: "
                "use add for one story, and read_stories for a file"
            )
        if (rows := frame_rows(given, self._options)) is None:
            stories = self._each(given)
            return list(stories) if isinstance(given, Collection) else stories
        reader = StoryReader(self._options, self._refuse, in_python=True)
        reader.beware_of(self._stored)
        found = list(reader.settled([reader.scan_rows("the table", rows)]))
        self.ids = [None] * len(given)
        for one in found:
            self.ids[one.row] = one.story.id
        for line in reader.summary.doubts():
            warnings.warn(line, stacklevel=3)
        return [one.story for one in found]

    def _each(self, items: Iterable[object]) -> Iterator[Story]:
        parse = StoryParser(self._options)
        for number, item in enumerate(items):
            try:
                story = item if isinstance(item, Story) else parse(as_record(item, self._options))
            except InvalidStoryError as error:
                self._refuse(InvalidStoryError(f"item {number}: {error}"))
                self.ids.append(None)
            else:
                self.ids.append(story.id)
                yield story


class Added(Iterator[Update]):
    """The stories that `extend` has added. Iterating gives their updates, in the order added.

    `ids`, `events` and `topics` have an item for each row that was given, in that order, and so
    can be assigned to a column. It is None for a row that was refused or has been deleted.
    """

    def __init__(
        self,
        updates: Iterable[Update],
        ids: list[str | None],
        assignment: Callable[[str], Assignment],
    ) -> None:
        self.ids = ids
        self._assignment = assignment
        self._outcomes: Counter[str] = Counter()
        held: list[Update] = []
        overflow, batches = None, 0
        for update in updates:
            self._outcomes[update.events.outcome] += 1
            if len(held) == _HELD_UPDATES:
                if not overflow:
                    overflow = tempfile.TemporaryFile()  # noqa: SIM115
                    weakref.finalize(self, overflow.close)
                pickle.dump(held, overflow, pickle.HIGHEST_PROTOCOL)
                held, batches = [], batches + 1
            held.append(update)
        self._updates = _replayed(overflow, batches, held)

    def __next__(self) -> Update:
        return next(self._updates)

    @property
    def events(self) -> list[int | None]:
        """As they are now, after any later merges and moves."""
        return [found and found.event for found in map(self._find, self.ids)]

    @property
    def topics(self) -> list[int | None]:
        return [found and found.topic for found in map(self._find, self.ids)]

    def _find(self, story_id: str | None) -> Assignment | None:
        with suppress(NotFoundError):
            return self._assignment(story_id or "")
        return None

    def __repr__(self) -> str:
        counts = self._outcomes + Counter(refused=self.ids.count(None))
        return f"<Added: {', '.join(f'{n:,} {what}' for what, n in counts.items()) or 'nothing'}>"


def _replayed(overflow: IO[bytes] | None, batches: int, held: list[Update]) -> Iterator[Update]:
    if overflow:
        overflow.seek(0)
        for _ in range(batches):
            yield from pickle.load(overflow)
    yield from held
