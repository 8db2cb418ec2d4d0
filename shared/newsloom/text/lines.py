"""Text as arrays of code points, and lists of words as one string with a line a word.

Compiled loops work on these, so no Python object is made for a word.
"""

from codecs import utf_32_le_decode
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from newsloom.compiled import compiled

Codes = NDArray[np.uint32]
Indices = NDArray[np.int64]

NEWLINE = ord("\n")
SPACE = ord(" ")


def encode(text: str) -> Codes:
    return np.frombuffer(bytearray(text, "utf-32-le"), np.uint32)


def decode(codes: Codes) -> str:
    return utf_32_le_decode(codes.data)[0]


def join_lines(words: Iterable[str]) -> str:
    return "\n".join([*words, ""])


def split_lines(lines: str) -> list[str]:
    return lines.split("\n")[:-1]


@compiled
def line_spans(codes: Codes) -> tuple[Indices, Indices]:
    """Where each line starts and ends."""
    starts, ends = np.zeros(len(codes) + 1, np.int64), np.zeros(len(codes), np.int64)
    count = 0
    for at in range(len(codes)):
        if codes[at] == NEWLINE:
            ends[count] = at
            count += 1
            starts[count] = at + 1
    return starts[:count], ends[:count]


@compiled
def spans_as_lines(codes: Codes, starts: Indices, ends: Indices) -> Codes:
    size = len(starts)
    for span in range(len(starts)):
        size += ends[span] - starts[span]
    lines = np.empty(size, np.uint32)
    size = 0
    for span in range(len(starts)):
        for at in range(starts[span], ends[span]):
            lines[size] = max(codes[at], SPACE)
            size += 1
        lines[size] = NEWLINE
        size += 1
    return lines
