"""Glosses by word alignment, which also finds the translations that a dictionary lacks.

The model is IBM Model 1, with the dictionary as its prior and a mild preference for words at
like places in the two sentences. A weight is how many times the English term appears for each
occurrence of the Chinese word, so a word's weights need not sum to 1: 外交部 gives both "foreign"
and "ministry" in full.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.gloss_table import Glosses
from newsloom.gloss.corpus import Corpus

_ROUNDS = 6
_LONGEST_SENTENCE = 60
# The dictionary counts as this many sentences.
_DICTIONARY_WEIGHT = 1.5
# The likelihood that an English word translates nothing.
_UNALIGNED = 0.004
# Taken off the count of a translation that the dictionary lacks: one meeting may be chance.
_DOUBT = 0.8
_LEAST_WEIGHT = 0.06
_CONVINCING = 0.4
_MOST_SENSES = 6
# A second sense is worth more for finding a story than its share of the translations.
_SOFTENING = 0.75


def aligned_glosses(corpus: Corpus) -> Glosses:
    words = sorted({*corpus.dictionary, *(word for pair in corpus.pairs for word in pair.chinese)})
    rows = {word: row for row, word in enumerate(words)}
    listed = {
        rows[word] << 32 | term: weight
        for word, translations in corpus.dictionary.items()
        for term, weight in _dictionary_weights(translations).items()
    }
    met, tokens, closeness, occurrences = _meetings(corpus, rows)
    links, link_of = np.unique(np.r_[np.array(list(listed), np.int64), met], return_inverse=True)
    prior = np.bincount(link_of[: len(listed)], list(listed.values()), len(links))
    link_of, row_of = link_of[len(listed) :], links >> 32

    counts = np.full(len(links), 0.01)
    for _ in range(_ROUNDS):
        evidence = counts + _DICTIONARY_WEIGHT * prior
        # The added constant stops a rare word from claiming all that its few sentences hold.
        likelihoods = (evidence / (np.bincount(row_of, evidence) + 2)[row_of])[link_of] * closeness
        totals = np.bincount(tokens, likelihoods) + _UNALIGNED
        counts = np.bincount(link_of, likelihoods / totals[tokens], len(links))

    evidence = np.where(prior > 0, counts + _DICTIONARY_WEIGHT * prior, counts - _DOUBT)
    in_dictionary = np.bincount(row_of, prior) > 0
    weights = evidence / (
        occurrences[row_of] + np.where(in_dictionary, _DICTIONARY_WEIGHT, 0)[row_of]
    )
    glosses: Glosses = {word: {} for word in corpus.dictionary}
    for link in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights >= _LEAST_WEIGHT)]:
        senses = glosses.setdefault(words[row_of[link]], {})
        if len(senses) < _MOST_SENSES:
            senses[corpus.sense(int(links[link] & 0xFFFFFFFF))] = (
                min(1.0, weights[link]) ** _SOFTENING
            )
    # A word that was met once or twice is better glossed by its parts or its sound.
    return {
        word: senses
        for word, senses in glosses.items()
        if word in corpus.dictionary or max(senses.values()) >= _CONVINCING
    }


def _dictionary_weights(translations: list[list[int]]) -> dict[int, float]:
    """Earlier translations count for more, and the words of a long one for less."""
    shares = [1 / (2 + rank) / len(terms) ** 0.5 for rank, terms in enumerate(translations)]
    total = sum(shares)
    weights: dict[int, float] = defaultdict(float)
    for share, terms in zip(shares, translations, strict=True):
        for term in dict.fromkeys(terms):
            weights[term] += share / total * min(1, 2 / len(terms))
    return weights


def _meetings(
    corpus: Corpus, rows: dict[str, int]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """Every English token with every Chinese word of its sentence.

    Returns their link, the token's number and how alike their places are; and each word's count.
    """
    none = np.zeros(0, np.int64)
    links, tokens, closeness, seen = [none], [none], [np.zeros(0)], [none]
    count = 0
    for chinese, english in corpus.pairs:
        if not (0 < len(chinese) <= _LONGEST_SENTENCE and 0 < len(english) <= _LONGEST_SENTENCE):
            continue
        sources = np.array([rows[word] for word in chinese])
        here = (np.arange(len(chinese)) + 0.5) / len(chinese)
        there = (np.arange(len(english)) + 0.5) / len(english)
        links.append((sources << 32 | np.array(english)[:, None]).ravel())
        tokens.append(np.arange(count, count + len(english)).repeat(len(chinese)))
        closeness.append(np.exp(-2 * abs(here - there[:, None])).ravel())
        seen.append(sources)
        count += len(english)
    occurrences = np.bincount(np.concatenate(seen), minlength=len(rows)).astype(np.float64)
    return np.concatenate(links), np.concatenate(tokens), np.concatenate(closeness), occurrences
