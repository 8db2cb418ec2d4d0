"""The second stage: the English senses of a story's Chinese words."""

from functools import cache

import numpy as np

from newsloom.analysed import Kind, Language
from newsloom.config import Config
from newsloom.gloss.context import in_context
from newsloom.gloss.lookup import GlossIndex, gloss_index, look_up
from newsloom.gloss.romanisation import romanise
from newsloom.gloss.settings import Weights
from newsloom.gloss.table import GlossTable, shipped_table
from newsloom.gloss.translated import Translated
from newsloom.text.characters import read_characters
from newsloom.text.lines import decode, encode, join_lines
from newsloom.text.segmented import Segmented

_NO_SENSES = "", np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.float32)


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
