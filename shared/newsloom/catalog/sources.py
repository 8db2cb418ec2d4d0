"""Outlets: what a story's is called, and which of them a user means."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import Columns
from newsloom.text.character_table import plain_form

_WORD = re.compile("[^ \u3400-\u9fff]+|[\u3400-\u9fff]+")


def outlet(source: str, url: str) -> str:
    """A story that names no source has the host of its address."""
    if source.strip() or not url:
        return source.strip()
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def source_key(source: str) -> str:
    return source.strip().casefold()


class Sources:
    """Each method marks outlets by their code in the columns."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._words: list[str] = []

    def meant_by(self, typed: Iterable[str]) -> NDArray[np.bool_]:
        """For each name, the outlet that has it; failing that, all whose names hold its words."""
        columns = self._columns
        meant = np.zeros(len(columns.source_codes), np.bool_)
        for name in typed:
            code = columns.source_codes.get(source_key(name))
            if code and (columns.source == code).any():
                meant[code] = True
            elif (words := _words(name)).strip():
                meant |= self._holding(words if words.isascii() else words.strip())
        return meant

    def containing(self, text: str) -> NDArray[np.bool_]:
        return self._holding(_words(text).strip())

    def _holding(self, text: str) -> NDArray[np.bool_]:
        self._words += map(_words, self._columns.source_codes.since(len(self._words)))
        return np.array([text in words for words in self._words])


def _words(name: str) -> str:
    """In plain form, each between spaces: "BBC中文" is " bbc 中文 "."""
    plain = "".join(plain_form(one) if one.isalnum() else " " for one in name.casefold())
    return f" {' '.join(_WORD.findall(plain)).removeprefix('the ')} "
