"""The third stage: a story's weighted terms."""

from collections.abc import Sequence
from itertools import repeat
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
        return self.batch([translated])[0]

    def batch(self, translated: Sequence[Translated]) -> list[Analysis]:
        """A step at a time, so that the steps' tables do not evict each other from the cache."""
        stories = [one.segmented for one in translated]
        languages = [story.language for story in stories]
        found = list(map(self._with_names, stories, list(map(self.all_terms, translated))))
        names = [names for names, _, _ in found]
        vectors = [
            self._vector(terms, words, language)
            for (_, terms, words), language in zip(found, languages, strict=True)
        ]
        types = list(map(self._types, vectors, languages)) if self._types else repeat(())
        titles = [story.excerpt.title for story in stories]
        routine = list(map(is_routine, titles, vectors, languages))
        glosses = map(_gloss, stories, names)
        return list(map(Analysis, languages, vectors, names, types, routine, glosses))

    def names_and_terms(self, translated: Translated) -> tuple[tuple[Name, ...], Terms, Codes]:
        """The resolved names, and `all_terms` with the terms that they add."""
        return self._with_names(translated.segmented, self.all_terms(translated))

    def all_terms(self, translated: Translated) -> tuple[Terms, Codes]:
        """Every term of the story, before the best are chosen, and the words that label them."""
        words = encode(translated.segmented.words)
        return weighted_terms(translated, words, self._settings), words

    def _with_names(
        self, story: Segmented, labelled: tuple[Terms, Codes]
    ) -> tuple[tuple[Name, ...], Terms, Codes]:
        return self._entities(story, *labelled) if self._entities else (story.names, *labelled)

    def _vector(self, terms: Terms, words: Codes, language: Language) -> Vector:
        rows = best_terms(terms, rarities(language), self._settings.max_terms)
        ids, weights, kinds, sentences, labels = _columns(terms, rows, words)
        return Vector(ids, weights, kinds, sentences, decode(labels))


def _gloss(story: Segmented, names: tuple[Name, ...]) -> str:
    is_chinese = story.language is Language.CHINESE
    return shipped_glosser().story(story.excerpt, names) if is_chinese else ""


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
