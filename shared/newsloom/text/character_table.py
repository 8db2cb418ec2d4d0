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


def plain_form(character: str) -> str:
    return chr(character_table()[0][min(ord(character), CODE_POINTS - 1)])


class _PlainForms(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, plain_form(chr(code)))


_PLAIN_FORMS = _PlainForms()


def plain_text(text: str) -> str:
    """The text in plain form, character for character."""
    return text.translate(_PLAIN_FORMS)
