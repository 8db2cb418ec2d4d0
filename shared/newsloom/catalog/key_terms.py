"""The most telling words of stories, in their own language. Many stories at once cost least."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Analysed, Kind, Language, Vector
from newsloom.vectors.prior import document_frequencies

# Term ids, and their labels.
Terms = tuple[list[int], list[str]]

_TERMS = 10
# Past this frequency, a rarer word is no more telling, and is often a slip of the pen.
_RAREST = 1e-3
_SCORE_BITS, _PLACE_BITS = 31, 16


def key_terms(stories: Sequence[Analysed]) -> list[Terms]:
    found = {}
    for language in {story.language for story in stories}:
        vectors = [story.vector for story in stories if story.language is language]
        found[language] = iter(_key_terms(vectors, language))
    return [next(found[story.language]) for story in stories]


def _key_terms(vectors: list[Vector], language: Language) -> list[Terms]:
    starts = np.cumsum([0, *(len(vector.ids) for vector in vectors)])
    ids = np.concatenate([vector.ids for vector in vectors])
    kinds = np.concatenate([vector.kinds for vector in vectors])
    weights = np.concatenate([vector.weights for vector in vectors])
    labels = "".join([f"{vector.labels}\n" for vector in vectors if len(vector.ids)])
    # Where each label starts, and where one more would.
    breaks = np.flatnonzero(np.frombuffer(f"\n{labels}".encode("utf-32-le"), np.uint32) == 10)

    if language is Language.CHINESE:
        # A lone character is seldom a word to a reader.
        readable = (kinds >= Kind.NATIVE.value) & (np.diff(breaks) > 2)
    else:
        readable = kinds <= Kind.CONTENT.value
    at = np.flatnonzero(readable)
    bounds = np.searchsorted(at, starts)
    story = np.arange(len(vectors)).repeat(np.diff(bounds))
    # Positive floats order as their bits do, so one sort of integers ranks every story's terms.
    scores = (weights[at] * _rarity(language).take(ids[at])).view(np.int32)
    order = (story << _SCORE_BITS | (2**_SCORE_BITS - 1 - scores)) << _PLACE_BITS
    order |= at - starts[story]
    order.sort()
    kept = np.arange(len(at)) - bounds[story] < _TERMS
    best = starts[story[kept]] + (order[kept] & 2**_PLACE_BITS - 1)

    best_ids = ids[best].tolist()
    spans = zip(breaks[best].tolist(), (breaks[best + 1] - 1).tolist(), strict=True)
    words = [labels[start:end] for start, end in spans]
    ends = np.cumsum(np.minimum(np.diff(bounds), _TERMS)).tolist()
    return [(best_ids[start:end], words[start:end]) for start, end in pairwise([0, *ends])]


@cache
def _rarity(language: Language) -> NDArray[np.uint8]:
    """Inverse document frequency in sixteenths, by term id."""
    ids, frequencies = document_frequencies(language)
    rarity = np.full(TERM_IDS, round(-16 * np.log(_RAREST)), np.uint8)
    rarity[ids] = -16 * np.log(frequencies.clip(_RAREST, 1))
    return rarity
