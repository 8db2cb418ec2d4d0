"""What gloss translation makes of a story."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.text.segmented import Segmented


class Translated(msgspec.Struct, frozen=True, eq=False):
    """A segmented story with the English senses of its Chinese words, if it has any."""

    segmented: Segmented

    # The senses as English words, each ended by a newline. Empty if they were not asked for.
    senses: str
    # For each sense: the index of the word that it translates,
    sources: NDArray[np.uint32]
    # the id of its English term,
    terms: NDArray[np.uint32]
    # and how much of that term one occurrence of the word is worth.
    weights: NDArray[np.float32]
