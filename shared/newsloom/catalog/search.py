"""Finding stories by words or by name, in either language."""

import re
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np

from newsloom.analysed import Language
from newsloom.catalog.entity_search import EntitySearch
from newsloom.catalog.filters import InvalidQueryError
from newsloom.catalog.index import IndexReader, OpenSegment, Weights
from newsloom.catalog.names import Names
from newsloom.catalog.reader import Reader
from newsloom.catalog.syntax import And, Expression, Not, Or, Phrase, Words, parse
from newsloom.catalog.tokens import CAPITALS, chinese_word_keys, tokenize
from newsloom.config import Config

if TYPE_CHECKING:
    from newsloom.catalog.glossary import Glossary
    from newsloom.entities.resolver import Resolver

_MOST_WORDS = 32
_LONGEST_NAME = 6
# A word's main senses are usually the parts of a phrase, as in "central bank", so a story must
# have this share of them.
_ENOUGH = 0.6
# What lacking a word adds to a story's match: enough to pass, and too little to rank by.
_ABSENT = 1e-3
_OPERATORS = ("AND", "OR", "NOT")
_CHINESE = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")


class Dictionaries:
    """Each loads when first needed."""

    def __init__(self, config: Config) -> None:
        self._config = config

    @cached_property
    def glossary(self) -> "Glossary":
        from newsloom.catalog.glossary import Glossary

        return Glossary(self._config)

    @cached_property
    def resolver(self) -> "Resolver":
        from newsloom.entities.resolver import Resolver
        from newsloom.vectors.prior import rarities

        return Resolver(self._config, rarities(Language.ENGLISH))


class Search:
    """Of the catalog as the reader has it. The stories' names load when first needed."""

    def __init__(self, reader: Reader, dictionaries: Dictionaries) -> None:
        self._reader = reader
        self.dictionaries = dictionaries
        self.has_names = False
        self._names = Names(reader.columns)
        self._latest = OpenSegment()

    def entity(self, name: str) -> Weights:
        """The stories that name a person, place or organisation, in any of its forms."""
        return self._entity_search(self._index()).find(name)

    def query(self, query: str) -> Weights:
        expression, index, glossary = parse(query), self._index(), self.dictionaries.glossary
        if sum(map(glossary.count_words, _leaves(expression))) > _MOST_WORDS:
            raise InvalidQueryError(
                f"a search has at most {_MOST_WORDS} words; for a longer text, find linked stories"
            )
        weights = _Matcher(index, self._entity_search(index), glossary).match(expression)
        return np.zeros(len(self._reader.columns), np.float32) if weights is None else weights

    @property
    def names(self) -> Names:
        self._names.refresh(self._reader.connection)
        self.has_names = True
        return self._names

    def _index(self) -> IndexReader:
        connection, columns = self._reader.connection, self._reader.columns
        self._latest.refresh(connection)
        return IndexReader(connection, columns, self._latest)

    def _entity_search(self, index: IndexReader) -> EntitySearch:
        resolver, glossary = self.dictionaries.resolver, self.dictionaries.glossary
        return EntitySearch(index, self.names, resolver, glossary, self._texts)

    def _texts(self, stories: list[int]) -> list[tuple[int, str]]:
        texts = [text for (text,) in self._reader.select("CAST(text AS TEXT)", stories)]
        return list(zip(stories, texts, strict=True))


