"""How common each term is in news at large, so that even the first story is weighted sensibly."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Language
from newsloom.arrays.tables import load_table

# Document frequencies are stored as levels: level n is a fraction of 2 ** (-n / STEPS).
STEPS = 8


def prior_file(language: Language) -> Path:
    return Path(__file__).with_name(f"prior-{language}.npz")


@cache
def _levels(language: Language) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    if language == Language.OTHER:
        return np.zeros(0, np.uint32), np.zeros(0, np.uint8)
    table = load_table(prior_file(language))
    return np.cumsum(table["gaps"], dtype=np.uint32), table["levels"]


def document_frequencies(language: Language) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """Term ids in ascending order, and the fraction of that language's stories that have each.

    Terms that were seen in a few stories or none are left out.
    """
    ids, levels = _levels(language)
    fractions = np.array([2 ** (-level / STEPS) for level in range(256)], np.float32)
    return ids.copy(), fractions[levels]


@cache
def rarities(language: Language) -> NDArray[np.uint8]:
    """By term id, a number in proportion to the prior inverse document frequency."""
    ids, levels = _levels(language)
    table = np.full(TERM_IDS, levels.max(initial=0) + STEPS, np.uint8)
    table[ids] = levels
    return table
