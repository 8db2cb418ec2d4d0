"""The first stage: a story's language, sentences, words and names."""

from functools import cached_property
from typing import Any

import numpy as np
import Stemmer
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language, Name
from newsloom.arrays.compiled import compiled
from newsloom.arrays.gloss_table import GlossTable
from newsloom.arrays.keys import keys_of, number_distinct
from newsloom.arrays.lines import Codes, Indices, decode, encode, spans_as_lines, split_lines
from newsloom.config import Config
from newsloom.story import Excerpt, Story
from newsloom.text.boilerplate import without_boilerplate
from newsloom.text.characters import Char, Classes, read_characters, spelling
from newsloom.text.chinese_names import NameCharacters, join_unknown_names, name_characters
from newsloom.text.chinese_words import Dictionary, load_dictionary, word_starts
from newsloom.text.language import declared_language, detect_language, mark_function_words
from newsloom.text.lexicon import Lexicon, Role, load_lexicon, unknown_words
from newsloom.text.mentions import find_mentions
from newsloom.text.numbers import join_dates, join_numbers
from newsloom.text.segmented import Segmented
from newsloom.text.sentences import Styles, number_sentences, read_acronyms, sentence_styles
from newsloom.text.tokens import Shape, Text, Tokens, join_compounds, scan

_HAN = int(Char.HAN)
_KINDS = tuple(Kind)
_NO_CUTS = np.zeros(0, np.bool_)


class Segmenter:
    def __init__(self, config: Config) -> None:
        self._settings = config.text
        self._own_words: dict[str, str] = dict(config.text.words)
        if config.gloss.table:
            # A word must be in one piece for its gloss to be found.
            glossed = unknown_words(split_lines(GlossTable.load(config.gloss.table).chinese))
            self._own_words |= {word: "content" for word in glossed if word not in self._own_words}
        self._lexicon = load_lexicon(self._own_words)

    def __call__(self, story: Story | Excerpt) -> Segmented:
        excerpt = Excerpt.of(story, self._settings.max_characters)
        title, body = story.title, _opening(story.text, self._settings.max_characters)
        if self._settings.remove_boilerplate:
            title, body = without_boilerplate(title, body, story.source)
        codes = encode(f"{title}\n{body}")
        plain, classes = read_characters(codes)
        has_chinese = _HAN in classes.tobytes()
        text = Text(plain, classes, self._cuts(plain) if has_chinese else _NO_CUTS)
        tokens, styles = _read_tokens(text, len(title), self._lexicon, name_characters())
        language = declared_language(story.lang) or detect_language(classes, tokens)
        _stem_unknown_words(tokens, plain, classes)

        texts, kinds, name_counts = _distinct_names(tokens, styles, codes)
        names = map(Name, decode(texts).split("\n"), map(_KINDS.__getitem__, kinds.tobytes()))
        if language is Language.OTHER:
            mark_function_words(tokens, plain)
        words, keys, native, order, sentences, kinds, capitals = _without_stop_words(tokens, codes)
        return Segmented(
            excerpt=excerpt,
            language=language,
            words=decode(words),
            keys=keys,
            native=native,
            order=order,
            sentences=sentences,
            kinds=kinds,
            capitals=capitals,
            names=tuple(names),
            name_counts=name_counts,
        )

    def _cuts(self, plain: Codes) -> NDArray[np.bool_]:
        return word_starts(plain, self._dictionary)

    @cached_property
    def _dictionary(self) -> Dictionary:
        return load_dictionary(tuple(sorted(map(spelling, self._own_words))))


def _opening(text: str, limit: int) -> str:
    opening, half = text[:limit], (limit + 1) // 2
    long_chinese = len(opening) > half and len(opening.encode()) > 2 * len(opening)
    return opening[:half] if long_chinese else opening


