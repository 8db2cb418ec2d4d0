"""The stories of several files in order of publication, without holding them all in memory."""

import math
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

import msgspec

from newsloom.formats.identity import Found

# Beyond about this much memory, stories wait on disk, and so are read twice.
_HELD_BYTES = 200_000_000
_BYTES_OF_AN_EMPTY_STORY = 800

_decode = msgspec.json.Decoder(Found).decode


class Backlog:
    """Ties keep the order in which they were added, and undated stories their place in a file."""

    def __init__(self, *, by_date: bool) -> None:
        self._by_date = by_date
        self._held: list[Found | None] = []
        self._bytes = 0
        self._overflow: IO[bytes] | None = None
        self._offsets = array("q")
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
        try:
            for place in array("q", sorted(range(len(self)), key=self._times.__getitem__)):
                yield self._take(self._order[place])
        finally:
            if self._overflow:
                self._overflow.close()

    def _keep(self, found: Found) -> None:
        story = found.story
        self._id_hashes.append(hash(story.id))
        if self._bytes <= _HELD_BYTES:
            metadata = 4 * len(msgspec.json.encode(story.metadata)) if story.metadata else 0
            texts = 2 * (len(story.title) + len(story.text))
            self._bytes += _BYTES_OF_AN_EMPTY_STORY + texts + metadata
            self._held.append(found)
            return
        self._overflow = self._overflow or tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets.append(self._overflow.tell())
        self._overflow.write(msgspec.json.encode(found) + b"\n")

    def _take(self, number: int) -> Found:
        if number < len(self._held):
            found, self._held[number] = self._held[number], None
            assert found
            return found
        assert self._overflow
        self._overflow.seek(self._offsets[number - len(self._held)])
        return _decode(self._overflow.readline())
