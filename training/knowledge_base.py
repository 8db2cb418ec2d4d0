"""Build the shipped knowledge base: current names, then babel's places, then CC-CEDICT.

It reads no corpus. Run it as `python -m training.knowledge_base`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from babel import Locale

from newsloom.analysed import Kind
from newsloom.entities.facts import Fact, Says
from newsloom.entities.forms import form_key
from newsloom.entities.store import BUILTIN, write
from training.proper_nouns import ProperNoun, ordinary_words, proper_nouns

_LISTS = {"people": Kind.PERSON, "places": Kind.PLACE, "organisations": Kind.ORGANISATION}
_LOCALES = ("en", "zh_Hans", "zh_Hant", "zh_Hant_HK")
_MINOR = re.compile(r"(autonomous )?(county|district|town|banner|village|in |of )")
_NOT_PLACES = {"001", "EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}


@dataclass(eq=False)
class Entity:
    label: str
    kind: Kind
    description: str
    # Each form's key, and whether the form is doubtful.
    forms: dict[str, bool] = field(default_factory=dict)
    # Named in Chinese first. Its romanised name is shared by unrelated places and people.
    native: bool = False


class Builder:
    def __init__(self) -> None:
        self.entities: list[Entity] = []
        self._by_key: dict[str, list[Entity]] = defaultdict(list)

    def add_list(self, path: Path, kind: Kind) -> None:
        for line in path.read_text("utf-8").splitlines():
            if not line.startswith("#"):
                names, description = line.split(" | ")
                label, *forms = names.split("; ")
                entity = self._create(label, kind, description)
                for form in (label.split(" (")[0], *forms):
                    self._name(entity, form.removeprefix("?"), doubtful=form.startswith("?"))

    def add_place(self, forms: list[str], description: str) -> None:
        if "(" in forms[0]:
            return
        known = self._find(forms[0], Kind.PLACE) or self._find(forms[1], Kind.PLACE)
        entity = known[0] if known else self._create(forms[0], Kind.PLACE, description)
        for form in forms:
            if not self._by_key[form_key(form)]:
                self._name(entity, form)

    def add_dictionary(self, nouns: Iterable[ProperNoun]) -> None:
        settled = {key for key, entities in self._by_key.items() if entities}
        nouns = [noun for noun in nouns if form_key(noun.chinese) not in settled]
        for noun in sorted(nouns, key=_precedence):
            entity = self._same_as(noun)
            if not entity and noun.kind is not None and noun.english:
                entity = self._create(noun.english[0], noun.kind, noun.description)
                entity.native = _is_native(noun)
                for form in noun.english:
                    if form_key(form) not in settled:
                        self._name(entity, form, doubtful=_is_doubtful_english(form, noun, entity))
            if entity:
                self._name(entity, noun.chinese, doubtful=_is_doubtful_chinese(noun, entity))

    def facts(self) -> Iterator[Fact]:
        taken: set[str] = set()
        for entity in self.entities:
            id = entity.label.replace(" ", "_")
            if id in taken:
                id += f"_({max(entity.forms)})"
            if id in taken or not entity.forms:
                continue
            taken.add(id)
            yield id, Says.LABEL, entity.label.split(" (")[0]
            yield id, Says.KIND, entity.kind
            yield id, Says.DESCRIPTION, entity.description
            for key, doubtful in entity.forms.items():
                yield id, Says.DOUBTFUL_ALIAS if doubtful else Says.ALIAS, key

    def _same_as(self, noun: ProperNoun) -> Entity | None:
        if noun.refers_to and (referred := self._find(noun.refers_to, noun.kind)):
            return referred[0]
        for entity in self._find(noun.english[0], noun.kind) if noun.english else ():
            if entity.native and _is_native(noun):
                if any(key.startswith(noun.chinese) for key in entity.forms):
                    return entity
            elif _is_variant(noun, entity):
                return entity
        return None

    def _find(self, form: str, kind: Kind | None) -> list[Entity]:
        return [entity for entity in self._by_key[form_key(form)] if kind in (None, entity.kind)]

    def _create(self, label: str, kind: Kind, description: str) -> Entity:
        self.entities.append(Entity(label, kind, description))
        return self.entities[-1]

    def _name(self, entity: Entity, form: str, *, doubtful: bool = False) -> None:
        if (key := form_key(form)) not in entity.forms:
            entity.forms[key] = doubtful
            self._by_key[key].append(entity)


def _precedence(noun: ProperNoun) -> tuple[bool, bool, bool, int]:
    """What others attach to goes first, and so does the greater of two places with one name."""
    minor = noun.chinese.endswith(("县", "区", "镇", "乡", "自治州")) or _MINOR.match(
        noun.description
    )
    return noun.kind is None, bool(noun.refers_to), bool(minor), -len(noun.chinese)


def _is_variant(noun: ProperNoun, entity: Entity) -> bool:
    """Whether a sense that starts with one of an entity's English names means that entity."""
    if noun.english[0] != entity.label.split(" (")[0] and len(noun.chinese) < 5:
        return False  # Any country has a "Department of Justice".
    if noun.kind is None:
        # Not "China, Japan and Korea", nor a bare surname.
        return not noun.description and (entity.kind != Kind.PERSON or " " in noun.english[0])
    return True


def _is_native(noun: ProperNoun) -> bool:
    return noun.pinyin.startswith(form_key(noun.english[0]).replace(" ", "").lower())


def _is_doubtful_english(form: str, noun: ProperNoun, entity: Entity) -> bool:
    if form.istitle() and form.lower() in ordinary_words():
        return True  # The Who, Reading
    if entity.native and entity.kind == Kind.PLACE:
        return bool(_MINOR.match(entity.description))
    if entity.native and entity.kind == Kind.PERSON:
        return len(noun.chinese) < 3
    return (entity.kind == Kind.PERSON and " " not in form) or (form.isupper() and len(form) < 4)


def _is_doubtful_chinese(noun: ProperNoun, entity: Entity) -> bool:
    if entity.kind != Kind.PERSON:
        return noun.common
    # A name of two characters has many bearers.
    return noun.common or len(noun.chinese) < 3


def _babel_places() -> Iterator[tuple[list[str], str]]:
    """Countries and regions, then the cities that time zones are named after."""
    english, *chinese = map(Locale.parse, _LOCALES)
    for code, name in sorted(english.territories.items()):
        if code not in _NOT_PLACES:
            forms = [name.replace("&", "and"), *(locale.territories[code] for locale in chinese)]
            yield forms, "country" if code.isalpha() else "region"
    for zone in sorted(chinese[0].time_zones):
        cities = [locale.time_zones.get(zone, {}).get("city") for locale in chinese]
        if zone.count("/") == 1 and all(cities) and not zone.startswith(("Etc", "Antarctica")):
            region, city = zone.replace("_", " ").split("/")
            yield [english.time_zones.get(zone, {}).get("city", city), *cities], f"city {region}"


def main(corpora: Path | None = None) -> None:
    builder = Builder()
    for name, kind in _LISTS.items():
        builder.add_list(Path(__file__).with_name("current_names") / f"{name}.txt", kind)
    for forms, description in _babel_places():
        builder.add_place(forms, description)
    builder.add_dictionary(proper_nouns())
    entities, forms_count = write(BUILTIN, builder.facts(), ranked=True)
    print(f"{BUILTIN.name}: {entities:,} entities, {forms_count:,} forms")


if __name__ == "__main__":
    main()
