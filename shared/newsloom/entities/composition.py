"""The English of a Chinese place or organisation that is made of known parts: 武汉|大学."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from newsloom.analysed import Kind
from newsloom.entities.store import Candidate
from newsloom.gloss.readings import CHINA, HONG_KONG, JAPAN, KOREA, MACAU, TAIWAN, readings
from newsloom.gloss.romanisation import foreign_name, sounds_foreign

_WORDS = tomllib.loads(Path(__file__).with_name("name-words.toml").read_text("utf-8"))


def _section(name: str) -> dict[str, str]:
    return {form: english for english, forms in _WORDS[name].items() for form in forms.split()}


_NATIONAL, _ORGANISATIONS = _section("national"), _section("organisations")
_SITES, _AREAS, _INITIALS = _section("sites"), _section("areas"), _section("initials")
_OFFICES, _SUBJECTS = _section("offices"), _section("subjects")
_HEADS = {
    Kind.ORGANISATION: _SITES | _NATIONAL | _ORGANISATIONS,
    Kind.PLACE: _ORGANISATIONS | _SITES | _AREAS,
}
_MODIFIERS = _ORGANISATIONS | _SUBJECTS | {"和": "and", "及": "and", "与": "and"}
_ADJECTIVES: dict[str, str] = _WORDS["adjectives"]
_SITE_ENDINGS = (*_SITES, *(f" {english}" for english in _SITES.values()))
_DIVISIONS = tuple("区县乡镇村岛")
_PUBLIC = ("School", "Hospital", "University", "Precinct", "Station", "Prison")
_LEGAL_FORMS = ("股份有限公司", "有限责任公司", "有限公司", "公司", "股份")
# Endings that English leaves out.
_SILENT = re.compile(f"(..+?)(?:{'|'.join(_LEGAL_FORMS)}|(?:中文|新闻)?网|[省市州府町邦郡国]|地区)")
# 维若科技(上海)有限公司
_SEAT = re.compile(r"(?<=.)\([^()]{2,4}\)")
_MISSION = re.compile("(.+)驻(.+?)(大使馆|使馆|总?领事?馆)")
_READ_LOCALLY = (CHINA, TAIWAN, HONG_KONG, MACAU, JAPAN, KOREA)
_TOWN = 16
# Beyond this, a name is a description, and would not be translated word for word.
_LONGEST, _MOST_WORDS = 20, 5


class Composed(NamedTuple):
    english: str = ""
    # The known entity that the name begins with, if it has one.
    base: Candidate | None = None


def is_site(name: str) -> bool:
    """Whether a name, in English or in plain form, is that of a street or a building."""
    return name.endswith(_SITE_ENDINGS)


def is_generic(name: str) -> bool:
    """Whether any country has a body that is called this, in plain form."""
    return name in _NATIONAL


class Composer:
    """`known` gives what a form surely means. Names come in plain form."""

    def __init__(self, known: Callable[[str], Candidate | None]) -> None:
        self._known = known

    def __call__(self, name: str, kind: Kind, home: str) -> Composed:
        """`home` is the country that the story is set in, if that is clear."""
        name = _SEAT.sub("", name)
        if len(name) > _LONGEST:
            return Composed()
        if english := _NATIONAL.get(name) or _described(name, kind):
            return Composed(english[0].upper() + english[1:])
        if composed := self._mission(name) or self._after_known(name, kind):
            return composed
        if not (silent := _SILENT.fullmatch(name)):
            return Composed(self._after_unknown(name, kind, home))
        if base := self._known(silent[1]):
            return Composed(base.label, base) if base.kind in (kind, None) else Composed()
        english = self._after_unknown(silent[1], kind, home)
        if not english and name[-1] not in "网国":
            english = self._proper(silent[1], kind, home, "")
        return Composed(english)

    def _mission(self, name: str) -> Composed | None:
        if not (parts := _MISSION.fullmatch(name)):
            return None
        sender, host = self._country(parts[1]), self._country(parts[2])
        mission = "Consulate" if "领" in parts[3] else "Embassy"
        english = f"{_ADJECTIVES.get(sender, sender)} {mission} in {host}"
        return Composed(english if sender and host else "")

    def _country(self, name: str) -> str:
        return known.label if (known := self._known(name)) else _INITIALS.get(name, "")

    def _after_known(self, name: str, kind: Kind) -> Composed | None:
        for end in range(len(name) - 1, 1, -1):
            base = None if _is_ordinary(name[:end]) else self._known(name[:end])
            if base and (composed := self._after(base, name[end:], kind)):
                return composed
        if kind == Kind.ORGANISATION and (country := _INITIALS.get(name[0])):
            return Composed(f"{country} team") if name[1:] == "队" else _national(country, name[1:])
        return None

    def _after(self, base: Candidate, rest: str, kind: Kind) -> Composed | None:
        if base.kind not in (Kind.PLACE, Kind.ORGANISATION):
            return None
        # Two syllables that begin a firm's name are some small town's name too.
        foreign = base.within and base.within[-1] not in _READ_LOCALLY
        if kind != base.kind and foreign and base.standing < _TOWN:
            return None
        if kind == Kind.ORGANISATION and not base.within and rest in _NATIONAL:
            return _national(base.label, rest)
        if base.kind == Kind.PLACE and rest in _DIVISIONS:
            return Composed(base.label, base)
        if heads := _translated(re.sub("^(?:人民)?政府(?=.)", "", rest), _HEADS[kind]):
            return Composed(" ".join(dict.fromkeys(f"{base.label} {heads}".split())), base)
        # 美国联邦调查局 is the FBI, and 日本东京 is Tokyo.
        inner = self._known(rest) if base.kind == Kind.PLACE and len(rest) > 1 else None
        if inner and inner.kind == kind and (base.label in inner.within or not inner.within):
            return Composed(inner.label, inner)
        if described := _described(rest, kind):
            owner = base.label
            owner = owner if owner in _READ_LOCALLY else _ADJECTIVES.get(owner, owner)
            return Composed(f"{owner} {described}", base)
        # A mainland firm's registered name begins with its city.
        in_china = base.kind == Kind.PLACE and CHINA in (base.label, *base.within)
        if in_china and rest.endswith("公司") and (firm := self(rest, kind, CHINA)).english:
            return firm if firm.base else Composed(f"{base.label} {firm.english}")
        return None

    def _after_unknown(self, name: str, kind: Kind, home: str) -> str:
        # A division's proper part may itself end in a word such as 山.
        ends = range(2, len(name))
        for end in reversed(ends) if name[-1] in _DIVISIONS else ends:
            heads = _translated(name[end:], _HEADS[kind])
            if heads and (proper := self._proper(name[:end], kind, home, heads)):
                return f"{proper} {heads}"
        # With no word to say what it is, a Chinese name is as often translated as spelt out.
        if kind == Kind.PLACE and (home == JAPAN or (sounds_foreign(name) and len(name) > 2)):
            return self._proper(name, kind, home, "")
        return ""

    def _proper(self, name: str, kind: Kind, home: str, heads: str) -> str:
        """The proper part of a name is read by its sound."""
        # A firm of Taiwan or Hong Kong has an English name of its own choosing.
        private = kind == Kind.ORGANISATION and not heads.endswith(_PUBLIC)
        if _is_ordinary(name) or (private and home != CHINA):
            return ""
        if home == JAPAN and (japanese := readings().place(name, home)):
            return japanese
        if sounds_foreign(name) and (len(name) > 2 or home not in _READ_LOCALLY):
            # A few syllables sound like some person's name, whatever they stand for.
            word = foreign_name(name)
            known = self._known(word) if word else None
            return word if len(name) > 4 or (known and known.kind == kind) else ""
        if home in _READ_LOCALLY and len(name) <= (3 if kind == Kind.PLACE else 2):
            return readings().place(name, home)
        return ""


def _is_ordinary(word: str) -> bool:
    """Such a word is translated, and not spelt out: 艺术 in 艺术公园."""
    return word in _MODIFIERS or word in readings().column("ordinary words")


def _national(country: str, body: str) -> Composed | None:
    english = _NATIONAL.get(body)
    return Composed(f"{_ADJECTIVES.get(country, country)} {english}") if english else None


def _described(name: str, kind: Kind) -> str:
    """A name of ordinary words alone, word for word: 消费者|保护|委员会."""
    for end in range(1, len(name)):
        head = _HEADS[kind].get(name[end:]) or _OFFICES.get(name[end:])
        if head and (subject := _translated(name[:end], _MODIFIERS)):
            return f"Ministry of {subject}" if head == "Ministry" else f"{subject} {head}"
    return ""


def _translated(text: str, words: dict[str, str]) -> str:
    """The English of a few of these words, if they make up the whole text."""
    found: list[str] = []
    while text and len(found) < _MOST_WORDS:
        word = next((text[:end] for end in range(len(text), 0, -1) if text[:end] in words), "")
        if not word:
            break
        found += words[word].split()
        text = text[len(word) :]
    return " ".join(dict.fromkeys(found)) if not text or text in _LEGAL_FORMS else ""
