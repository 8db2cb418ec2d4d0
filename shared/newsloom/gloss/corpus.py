"""A parallel corpus and a dictionary, cut into terms just as stories are."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from newsloom.arrays.gloss_table import Sense
from newsloom.arrays.keys import term_ids
from newsloom.arrays.lines import split_lines
from newsloom.config import Config
from newsloom.gloss.dictionary import Dictionary
from newsloom.story import Story
from newsloom.text.characters import spelling
from newsloom.text.segmented import Segmented
from newsloom.text.segmenter import Segmenter

_LONGEST_SENTENCE = 2000


class SentencePair(NamedTuple):
    chinese: list[str]
    english: list[int]


class Corpus:
    """English terms are ids. Numbers and Latin words that both sides have are left out."""

    def __init__(
        self, dictionary: Dictionary, pairs: Iterable[tuple[str, str]], config: Config
    ) -> None:
        self._segment = Segmenter(config.changed({"text": {"remove_boilerplate": False}}))
        self._written: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.pairs = [self._pair(*pair) for pair in pairs if all(map(str.strip, pair))]
        distinct = dict.fromkeys(text for texts in dictionary.values() for text in texts)
        terms = {text: self._english(text) for text in distinct if text.strip()}
        # Each Chinese word's translations, as lists of terms.
        self.dictionary = {
            word: [terms[text] for text in texts if terms.get(text)]
            for word, texts in dictionary.items()
        }

    def sense(self, term: int) -> Sense:
        written = self._written[term]
        return Sense(term, max(written, key=written.__getitem__))

    def _read(self, text: str, language: str) -> tuple[Segmented, list[str], list[int]]:
        read = self._segment(Story(id="-", text=text[:_LONGEST_SENTENCE], lang=language))
        return read, split_lines(read.words), term_ids(read.keys).tolist()

    def _english(self, text: str) -> list[int]:
        read, words, ids = self._read(text, "en")
        for term, word in zip(ids, words, strict=True):
            self._written[term][word] += 1
        return [ids[word] for word in read.order.tolist() if not read.native[word]]

    def _pair(self, chinese: str, english: str) -> SentencePair:
        read, words, ids = self._read(chinese, "zh")
        native = read.native.tolist()
        shared = {term for term, is_native in zip(ids, native, strict=True) if not is_native}
        return SentencePair(
            [spelling(words[word]) for word in read.order.tolist() if native[word]],
            [term for term in self._english(english) if term not in shared],
        )
