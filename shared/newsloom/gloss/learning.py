"""Learn a gloss table from a user's own lexicon and parallel corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from newsloom.arrays.gloss_table import Glosses, GlossTable
from newsloom.config import Config
from newsloom.errors import InvalidFileError
from newsloom.gloss.alignment import aligned_glosses
from newsloom.gloss.corpus import Corpus
from newsloom.gloss.dictionary import Dictionary, cedict_entries, read_dictionary
from newsloom.gloss.sentence_alignment import align_sentences
from newsloom.text.characters import spelling
from newsloom.text.lexicon import unknown_words

# The shipped weights of a word outside the user's lexicon give way only to this much evidence.
_LEAST_OCCURRENCES = 3


def learn_glosses(
    documents: Iterable[tuple[str, str]],
    lexicon: Dictionary | None = None,
    config: Config | None = None,
) -> GlossTable:
    """Weigh senses by pairs of a Chinese text and its English, as `gloss.weights` says.

    A text may be a sentence or a document. Senses come from the lexicon, and for other words from
    CC-CEDICT. The table has the lexicon's words and those that recur in the texts.
    """
    config = config or Config()
    own: Dictionary = {}
    for word, translations in (lexicon or {}).items():
        own.setdefault(spelling(word), []).extend(translations)
    pairs = [pair for document in documents for pair in align_sentences(*document)]
    characters = set(spelling("".join({c for chinese, _ in pairs for c in chinese})))
    general = read_dictionary(cedict_entries()) if pairs else {}
    dictionary = {word: found for word, found in general.items() if characters.issuperset(word)}

    words = dict.fromkeys(unknown_words(own), "content")
    corpus = Corpus(dictionary | own, pairs, config.changed({"text": {"words": words}}))
    glosses = (usage_factors if config.gloss.weights == "usage" else aligned_glosses)(corpus)
    counts = Counter(word for pair in corpus.pairs for word in pair.chinese)
    kept = {
        word: senses
        for word, senses in glosses.items()
        if senses and (word in own or counts[word] >= _LEAST_OCCURRENCES)
    }
    if not kept:
        raise InvalidFileError("nothing to learn: give a lexicon, or texts in which words recur")
    return GlossTable.of(kept)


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
