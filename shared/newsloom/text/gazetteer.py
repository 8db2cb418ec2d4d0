"""What lists and dictionaries say of a word or name. It is evidence for the tagger, and no rule."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.keys import Bits, Keys, Slots, index, keys_of, prefix_filter
from newsloom.arrays.lines import encode


class Gazetteer(NamedTuple):
    slots: Slots
    keys: Keys
    # The kind of name that each spelling is listed as, and by which list; 0 if it is in none.
    listings: NDArray[np.uint8]
    # Words that are used alike share a class; 0 if the word has none.
    word_classes: NDArray[np.uint8]
    # The prefix filter of the listed names.
    prefixes: Bits

    @classmethod
    def of(
        cls, spellings: str, listings: NDArray[np.uint8], word_classes: NDArray[np.uint8]
    ) -> Self:
        keys = keys_of(spellings)
        prefixes = prefix_filter(encode(spellings), listings > 0)
        return cls(index(keys), keys, listings, word_classes, prefixes)
