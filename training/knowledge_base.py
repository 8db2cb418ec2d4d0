"""Build the shipped knowledge base.

The sources come in order of trust: the lists of current names, countries, the gazetteer,
CC-CEDICT, the labelled names of `dense/train`, and Wikipedia's titles.
"""

import re
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from math import log2
from pathlib import Path

from babel import Locale

from newsloom.analysed import Kind
from newsloom.entities.composition import is_generic
from newsloom.entities.facts import Fact, Says
from newsloom.entities.forms import form_key
from newsloom.entities.regions import jurisdiction
from newsloom.entities.store import BUILTIN, WELL_KNOWN, write
from newsloom.gloss.readings import has_chinese, unaccented
from newsloom.story import Story
from training.corpora import Split
from training.gazetteer import Place, country_populations, provinces_and_towns
from training.name_pairs import Labelled, english_names, labelled_stories, titles
from training.proper_nouns import ProperNoun, ordinary_chinese, ordinary_words, proper_nouns
from training.readings import OUTLET_HOMES

_LISTS = {"people": Kind.PERSON, "places": Kind.PLACE, "organisations": Kind.ORGANISATION}
_LOCALES = ("en", "zh_Hans", "zh_Hant", "zh_Hant_HK")
_MINOR = re.compile(r"(autonomous )?(county|district|town|banner|village|in |of )")
_NOT_PLACES = {"001", "EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
_DIVISION = re.compile("(..+?)(?:[省市县州府区邦]|自治区)")
_LOCAL_BODY = re.compile(".{1,3}[部局署处院府厅]")
# Standings, which are on the scale of the binary logarithm of a population.
_LISTED, _IN_DICTIONARY, _SITE, _CAPITAL_BONUS = 24, 17, 14, 3
# A place needs this lead over its namesakes to be meant where a story gives no hint.
_CLEAR_LEAD = 2
# A smaller town is meant only where a story points to it: its namesakes may not be listed.
_SMALL_TOWN = 15_000


@dataclass(eq=False)
class Entity:
    label: str
    kind: Kind | None
    # None for the many names that come from a table. The lexicon is not given those.
    description: str | None = None
    standing: int = 0
    # The place that it lies in or belongs to.
    parent: "Entity | None" = None
    # Each form's key, and whether the form is doubtful.
    forms: dict[str, bool] = field(default_factory=dict)
    # Named in Chinese first. Its romanised name is shared by unrelated places and people.
    native: bool = False

    @property
    def name(self) -> str:
        return self.label.split(" (")[0]

    @property
    def ancestors(self) -> list["Entity"]:
        return [self.parent, *self.parent.ancestors] if self.parent else []

    def lies_in(self, other: "Entity") -> bool:
        return other is self or other in self.ancestors


class Builder:
    def __init__(self) -> None:
        self.entities: list[Entity] = []
        self._by_key: dict[str, list[Entity]] = defaultdict(list)
        self._countries: dict[str, Entity] = {}
        self._homes: dict[Entity, str] = {}

    def add_list(self, path: Path, kind: Kind) -> None:
        home = ""
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("@"):
                home = line[1:].strip()
            elif not line.startswith("#"):
                names, _, description = line.partition(" | ")
                label, *forms = names.split("; ")
                entity = self._create(Entity(label, kind, description, _LISTED))
                self._homes[entity] = home
                for form in (*forms, entity.name):
                    self._name(entity, form.removeprefix("?"), doubtful=form.startswith("?"))

    def add_territories(self) -> None:
        """Countries and continents, as the mainland, Taiwan and Hong Kong write them."""
        english, *chinese = map(Locale.parse, _LOCALES)
        populations = country_populations()
        for code, name in sorted(english.territories.items()):
            if code not in _NOT_PLACES:
                name = name.replace("&", "and").split(" (")[0].split(" SAR")[0]
                forms = [name, *(locale.territories[code] for locale in chinese)]
                known = self._find(forms[1], Kind.PLACE) or self._find(name, Kind.PLACE)
                standing = max(_standing(populations.get(code, 0)), _LISTED - 2)
                entity = known[0] if known else self._create(Entity(name, Kind.PLACE, "", standing))
                self._countries[code] = entity
                self._add_new_forms(entity, forms)
        self._settle_homes()

    def add_gazetteer(self, provinces: list[Place], towns: list[Place]) -> None:
        regions = {
            (place.country, place.name): self._add_place(place, self._countries[place.country])
            for place in provinces
        }
        self._settle_homes()
        for town in towns:
            country = self._countries[town.country]
            self._add_place(town, regions.get((town.country, town.province), country))
        self._settle_homes()
        if self._homes:
            raise ValueError(f"there is no place called {min(self._homes.values())}")
        for english, *chinese in _time_zone_cities():
            if known := self._find(english, Kind.PLACE):
                self._add_new_forms(max(known, key=lambda entity: entity.standing), chinese)

    def add_dictionary(self, nouns: Iterable[ProperNoun]) -> None:
        listed = [entity for entity in self.entities if entity.standing == _LISTED]
        settled = {key for entity in listed for key in entity.forms}
        nouns = [noun for noun in nouns if form_key(noun.chinese) not in settled]
        nouns = [noun for noun in nouns if not is_generic(noun.chinese)]
        for noun in sorted(nouns, key=_precedence):
            region = self._region(noun.description) if noun.kind == Kind.PLACE else None
            entity = self._same_place(noun, region) or self._same_as(noun)
            if not entity and noun.kind is not None and noun.english:
                entity = self._create(Entity(unaccented(noun.english[0]), noun.kind, parent=region))
                if entity.kind == Kind.PERSON and " " in entity.label:
                    self._name(entity, entity.label)
                entity.native, entity.description = _is_native(noun), noun.description
                entity.standing = _IN_DICTIONARY * (noun.kind == Kind.PLACE)
                for form in noun.english:
                    if form_key(form) not in settled:
                        self._name(entity, form, doubtful=_is_doubtful_english(form, noun, entity))
            if entity:
                entity.description = entity.description or noun.description
                self._name(entity, noun.chinese, doubtful=_is_doubtful_chinese(noun, entity))

    def add_labelled(self, stories: Iterable[tuple[Story, list[Labelled]]]) -> None:
        readings: dict[str, Counter[tuple[Kind, str]]] = defaultdict(Counter)
        homes: dict[str, set[Entity]] = defaultdict(set)
        for story, names in stories:
            around = self._jurisdictions(story, names)
            for text, kind, english in names:
                if has_chinese(text) and len(text) > 1:
                    readings[form_key(text)][kind, english] += 1
                    homes[form_key(text)] |= around
        for key, counts in readings.items():
            (kind, english), _ = counts.most_common(1)[0]
            home = homes[key].pop() if len(homes[key]) == 1 else None
            if kind == Kind.PERSON and " " not in english:
                continue  # A surname is no entity, and is left to the table of readings.
            generic = _LOCAL_BODY.fullmatch(key) or key in ordinary_chinese() or is_generic(key)
            if kind == Kind.ORGANISATION and generic:
                # Many governments have a 衛生局, and each has its own English for it.
                if home and all(entity.parent is not home for entity in self._by_key[key]):
                    self._add_pair(key, english, kind, home, doubtful=True)
            elif not self._is_sure(key, kind):
                self._add_pair(key, english, kind, home if kind == Kind.PLACE else None)
            elif kind == Kind.PLACE and (dated := self._only_in_dictionary(key, home)):
                # The news writes Beimen, where the dictionary has Peimen.
                dated.label = _without_division(english)
                self._name(dated, dated.label)
            elif kind == Kind.PLACE and home and self._lacks_namesake(key, home):
                self._add_pair(key, english, kind, home, doubtful=True)

    def add_titles(self, pairs: Iterable[tuple[str, str]]) -> None:
        for chinese, english in pairs:
            taken = self._by_key[form_key(chinese)] or is_generic(form_key(chinese))
            if not taken and english.lower() not in ordinary_words():
                self._add_pair(chinese, english, Kind.PERSON if "·" in chinese else None, None)

    def add_bare_forms(self) -> None:
        """朝阳 may be 朝阳区, where a story points to it."""
        for entity in self.entities:
            for key in list(entity.forms) if entity.kind == Kind.PLACE else ():
                if bare := _DIVISION.fullmatch(key):
                    from_gazetteer = entity.description is None and not self._by_key[bare[1]]
                    from_gazetteer &= bare[1] not in ordinary_chinese()
                    self._name(entity, bare[1], doubtful=not from_gazetteer)

    def doubt_namesakes(self) -> None:
        """A form that several places share is sure only for one that is far better known."""
        for key in list(self._by_key):
            places = [entity for entity in self._find(key, Kind.PLACE) if not entity.forms[key]]
            places.sort(key=lambda entity: -entity.standing)
            for rank, place in enumerate(places if len(places) > 1 else ()):
                leads = place.standing - places[1].standing >= _CLEAR_LEAD and not rank
                place.forms[key] = not leads and place.standing < _LISTED - 2

    def facts(self) -> Iterator[Fact]:
        taken: set[str] = set()
        for entity in sorted(self.entities, key=lambda entity: -min(entity.standing, _LISTED)):
            within = [place.name for place in entity.ancestors]
            bare = entity.label.replace(" ", "_")
            qualifiers = (*within[:1], max(entity.forms, default=""))
            ids = (bare, *(f"{bare}_({word.replace(' ', '_')})" for word in qualifiers))
            if not entity.forms or not (id := next((id for id in ids if id not in taken), "")):
                continue
            taken.add(id)
            yield id, Says.LABEL, entity.name
            yield id, Says.WITHIN, "\n".join(within)
            yield id, Says.STANDING, entity.standing
            if entity.kind is not None:
                yield id, Says.KIND, entity.kind
            if entity.description is not None:
                yield id, Says.DESCRIPTION, entity.description
            for key, doubtful in entity.forms.items():
                yield id, Says.DOUBTFUL_ALIAS if doubtful else Says.ALIAS, key

    def _settle_homes(self) -> None:
        """Give the listed entities their places, as far as those are known by now."""
        for entity, home in list(self._homes.items()):
            found = self._find(home.split(" (")[0], Kind.PLACE)
            found = [place for place in found if place.label == home]
            if found or not home:
                entity.parent = max(found, key=lambda place: place.standing, default=None)
                del self._homes[entity]

    def _add_place(self, place: Place, parent: Entity) -> Entity:
        """A city is one entity with the province that is named after it."""
        country = self._countries[place.country]
        standing = min(_standing(place.population) + _CAPITAL_BONUS * place.is_capital, _LISTED - 1)
        known = self._find(place.name, Kind.PLACE)
        for entity in sorted(known, key=lambda e: (e is not parent, e.name != place.name)):
            listed = entity.standing == _LISTED
            if parent in (entity, entity.parent) or (listed and entity.lies_in(parent)):
                break
            # A list may put a city straight under its country.
            if listed and entity.parent is country and place.population > 500_000:
                break
        else:
            entity = self._create(Entity(place.name, Kind.PLACE, None, standing, parent))
            ordinary = place.name.lower() in ordinary_words() and place.population < 300_000
            obscure = place.population < _SMALL_TOWN or len(place.name) < 3
            self._name(entity, place.name, doubtful=ordinary or obscure)
        entity.standing = max(entity.standing, standing)
        for form in place.english:
            if not self._by_key[form_key(form)]:
                self._name(entity, form)
                entity.label = form if entity.label.startswith(f"{form} de") else entity.label
        for form in place.chinese:
            self._name(entity, form, doubtful=form_key(form) in ordinary_chinese())
        return entity

    def _add_pair(
        self,
        chinese: str,
        english: str,
        kind: Kind | None,
        home: Entity | None,
        *,
        doubtful: bool = False,
    ) -> None:
        bare = _without_division(english)
        known = self._find(english, kind) or self._find(bare, Kind.PLACE) * (kind == Kind.PLACE)
        if home:
            known = [e for e in known if e.lies_in(home) or e.standing >= WELL_KNOWN]
        if doubtful:
            known = [entity for entity in known if entity.parent is home]
        elif kind != Kind.PLACE:
            known = [entity for entity in known if not entity.forms[form_key(english)]]
        if known:
            entity = max(known, key=lambda entity: entity.standing)
        else:
            standing = _SITE if kind == Kind.PLACE else 0
            entity = self._create(Entity(english, kind, None, standing, home))
            # English alone cannot tell whose "Health Bureau" or "North District" is meant.
            plain = all(word.lower() in ordinary_words() for word in english.split())
            self._name(entity, english, doubtful=doubtful or plain or len(english) < 4)
        self._name(entity, chinese, doubtful=doubtful)
        entity.forms[form_key(chinese)] &= doubtful

    def _jurisdictions(self, story: Story, names: list[Labelled]) -> set[Entity]:
        """Those of the story's places, or else its outlet's."""
        places = [self._find(name.text, Kind.PLACE) for name in names if name.kind == Kind.PLACE]
        best = (max(found, key=lambda place: place.standing) for found in places if found)
        labels = {jurisdiction([p.name for p in (place, *place.ancestors)]) for place in best}
        labels = labels or {OUTLET_HOMES.get(story.source, "")}
        return {country for country in self._countries.values() if country.name in labels}

    def _only_in_dictionary(self, key: str, home: Entity | None) -> Entity | None:
        places = self._find(key, Kind.PLACE)
        dated = len(places) == 1 and places[0].standing == _IN_DICTIONARY and places[0].description
        return places[0] if dated and home and places[0].lies_in(home) else None

    def _lacks_namesake(self, key: str, home: Entity) -> bool:
        """西貢 is Saigon, but Hong Kong has one too."""
        places = self._find(key, Kind.PLACE)
        is_local = home.name in OUTLET_HOMES.values()
        return is_local and all(place.parent and not place.lies_in(home) for place in places)

    def _is_sure(self, key: str, kind: Kind) -> bool:
        return any(not entity.forms[key] for entity in self._find(key, kind))

    def _region(self, description: str) -> Entity | None:
        """The smallest place that a description names, within the last, and so largest, one."""
        region = None
        words = description.split()
        for end in range(len(words), 0, -1):
            for name in (" ".join(words[start:end]) for start in range(max(0, end - 3), end)):
                found = self._find(name, Kind.PLACE) if name[0].isupper() else []
                found = [
                    e for e in found if (e.lies_in(region) if region else e.standing >= WELL_KNOWN)
                ]
                if found and name.lower() not in ("central", "north", "south", "east", "west"):
                    region = max(found, key=lambda entity: entity.standing)
                    break
        # A river or a sea may be described by several countries, and lies in none of them.
        named = [c for c in self._countries.values() if f" {c.name} " in f" {description} "]
        if not region or len(named) > 1:
            return None
        return region if [region, *region.ancestors][-1] in self._countries.values() else None

    def _same_place(self, noun: ProperNoun, region: Entity | None) -> Entity | None:
        if noun.kind not in (None, Kind.PLACE) or not noun.english:
            return None
        by_chinese = self._find(noun.chinese, Kind.PLACE)
        by_english = [e for form in noun.english for e in self._find(form, Kind.PLACE)]
        if region:
            # The dictionary may know the prefecture, where the gazetteer has the province.
            area = region.ancestors[-2] if len(region.ancestors) > 1 else region
            found = [entity for entity in by_chinese + by_english if entity.lies_in(area)]
            return found[0] if found else None
        if by_chinese or _is_native(noun) or noun.kind is None:
            return next((entity for entity in by_chinese if entity in by_english), None)
        return max(by_english, key=lambda entity: entity.standing, default=None)

    def _same_as(self, noun: ProperNoun) -> Entity | None:
        if noun.refers_to and (referred := self._find(noun.refers_to, noun.kind)):
            return referred[0]
        for entity in self._find(noun.english[0], noun.kind) if noun.english else ():
            if _is_native(noun) and (entity.native or entity.kind == Kind.PLACE):
                if any(key.startswith(noun.chinese) for key in entity.forms):
                    return entity
            elif _is_variant(noun, entity):
                return entity
        return None

    def _find(self, form: str, kind: Kind | None) -> list[Entity]:
        return [entity for entity in self._by_key[form_key(form)] if kind in (None, entity.kind)]

    def _create(self, entity: Entity) -> Entity:
        entity.label = _as_in_news(entity.label, entity.kind)
        self.entities.append(entity)
        return entity

    def _add_new_forms(self, entity: Entity, forms: list[str]) -> None:
        for form in forms:
            if not self._by_key[form_key(form)]:
                self._name(entity, form)

    def _name(self, entity: Entity, form: str, *, doubtful: bool = False) -> None:
        if (key := form_key(form)) not in entity.forms:
            entity.forms[key] = doubtful
            self._by_key[key].append(entity)


def _as_in_news(label: str, kind: Kind | None) -> str:
    """The dictionary writes FUKUDA Yasuo, and PRC Ministry of Justice."""
    if kind == Kind.PERSON and (japanese := re.fullmatch(r"([A-Z]{3,}) ([A-Z][a-z]+)", label)):
        return f"{japanese[2]} {japanese[1].title()}"
    return re.sub("^United States ", "US ", label).removeprefix("PRC ")


def _without_division(name: str) -> str:
    return re.sub(r" (?:City|County|District|Prefecture|Province|Oblast|Township)$", "", name)


def _standing(population: int) -> int:
    return round(log2(population + 1))


def _precedence(noun: ProperNoun) -> tuple[bool, bool, bool, int]:
    """What others attach to goes first, and so does the greater of two places with one name."""
    minor = noun.chinese.endswith(("县", "区", "镇", "乡", "自治州")) or _MINOR.match(
        noun.description
    )
    return noun.kind is None, bool(noun.refers_to), bool(minor), -len(noun.chinese)


def _is_variant(noun: ProperNoun, entity: Entity) -> bool:
    """Whether a sense that starts with one of an entity's English names means that entity."""
    if entity.kind == Kind.PLACE and entity.description is None and entity.standing < WELL_KNOWN:
        return False  # Any word is the name of some town.
    if noun.english[0] != entity.name and len(noun.chinese) < 5:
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
        return bool(_MINOR.match(noun.description))
    if entity.native and entity.kind == Kind.PERSON:
        return len(noun.chinese) < 3
    return (entity.kind == Kind.PERSON and " " not in form) or (form.isupper() and len(form) < 4)


def _is_doubtful_chinese(noun: ProperNoun, entity: Entity) -> bool:
    if entity.kind != Kind.PERSON:
        return noun.common
    # A name of two characters has many bearers.
    return noun.common or len(noun.chinese) < 3


def _time_zone_cities() -> Iterator[list[str]]:
    """Each in English, then as the mainland, Taiwan and Hong Kong write it."""
    english, *chinese = map(Locale.parse, _LOCALES)
    for zone in sorted(chinese[0].time_zones):
        cities = [locale.time_zones.get(zone, {}).get("city") for locale in chinese]
        if zone.count("/") == 1 and all(cities) and not zone.startswith(("Etc", "Antarctica")):
            city = zone.replace("_", " ").split("/")[1]
            yield [english.time_zones.get(zone, {}).get("city", city), *cities]


def main(corpora: Path) -> None:
    builder = Builder()
    for name, kind in _LISTS.items():
        builder.add_list(Path(__file__).with_name("current_names") / f"{name}.txt", kind)
    builder.add_territories()
    builder.add_gazetteer(*provinces_and_towns(english_names(corpora)))
    builder.add_dictionary(proper_nouns())
    builder.add_labelled(labelled_stories(Split(corpora, "dense", "train")))
    builder.add_titles(titles(corpora))
    builder.add_bare_forms()
    builder.doubt_namesakes()
    entities, forms = write(BUILTIN, builder.facts(), ranked=True)
    with closing(sqlite3.connect(BUILTIN)) as db:
        db.execute("VACUUM")
    print(f"{BUILTIN.name}: {entities:,} entities, {forms:,} forms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
