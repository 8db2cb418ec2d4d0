"""Build the gloss tables from CC-CEDICT, the knowledge base's names and the parallel corpus."""

import sys
from pathlib import Path

from newsloom.analysed import Kind
from newsloom.arrays.gloss_table import GlossTable
from newsloom.config import Config
from newsloom.entities.store import known_names
from newsloom.gloss.alignment import aligned_glosses
from newsloom.gloss.corpus import Corpus
from newsloom.gloss.dictionary import Dictionary, cedict_entries, read_dictionary
from newsloom.gloss.learning import usage_factors
from newsloom.gloss.translator import shipped_table
from training.background import sentence_pairs
from training.chinese_words import HAN_WORD


def main(corpora: Path) -> None:
    words = dictionary()
    corpus = Corpus(words, sentence_pairs(corpora), Config())
    GlossTable.of(usage_factors(corpus)).save(shipped_table("usage"))
    # Alignment also learns names that the corpus cuts short, and search would take those for names.
    people = (form for form, (kind, _) in known_names().items() if kind == Kind.PERSON)
    pieces = {name[:-1] for name in people if len(name) > 2} - words.keys()
    glosses = {word: each for word, each in aligned_glosses(corpus).items() if word not in pieces}
    GlossTable.of(glosses).save(shipped_table("aligned"))


def dictionary() -> Dictionary:
    words = read_dictionary(cedict_entries())
    for form, (_, label) in known_names().items():
        words[form] = list(dict.fromkeys([label, *words.get(form, [])]))
    return {word: translations for word, translations in words.items() if HAN_WORD.fullmatch(word)}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
