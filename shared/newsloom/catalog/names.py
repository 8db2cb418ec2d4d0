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
from newsloom.catalog.columns import Codes, Ids
from newsloom.catalog.records import EntityResult
from newsloom.entities.forms import form_key

_LISTED = (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION)
# In place of a kind: the name is a credit, or the story has another spelling of it.
_UNLISTED = 9
_FORMS = 5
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
    """Spellings and forms are numbered as they are met. Spelling 0 marks a withdrawn mention."""

    def __init__(self) -> None:
        # Even an empty catalog is read once, which describes spelling 0.
        self._revision, self._last_story = -1, 0
        self._spelling_codes, self._form_codes = Codes({f"{_UNLISTED}\t": 0}), Codes({"": 0})
        self._lines: list[str] = []
        self._forms: list[str] = []
        # Each form between spaces, a line each, to search in one pass; and where each line starts.
        self._searchable, self._starts = bytearray(), array("q")
        self._ids = array("q")
        # By spelling.
        self._kind, self._form, self._meaning, self._counts = np.zeros((4, 0), np.int64)
        # By mention.
        self._story, self._spelling = np.zeros((2, 0), np.int32)

    def refresh(self, database: sqlite3.Connection, revision: int) -> None:
        if revision == self._revision:
            return
        rows = database.execute(
            "SELECT number, names FROM stories LEFT JOIN story_names ON key = content"
            " WHERE revision > ?",
            (self._revision,),
        )
        numbers, sizes, spellings = array("i"), array("q"), array("i")
        for number, packed in rows:
            lines = _decode(packed) if packed else []
            numbers.append(number)
            sizes.append(len(lines))
            spellings.extend(map(self._spelling_codes.__getitem__, lines))
        self._describe_new_spellings()
        self._add_new_forms()
        if changed := [number for number in numbers if number <= self._last_story]:
            withdrawn = np.isin(self._story, changed, kind="table")
            np.subtract.at(self._counts, self._spelling[withdrawn], 1)
            self._spelling[withdrawn] = 0
        np.add.at(self._counts, np.array(spellings), 1)
        self._story = np.append(self._story, np.repeat(numbers, sizes))
        self._spelling = np.append(self._spelling, spellings)
        self._revision, self._last_story = revision, max([self._last_story, *numbers])

    def equal_to(self, forms: Iterable[str]) -> Ids:
        """The spellings whose text or label has one of these forms."""
        return self._having([self._form_codes.get(form, 0) for form in forms])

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
        if not len(spellings):
            return np.zeros(0, np.int64)
        wanted = np.zeros(len(self._lines), np.bool_)
        wanted[spellings] = True
        return self._story[np.flatnonzero(wanted.take(self._spelling))].astype(np.int64)

    def count(self, passing: NDArray[np.bool_], name: str, kind: Kind | None) -> tuple[Ids, Ids]:
        """The meanings that the passing stories name, and how many of the stories name each."""
        counts = np.bincount(self._spelling[passing.take(self._story)], minlength=len(self._lines))
        counts[self._kind == _UNLISTED] = 0
        totals = np.bincount(self._meaning, counts, len(self._forms)).astype(np.int64)
        wanted = totals > 0
        wanted[0] = False
        if name:
            found = self._meaning[self.containing(form_of(name), whole_words=False)]
            wanted &= np.bincount(found, minlength=len(wanted)) > 0
        if kind is not None:
            wanted &= self._main_kinds() == kind
        return np.flatnonzero(wanted), totals[wanted]

    def ids(self, meanings: Ids) -> Ids:
        """Numbers to break ties by, which are the same on every replica, as codes are not."""
        return np.array(self._ids)[meanings]

    def entity(self, meaning: int, story_count: int) -> EntityResult:
        codes = np.flatnonzero(self._meaning == meaning)
        codes = codes[(self._counts[codes] > 0) & (self._kind[codes] != _UNLISTED)]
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

    def _having(self, forms: Ids | list[int]) -> Ids:
        wanted = np.zeros(len(self._forms), np.bool_)
        wanted[forms] = True
        wanted[:1] = False
        found = np.flatnonzero(wanted[self._form] | wanted[self._meaning])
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
            np.append, known, np.array(columns).reshape(-1, len(known)).T
        )

    def _add_new_forms(self) -> None:
        for form in self._form_codes.since(len(self._forms)):
            self._forms.append(form)
            self._starts.append(len(self._searchable))
            self._searchable += (line := f" {form} \n".encode())
            self._ids.append(int.from_bytes(blake2b(line, digest_size=7).digest()))
