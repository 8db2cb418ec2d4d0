"""The characters that Chinese names and transliterations are made of.

Likelihoods are rarities, as in the lexicon: minus the logarithm, in tenths.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.tables import load_table

NAME_CHARACTERS_FILE = Path(__file__).with_name("name-characters.npz")
_NEVER = 1000


class NameCharacters(Bundle):
    """By code point: the rarity of a character in each part of a name; 0 if it is never there."""

    surname: NDArray[np.uint8]
    given: NDArray[np.uint8]
    foreign: NDArray[np.uint8]

    def rarities(self, name: str) -> tuple[int, int]:
        """How rare the characters are as a Chinese person's name, and as a transliteration."""
        split, last = max(1, len(name) - 2), len(self.given) - 1
        chinese, foreign = _NEVER * (len(name) > 4), 0
        for at, code in enumerate(map(ord, name)):
            chinese += (self.surname if at < split else self.given).item(min(code, last)) or _NEVER
            foreign += self.foreign.item(min(code, last)) or _NEVER
        return chinese, foreign


@cache
def name_characters() -> NameCharacters:
    return NameCharacters(**load_table(NAME_CHARACTERS_FILE))
