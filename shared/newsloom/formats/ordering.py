"""A file's stories in order of publication, without holding a large file in memory."""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from typing import IO

import msgspec

from newsloom.story import Story

# Beyond this many characters of text, stories wait on disk, and so are read twice.
_HELD_CHARACTERS = 100_000_000


class Backlog:
    """Stories by their row in a file. Ties keep the file's order, and undated ones their place."""

    def __init__(self) -> None:
        self._rows: dict[int, Story | tuple[int, int]] = {}
        self._dated: list[tuple[datetime, int]] = []
        self._characters = 0
        self._overflow: IO[bytes] | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, row: int, story: Story) -> None:
        if story.published:
            self._dated.append((story.published, row))
        self._characters += len(story.text)
        if self._characters <= _HELD_CHARACTERS:
            self._rows[row] = story
            return
        self._overflow = self._overflow or tempfile.TemporaryFile()  # noqa: SIM115
        self._rows[row] = self._overflow.tell(), self._overflow.write(msgspec.json.encode(story))

    def drain(self, *, by_date: bool) -> Iterator[Story]:
        dated = [row for _, row in sorted(self._dated)] if by_date else []
        moved = dict(zip(sorted(dated), dated, strict=True))
        try:
            for place in sorted(self._rows):
                yield self._take(moved.get(place, place))
        finally:
            if self._overflow:
                self._overflow.close()

    def _take(self, row: int) -> Story:
        held = self._rows.pop(row)
        if isinstance(held, Story):
            return held
        assert self._overflow
        self._overflow.seek(held[0])
        return msgspec.json.decode(self._overflow.read(held[1]), type=Story)
