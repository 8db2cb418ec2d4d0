"""The characters that Chinese names and transliterations are made of.

Likelihoods are rarities, as in the lexicon: minus the logarithm, in tenths.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.tables import load_table

NAME_CHARACTERS_FILE = Path(__file__).with_name("name-characters.npz")
_NEVER = 1000


class NameCharacters(NamedTuple):
    """By code point: the rarity of a character in each part of a name; 0 if it is never there."""

    surname: NDArray[np.uint8]
    given: NDArray[np.uint8]
    foreign: NDArray[np.uint8]

    def rarities(self, name: str) -> tuple[int, int]:
        """How rare the characters are as a Chinese person's name, and as a transliteration."""
        codes = [min(ord(character), len(self.given) - 1) for character in name]
        split = max(1, len(name) - 2)
        parts = [*map(self.surname.item, codes[:split]), *map(self.given.item, codes[split:])]
        chinese = sum([part or _NEVER for part in parts]) + _NEVER * (len(name) > 4)
        return chinese, sum([self.foreign.item(code) or _NEVER for code in codes])


@cache
def name_characters() -> NameCharacters:
    return NameCharacters(**load_table(NAME_CHARACTERS_FILE))
