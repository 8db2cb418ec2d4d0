"""From names as written to entities, by form, kind and description (Štajner 2.1), and by place."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language, Name
from newsloom.arrays.compiled import Table
from newsloom.config import Config
from newsloom.entities.composition import Composer, is_site
from newsloom.entities.context import Describer, Description, similarity
from newsloom.entities.directory import Directory
from newsloom.entities.forms import form_key, plainer_form, short_forms
from newsloom.entities.originals import find_originals
from newsloom.entities.people import person_in_english
from newsloom.entities.regions import Regions, is_out_of_reach
from newsloom.entities.store import WELL_KNOWN, Candidate
from newsloom.gloss.readings import CHINA, HONG_KONG, has_chinese
from newsloom.text.character_table import plain_text
from newsloom.text.segmented import Segmented

_REMEMBERED = 20_000


class _Reading(msgspec.Struct, frozen=True, gc=False):
    """What a name may mean, whatever the story."""

    # Unless the story points to one of the rivals.
    usual: Name
    entity: Candidate | None = None
    # Whether a longer name in the story could decide what it means.
    may_be_short: bool = True
    # All of its meanings, if it has a choice; then those that the story's places could decide
    # between, and those that its words could.
    rivals: tuple[Candidate, ...] = ()
    near_rivals: tuple[Candidate, ...] = ()
    described: tuple[tuple[Candidate, Description], ...] = ()


class _Readings(dict[str, _Reading]):
    """Those of one kind of name. Keeping them in order of use would cost more than it saves."""

    def __init__(self, read: Callable[[str], _Reading]) -> None:
        self._read = read

    def __missing__(self, text: str) -> _Reading:
        if len(self) >= _REMEMBERED:
            self.clear()
        return self.setdefault(text, self._read(text))


class Resolver:
    """`rarity` weighs English terms, by id, when a story is compared with a description."""

    def __init__(self, config: Config, rarity: NDArray[np.uint8]) -> None:
        self._rarity = rarity
        self._settings = config.entities
        self._max_characters = config.text.max_characters
        self.directory = Directory(config.entities)
        self.describer = Describer(config, rarity)
        self._readings = {kind: _Readings(partial(self._read, kind=kind)) for kind in (*Kind, None)}
        self._compose = lru_cache(_REMEMBERED)(Composer(self._surely))

    def __call__(
        self, names: Sequence[Name], terms: Table, story: Segmented | None = None
    ) -> list[Name]:
        """What each of a story's most prominent names refers to; two may refer to the same."""
        kept, readings, subjects = names[: self._settings.max_names], [], []
        every_name = "\n".join([name.text for name in names])
        for name in kept:
            reading = self._readings[name.kind][name.text]
            if reading.may_be_short and (name.text.isupper() or every_name.count(name.text) > 1):
                reading = self._in_full(reading, names)
            readings.append(reading)
            if reading.entity and not name.credit:
                subjects.append(reading.entity)
        regions, resolved = Regions(subjects, story), []
        for name, reading in zip(kept, readings, strict=True):
            meant = self._choose(reading, terms, regions) if reading.rivals else reading.usual
            resolved.append(replace(meant, credit=True) if name.credit else meant)
        if self.directory.has_builtin:
            if story and story.language == Language.CHINESE:
                resolved = self._in_english(resolved, story, regions)
            resolved = [name if name.entity else _located(name, regions) for name in resolved]
        return resolved

    def lookup(self, text: str) -> Name | None:
        """The entity that a name usually means, with no story to go by."""
        usual = self._readings[None][text].usual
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

    def _surely(self, form: str) -> Candidate | None:
        """Most pieces of a name are nothing, and are not worth remembering."""
        unknown = plainer_form(form, None) == form and not self.directory.may_have(form)
        return None if unknown else self._readings[None][form].entity

    def _in_full(self, short: _Reading, names: Sequence[Name]) -> _Reading:
        """A surname goes with its full name: its usual bearer's, else the most prominent."""
        usual, text = short.usual, short.usual.text
        longer = [name for name in names if text in name.text and name.text != text]
        if text.isupper():
            last_initial = f" {text[-1]}"
            longer += [name for name in names if last_initial in name.text]
        readings = [
            self._readings[name.kind][name.text]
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

    def _choose(self, reading: _Reading, terms: Table, regions: Regions) -> Name:
        usual = reading.usual
        best = regions.addressed(reading.rivals, usual.text)
        if not best and reading.near_rivals:
            best = regions.choose(reading.near_rivals, reading.entity)
        if not best:
            least = self._settings.min_similarity
            for rival, description in reading.described:
                if regions.rules_out(rival):
                    continue
                if (fit := similarity(terms, self._rarity, *description)) > least:
                    best, least = rival, fit
        return _named(usual, best) if best and best is not reading.entity else usual

    def _in_english(self, names: list[Name], story: Segmented, regions: Regions) -> list[Name]:
        text = f"{story.excerpt.title}\n{story.excerpt.text[: self._max_characters]}"
        originals = find_originals(text, names)
        for at, name in enumerate(names):
            if name.text in originals:
                names[at] = self._as_original(name, originals[name.text])
            elif not name.label:
                names[at] = self._translated(name, regions)
        return names

    def _as_original(self, name: Name, original: str) -> Name:
        """The story knows best which 盖茨 it means, but a body's usual name beats its initials."""
        given = self._readings[name.kind][original].entity
        if name.entity and (name.kind != Kind.PERSON or self.directory.own_ids(name.text)):
            return name
        if name.entity and form_key(original).split()[-1] in form_key(name.label) and not given:
            return name
        if given and given.kind in (None, name.kind):
            return _named(name, given)
        return Name(name.text, name.kind, "", original, (), name.credit)

    def _translated(self, name: Name, regions: Regions) -> Name:
        if not has_chinese(name.text):
            return replace(name, label=name.text)
        plain = plain_text(name.text)
        if name.kind == Kind.PERSON:
            english, base = person_in_english(plain, regions, is_byline=name.credit), None
        else:
            home = regions.home
            # A mainland story names Hong Kong when a mainland firm lists there.
            if (
                name.kind == Kind.ORGANISATION
                and regions.origin == CHINA
                and home in ("", HONG_KONG)
            ):
                home = CHINA
            english, base = self._compose(plain, name.kind, home)
        if base and base.label == english:
            return _named(name, base)
        known = self._readings[name.kind][english].entity if english else None
        # A surname or a syllable or two is too little to tell an entity by.
        if known and known.kind == name.kind and (" " in english or len(plain) > 3):
            return _named(name, known)
        inside = base and base.kind == name.kind == Kind.PLACE
        within = (base.label, *base.within) if base and inside else ()
        return replace(name, label=english, within=within)

    def _read(self, text: str, kind: Kind | None) -> _Reading:
        candidates = self.directory.candidates(text)
        if not candidates and (plainer := plainer_form(text, kind)) != text:
            # 中国公司 is not China.
            candidates = [e for e in self.directory.candidates(plainer) if e.kind in (None, kind)]
        usual = Name(text, Kind.ORGANISATION if kind is None else kind)
        if not candidates or not (candidates := self._agreeing(candidates, text, kind)):
            return _Reading(usual)
        sure = next((entry for entry in candidates if not entry.doubtful), None)
        if sure and len(candidates) == 1:
            # Chinese keeps a famous surname for its bearer, and calls the family by given names.
            lone_word = text.isascii() and text.isalpha() and not text.isupper()
            may_be_short = lone_word and not self.directory.is_alias(text)
            return _Reading(_named(usual, sure), sure, may_be_short)
        labels = {entry.label for entry in candidates}
        if sure:
            usual = _named(usual, sure)
        elif kind == Kind.PLACE == candidates[0].kind and len(labels) == 1:
            # Whichever 剑桥 is meant, it is Cambridge.
            usual = replace(usual, label=labels.pop())
        near = [entry for entry in candidates if not (sure and is_out_of_reach(entry, sure))]
        described = [entry for entry in near if _has_telling_description(entry)]
        return _Reading(
            usual,
            sure,
            rivals=tuple(candidates),
            near_rivals=tuple(near) if near != [sure] else (),
            described=tuple(
                (entry, self.describer(entry, text)) for entry in described if described != [sure]
            ),
        )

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
            # Any surname is also some town.
            and not (entry.kind == Kind.PLACE and entry.within and (overruled or _is_minor(entry)))
        ]


def _has_telling_description(entity: Candidate) -> bool:
    """Only where it is can speak for a town, or for one country's ministry."""
    return not entity.within or (bool(entity.description) and not _is_minor(entity))


def _is_minor(entity: Candidate) -> bool:
    return entity.kind == Kind.PLACE and entity.standing < WELL_KNOWN


def _located(name: Name, regions: Regions) -> Name:
    """A street or a building is taken to be where the story's other places are."""
    if name.kind == Kind.PLACE and not name.within and is_site(name.label or name.text):
        return replace(name, within=regions.locality)
    return name


def _named(name: Name, entity: Candidate) -> Name:
    kind = name.kind if entity.kind is None or entity.kind == Kind.CONTENT else entity.kind
    within = entity.within if kind == Kind.PLACE else ()
    return Name(name.text, kind, entity.id, entity.label, within, name.credit)