class _Matcher:
    def __init__(self, index: IndexReader, entities: EntitySearch, glossary: "Glossary") -> None:
        self._index = index
        self._entities = entities
        self._glossary = glossary

    def match(self, expression: Expression) -> Weights | None:
        """None if the expression is nothing but punctuation."""
        match expression:
            case Words(words):
                kept = list(filter(_has_tokens, words))
                return _all(self._telling(kept) or list(map(self._phrase, kept)))
            case Phrase(text):
                return self._phrase(text) if _has_tokens(text) else None
            case Not(part):
                found = self.match(part)
                return None if found is None else (found == 0) * np.float32(_ABSENT)
            case And(parts):
                telling = [part for part in parts if self._tells(part)]
                if all(isinstance(part, Not) for part in telling):
                    telling = list(parts)
                return _all([found for found in map(self.match, telling) if found is not None])
            case Or(parts):
                options = [found for found in map(self.match, parts) if found is not None]
                return reduce(np.add, options) if options else None

    def _tells(self, expression: Expression) -> bool:
        """Stop words count only within a name or quotes, or when nothing else is sought."""
        match expression:
            case Words(words):
                return any(self._spans(list(filter(_has_tokens, words))))
            case Phrase(text):
                return _has_tokens(text)
            case Not():
                return True
            case And(parts) | Or(parts):
                return any(map(self._tells, parts))

    def _telling(self, words: list[str]) -> list[Weights]:
        spans = self._spans(words)
        return [self._name(span) if len(span) > 1 else self._word(span[0]) for span in spans]

    def _spans(self, words: list[str]) -> Iterator[list[str]]:
        """The names of several words, and the other words but for stop words."""
        start = 0
        while start < len(words):
            ends = range(min(start + _LONGEST_NAME, len(words)), start + 1, -1)
            named = (end for end in ends if self._entities.knows(" ".join(words[start:end])))
            span = words[start : next(named, start + 1)]
            if len(span) > 1 or self._is_telling(span[0]):
                yield span
            start += len(span)

    def _name(self, words: list[str]) -> Weights:
        """A story that has the words apart matches too, though less well."""
        name = " ".join(words)
        found = self._entities.find(name)
        # The stream may have taken any words for a name, so those keep their glosses.
        find = self._inflected if self._entities.is_listed(name) else self._word
        apart = _all([find(word) for word in words if self._is_telling(word)])
        return found if apart is None else np.maximum(found, apart / np.float32(4))

    def _is_telling(self, word: str) -> bool:
        return self._glossary.count_words(word) > 0 or _is_acronym(word) or _is_chinese(word)

    def _phrase(self, text: str) -> Weights:
        # Only its capitals tell "WHO" or "IT" from a stop word.
        acronym = _is_acronym(text) and not self._glossary.count_words(text.lower())
        tokens, case = tokenize([text])[0], CAPITALS if acronym else 0
        if (acronym or self._glossary.count_words(text)) and self._entities.knows(text):
            found = self._entities.find(text)
            return found + self._index.phrase(tokens, case, among=found == 0)
        return self._index.phrase(tokens, case)

    def _word(self, word: str) -> Weights:
        found = self._phrase(word)
        if _is_chinese(word):
            return found if self._is_name(word) else self._with_english(word, found)
        # "Boeing" and "BoE" have one stem.
        if not (self._is_name(word) or _is_acronym(word)):
            found = np.maximum(found, self._inflected(word))
        if chinese := self._glossary.chinese_for(word):
            shares = dict(
                zip(chinese_word_keys(list(chinese)).tolist(), chinese.values(), strict=True)
            )
            found = np.maximum(found, self._index.chinese_words(shares))
            # The model keeps only a story's most telling words, so the usual one is sought too.
            for usual in self._glossary.usual_chinese(word)[:1]:
                written = self._index.phrase(tokenize([usual])[0], among=found == 0)
                found = np.maximum(found, written * np.float32(chinese[usual] / 2))
        return found

    def _inflected(self, word: str) -> Weights:
        tokens = tokenize([word])[0]
        if len(tokens.keys) == 1:
            return self._index.stem(tokens.keys.item(0))
        return self._index.phrase(tokens)

    def _is_name(self, word: str) -> bool:
        return not word.islower() and self._entities.is_listed(word)

    def _with_english(self, text: str, written: Weights) -> Weights:
        """Chinese may be several words with no spaces between them, each with its senses."""
        words = self._glossary.english_for(text)
        if len(words) > 1 and (self._entities.knows(text) or min(map(len, words)) == 1):
            # The segmenter leaves a name that it does not know in pieces.
            return written
        parts = []
        for word, senses in words.items():
            own = written if word == text else self._phrase(word)
            glossed, covered = np.zeros((2, len(written)), np.float32)
            for sense, share in senses.items():
                found = self._inflected(sense)
                glossed += np.float32(share) * found
                covered += np.float32(share) * (found > 0)
            parts.append(np.maximum(own, glossed * (covered >= _ENOUGH)))
        together = _all(parts)
        return written if together is None else np.maximum(written, together)


def _all(parts: list[Weights]) -> Weights | None:
    if not parts:
        return None
    return np.asarray(reduce(np.add, parts) * (reduce(np.minimum, parts) > 0), np.float32)


def _leaves(expression: Expression) -> Iterator[str]:
    match expression:
        case Words(words):
            yield from words
        case Phrase(text):
            yield text
        case Not(part):
            yield from _leaves(part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from _leaves(part)


def _has_tokens(text: str) -> bool:
    return len(tokenize([text])[0].keys) > 0


def _is_acronym(word: str) -> bool:
    return word.isupper() and 1 < len(word.replace(".", "")) <= 3 and word not in _OPERATORS


def _is_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None
