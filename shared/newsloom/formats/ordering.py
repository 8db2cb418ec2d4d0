"""The stories of several files in order of publication, without holding them all in memory."""

import math
import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import pairwise
from operator import attrgetter
from typing import IO

import msgspec

from newsloom.errors import TemporaryFileError
from newsloom.formats.identity import Found
from newsloom.story import Story

# Beyond about this much memory, all stories wait on disk.
_HELD_BYTES = 200_000_000
_BYTES_OF_AN_EMPTY_STORY = 800

_FIELDS = [field.name for field in fields(Story)]
_values = attrgetter(*_FIELDS)


class Backlog:
    """Ties keep the order in which they were added, and undated stories their place in a file."""

    def __init__(self, *, by_date: bool) -> None:
        self._by_date = by_date
        self._held: dict[int, Found] = {}
        self._bytes = 0
        self._overflow: IO[bytes] | None = None
        self._offsets = array("q", [0])
        self._id_hashes = array("q")
        # Stories by number, file after file, and the time at which each is due.
        self._order = array("q")
        self._times = array("d")

    def __len__(self) -> int:
        return len(self._id_hashes)

    def add_file(self, stories: Iterable[Found]) -> None:
        first, rows, times = len(self), array("q"), array("d")
        for found in stories:
            published = self._by_date and found.story.published
            rows.append(found.row)
            times.append(published.timestamp() if published else math.nan)
            self._keep(found)
        in_file = sorted(range(len(rows)), key=rows.__getitem__)
        dated = sorted((n for n in in_file if not math.isnan(times[n])), key=times.__getitem__)
        # An undated story goes with the one before it, and an undated file after those before it.
        due = times[dated[0]] if dated else max(self._times, default=-math.inf)
        by_date = iter(dated)
        for number in in_file:
            if not math.isnan(times[number]):
                number = next(by_date)
                due = times[number]
            self._order.append(first + number)
            self._times.append(due)

    def recurring_id_hashes(self) -> set[int]:
        return {a for a, b in pairwise(sorted(self._id_hashes)) if a == b}

    def drain(self) -> Iterator[Found]:
        """Once only."""
        places = sorted(range(len(self)), key=self._times.__getitem__)
        numbers = array("q", map(self._order.__getitem__, places))
        del places, self._order[:], self._times[:], self._id_hashes[:]
        try:
            yield from map(self._take, numbers)
        finally:
            if self._overflow:
                self._overflow.close()

    def _keep(self, found: Found) -> None:
        story = found.story
        self._id_hashes.append(hash(story.id))
        if self._overflow:
            self._spill(found)
            return
        metadata = 4 * len(msgspec.json.encode(story.metadata)) if story.metadata else 0
        texts = 2 * (len(story.title) + len(story.text))
        self._bytes += _BYTES_OF_AN_EMPTY_STORY + texts + metadata
        self._held[len(self._held)] = found
        if self._bytes > _HELD_BYTES:
            self._overflow = tempfile.TemporaryFile()  # noqa: SIM115
            # A long input needs all the memory there is, and these may be due last.
            for held in self._held.values():
                self._spill(held)
            self._held.clear()

    def _spill(self, found: Found) -> None:
        assert self._overflow
        try:
            size = self._overflow.write(pickle.dumps((_values(found.story), *found[1:])))
        except OSError as error:
            raise TemporaryFileError(tempfile.gettempdir(), error.strerror) from error
        self._offsets.append(self._offsets[-1] + size)

    def _take(self, number: int) -> Found:
        if not self._overflow:
            return self._held.pop(number)
        start, end = self._offsets[number : number + 2]
        self._overflow.seek(start)
        values, *place = pickle.loads(self._overflow.read(end - start))
        story = dict(zip(_FIELDS, values, strict=True))
        return Found(Story.restored(story, story["digest"]), *place)
