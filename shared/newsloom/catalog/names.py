"""The names that the model recognised in the stream, in memory: to list, and to learn forms from.

A spelling is a name as some story writes it, with its kind and its English label. A form is a text
or a label reduced to what all ways of writing it share.
"""

import re
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind, Name
from newsloom.catalog.columns import Codes, Columns
from newsloom.catalog.numbering import Ids, Mask, appended, grown, spans
from newsloom.catalog.records import EntityResult
from newsloom.entities.forms import form_key

_LISTED = (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION)
# In place of a kind: the name is a credit, or the story has another spelling of it.
_UNLISTED = 9
_FORMS = 5
_READ_AT_ONCE = 20_000
# The latest mentions are scanned, until there are this many and all are sorted again.
_MOST_UNSORTED = 400_000
# For more values than this, looking each element up in a table is quicker than comparing.
_FEW = 8
_decode = msgspec.msgpack.Decoder(list[str]).decode


class Spelling(NamedTuple):
    text: str
    label: str
    kind: int
    # The forms of the text, and of the label or else the text again.
    form: str
    meaning: str
    story_count: int


def form_of(name: str) -> str:
    return form_key(name).lower()


def names_of(database: sqlite3.Connection, story_id: str) -> Iterator[Name]:
    """A stored story's names, with their labels. One that is not listed has lost its kind."""
    query = "SELECT names FROM stories JOIN story_names ON key = content WHERE id = ?"
    for (packed,) in database.execute(query, (story_id,)):
        for line in _decode(packed):
            label, _, text = line[1:].partition("\t")
            yield Name(text, Kind(min(int(line[0]), Kind.CONTENT)), label=label)


def pack_names(names: Sequence[Name]) -> bytes:
    lines, seen = [], set()
    for name in names:
        shown = name.label or name.text
        listed = name.kind in _LISTED and not name.credit and shown not in seen
        seen.add(shown)
        label = name.label.replace("\t", " ")
        lines.append(f"{int(name.kind) if listed else _UNLISTED}{label}\t{name.text}")
    return msgspec.msgpack.encode(lines)


