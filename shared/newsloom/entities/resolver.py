"""From names as written to entities, by form, kind and description (Štajner 2.1)."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind, Name
from newsloom.arrays.compiled import Table
from newsloom.config import Config
from newsloom.entities.context import Describer, Description, similarity
from newsloom.entities.directory import Directory
from newsloom.entities.forms import form_key, plainer_form, short_forms
from newsloom.entities.store import Candidate

_REMEMBERED = 30_000


class _Reading(msgspec.Struct, frozen=True, gc=False):
    """What a name may mean, whatever the story."""

    # Unless the story fits one of the rivals.
    usual: Name
    rivals: tuple[tuple[Name, Description], ...] = ()
    # Whether a longer name in the story could decide what it means.
    may_be_short: bool = True


class Resolver:
    """`rarity` weighs English terms, by id, when a story is compared with a description."""

    def __init__(self, config: Config, rarity: NDArray[np.uint8]) -> None:
        self._rarity = rarity
        self._settings = config.entities
        self.directory = Directory(config.entities)
        self._describe = Describer(config, rarity)
        self._readings: dict[Kind | None, dict[str, _Reading]] = {k: {} for k in (*Kind, None)}

    def __call__(self, names: Sequence[Name], terms: Table) -> list[Name]:
        """What each of a story's most prominent names refers to; two may refer to the same."""
        resolved, every_name = [], "\n".join([name.text for name in names])
        for name in names[: self._settings.max_names]:
            text = name.text
            reading = self._readings[name.kind].get(text) or self._read(text, name.kind)
            if reading.may_be_short and (text.isupper() or every_name.count(text) > 1):
                reading = self._in_full(reading, names)
            resolved.append(self._choose(reading, terms) if reading.rivals else reading.usual)
        return resolved

    def lookup(self, text: str) -> Name | None:
        """The entity that a name usually means, with no story to go by."""
        usual = self._read(text, None).usual
        return usual if usual.entity else None

    def forms(self, text: str) -> tuple[str, ...]:
        """The name, then the other ways of writing what it usually means, in both languages.

        Those from a knowledge base are as `form_key` leaves them: in lower case but for short
        acronyms, in Simplified characters, and without stops or interpuncts.
        """
        forms = {form_key(text): text}
        if known := self.lookup(text):
            for form in self.directory.forms(known):
                forms.setdefault(form_key(form), form)
        return tuple(forms.values())

    def _in_full(self, short: _Reading, names: Sequence[Name]) -> _Reading:
        """A surname goes with its full name: its usual bearer's, else the most prominent."""
        usual, text = short.usual, short.usual.text
        longer = [name for name in names if text in name.text and name.text != text]
        if text.isupper():
            longer += [name for name in names if name.text[0] == text[0] and " " in name.text]
        readings = [
            self._read(name.text, name.kind)
            for name in longer
            if text in short_forms(name.text, name.kind)
        ]
        if not readings or not usual.entity:
            return readings[0] if readings else short
        for reading in readings:
            if reading.usual.entity == usual.entity:
                return reading
        # "Virginia" stays a place beside "Virginia Giuffre", or a surname that nobody knows.
        full = readings[0].usual
        is_surname = full.text.endswith(text) and (usual.kind == Kind.PERSON or full.entity)
        return readings[0] if is_surname else short

    def _choose(self, reading: _Reading, terms: Table) -> Name:
        best, least = reading.usual, self._settings.min_similarity
        for name, description in reading.rivals:
            if (fit := similarity(terms, self._rarity, *description)) > least:
                best, least = name, fit
        return best

    def _read(self, text: str, kind: Kind | None) -> _Reading:
        readings = self._readings[kind]
        if (reading := readings.get(text)) is None:
            if len(readings) >= _REMEMBERED:
                readings.clear()
            reading = readings[text] = self._read_anew(text, kind)
        return reading

    def _read_anew(self, text: str, kind: Kind | None) -> _Reading:
        candidates = self.directory.candidates(text)
        if not candidates and (plainer := plainer_form(text, kind)) != text:
            # 中国公司 is not China.
            candidates = [e for e in self.directory.candidates(plainer) if e.kind in (None, kind)]
        usual = Name(text, Kind.ORGANISATION if kind is None else kind)
        if not candidates or not (candidates := self._agreeing(candidates, text, kind)):
            return _Reading(usual)
        names = [_named(usual, candidate) for candidate in candidates]
        sure = [name for name, entry in zip(names, candidates, strict=True) if not entry.doubtful]
        if len(sure) == len(names) == 1:
            # Chinese keeps a famous surname for its bearer, and calls the family by given names.
            lone_word = text.isascii() and text.isalpha() and not text.isupper()
            return _Reading(sure[0], (), lone_word and not self.directory.is_alias(text))
        descriptions = (self._describe(candidate, text) for candidate in candidates)
        return _Reading(sure[0] if sure else usual, tuple(zip(names, descriptions, strict=True)))

    def _agreeing(
        self, candidates: list[Candidate], text: str, kind: Kind | None
    ) -> list[Candidate]:
        if kind is None or self.directory.is_alias(text):
            return candidates
        agreeing = [entry for entry in candidates if entry.kind in (None, kind)]
        if self._settings.strict_kinds:
            return agreeing
        # The kind found in a story is a guess, so it only decides between candidates. But the
        # segmenter knows the shipped names, and had its reasons to take "Jordan" for a person.
        lone_word = text.isascii() and text.istitle() and " " not in text
        overruled = any(not entry.doubtful for entry in agreeing) or (
            lone_word and not self.directory.own_ids(text)
        )
        return agreeing + [
            entry._replace(doubtful=entry.doubtful or overruled)
            for entry in candidates
            if entry.kind not in (None, kind, Kind.CONTENT)
        ]


def _named(name: Name, entity: Candidate) -> Name:
    kind = name.kind if entity.kind in (None, Kind.CONTENT) else entity.kind
    return Name(name.text, Kind(kind), entity.id, entity.label)
