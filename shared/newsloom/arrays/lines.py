"""Text as arrays of code points, and lists of words as one string with a line a word.

Compiled loops work on these, so no Python object is made for a word.
"""

from codecs import utf_32_le_decode
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import compiled, inlined

Codes = NDArray[np.uint32]
Indices = NDArray[np.int64]

NEWLINE = ord("\n")
SPACE = ord(" ")
_STRIDE = 12


def encode(text: str) -> Codes:
    return np.ndarray(len(text), np.uint32, np.array(text))


def decode(codes: Codes) -> str:
    return utf_32_le_decode(codes.tobytes())[0]


def join_lines(words: Iterable[str]) -> str:
    return "\n".join([*words, ""])


def split_lines(lines: str) -> list[str]:
    return lines.split("\n")[:-1]


@compiled
def line_spans(codes: Codes) -> tuple[Indices, Indices]:
    """Where each line starts and ends."""
    starts, ends = np.empty(len(codes) + 1, np.int64), np.empty(len(codes), np.int64)
    starts[0] = count = 0
    # Here and in other loops, to write and then count is quicker than a branch that is a toss-up.
    for at, code in enumerate(codes):
        ends[count], starts[count + 1] = at, at + 1
        count += code == NEWLINE
    return starts[:count], ends[:count]


@compiled
def spans_as_lines(codes: Codes, starts: Indices, ends: Indices) -> Codes:
    size = len(starts)
    for span in range(len(starts)):
        size += ends[span] - starts[span]
    lines = np.empty(size + _STRIDE, np.uint32)
    size = 0
    for span in range(len(starts)):
        start, length = starts[span], ends[span] - starts[span]
        # Most spans are short, and a fixed stride is copied in one step.
        if length <= _STRIDE and start + _STRIDE <= len(codes):
            _copy(codes, start, lines, size, _STRIDE)
        else:
            _copy(codes, start, lines, size, length)
        lines[size + length] = NEWLINE
        size += length + 1
    return lines[:size]


@inlined
def _copy(codes: Codes, start: int, lines: Codes, place: int, length: int) -> None:
    for step in range(length):
        lines[np.uint64(place + step)] = max(codes[np.uint64(start + step)], np.uint32(SPACE))
