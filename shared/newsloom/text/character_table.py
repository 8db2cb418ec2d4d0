"""Every character's plain form and class. It needs no compiled code, so the gateway stays small."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.tables import load_table

CHARACTERS_FILE = Path(__file__).with_name("characters.npz")
# Unicode's first four planes. Later code points are read as the last of these, a symbol.
CODE_POINTS = 0x40000


@cache
def character_table() -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    table = load_table(CHARACTERS_FILE)
    return np.arange(CODE_POINTS, dtype=np.uint32) ^ table["changes"], table["classes"]


@cache
def _plain_forms() -> str:
    return character_table()[0].tobytes().decode("utf-32-le", "surrogatepass")


def plain_form(character: str) -> str:
    return _plain_forms()[min(ord(character), CODE_POINTS - 1)]


def plain_text(text: str) -> str:
    """The text in plain form, character for character."""
    return text.translate(_plain_forms())
