"""How well a story fits an entity's description: the cosine of their TF-IDF vectors."""

from functools import cached_property
from math import hypot

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Kind
from newsloom.arrays.compiled import Table, compiled
from newsloom.arrays.keys import term_ids
from newsloom.config import Config
from newsloom.entities.store import Candidate
from newsloom.gloss.translator import Translator
from newsloom.story import Excerpt
from newsloom.text.segmented import Segmented
from newsloom.text.segmenter import Segmenter

# The ids of a description's terms in ascending order, and their weights, of unit length.
Description = tuple[NDArray[np.uint32], NDArray[np.float64]]


class Describer:
    """Descriptions as English terms, which a Chinese story meets through its gloss."""

    def __init__(self, config: Config, rarity: NDArray[np.uint8]) -> None:
        self._rarity = rarity
        self._config = config.changed({"text": {"remove_boilerplate": False}})

    @cached_property
    def _segment(self) -> Segmenter:
        return Segmenter(self._config)

    @cached_property
    def _translate(self) -> Translator:
        return Translator(self._config)

    def __call__(self, entity: Candidate, name: str) -> Description:
        """Without the words of the name itself, which every candidate would match."""
        text = self._segment(Excerpt("", f"{name}\n{entity.label}: {entity.description}"))
        ids, weights = self._terms(text, text.sentences > 0)
        # The label's other words are evidence, but not if the name is the label in Chinese.
        own, _ = self._terms(text, text.sentences == 0)
        weights *= self._rarity[ids]
        return _weighted(ids.tolist(), weights.tolist(), own.tolist())

    def term_ids(self, english: str) -> tuple[int, ...]:
        """The terms that an English story would have for a name."""
        return tuple([key % TERM_IDS for key in self._segment.english_keys(english).tolist()])

    def _terms(self, text: Segmented, occurrences: NDArray[np.bool_]) -> Description:
        counts = np.bincount(text.order[occurrences], minlength=len(text.keys)).astype(float)
        ids, weights = term_ids(text.keys), counts * ~text.native
        if counts[text.native].any():
            gloss = self._translate(text, in_words=False)
            ids = np.concatenate([ids, gloss.terms])
            weights = np.concatenate([weights, gloss.weights * counts[gloss.sources]])
        return ids[weights > 0], weights[weights > 0]


def _weighted(ids: list[int], weights: list[float], without: list[int]) -> Description:
    totals = dict.fromkeys(sorted(set(ids).difference(without)), 0.0)
    for term, weight in zip(ids, weights, strict=True):
        if term in totals:
            totals[term] += weight
    length = max(hypot(*totals.values()), 1e-9)
    return np.array(list(totals), np.uint32), np.array(list(totals.values())) / length


@compiled
def similarity(
    terms: Table, rarity: NDArray[np.uint8], ids: NDArray[np.uint32], weights: NDArray[np.float64]
) -> float:
    product = squares = 0.0
    for term in terms:
        if term["kind"] <= Kind.CONTENT:
            weight = term["weight"] * rarity[term["id"]]
            squares += weight * weight
            for at in range(len(ids)):
                if ids[at] == term["id"]:
                    product += weight * weights[at]
    return float(product / np.sqrt(squares)) if product else 0.0