@compiled
def _read_tokens(
    text: Text, title_length: int, lexicon: Lexicon, characters: NameCharacters
) -> tuple[Tokens, Styles]:
    tokens = join_compounds(scan(text, lexicon), text, lexicon)
    tokens = join_dates(join_numbers(tokens, text.plain), text.plain)
    if len(text.cuts):
        tokens = join_unknown_names(tokens, text.plain, characters)
    styles = sentence_styles(tokens, number_sentences(tokens, title_length))
    read_acronyms(tokens, styles, lexicon)
    return tokens, styles


def _stem_unknown_words(tokens: Tokens, plain: Codes, classes: Classes) -> None:
    """The lexicon holds the stems of the words that it knows."""
    unknown, spellings = _unstemmed(tokens, plain, classes)
    if len(unknown):
        stems = Stemmer.Stemmer("english", 0).stemWords(decode(spellings).split("\n"))
        tokens["key"][unknown] = keys_of("\n".join(stems))


@compiled
def _unstemmed(tokens: Tokens, plain: Codes, classes: Classes) -> tuple[Indices, Codes]:
    unknown = np.empty(len(tokens), np.int64)
    spellings = np.empty(len(plain) + len(tokens), np.uint32)
    count = size = 0
    for at, token in enumerate(tokens):
        if token.role == Role.UNKNOWN and token.shape >= Shape.LOWER:
            for place in range(token.start, token.end):
                spellings[size] = plain[place]
                size += classes[place] >= Char.HAN
            unknown[count], spellings[size] = at, ord("\n")
            count, size = count + 1, size + 1
    return unknown[:count], spellings[:size]


@compiled
def _without_stop_words(tokens: Tokens, codes: Codes) -> tuple[Any, ...]:
    """The fields of `Segmented` that describe words and occurrences."""
    size = len(tokens)
    rows, keys = np.empty(size, np.int64), np.empty(size, np.uint64)
    sentences, kinds = np.empty(size, np.uint16), np.empty(size, np.uint8)
    capitals = np.empty(size, np.bool_)
    size = 0
    for at, token in enumerate(tokens):
        rows[size], keys[size] = at, token.key
        sentences[size], kinds[size] = token.sentence, token.kind
        capitals[size] = (token.shape >= Shape.CAPITALISED) | (token.kind < Kind.CONTENT)
        size += token.role < Role.STOP
    order, firsts = number_distinct(keys[:size])
    starts, ends = np.empty_like(firsts), np.empty_like(firsts)
    native = np.empty(len(firsts), np.bool_)
    for word, first in enumerate(firsts):
        token = tokens[rows[first]]
        starts[word], ends[word], keys[word] = token.start, token.end, token.key
        native[word] = token.shape == Shape.HAN and token.kind != Kind.NUMBER
    words = spans_as_lines(codes, starts, ends), keys[: len(firsts)], native
    return (*words, order.astype(np.uint32), sentences[:size], kinds[:size], capitals[:size])


@compiled
def _distinct_names(tokens: Tokens, styles: Styles, codes: Codes) -> tuple[Any, ...]:
    """Their texts, kinds and counts. Those mentioned early and often come first."""
    mentions = find_mentions(tokens, styles)
    numbers, firsts = number_distinct(mentions["key"].copy())
    totals, obscurity = np.zeros(len(firsts), np.int64), np.zeros(len(firsts))
    for at in range(len(mentions) - 1, -1, -1):
        totals[numbers[at]] += 1
        obscurity[numbers[at]] -= 1 + 4 / (1 + mentions[at].sentence)
    starts, ends = np.empty_like(firsts), np.empty_like(firsts)
    kinds, counts = np.empty(len(firsts), np.uint8), np.empty(len(firsts), np.uint16)
    for rank, name in enumerate(np.argsort(obscurity, kind="mergesort")):
        mention = mentions[firsts[name]]
        starts[rank], ends[rank], kinds[rank] = mention.start, mention.end, mention.kind
        counts[rank] = min(totals[name], 65535)
    return spans_as_lines(codes, starts, ends), kinds, counts
