"""A name in Chinese characters, as English writes it where its bearer lives.

陳家豪 is Chen Jiahao on the mainland, Chen Chia-hao in Taiwan and Chan Ka-ho in Hong Kong.
"""

import re
import unicodedata
from functools import cache, cached_property
from pathlib import Path

from newsloom.arrays.tables import load_table

READINGS_FILE = Path(__file__).with_name("readings.npz")
CHINA, TAIWAN, HONG_KONG, MACAU = "China", "Taiwan", "Hong Kong", "Macau"
JAPAN, KOREA = "Japan", "South Korea"

_HAN = re.compile("[\u3400-\u9fff]")
# Marks that English news leaves out of a romanised name; it keeps those of São Paulo.
_SCHOLARLY = dict.fromkeys(map(ord, "\u0304\u0306\u0323\u0331\u0307\u030c\u032e‘’ʻʼ"))
_DOUBLE_SURNAMES = ("欧阳", "司马", "诸葛", "司徒", "上官", "皇甫", "张简", "范姜")


def has_chinese(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def unaccented(name: str) -> str:
    """Osaka for Ōsaka."""
    letters = re.sub("(?<![csCS])\u0327", "", unicodedata.normalize("NFD", name))
    return unicodedata.normalize("NFC", letters.translate(_SCHOLARLY))


class Readings:
    """Names come in plain form. The answer is empty if some part cannot be read."""

    def __init__(self) -> None:
        self._table = load_table(READINGS_FILE)
        self._columns: dict[str, dict[str, str]] = {}

    def person(self, name: str, home: str) -> str:
        split = 2 if name.startswith(_DOUBLE_SURNAMES) and len(name) > 2 else 1
        surnames = self.column(f"{home} surnames")
        given = self._syllables(name[split:], home)
        if not 0 < len(given) <= 2 or (split == 1 and name[0] not in surnames):
            return ""
        family = surnames[name[0]] if split == 1 else _joined(self._syllables(name[:2], home))
        given_name = _joined(given) if home == CHINA else "-".join(given)
        return f"{family.capitalize()} {given_name.capitalize()}"

    def japanese_person(self, name: str) -> str:
        """The given name comes first, as in English news. One that is not listed is left out."""
        surnames, given = self.column("Japan surnames"), self.column("Japan given names")
        splits = [at for at in (2, 3, 1) if name[:at] in surnames and at <= len(name) <= at + 3]
        for at in splits:
            if name[at:] in given:
                return f"{given[name[at:]]} {surnames[name[:at]]}".title()
        return surnames[name[: splits[0]]].title() if splits and splits[0] > 1 else ""

    def place(self, name: str, home: str) -> str:
        """The proper part of the name of a place or a firm: 大墩 of 大墩路."""
        if home == JAPAN:
            known = self.column("Japan places").get(name) or self.column("Japan surnames").get(name)
            return (known or "").capitalize()
        if home in (HONG_KONG, MACAU):
            return " ".join(self._syllables(name, HONG_KONG)).title()
        # Taiwan keeps Wade-Giles for people, and for the cities that the knowledge base has.
        return _joined(self._syllables(name, KOREA if home == KOREA else CHINA)).capitalize()

    def column(self, name: str) -> dict[str, str]:
        """One of the tables, which is read when it is first needed."""
        if name not in self._columns:
            cells = self._table[name].split("\n")[:-1]
            self._columns[name] = dict(zip(cells[::2], cells[1::2], strict=True))
        return self._columns[name]

    @cached_property
    def local_words(self) -> dict[str, float]:
        """The log odds that a word is in a story from Taiwan rather than from Hong Kong."""
        return {word: float(odds) for word, odds in self.column("local words").items()}

    def _syllables(self, name: str, home: str) -> list[str]:
        readings = self.column(home)
        syllables = [readings.get(character, "") for character in name]
        return syllables if all(syllables) else []


def _joined(syllables: list[str]) -> str:
    return "".join(f"'{s}" if at and s[0] in "aeo" else s for at, s in enumerate(syllables))


@cache
def readings() -> Readings:
    return Readings()
