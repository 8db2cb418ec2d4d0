"""Pair the sentences of a document with those of its translation, by length (Gale and Church)."""

import math
import re
from itertools import accumulate

_CHINESE_END = re.compile(r"(?<=[。！？!?])(?![”」』）。！？!?])|(?<=[。！？!?][”」』）])|\n")
_ENGLISH_END = re.compile(
    r"(?<![A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b(?:Mrs|Sen|Rep|Gov|Gen)\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"”’)])) (?=[\"“‘(]?[A-Z0-9])|\n"
)
# How often so many Chinese sentences become so many English ones.
_STEPS = {(1, 1): 0.8, (1, 2): 0.1, (2, 1): 0.05, (1, 3): 0.02, (2, 2): 0.01}
_STEPS |= {(1, 0): 0.01, (0, 1): 0.01}
# Of the difference in length, for each English character.
_VARIANCE = 9.0
# How many sentences an alignment may stray from the diagonal, which keeps the search linear.
_BAND = 30

Place = tuple[int, int]


def align_sentences(chinese: str, english: str) -> list[tuple[str, str]]:
    """Sentences with no counterpart are left out."""
    left, right = _sentences(chinese, _CHINESE_END), _sentences(english, _ENGLISH_END)
    if min(len(left), len(right)) <= 1:
        return [("".join(left), " ".join(right))] if left and right else []
    came_from = _search(list(map(len, left)), list(map(len, right)))
    pairs, (i, j) = [], (len(left), len(right))
    while i or j:
        from_i, from_j = came_from[i, j]
        if from_i < i and from_j < j:
            pairs.append(("".join(left[from_i:i]), " ".join(right[from_j:j])))
        i, j = from_i, from_j
    return pairs[::-1]


def _sentences(text: str, end: re.Pattern[str]) -> list[str]:
    return list(filter(None, map(str.strip, end.split(text))))


def _search(left: list[int], right: list[int]) -> dict[Place, Place]:
    """For each reachable place in the two documents, the place before it on the cheapest path."""
    ratio, slope = sum(right) / sum(left), len(right) / len(left)
    left_ends, right_ends = [0, *accumulate(left)], [0, *accumulate(right)]
    costs, came_from = {(0, 0): 0.0}, {}
    for i in range(len(left) + 1):
        low, high = int((i - 1) * slope) - _BAND, int((i + 1) * slope) + _BAND
        for j in range(max(0, low), min(len(right), high) + 1):
            for (di, dj), prior in _STEPS.items():
                if (before := (i - di, j - dj)) in costs:
                    expected = ratio * (left_ends[i] - left_ends[i - di])
                    found = right_ends[j] - right_ends[j - dj]
                    cost = costs[before] - math.log(prior) + _mismatch(expected, found)
                    if cost < costs.get((i, j), math.inf):
                        costs[i, j], came_from[i, j] = cost, before
    return came_from


def _mismatch(expected: float, found: float) -> float:
    deviation = abs(found - expected) / math.sqrt(_VARIANCE * (found + expected) / 2)
    return -math.log(max(math.erfc(deviation / math.sqrt(2)), 1e-300))
