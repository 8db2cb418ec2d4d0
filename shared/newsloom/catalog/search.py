"""Finding stories by words or by name, in either language.

A query is analysed as a story is, so it has no syntax, and its words meet the stories' glosses.
"""

import sqlite3
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Language
from newsloom.catalog.card import decode_card
from newsloom.catalog.database import CONTENTS_OF_STORIES, listed
from newsloom.catalog.filters import InvalidQueryError
from newsloom.catalog.index import SearchIndex
from newsloom.catalog.index_entries import name_key
from newsloom.config import Config
from newsloom.story import Story

if TYPE_CHECKING:
    from newsloom.analyser import Analyser
    from newsloom.entities.resolver import Resolver

Weights = NDArray[np.float32]

_MOST_WORDS = 16
# A Chinese word's main senses have this share of its first one's weight. Several are usually the
# parts of a phrase, as in "central bank", so a story must have enough of them.
_MAIN_SENSE = 0.5
_ENOUGH = 0.6
_RARE = 12


class Search:
    """Each method gives a weight for each of `size` story numbers: 0 where there is no match."""

    def __init__(self, connection: sqlite3.Connection, config: Config | None = None) -> None:
        self._connection = connection
        self._index = SearchIndex(connection)
        self._config = config or Config()

    @cached_property
    def _analyser(self) -> "Analyser":
        # A gateway that is never searched never loads the dictionaries.
        from newsloom.analyser import Analyser

        return Analyser(self._config)

    @cached_property
    def _resolver(self) -> "Resolver":
        from newsloom.entities.resolver import Resolver
        from newsloom.vectors.prior import rarities

        return Resolver(self._config, rarities(Language.ENGLISH))

    def entity(self, name: str, size: int) -> Weights:
        """The stories that mention a person, place or organisation, by any of its names."""
        return reduce(np.maximum, self._index.weights(self._name_keys(name), size).values())

    def words(self, query: str, size: int) -> Weights:
        """The stories that have every word, or that mention what the whole query names."""
        words = self._words(query)
        terms = {term for own, senses in words for term in (own % TERM_IDS, *senses)}
        names = self._name_keys(query)
        found = self._index.weights(terms | names, size)
        total: Weights = np.zeros(size, np.float32)
        complete = np.full(size, bool(words))
        for own, senses in words:
            glossed, covered = np.zeros((2, size), np.float32)
            for key, share in senses.items():
                glossed += share * found[key]
                covered += np.float32(share) * (found[key] > 0)
            written = self._confirmed(own, found[own % TERM_IDS])
            weights = np.maximum(written, glossed * (covered >= _ENOUGH))
            total += weights / len(words)
            complete &= weights > 0
        total[~complete] = 0
        total += reduce(np.maximum, map(found.__getitem__, names)) / 2
        return total

    def _name_keys(self, name: str) -> set[int]:
        known = self._resolver.lookup(name) or self._resolver.lookup(name.upper())
        return set(map(name_key, [name, known.entity, known.label] if known else [name]))

    def _confirmed(self, key: int, weights: Weights) -> Weights:
        """A term id is short, so two words may share one. The few hits of a rare word are read."""
        if np.count_nonzero(weights) <= _RARE:
            query = f"SELECT number, card, text FROM {CONTENTS_OF_STORIES}"
            rows = self._connection.execute(query, listed(np.flatnonzero(weights).tolist()))
            for number, packed, text in rows.fetchall():
                card = decode_card(packed)
                story = Story(title=card.title, text=text.decode(), lang=card.lang)
                segmented = self._analyser.segment(story)
                glosses = self._analyser.translate(segmented).terms
                if np.uint64(key) not in segmented.keys and key % TERM_IDS not in glosses:
                    weights[number] = 0
        return weights

    def _words(self, query: str) -> list[tuple[int, dict[int, float]]]:
        """Each word's full hash, and the share of each of its main English senses."""
        if not query.strip():
            return []
        chinese = any("\u3400" <= character <= "\u9fff" for character in query)
        segmented = self._analyser.segment(Story(title=query, lang="zh" if chinese else "en"))
        translated = self._analyser.translate(segmented)
        if len(segmented.keys) > _MOST_WORDS:
            raise InvalidQueryError(
                f"a search has at most {_MOST_WORDS} words; for a longer text, find linked stories"
            )
        words = []
        for word, key in enumerate(segmented.keys.tolist()):
            own = translated.sources == word
            terms, weights = translated.terms[own], translated.weights[own]
            main = weights >= _MAIN_SENSE * weights.max(initial=0)
            senses = dict(zip(terms[main].tolist(), weights[main].tolist(), strict=True))
            total = sum(senses.values()) or 1
            words.append((key, {term: part / total for term, part in senses.items()}))
        return words
