"""What each character is, and its plain form: lower case, unaccented, half width, simplified."""

from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.compiled import compiled
from newsloom.text.lines import Codes, decode, encode
from newsloom.text.tables import load_table

CHARACTERS_FILE = Path(__file__).with_name("characters.npz")
# Unicode's first four planes. Later code points are read as the last of these, a symbol.
CODE_POINTS = 0x40000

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


@cache
def _table() -> tuple[Codes, Classes]:
    table = load_table(CHARACTERS_FILE)
    return np.arange(CODE_POINTS, dtype=np.uint32) ^ table["changes"], table["classes"]


def read_characters(codes: Codes) -> tuple[Codes, Classes]:
    """The plain form and the class of each character."""
    return _looked_up(codes, *_table())


@compiled
def _looked_up(codes: Codes, forms: Codes, kinds: Classes) -> tuple[Codes, Classes]:
    plain, classes = np.empty_like(codes), np.empty(len(codes), np.uint8)
    for at, code in enumerate(codes):
        row = min(code, CODE_POINTS - 1)
        plain[at], classes[at] = forms[row], kinds[row]
    return plain, classes


def fold(text: str) -> str:
    """The text in plain form, character for character."""
    return decode(read_characters(encode(text))[0])


def spelling(text: str) -> str:
    """The plain letters and digits alone: how the lexicon spells "U.S." or "Hong Kong"."""
    plain, classes = read_characters(encode(text))
    return decode(plain[classes >= Char.HAN])
