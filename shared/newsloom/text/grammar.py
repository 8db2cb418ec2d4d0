"""The function words of a third language, which has no stop list and no prior to discount them."""

import numpy as np

from newsloom.text.lexicon import Role
from newsloom.text.lines import Codes
from newsloom.text.tokens import Shape, Tokens

# From Latin to Arabic, a word of two letters is nearly always grammar.
_LAST_ALPHABET = 0x6FF
_SHORT = 2
_HIRAGANA = (0x3041, 0x309F)


def mark_function_words(tokens: Tokens, plain: Codes) -> None:
    """Make them stop words. Otherwise any two stories in the language would look alike."""
    first, last = plain[tokens["start"]], plain[tokens["end"] - 1]
    short = (tokens["end"] - tokens["start"] <= _SHORT) & (first <= _LAST_ALPHABET)
    short &= np.isin(tokens["shape"], (Shape.LOWER, Shape.CAPITALISED))
    low, high = _HIRAGANA
    particle = (np.minimum(first, last) >= low) & (np.maximum(first, last) <= high)
    tokens["role"][short | particle | (tokens["role"] == Role.FOREIGN)] = Role.STOP
