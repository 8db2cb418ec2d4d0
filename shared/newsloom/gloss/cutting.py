"""Cut Chinese into the words that have a phrase: those whose rarities have the least sum."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, entry_of, extend_by_span, keys_of, table_of
from newsloom.arrays.lines import Codes, Indices, encode, join_lines

_WORD = record_type([("spelling", "u8"), ("rarity", "u1")], align=False)
_LONGEST_WORD = 6


class Cutter:
    """`unknown` is the rarity of a character that is no word."""

    def __init__(self, words: Collection[str], rarities: ArrayLike, unknown: int) -> None:
        rows = np.empty(len(words), _WORD)
        rows["spelling"], rows["rarity"] = keys_of(join_lines(words)), rarities
        self._words, self._unknown = table_of(rows), unknown

    def __call__(self, text: str) -> list[str]:
        starts = _last_words(encode(text), self._words, self._unknown).tolist()
        words, end = [], len(text)
        while end:
            words.append(text[starts[end] : end])
            end = starts[end]
        return words[::-1]


@compiled
def _last_words(text: Codes, words: Table, unknown: int) -> Indices:
    """For each place, where the last word starts in the best cut of the text up to there."""
    totals, starts = np.zeros(len(text) + 1, np.int64), np.zeros(len(text) + 1, np.int64)
    for end in range(1, len(text) + 1):
        for start in range(end - 1, max(end - _LONGEST_WORD, 0) - 1, -1):
            word = entry_of(words, extend_by_span(EMPTY, text, start, end))
            total = totals[start] + (int(word.rarity) if word.spelling else unknown)
            if start == end - 1 or (word.spelling and total <= totals[end]):
                totals[end], starts[end] = total, start
    return starts
