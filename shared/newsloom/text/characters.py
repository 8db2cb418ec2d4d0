"""What each character is, and its plain form: lower case, unaccented, half width, simplified."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import compiled
from newsloom.arrays.lines import Codes, decode, encode
from newsloom.text.character_table import CODE_POINTS, character_table

Classes = NDArray[np.uint8]


class Char(IntEnum):
    """Separators come first, weakest first: the gap before a word is the strongest in it."""

    NONE = 0  # also accents and other characters that take no room
    SPACE = 1
    HYPHEN = 2
    INTERPUNCT = 3  # between the parts of a foreign name in Chinese
    COMMA = 4  # and any other symbol
    OPENING = 5  # quotation marks, colons and dashes, after which a capital says nothing
    LINE = 6
    PERIOD = 7
    STOP = 8
    HAN = 9
    DIGIT = 10
    LOWER = 11
    UPPER = 12
    JAPANESE = 13
    LETTER = 14  # of any other script


def read_characters(codes: Codes) -> tuple[Codes, Classes]:
    """The plain form and the class of each character."""
    return looked_up(codes, *character_table())


@compiled
def looked_up(codes: Codes, forms: Codes, kinds: Classes) -> tuple[Codes, Classes]:
    plain, classes = np.empty_like(codes), np.empty(len(codes), np.uint8)
    for at, code in enumerate(codes):
        row = min(code, np.uint32(CODE_POINTS - 1))
        plain[at], classes[at] = forms[row], kinds[row]
    return plain, classes


def spelling(text: str) -> str:
    """The plain letters and digits alone: how the lexicon spells "U.S." or "Hong Kong"."""
    plain, classes = read_characters(encode(text))
    return decode(plain[classes >= Char.HAN])
