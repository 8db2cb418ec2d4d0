"""Finding stories by words or by name, in either language.

A query is analysed as a story is, so it has no syntax, and its words meet the stories' glosses.
"""

import sqlite3
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Kind
from newsloom.catalog.index import Index, name_key
from newsloom.config import Config
from newsloom.story import Story

if TYPE_CHECKING:
    from newsloom.analyser import Analyser
    from newsloom.entities.resolver import Resolver

Weights = NDArray[np.float32]

_MOST_WORDS = 12
# A Chinese word is found through each sense that has this share of its first one's weight.
_MAIN_SENSE = 0.5


class Search:
    """Each method gives a weight for each of `size` story numbers: 0 where there is no match."""

    def __init__(self, connection: sqlite3.Connection, config: Config | None = None) -> None:
        self._index = Index(connection)
        self._config = config or Config()

    @cached_property
    def _analyser(self) -> "Analyser":
        # A gateway that is never searched never loads the dictionaries.
        from newsloom.analyser import Analyser

        return Analyser(self._config)

    @cached_property
    def _resolver(self) -> "Resolver":
        from newsloom.entities.resolver import Resolver

        return Resolver(self._config)

    def entity(self, name: str, size: int) -> Weights:
        """The stories that mention a person, place or organisation, by any of its names."""
        known = self._resolver.lookup(name) or self._resolver.lookup(name.upper())
        forms = [name, known.entity, known.label] if known else [name]
        found = self._index.weights(set(map(name_key, forms)), size)
        return np.maximum.reduce(list(found.values()))

    def words(self, query: str, size: int) -> Weights:
        """The stories that have every word, or that mention what the whole query names."""
        words = self._words(query)
        keys = {key for own, senses, _ in words for key in (own, *senses)}
        found = self._index.weights(keys, size)
        total, complete = np.zeros(size, np.float32), np.full(size, bool(words))
        for own, senses, is_name in words:
            weights = found[own]
            if senses:
                # The parts of a name are all needed, but any sense of a word will do.
                combine = np.minimum if is_name else np.maximum
                weights = np.maximum(weights, combine.reduce([found[key] for key in senses]))
            total += weights / len(words)
            complete &= weights > 0
        return total * complete + self.entity(query, size) / 2

    def _words(self, query: str) -> list[tuple[int, list[int], bool]]:
        """Each word's term, its main English senses, and whether it is a name."""
        if not query.strip():
            return []
        chinese = any("\u3400" <= character <= "\u9fff" for character in query)
        segmented = self._analyser.segment(Story(title=query, lang="zh" if chinese else "en"))
        translated = self._analyser.translate(segmented)
        words = []
        for word, key in enumerate(segmented.keys[:_MOST_WORDS].tolist()):
            own = translated.sources == word
            weights = translated.weights[own]
            senses = translated.terms[own][weights >= _MAIN_SENSE * weights.max(initial=0)]
            is_name = (segmented.kinds[segmented.order == word] < Kind.CONTENT).any()
            words.append((key % TERM_IDS, senses.tolist(), bool(is_name)))
        return words
