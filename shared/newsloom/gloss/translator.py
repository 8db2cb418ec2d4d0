"""The second stage: the English senses of a story's Chinese words."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language
from newsloom.arrays.gloss_table import GlossTable
from newsloom.arrays.lines import encode, join_lines, split_lines
from newsloom.config import Config
from newsloom.config.analysis import Weights
from newsloom.gloss.lookup import GlossIndex, gloss_index, look_up
from newsloom.gloss.romanisation import romanise
from newsloom.gloss.translated import Translated
from newsloom.text.character_table import plain_text
from newsloom.text.segmented import Segmented

_NO_SENSES = "", np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.float32)


def shipped_table(weights: Weights) -> Path:
    return Path(__file__).with_name(f"{weights}.npz")


class Translator:
    def __init__(self, config: Config) -> None:
        if config.gloss.table:
            shipped = GlossTable.load(shipped_table(config.gloss.weights))
            self._index, self._english = _indexed(GlossTable.load(config.gloss.table).over(shipped))
        else:
            self._index, self._english = _shipped(config.gloss.weights)
        self._context = config.gloss.context

    def __call__(self, segmented: Segmented, *, in_words: bool = True) -> Translated:
        """A vector needs no `senses`, which are left empty unless they are wanted `in_words`."""
        words, native = segmented.words, segmented.native
        # Japanese shares the characters, but not their meanings.
        if True not in native.tobytes() or segmented.language == Language.OTHER:
            return Translated(segmented, *_NO_SENSES)
        sources, terms, weights, english, names = look_up(
            encode(words), native, segmented.order, segmented.kinds, self._index
        )
        guesses = [
            (word, *guess)
            for word, start, end, kind in names.tolist()
            for guess in romanise(plain_text(words[start:end]), kind == Kind.PLACE)
        ]
        senses = ""
        if in_words:
            known = [self._english[row] for row in english.tolist()]
            senses = join_lines(known + [sense for _, sense, _, _ in guesses])
        if guesses:
            more_sources, _, more_terms, more_weights = zip(*guesses, strict=True)
            sources = np.concatenate([sources, np.array(more_sources, np.uint32)])
            terms = np.concatenate([terms, np.array(more_terms, np.uint32)])
            weights = np.concatenate([weights, np.array(more_weights, np.float32)])
        if self._context:
            weights = in_context(sources, terms, weights, self._context)
        return Translated(segmented, senses, sources, terms, weights)


def _indexed(table: GlossTable) -> tuple[GlossIndex, list[str]]:
    return gloss_index(table), split_lines(table.english)


@cache
def _shipped(weights: Weights) -> tuple[GlossIndex, list[str]]:
    return _indexed(GlossTable.load(shipped_table(weights)))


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
