"""Zhao and Zhao's link detection: the cosine, plus the share of word pairs in common."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.keys import term_ids
from newsloom.config.papers import ZhaoSettings
from newsloom.gloss.translated import Translated
from newsloom.model.links.lookup import StoryLookup
from newsloom.papers.cooccurrence import Cooccurrences, cooccurrence_similarity, cooccurrences
from newsloom.papers.link_method import Comparison, PaperLinks, Reader, Reading
from newsloom.papers.terms import Words


class _Story(NamedTuple):
    words: Words
    english_pairs: Cooccurrences
    # For a Chinese story.
    chinese_pairs: Cooccurrences | None


class ZhaoLinks(PaperLinks[_Story]):
    """The paper's sum runs to 2, so the score is half of it."""

    def __init__(self, settings: ZhaoSettings, lookup: StoryLookup, read: Reader) -> None:
        super().__init__(lookup, read)
        self._settings = settings

    def describe(self, reading: Reading) -> _Story:
        words = Words.of(reading.analysed, self._lookup.window.rarity)
        segmented = reading.translated.segmented

        def pairs(ids: NDArray[np.uint32]) -> Cooccurrences:
            return cooccurrences(ids[segmented.order], segmented.capitals, self._settings)

        chinese = pairs(term_ids(segmented.keys)) if words.chinese else None
        return _Story(words, pairs(_in_english(reading.translated)), chinese)

    def compare(self, a: _Story, b: _Story) -> Comparison:
        products = a.words.products(b.words)
        cosine = products.scaled(1 / (math.sqrt(products.a.square * products.b.square) or 1))
        if not self._settings.cooccurrence:
            shared = 0.0
        elif a.chinese_pairs and b.chinese_pairs:
            shared = cooccurrence_similarity(a.chinese_pairs, b.chinese_pairs)
        else:
            shared = cooccurrence_similarity(a.english_pairs, b.english_pairs)
        components = {"cosine": cosine.total, "cooccurrence": shared}
        return Comparison((cosine.total + shared) / 2, lambda: (components, [cosine]))


def _in_english(translated: Translated) -> NDArray[np.uint32]:
    """The id of each distinct word's likeliest English sense, or its own if it has none."""
    ids = term_ids(translated.segmented.keys)
    likeliest_first = np.argsort(-translated.weights, kind="stable")
    words, best = np.unique(translated.sources[likeliest_first], return_index=True)
    ids[words] = translated.terms[likeliest_first[best]]
    return ids
