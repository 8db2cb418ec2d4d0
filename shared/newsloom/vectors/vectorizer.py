"""The third stage: a story's weighted terms."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np

from newsloom.analysed import Analysis, Language, Name, Vector
from newsloom.arrays.compiled import compiled
from newsloom.arrays.lines import Codes, Indices, decode, encode, line_spans, spans_as_lines
from newsloom.config import Config
from newsloom.gloss.translated import Translated
from newsloom.gloss.words import shipped_glosser
from newsloom.text.segmented import Segmented
from newsloom.topic_types.model import load_model
from newsloom.topic_types.routine import is_routine
from newsloom.vectors.entity_terms import EntityStage
from newsloom.vectors.prior import rarities
from newsloom.vectors.selection import best_terms
from newsloom.vectors.terms import Terms, weighted_terms


class Vectorizer:
    def __init__(self, config: Config) -> None:
        self._settings = config.vectors
        self._entities = EntityStage(config) if config.entities.resolve else None
        self._types = load_model(config.topic_types.model) if config.topic_types.enabled else None

    def __call__(self, translated: Translated) -> Analysis:
        return self._analysis(translated.segmented, *self.names_and_terms(translated))

    def batch(self, stories: Sequence[Translated]) -> list[Analysis]:
        """A step at a time, so that the tables of entities and of types do not evict each other."""
        found = [(story.segmented, *self.names_and_terms(story)) for story in stories]
        return list(starmap(self._analysis, found))

    def _analysis(
        self, segmented: Segmented, names: tuple[Name, ...], terms: Terms, words: Codes
    ) -> Analysis:
        rows = best_terms(terms, rarities(segmented.language), self._settings.max_terms)
        ids, weights, kinds, sentences, labels = _columns(terms, rows, words)
        vector = Vector(ids, weights, kinds, sentences, decode(labels))
        types = self._types(vector, segmented.language) if self._types else ()
        routine = is_routine(segmented.excerpt.title, vector, segmented.language)
        is_chinese = segmented.language is Language.CHINESE
        gloss = shipped_glosser().story(segmented.excerpt, names) if is_chinese else ""
        return Analysis(segmented.language, vector, names, types, routine, gloss)

    def names_and_terms(self, translated: Translated) -> tuple[tuple[Name, ...], Terms, Codes]:
        """The resolved names, and `all_terms` with the terms that they add."""
        story, (terms, words) = translated.segmented, self.all_terms(translated)
        if self._entities:
            return self._entities(story, terms, words)
        return story.names, terms, words

    def all_terms(self, translated: Translated) -> tuple[Terms, Codes]:
        """Every term of the story, before the best are chosen, and the words that label them."""
        words = encode(translated.segmented.words)
        return weighted_terms(translated, words, self._settings), words


@compiled
def _columns(terms: Terms, rows: Indices, words: Codes) -> tuple[Any, ...]:
    size, (word_starts, word_ends) = len(rows), line_spans(words)
    ids, weights = np.empty(size, np.uint32), np.empty(size, np.float32)
    kinds, sentences = np.empty(size, np.uint8), np.empty(size, np.uint8)
    starts, ends = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for at, row in enumerate(rows):
        term = terms[row]
        ids[at], weights[at] = term.id, term.weight
        kinds[at], sentences[at] = term.kind, term.sentence
        if term.word >= 0:
            starts[at], ends[at] = word_starts[term.word], word_ends[term.word]
    return ids, weights, kinds, sentences, spans_as_lines(words, starts, ends)[:-1]
