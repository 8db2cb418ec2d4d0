"""What lists and dictionaries say of a word or name. It is evidence for the tagger, and no rule."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Table, record_type
from newsloom.arrays.keys import Bits, keys_of, prefix_filter, table_of
from newsloom.arrays.lines import encode

# `listing` is the kind of name that a spelling is listed as, and by which list. Words that are used
# alike share a `word_class`. Each is 0 for a spelling that has none.
_ENTRY = record_type([("spelling", "u8"), ("listing", "u1"), ("word_class", "u1")], align=False)


class Gazetteer(Bundle):
    entries: Table
    # The prefix filter of the listed names.
    listed: Bits

    @classmethod
    def of(
        cls, spellings: str, listings: NDArray[np.uint8], word_classes: NDArray[np.uint8]
    ) -> Self:
        entries = np.empty(len(listings), _ENTRY)
        entries["spelling"] = keys_of(spellings)
        entries["listing"], entries["word_class"] = listings, word_classes
        listed = prefix_filter(encode(spellings), listings > 0, 1 << 20)
        return cls(entries=table_of(entries), listed=listed)
