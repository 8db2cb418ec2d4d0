"""Zhao's dynamic co-occurrence: the pairs of a story's words that meet a restriction."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.config.papers import ZhaoSettings
from newsloom.papers.terms import shared_positions


class Cooccurrences(NamedTuple):
    """A set of unordered pairs of different words.

    With no limit on distance, every two eligible words are a pair. Only the words are kept then,
    since their pairs would grow with the square of the story's length.
    """

    # In ascending order: words, or pairs with a word in each half.
    codes: NDArray[np.uint64]
    are_pairs: bool

    def size(self) -> int:
        return self.pairs_in(len(self.codes))

    def pairs_in(self, codes: int) -> int:
        return codes if self.are_pairs else codes * (codes - 1) // 2

    def pairs(self) -> list[tuple[int, int]]:
        codes = self.codes.tolist()
        return (
            [divmod(code, 1 << 32) for code in codes]
            if self.are_pairs
            else [*combinations(codes, 2)]
        )


def cooccurrences(
    words: NDArray[np.uint32], capitals: NDArray[np.bool_], settings: ZhaoSettings
) -> Cooccurrences:
    """`words` are ids in reading order, without stop words."""
    if "location" in settings.restrictions:
        words = words[: round(len(words) * settings.location)]
    eligible = capitals[: len(words)] | ("capital" not in settings.restrictions)
    places = np.flatnonzero(eligible)
    ids = words[places].astype(np.uint64)
    if "distance" not in settings.restrictions:
        return Cooccurrences(np.unique(ids), are_pairs=False)
    pairs = [ids[:0]]
    for step in range(1, min(settings.distance + 2, len(ids))):
        near = places[step:] - places[:-step] <= settings.distance + 1
        near &= ids[step:] != ids[:-step]
        first, second = ids[:-step][near], ids[step:][near]
        pairs.append(np.minimum(first, second) << np.uint64(32) | np.maximum(first, second))
    # On a long story's million pairs, this is many times quicker than `np.unique`.
    codes = np.sort(np.concatenate(pairs))
    return Cooccurrences(codes[np.diff(codes, prepend=np.uint64(0)) > 0], are_pairs=True)


def cooccurrence_similarity(a: Cooccurrences, b: Cooccurrences) -> float:
    """Equation 3: twice the shared pairs, over the pairs of both."""
    shared = a.pairs_in(len(shared_positions(a.codes, b.codes)[0]))
    return 2 * shared / max(a.size() + b.size(), 1)
