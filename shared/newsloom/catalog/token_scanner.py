"""The compiled part of `tokens`. It lies apart so that a client does not load numba."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import compiled
from newsloom.arrays.keys import EMPTY, extend
from newsloom.arrays.lines import Codes
from newsloom.catalog.numbering import Ids
from newsloom.catalog.tokens import AFTER_BREAK, CAPITALISED, CAPITALS, ENDING_BITS, Flags, Keys
from newsloom.text.characters import Char, Classes

# A full stop after a word this short may end an abbreviation, as in "St. Louis".
_ABBREVIATION = 3
# The scripts from Thai to Khmer, and Korean, whose words carry their particles.
_FIRST_UNSPACED = 0xE00


@compiled
def scan(plain: Codes, classes: Classes) -> tuple[Keys, Flags, Ids, NDArray[np.int32]]:
    """Each token's key, flags and start, and its length if it is a word.

    A word's key is as yet only a hash of its letters. The text must end in punctuation.
    """
    keys, flags = np.empty(len(plain), np.int64), np.empty(len(plain), np.uint8)
    starts, lengths = np.empty(len(plain), np.int64), np.empty(len(plain), np.int32)
    count = at = start = length = 0
    ends_sentence = punctuated = False
    while at < len(plain):
        kind = classes[at]
        if kind < Char.HAN:
            abbreviated = length > 0 and at - start <= _ABBREVIATION
            ends_sentence |= kind == Char.STOP or (kind == Char.PERIOD and not abbreviated)
            punctuated |= kind >= Char.COMMA and kind != Char.LINE
            at += 1
            continue
        start, follows_word, spelling = at, length > 0, EMPTY
        while _is_in_word(plain[at], classes[at]):
            spelling = extend(spelling, plain[at])
            at += 1
        length = at - start
        at += length == 0
        # Between characters, any punctuation is a break.
        flag = AFTER_BREAK * (ends_sentence or (punctuated and not (follows_word or length > 0)))
        if kind == Char.UPPER:
            flag |= CAPITALISED if classes[start + 1] == Char.LOWER else CAPITALISED | CAPITALS
        keys[count] = (
            np.int64(spelling >> np.uint64(1)) if length else np.int64(plain[start]) << ENDING_BITS
        )
        flags[count], starts[count], lengths[count] = flag, start, length
        count, ends_sentence, punctuated = count + 1, False, False
    return keys[:count], flags[:count], starts[:count], lengths[:count]


@compiled
def _is_in_word(code: int, kind: int) -> bool:
    return Char.DIGIT <= kind <= Char.UPPER or (kind == Char.LETTER and code < _FIRST_UNSPACED)
