"""What a user should know of how their files were read, beyond the refusals."""

import shlex
from collections import Counter

from newsloom.formats.fields import STORY_FIELDS, likely_field, plain_name
from newsloom.story import Story

_MOST_LAYOUTS = 100
_EXPECTED = {"published": "date", "title": "title", "source": "source"}


class Summary:
    def __init__(
        self, chosen: tuple[tuple[str, str], ...] = (), *, in_python: bool = False
    ) -> None:
        self._in_python = in_python
        self._chosen = dict(chosen)
        self._told: set[str] = set()
        # Those that different stories came with.
        self.shared_ids: set[str] = set()
        self._clear()

    def _clear(self) -> None:
        self._stories = 0
        self._missing: Counter[str] = Counter()
        # Each is the keys of a record, and the fields with the keys that they were taken from.
        self._layouts: dict[tuple[tuple[str, ...], tuple[tuple[str, str], ...]], None] = {}
        # For each kind of thing that was mended: the first case, and how many there were.
        self._examples: dict[str, str] = {}
        self._mended: Counter[str] = Counter()

    def layout(self, keys: tuple[str, ...], taken: dict[str, str]) -> None:
        if len(self._layouts) < _MOST_LAYOUTS:
            self._layouts[keys, tuple(taken.items())] = None

    def count(self, story: Story) -> None:
        self._stories += 1
        for field in _EXPECTED:
            if not getattr(story, field):
                self._missing[field] += 1

    def mended(self, kind: str, example: str) -> None:
        self._examples.setdefault(kind, example)
        self._mended[kind] += 1

    def renamed(self, given: str, new: str, place: str, other_place: str) -> None:
        self.shared_ids.add(given)
        self.mended(
            "id",
            f"{place}: another story ({other_place}) has the id {given[:100]!r}, "
            f"so this one is kept as {new[:109]!r}",
        )

    def take(self) -> list[str]:
        """The lines to show for what was read since the last call. A tidy file gives none."""
        lines = [line for line in self._column_lines() if line not in self._told]
        self._told.update(lines)
        if self._missing:
            counts = ((self._missing[field], noun) for field, noun in _EXPECTED.items())
            lacks = ", ".join(f"{count:,} had no {noun}" for count, noun in counts if count)
            lines.append(f"of {self._stories:,} read, {lacks}")
        lines += self._mended_lines()
        self._clear()
        return lines

    def doubts(self) -> list[str]:
        """Only the lines that tell of something that the user may not have meant."""
        return self._unused_lines() + self._mended_lines()

    def _mended_lines(self) -> list[str]:
        return [
            f"{example} (and {others:,} more like it)" if others else example
            for kind, example in self._examples.items()
            for others in [self._mended[kind] - 1]
        ]

    def _column_lines(self) -> list[str]:
        columns: dict[str, dict[str, None]] = {field: {} for field in STORY_FIELDS}
        for _, pairs in self._layouts:
            for field, key in pairs:
                columns[field][key] = None
        took = [
            f"{field} from {' or '.join(repr(key[:100]) for key in keys)}"
            for field, keys in columns.items()
            if any(plain_name(key) != field for key in keys)
        ]
        lines = [f"took {', '.join(took)}"] if took else []
        for field, name in self._chosen.items():
            if self._layouts and plain_name(name) not in map(plain_name, columns[field]):
                lines.append(f"--field {field}={name}: no story has such a column")
        return lines + self._unused_lines()

    def _unused_lines(self) -> list[str]:
        unused: dict[str, str] = {}
        for keys, pairs in self._layouts:
            taken = dict(pairs)
            for key in keys:
                likely = likely_field(key)
                if likely and likely not in taken and key not in taken.values():
                    unused.setdefault(likely, key[:100])
        return [
            f"the column {key!r} was not used; to use it, give {self._option(field, key)}"
            for field, key in unused.items()
        ]

    def _option(self, field: str, key: str) -> str:
        if self._in_python:
            return f"fields={ {field: key} }"
        return f"--field {field}={shlex.quote(key)}"
