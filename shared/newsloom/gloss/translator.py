"""The second stage: the English senses of a story's Chinese words."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language
from newsloom.arrays.gloss_table import GlossTable
from newsloom.arrays.lines import decode, encode, join_lines
from newsloom.config import Config
from newsloom.config.analysis import Weights
from newsloom.gloss.lookup import GlossIndex, gloss_index, look_up
from newsloom.gloss.romanisation import romanise
from newsloom.gloss.translated import Translated
from newsloom.text.characters import read_characters
from newsloom.text.segmented import Segmented

_NO_SENSES = "", np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.float32)


def shipped_table(weights: Weights) -> Path:
    return Path(__file__).with_name(f"{weights}.npz")


class Translator:
    def __init__(self, config: Config) -> None:
        if config.gloss.table:
            shipped = GlossTable.load(shipped_table(config.gloss.weights))
            self._index = gloss_index(GlossTable.load(config.gloss.table).over(shipped))
        else:
            self._index = _shipped_index(config.gloss.weights)
        self._context = config.gloss.context

    def __call__(self, segmented: Segmented) -> Translated:
        native, order, kinds = segmented.native, segmented.order, segmented.kinds
        # Japanese shares the characters, but not their meanings.
        if not np.count_nonzero(native) or segmented.language == Language.OTHER:
            return Translated(segmented, *_NO_SENSES)
        plain, _ = read_characters(encode(segmented.words))
        english, sources, terms, weights, names = look_up(plain, native, order, kinds, self._index)
        senses = decode(english)
        words = decode(plain).split("\n") if len(names) else []
        guesses = [
            (word, *guess)
            for word, kind in zip(order[names].tolist(), kinds[names].tolist(), strict=True)
            for guess in romanise(words[word], kind == Kind.PLACE)
        ]
        if guesses:
            more_sources, more_senses, more_terms, more_weights = zip(*guesses, strict=True)
            senses += join_lines(more_senses)
            sources = np.concatenate([sources, np.array(more_sources, np.uint32)])
            terms = np.concatenate([terms, np.array(more_terms, np.uint32)])
            weights = np.concatenate([weights, np.array(more_weights, np.float32)])
        if self._context:
            weights = in_context(sources, terms, weights, self._context)
        return Translated(segmented, senses, sources, terms, weights)


@cache
def _shipped_index(weights: Weights) -> GlossIndex:
    return gloss_index(GlossTable.load(shipped_table(weights)))


def in_context(
    sources: NDArray[np.uint32],
    terms: NDArray[np.uint32],
    weights: NDArray[np.float32],
    strength: float,
) -> NDArray[np.float32]:
    """Shift each word's weight to the senses that other words have too. Its total is unchanged."""
    _, numbers = np.unique(terms, return_inverse=True)
    support = np.bincount(numbers, weights)[numbers] - weights
    raised = weights * (1 + strength * support.clip(0, 1))
    scale = np.bincount(sources, weights)[sources] / np.bincount(sources, raised)[sources]
    return np.asarray(raised * scale, np.float32)