class Names:
    """Spellings and forms are numbered as they are met. A content is a version of a story."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._revision = -1
        self._spelling_codes, self._form_codes = Codes(), Codes({"": 0})
        self._lines: list[str] = []
        self._forms: list[str] = []
        # Each form between spaces, a line each, to search in one pass; and where each line starts.
        self._searchable, self._starts = bytearray(), array("q")
        self._ids: Ids = np.zeros(0, np.int64)
        # By spelling. It counts the stories that are not deleted.
        self._kind, self._form, self._meaning, self._counts = (
            np.zeros(0, np.int32) for _ in range(4)
        )
        # By content, as in `Columns.owners`: whether its mentions count, and where they end.
        self._counted: Mask = np.zeros(1, np.bool_)
        self._ends: Ids = np.zeros(1, np.int64)
        # By mention.
        self._content, self._spelling = np.zeros(0, np.int32), np.zeros(0, np.int32)
        # All but the latest mentions, each as its spelling above its content, in ascending order.
        self._sorted: Ids = np.zeros(0, np.int64)

    def refresh(self, database: sqlite3.Connection) -> None:
        """Catch up with the columns. It needs no transaction: contents are only ever erased."""
        columns = self._columns
        if columns.revision == self._revision:
            return
        for first in range(len(self._ends), len(columns.owners), _READ_AT_ONCE):
            self._read(database, first, min(first + _READ_AT_ONCE, len(columns.owners)))
        self._describe_new_spellings()
        self._add_new_forms()
        counted, before = columns.owners > 0, grown(self._counted, len(columns.owners))
        changed = np.flatnonzero(counted != before)
        sizes = self._ends[changed] - self._ends[changed - 1]
        mentions = spans(self._ends[changed - 1], sizes)
        signs = np.where(counted[changed], np.int32(1), np.int32(-1)).repeat(sizes)
        np.add.at(self._counts, self._spelling[mentions], signs)
        if len(self._spelling) - len(self._sorted) > _MOST_UNSORTED:
            self._sorted = np.sort(self._spelling.astype(np.int64) << 32 | self._content)
        self._counted, self._revision = counted, columns.revision

    def _read(self, database: sqlite3.Connection, first: int, end: int) -> None:
        base, sizes, spellings = self._columns.content_base, np.zeros(end - first, int), array("i")
        query = "SELECT key, names FROM story_names WHERE key >= ? AND key < ?"
        for key, packed in database.execute(query, (base + first, base + end)).fetchall():
            lines = _decode(packed) if packed[0] else []
            sizes[key - base - first] = len(lines)
            spellings.extend(map(self._spelling_codes.__getitem__, lines))
        self._ends = appended(self._ends, self._ends[-1] + sizes.cumsum())
        self._content = appended(self._content, np.arange(first, end).repeat(sizes))
        self._spelling = appended(self._spelling, spellings)

    def equal_to(self, forms: Iterable[str]) -> Ids:
        """The spellings whose text or label has one of these forms."""
        return self._having(np.array([self._form_codes.get(form, 0) for form in forms], int))

    def containing(self, form: str, *, whole_words: bool = True) -> Ids:
        """The spellings whose text or label holds this form."""
        sought = re.escape(form.encode())
        # A pattern that starts with a space would be tried at every word.
        pattern = b"%b(?<= %b) " % (sought, sought) if whole_words and form.isascii() else sought
        places = [hit.start() for hit in re.finditer(pattern, self._searchable)]
        return self._having(np.searchsorted(self._starts, places, "right") - 1)

    def describe(self, spellings: Ids) -> dict[int, Spelling]:
        """The commonest first, in an order that does not depend on when they were met."""
        described = {}
        for code in spellings.tolist():
            label, _, text = self._lines[code][1:].partition("\t")
            form, meaning = self._forms[self._form[code]], self._forms[self._meaning[code]]
            kind, count = self._kind.item(code), self._counts.item(code)
            described[code] = Spelling(text, label, kind, form, meaning, count)
        return dict(sorted(described.items(), key=lambda item: (-item[1].story_count, item[1])))

    def stories(self, spellings: Ids | list[int]) -> Ids:
        """The rows of those that have any of these spellings, some of them several times."""
        wanted, done = np.asarray(spellings, np.int64), len(self._sorted)
        starts, ends = (self._sorted.searchsorted(one << 32) for one in (wanted, wanted + 1))
        earlier = self._sorted[spans(starts, ends - starts)] & 0xFFFFFFFF
        latest = self._content[done:][_among(self._spelling[done:], wanted, len(self._lines))]
        rows: Ids = self._columns.owners[np.append(earlier, latest)]
        return rows[rows > 0]

    def count(self, passing: Mask, name: str, kind: Kind | None) -> tuple[Ids, Ids]:
        """The meanings that the passing stories name, and how many of the stories name each."""
        counts = self._count_spellings(passing.take(self._columns.owners) & self._counted)
        found = np.flatnonzero((counts > 0) & (self._kind != _UNLISTED))
        totals = np.bincount(self._meaning[found], counts[found], len(self._forms)).astype(int)
        wanted = totals > 0
        wanted[0] = False
        if name:
            named = self._meaning[self.containing(form_of(name), whole_words=False)]
            wanted &= np.bincount(named, minlength=len(wanted)) > 0
        if kind is not None:
            wanted &= self._main_kinds() == kind
        return np.flatnonzero(wanted), totals[wanted]

    def ids(self, meanings: Ids) -> Ids:
        """Numbers to break ties by, which are the same on every replica, as codes are not."""
        return self._ids[meanings]

    def entities(self, meanings: Ids, story_counts: Ids) -> list[EntityResult]:
        codes = np.flatnonzero(_among(self._meaning, meanings, len(self._forms)))
        codes = codes[(self._counts[codes] > 0) & (self._kind[codes] != _UNLISTED)]
        return [
            self._entity(codes[self._meaning[codes] == meaning], count)
            for meaning, count in zip(meanings, story_counts.tolist(), strict=True)
        ]

    def _count_spellings(self, contents: Mask) -> Ids:
        """Where most contents count, it is quicker to count the others."""
        most = 2 * np.count_nonzero(contents) > np.count_nonzero(self._counted)
        chosen = self._counted & ~contents if most else contents
        counts = np.zeros(len(self._lines), np.int64)
        if len(places := np.flatnonzero(chosen)):
            first, last = places[0], places[-1]
            ends = self._ends[first - 1 : last + 1]
            mentions = self._spelling[ends[0] : ends[-1]]
            if len(places) <= last - first:
                mentions = mentions[chosen.take(self._content[ends[0] : ends[-1]])]
            np.add.at(counts, mentions, 1)
        return self._counts - counts if most else counts

    def _entity(self, codes: Ids, story_count: int) -> EntityResult:
        kind = Kind(int(np.bincount(self._kind[codes], self._counts[codes]).argmax()))
        spellings = list(self.describe(codes).values())
        shown = next((one.label for one in spellings if one.label), spellings[0].text)
        forms = list(dict.fromkeys(one.text for one in spellings))[:_FORMS]
        return EntityResult(shown, kind.name.lower(), forms, story_count)

    def _main_kinds(self) -> Ids:
        by_kind = [
            np.bincount(self._meaning, self._counts * (self._kind == kind), len(self._forms))
            for kind in _LISTED
        ]
        return np.asarray(np.argmax(by_kind, axis=0))

    def _having(self, forms: Ids) -> Ids:
        forms, size = forms[forms > 0], len(self._forms)
        found = np.flatnonzero(_among(self._form, forms, size) | _among(self._meaning, forms, size))
        return found[self._counts[found] > 0]

    def _describe_new_spellings(self) -> None:
        lines, columns = self._spelling_codes.since(len(self._lines)), array("q")
        for line in lines:
            label, _, text = line[1:].partition("\t")
            form = self._form_codes[form_of(text)]
            meaning = self._form_codes[form_of(label)] if label and label != text else form
            columns.extend((int(line[0]), form, meaning, 0))
        self._lines += lines
        known = self._kind, self._form, self._meaning, self._counts
        self._kind, self._form, self._meaning, self._counts = map(
            appended, known, np.array(columns).reshape(-1, len(known)).T
        )

    def _add_new_forms(self) -> None:
        ids = array("q")
        for form in self._form_codes.since(len(self._forms)):
            self._forms.append(form)
            self._starts.append(len(self._searchable))
            self._searchable += (line := f" {form} \n".encode())
            ids.append(int.from_bytes(blake2b(line, digest_size=7).digest()))
        self._ids = appended(self._ids, ids)


def _among(codes: NDArray[np.int32], wanted: Ids, size: int) -> Mask:
    """As `np.isin`, for codes under `size`."""
    if len(wanted) <= _FEW:
        return np.isin(codes, wanted.astype(np.int32), kind="sort")
    table = np.zeros(size, np.bool_)
    table[wanted] = True
    return table.take(codes)
