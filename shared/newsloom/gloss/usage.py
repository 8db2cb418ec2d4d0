"""Huang's usage factors (equation 3.1): dictionary senses, weighted by a parallel corpus."""

from collections import Counter, defaultdict

from newsloom.gloss.corpus import Corpus
from newsloom.gloss.table import Glosses


def usage_factors(corpus: Corpus) -> Glosses:
    """Among the translations of a word's sentences, a sense's occurrences times its sentences.

    The factors of a word sum to 1. They are equal if the corpus has none of its senses.
    """
    senses = {
        word: {term for terms in translations for term in terms}
        for word, translations in corpus.dictionary.items()
    }
    occurrences: defaultdict[str, Counter[int]] = defaultdict(Counter)
    sentences: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for chinese, english in corpus.pairs:
        for word in senses.keys() & chinese:
            found = [term for term in english if term in senses[word]]
            occurrences[word].update(found)
            sentences[word].update(set(found))
    glosses = {}
    for word, terms in senses.items():
        usage = {term: count * sentences[word][term] for term, count in occurrences[word].items()}
        usage = usage or dict.fromkeys(terms, 1)
        total = sum(usage.values())
        glosses[word] = {corpus.sense(term): count / total for term, count in usage.items()}
    return glosses
