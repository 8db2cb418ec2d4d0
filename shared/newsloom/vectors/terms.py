"""A story's terms with their weights: its own words, their glosses, and its opening pairs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Kind
from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, Keys, extend, number_distinct
from newsloom.arrays.lines import Codes, line_spans
from newsloom.config.analysis import VectorSettings
from newsloom.gloss.translated import Translated
from newsloom.text.character_table import CODE_POINTS, character_table

# `word` is the index of the word that labels the term, or -1.
TERM = record_type(
    [("weight", "f8"), ("id", "u8"), ("word", "i4"), ("kind", "u1"), ("sentence", "u1")]
)
Terms = Table
Weights = NDArray[np.float64]

_ID_MASK = np.uint64(TERM_IDS - 1)


def weighted_terms(translated: Translated, words: Codes, settings: VectorSettings) -> Terms:
    """`words` are the story's distinct ones, a line each."""
    story = translated.segmented
    return _terms(
        (story.keys, story.native, story.order, story.sentences, story.kinds),
        (translated.sources, translated.terms, translated.weights),
        (words, character_table()[0], settings.pair_words),
        (
            settings.position == "linear",
            float(settings.alpha),
            float(settings.half_life),
            float(settings.title_boost),
        ),
        float(settings.saturation),
    )


@compiled
def _terms(story: Any, gloss: Any, pairing: Any, position: Any, saturation: float) -> Terms:
    """In one call, since each call from Python costs as much as a short story's terms do."""
    keys, native, order, sentences, kinds = story
    words, plain_forms, pair_words = pairing
    weights = _position_weights(sentences, *position)
    own = _own_terms(keys, order, sentences, kinds, weights, saturation)
    pairs = _pairs(order[:pair_words], sentences, weights, keys, native, words, plain_forms)
    return _merged(own, native, pairs, *gloss)


@compiled
def _position_weights(
    sentences: NDArray[np.uint16], linear: bool, alpha: float, half_life: float, boost: float
) -> Weights:
    weights = np.empty(len(sentences))
    for at, sentence in enumerate(sentences):
        depth = (sentence + 1) / (sentences[-1] + 1) if linear else at / (at + half_life)
        weights[at] = (1 - alpha * depth) * (boost if sentence == 0 else 1)
    return weights


@compiled
def _own_terms(
    keys: Keys,
    order: NDArray[np.uint32],
    sentences: NDArray[np.uint16],
    kinds: NDArray[np.uint8],
    weights: Weights,
    saturation: float,
) -> Terms:
    """A term a word. It is a name if it is one in most of its occurrences, or in half."""
    terms: Terms = np.zeros(len(keys), TERM)
    as_name = np.zeros(len(keys), np.int64)
    for at in range(len(order) - 1, -1, -1):
        word = order[at]
        term = terms[word]
        term.id, term.word = keys[word] & _ID_MASK, word
        term.weight += weights[at]
        term.sentence = min(sentences[at], 255)
        as_name[word] += -1 if kinds[at] == Kind.CONTENT else 1
        if kinds[at] != Kind.CONTENT:
            term.kind = kinds[at]
    for word, term in enumerate(terms):
        term.weight **= saturation
        if as_name[word] < 0:
            term.kind = Kind.CONTENT
    return terms


@compiled
def _pairs(
    order: NDArray[np.uint32],
    sentences: NDArray[np.uint16],
    weights: Weights,
    keys: Keys,
    native: NDArray[np.bool_],
    words: Codes,
    plain_forms: Codes,
) -> Terms:
    """Adjacent units of a sentence, where a unit is a Chinese character or any other word."""
    starts, ends = line_spans(words)
    size = 0
    for word in order:
        size += ends[word] - starts[word]
    pairs = np.empty(size, TERM)
    size, previous = 0, EMPTY
    for at, word in enumerate(order):
        if at and sentences[at] != sentences[at - 1]:
            previous = EMPTY
        for place in range(starts[word], ends[word] if native[word] else starts[word] + 1):
            plain = plain_forms[min(words[place], CODE_POINTS - 1)]
            unit = extend(EMPTY, plain) if native[word] else keys[word]
            if previous != EMPTY:
                pair = pairs[size]
                pair.id = extend(extend(previous, ord(" ")), unit) & _ID_MASK
                pair.weight, pair.sentence = weights[at], min(sentences[at], 255)
                pair.word, pair.kind = -1, Kind.PAIR
                size += 1
            previous = unit
    return pairs[:size]


@compiled
def _merged(
    own: Terms,
    native: NDArray[np.bool_],
    pairs: Terms,
    sources: NDArray[np.uint32],
    glosses: NDArray[np.uint32],
    shares: NDArray[np.float32],
) -> Terms:
    """One term an id, with the kind and label of whichever word gave it the most weight."""
    parts: Terms = np.empty(len(own) + len(glosses) + len(pairs), TERM)
    for at in range(len(own)):
        parts[at] = own[at]
        if native[at]:
            named = own[at].kind < Kind.CONTENT
            parts[at].kind = Kind.NATIVE_NAME if named else Kind.NATIVE
    for at in range(len(glosses)):
        parts[len(own) + at] = own[sources[at]]
        parts[len(own) + at].id = glosses[at]
        parts[len(own) + at].weight *= shares[at]
    for at in range(len(pairs)):
        parts[len(own) + len(glosses) + at] = pairs[at]
    keys = np.empty(len(parts), np.uint64)
    for at, part in enumerate(parts):
        keys[at] = extend(EMPTY, part.id)
    numbers, firsts = number_distinct(keys)
    terms: Terms = np.zeros(len(firsts), TERM)
    heaviest = np.zeros(len(firsts))
    for at, part in enumerate(parts):
        number = numbers[at]
        term = terms[number]
        first = firsts[number] == at
        term.weight += part.weight
        term.sentence = part.sentence if first else min(term.sentence, part.sentence)
        if first or (part.weight > heaviest[number] and part.kind != Kind.PAIR):
            heaviest[number] = part.weight
            term.id, term.word, term.kind = part.id, part.word, part.kind
    return terms
