"""The English for a name that no dictionary has: its pinyin, or the name that it transliterates.

A transliteration is read syllable by syllable. Each syllable has a few likely spellings (斯 is
s, ce, z, th...), and only readings that lead to a known English name are followed.
"""

import math
from functools import cache, cached_property, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import Stemmer

from newsloom.analysed import MAX_NAME
from newsloom.arrays.keys import term_id
from newsloom.arrays.lines import split_lines
from newsloom.arrays.tables import load_table
from newsloom.gloss.readings import readings
from newsloom.text.chinese_names import name_characters

SOUNDS_FILE = Path(__file__).with_name("sounds.npz")
FIRST_CHARACTER = 0x4E00

_PLACE_ENDINGS = "省市县区镇乡村州岛郡邦"
# Costs are minus logarithms, in tenths, like rarities.
_BEAM = 16
_DEAREST_SYLLABLE = 27
_SLACK = 24
# Characters rarer than this in transliterations, on average, are no transliteration.
_LEAST_FOREIGN = 70
_CANDIDATES = 3
# Four guesses in five that are this likely are right.
_LIKELY = 0.8


class Guess(NamedTuple):
    word: str
    term: int
    weight: float


class Sounds:
    def __init__(self) -> None:
        table = load_table(SOUNDS_FILE)
        self._syllables = split_lines(table["syllables"])
        self._readings = table["readings"].tolist()
        self._table = table
        # Many names begin alike.
        self._read = lru_cache(1 << 12)(self._read_anew)

    def pinyin(self, name: str) -> list[str]:
        places = (ord(character) - FIRST_CHARACTER for character in name)
        known = [at for at in places if 0 <= at < len(self._readings)]
        return [self._syllables[self._readings[at]] for at in known]

    def english_names(self, syllables: list[str]) -> dict[str, float]:
        """The names that these syllables may render, with their probabilities."""
        if len(syllables) > MAX_NAME:  # `_read` recurses once for each.
            return {}
        odds = {
            name: math.exp((_DEAREST_SYLLABLE * len(syllables) - cost - self._names[name]) / 10)
            for name, cost in self._read(tuple(syllables)).items()
            if name in self._names
        }
        # The 1 stands for the chance that the name is not on the list.
        total = 1 + sum(odds.values())
        best = sorted(odds, key=lambda name: -odds[name])[:_CANDIDATES]
        return {name: odds[name] / total for name in best}

    def _read_anew(self, syllables: tuple[str, ...]) -> dict[str, int]:
        """The beginnings of names that these syllables may render, with their costs."""
        if not syllables:
            return {"": 0}
        beginnings, longer = self._beginnings, dict[str, int]()
        limit = _DEAREST_SYLLABLE * len(syllables) + _SLACK
        spellings = self._spellings.get(syllables[-1], ())
        for start, cost in sorted(self._read(syllables[:-1]).items(), key=itemgetter(1))[:_BEAM]:
            for letters, more in spellings:
                if cost + more >= limit:
                    break
                reading = start + letters
                if reading in beginnings and cost + more < longer.get(reading, limit):
                    longer[reading] = cost + more
        return longer

    @cached_property
    def _spellings(self) -> dict[str, list[tuple[str, int]]]:
        """Each syllable's spellings and their costs, the cheapest first."""
        spellings: dict[str, list[tuple[str, int]]] = {}
        for syllable, letters, cost in (
            line.split(" ") for line in split_lines(self._table["spellings"])
        ):
            spellings.setdefault(syllable, []).append((letters, int(cost)))
        return spellings

    @cached_property
    def _names(self) -> dict[str, int]:
        return dict(
            zip(split_lines(self._table["names"]), self._table["costs"].tolist(), strict=True)
        )

    @cached_property
    def _beginnings(self) -> set[str]:
        return {name[:length] for name in self._names for length in range(len(name) + 1)}


@cache
def _sounds() -> Sounds:
    return Sounds()


def sounds_foreign(name: str, *, as_person: bool = False) -> bool:
    """Whether its characters are those of a transliteration, or more so than of a Chinese name."""
    as_chinese, as_foreign = name_characters().rarities(name)
    return as_foreign < as_chinese if as_person else as_foreign <= _LEAST_FOREIGN * len(name)


@lru_cache(maxsize=1 << 15)
def foreign_name(name: str) -> str:
    """The one word that a transliteration stands for; empty if none is likely enough."""
    if listed := readings().column("foreign").get(name):
        return listed
    guesses = _sounds().english_names(_sounds().pinyin(name)) if sounds_foreign(name) else {}
    return next((word.title() for word, chance in guesses.items() if chance > _LIKELY), "")


@lru_cache(maxsize=1 << 15)
def romanise(name: str, is_place: bool) -> tuple[Guess, ...]:
    """`name` is in plain form."""
    if is_place and len(name) > 2 and name[-1] in _PLACE_ENDINGS:
        name = name[:-1]
    syllables = _sounds().pinyin(name)
    as_chinese, as_foreign = name_characters().rarities(name)
    if len(syllables) < 2:
        words = {}
    elif not is_place and as_chinese < as_foreign:
        split = max(1, len(syllables) - 2)
        words = dict.fromkeys(["".join(syllables[:split]), "".join(syllables[split:])], 1.0)
    elif as_foreign <= _LEAST_FOREIGN * len(name) and not (is_place and len(name) == 2):
        words = _sounds().english_names(syllables)
    else:
        words = {"".join(syllables): 1.0} if is_place and len(name) <= 3 else {}
    stem = Stemmer.Stemmer("english", 0).stemWord
    return tuple(
        Guess(word.capitalize(), term_id(stem(word)), math.sqrt(weight))
        for word, weight in words.items()
        if weight > 0.1
    )
