"""Where Chinese words start: the likeliest cut of a text into the words of jieba's dictionary.

This is jieba's method without its guesses at unknown words, which the tagger makes better.
jieba and its ports give a string for every word, which costs several times what the cut does.
"""

from functools import cache
from math import log

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, entry_of, expect, extend, table_for
from newsloom.arrays.lines import NEWLINE, SPACE, Codes, encode
from newsloom.config.analysis import jieba_dictionary

# A row for each word and each start of one. `weight` is the logarithm of the word's count, and 0
# if it is no word. `followers` has the `_bit` of every character that continues it.
_PREFIX = record_type([("spelling", "u8"), ("weight", "i4"), ("followers", "u4")])
# The row for the empty text holds the weight of all words together.
Dictionary = Table

# Weights are integers, so that their sums are exact.
_UNIT = 1 << 24
_OWN_COUNT = 10_000
# In jieba's file.
_CHARACTERS_A_PREFIX = 6
_ZERO = ord("0")
_AHEAD = 16


@cache
def load_dictionary(own_words: tuple[str, ...] = ()) -> Dictionary:
    lines = jieba_dictionary().read_bytes().decode() + "".join(
        f"{word} {_OWN_COUNT} \n" for word in own_words
    )
    dictionary = table_for(len(lines) // _CHARACTERS_A_PREFIX + sum(map(len, own_words)), _PREFIX)
    _fill(dictionary, encode(lines))
    return dictionary


@compiled
def _bit(code: int) -> int:
    return 1 << (code & 31)


@compiled
def _fill(dictionary: Dictionary, lines: Codes) -> None:
    root = entry_of(dictionary, EMPTY)
    root.spelling = EMPTY
    at = total = 0
    while at < len(lines):
        key, prefix = EMPTY, root
        while lines[at] != SPACE:
            prefix.followers |= _bit(lines[at])
            key = extend(key, lines[at])
            prefix = entry_of(dictionary, key)
            prefix.spelling = key
            at += 1
        at, count = at + 1, 0
        while lines[at] != SPACE:
            at, count = at + 1, count * 10 + lines[at] - _ZERO
        prefix.weight, total = max(prefix.weight, round(log(count) * _UNIT)), total + count
        while lines[at - 1] != NEWLINE:
            at += 1
    root.weight = round(log(total) * _UNIT)


@compiled
def word_starts(plain: Codes, dictionary: Dictionary) -> NDArray[np.bool_]:
    """Whether a word starts at each character. One that is in no word counts as seen once."""
    size, total = len(plain), entry_of(dictionary, EMPTY).weight
    # From each place on: the likelihood of the best cut, and where its first word ends.
    best, ends = np.zeros(size + 1, np.int64), np.empty(size, np.int64)
    for start in range(size - 1, -1, -1):
        if start > _AHEAD:
            key = extend(EMPTY, plain[start - _AHEAD - 1])
            expect(dictionary, key)
            expect(dictionary, extend(key, plain[start - _AHEAD]))
        key = extend(EMPTY, plain[start])
        prefix, end = entry_of(dictionary, key), start + 1
        most, chosen, known = prefix.weight + best[end], end, prefix.weight > 0
        while end < size and prefix.followers & _bit(plain[end]):
            key, end = extend(key, plain[end]), end + 1
            prefix = entry_of(dictionary, key)
            if prefix.weight > 0 and (prefix.weight + best[end] >= most or not known):
                most, chosen, known = prefix.weight + best[end], end, True
        best[start], ends[start] = most - total, chosen
    starts, at = np.zeros(size, np.bool_), 0
    while at < size:
        starts[at], at = True, ends[at]
    return starts
