"""What segmentation makes of a story."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Language, Name
from newsloom.story import Excerpt


class Segmented(msgspec.Struct, frozen=True, eq=False):
    """A story's words, without stop words: the distinct ones, then their occurrences in order."""

    excerpt: Excerpt
    language: Language

    # The distinct words as first written, each ended by a newline.
    words: str
    # The hash of each word's normal form: its stem, its simplified characters or its value.
    keys: NDArray[np.uint64]
    # Whether each word is written in Chinese characters. Numbers are not.
    native: NDArray[np.bool_]

    # For each occurrence, in reading order: the index of its word,
    order: NDArray[np.uint32]
    # its sentence, counted from 0, which is the title if there is one,
    sentences: NDArray[np.uint16]
    # its `Kind`, one of the first five,
    kinds: NDArray[np.uint8]
    # and whether it has a capital or, in Chinese, is a name.
    capitals: NDArray[np.bool_]

    # The distinct whole names as written, the most prominent first, and how often each occurs.
    names: tuple[Name, ...]
    name_counts: NDArray[np.uint16]
