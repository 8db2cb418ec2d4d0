"""A term's id is a hash of its text, so that replicas agree without sharing a vocabulary."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS
from newsloom.text.keys import Keys, keys_of


def term_ids(keys: Keys) -> NDArray[np.uint32]:
    return keys.astype(np.uint32) & np.uint32(TERM_IDS - 1)


def term_id(text: str) -> int:
    """The id of a term in its normal form: "protest", "抗议" or "100000"."""
    return int(keys_of(text + "\n")[0]) % TERM_IDS
