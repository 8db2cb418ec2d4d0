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
# Endings that English leaves out.
_SILENT = re.compile(
    "(..+?)(?:股份有限公司|中文网|有限公司|公司|股份|[省市州府町邦郡国]|地区|首都)"
)
_MISSION = re.compile("(.+)驻(.+?)(大使馆|使馆|总?领事?馆)")
_READ_LOCALLY = (CHINA, TAIWAN, HONG_KONG, MACAU, JAPAN, KOREA)
# Beyond this, a name is a description, and would not be translated word for word.
_LONGEST = 16


class Composed(NamedTuple):
    english: str = ""
    # The known entity that the name begins with, if it has one.
    base: Candidate | None = None


def is_site(name: str) -> bool:
    """Whether a name, in English or in plain form, is that of a street or a building."""
    return name.endswith(_SITE_ENDINGS)


class Composer:
    """`known` gives what a form surely means. Names come in plain form."""

    def __init__(self, known: Callable[[str], Candidate | None]) -> None:
        self._known = known

    def __call__(self, name: str, kind: Kind, home: str) -> Composed:
        """`home` is the country that the story is set in, if that is clear."""
        if len(name) > _LONGEST:
            return Composed()
        if name in _NATIONAL:
            return Composed(_NATIONAL[name][0].upper() + _NATIONAL[name][1:])
        if composed := self._mission(name) or self._after_known(name, kind):
            return composed
        if described := _described(name, kind):
            return Composed(described)
        if (silent := _SILENT.fullmatch(name)) and (base := self._known(silent[1])):
            return Composed(base.label, base) if base.kind in (kind, None) else Composed()
        bare = silent[1] if silent else name
        return Composed(self._after_unknown(bare, kind, home, is_proper=bool(silent)))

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
        for end in range(len(name) - 1, 0, -1):
            start, rest = name[:end], name[end:]
            base = self._known(start) if end > 1 else None
            if not (label := base.label if base else _INITIALS.get(start)):
                continue
            if kind == Kind.ORGANISATION and rest in _NATIONAL and not (base and base.within):
                return Composed(f"{_ADJECTIVES.get(label, label)} {_NATIONAL[rest]}")
            if not base or base.kind == Kind.PERSON:
                continue
            if rest in _AREAS and base.kind == Kind.PLACE and rest in "区县乡镇村岛":
                return Composed(label, base)
            if heads := _heads(rest, _HEADS[kind]):
                return Composed(f"{label} {heads}", base)
            # 美国联邦调查局 is the FBI, and 日本东京 is Tokyo.
            inner = self._known(rest) if base.kind == Kind.PLACE and len(rest) > 1 else None
            if inner and inner.kind == kind and (label in inner.within or not inner.within):
                return Composed(inner.label, inner)
            if described := _described(rest, kind):
                return Composed(f"{_ADJECTIVES.get(label, label)} {described}", base)
        return None

    def _after_unknown(self, name: str, kind: Kind, home: str, *, is_proper: bool) -> str:
        """The proper part is read by its sound."""
        # A place's proper part may itself end in a word such as 山.
        ends = range(len(name) - 1, 1, -1) if name[-1] in "县区乡镇村" else range(2, len(name))
        for end in (*ends, len(name)):
            heads = _heads(name[end:], _HEADS[kind])
            if heads or (end == len(name) and (is_proper or kind == Kind.PLACE)):
                proper = self._proper(name[:end], kind, home)
                # A firm of Taiwan or Hong Kong has an English name of its own choosing.
                if kind == Kind.ORGANISATION and home != CHINA and not _is_public(heads):
                    proper = ""
                if proper:
                    return f"{proper} {heads}".strip()
        return ""

    def _proper(self, name: str, kind: Kind, home: str) -> str:
        if name in readings().column("ordinary words") and kind == Kind.PLACE:
            return ""  # 艺术公园 is translated, and not spelt out.
        if home == JAPAN and (japanese := readings().place(name, home)):
            return japanese
        if sounds_foreign(name) and (len(name) > 2 or home not in _READ_LOCALLY):
            return foreign_name(name)
        if home in _READ_LOCALLY and len(name) <= (3 if kind == Kind.PLACE else 2):
            return readings().place(name, home)
        return ""


def _is_public(heads: str) -> bool:
    return heads.endswith(("School", "Hospital", "University", "Precinct", "Station", "Prison"))


def _described(name: str, kind: Kind) -> str:
    """A name of ordinary words alone, word for word: 消费者|保护|委员会."""
    for end in range(2, len(name)):
        if head := _OFFICES.get(name[end:]) or _HEADS[kind].get(name[end:]):
            subject = _heads(name[:end], _MODIFIERS)
            if subject:
                return f"Ministry of {subject}" if head == "Ministry" else f"{subject} {head}"
    return ""


def _heads(text: str, words: dict[str, str]) -> str:
    """The English of up to four of these words, if they make up the whole text."""
    found = []
    while text and len(found) < 4:
        word = next((text[:end] for end in range(len(text), 0, -1) if text[:end] in words), "")
        if not word:
            break
        found.append(words[word])
        text = text[len(word) :]
    return " ".join(found) if text in ("", "公司", "有限公司", "股份有限公司") else ""
