"""The first stage: a story's language, sentences, words and names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language, Name
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import compiled
from newsloom.arrays.gloss_table import GlossTable
from newsloom.arrays.keys import EMPTY, Keys, extend, number_distinct
from newsloom.arrays.lines import NEWLINE, Codes, decode, encode, spans_as_lines, split_lines
from newsloom.config import Config
from newsloom.story import Excerpt, Story
from newsloom.text.boilerplate import Stripped, without_boilerplate
from newsloom.text.character_table import character_table
from newsloom.text.characters import Char, Classes, looked_up, spelling
from newsloom.text.chinese_words import Dictionary, load_dictionary, word_starts
from newsloom.text.language import (
    LANGUAGES,
    OTHER,
    UNDECLARED,
    declared_language,
    detect_language,
    mark_function_words,
)
from newsloom.text.lexicon import Lexicon, Role, load_lexicon, unknown_words
from newsloom.text.mentions import (
    Names,
    across_hyphens,
    agree_on_kinds,
    cut_at_names,
    mark_kinds,
    presentable,
    ranked_names,
    without_severed,
)
from newsloom.text.numbers import join_dates, join_numbers
from newsloom.text.segmented import Segmented
from newsloom.text.sentences import Styles, number_sentences, read_acronyms, sentence_styles
from newsloom.text.tagger import Tagger, load_tagger, tag
from newsloom.text.tokens import Shape, Text, Token, Tokens, join_compounds, scan

_KINDS = tuple(Kind)
_NUMBERS: dict[Language | None, int] = {language: at for at, language in enumerate(LANGUAGES)}


class Tables(Bundle):
    """What words and names are read by."""

    plain_forms: Codes
    classes: Classes
    dictionary: Dictionary
    lexicon: Lexicon
    tagger: Tagger


class Tokenised(NamedTuple):
    """A story's title and body, and after them its credits, which give names but no words."""

    codes: Codes
    text: Text
    tokens: Tokens
    styles: Styles


class Segmenter:
    def __init__(self, config: Config) -> None:
        self._settings = config.text
        own_words: dict[str, str] = dict(config.text.words)
        if config.gloss.table:
            # A word must be in one piece for its gloss to be found.
            glossed = unknown_words(split_lines(GlossTable.load(config.gloss.table).chinese))
            own_words |= {word: "content" for word in glossed if word not in own_words}
        plain_forms, classes = character_table()
        self._tables = Tables(
            plain_forms=plain_forms,
            classes=classes,
            dictionary=load_dictionary(tuple(sorted(map(spelling, own_words)))),
            lexicon=load_lexicon(own_words),
            tagger=load_tagger(),
        )

    def __call__(self, story: Story | Excerpt) -> Segmented:
        return self._segmented(story, self._stripped(story))

    def batch(self, stories: Sequence[Story | Excerpt]) -> list[Segmented]:
        """A step at a time, which keeps each one's tables in the processor's cache."""
        return list(map(self._segmented, stories, list(map(self._stripped, stories))))

    def _segmented(self, story: Story | Excerpt, stripped: Stripped) -> Segmented:
        codes, title_length = encode("\n".join(stripped)), len(stripped.title)
        story_length = title_length + 1 + len(stripped.body)
        declared = _NUMBERS.get(declared_language(story.lang), UNDECLARED)
        tokens, language, unknown, names, traits = _read(
            codes, title_length, story_length, declared, self._tables
        )
        words, keys, native, order, sentences, kinds, capitals = _without_stop_words(
            tokens, codes, _stems(unknown)
        )
        return Segmented(
            excerpt=Excerpt.of(story, self._settings.max_characters),
            language=LANGUAGES[language],
            words=decode(words),
            keys=keys,
            native=native,
            order=order,
            sentences=sentences,
            kinds=kinds,
            capitals=capitals,
            names=_names(names, traits),
            name_counts=traits[2],
        )

    def english_keys(self, text: str) -> Keys:
        """The `keys` of a few English words, sooner: names change only how Chinese is cut."""
        codes = encode(f"\n{text}")
        tokens, unknown = _read_words(codes, 0, self._tables)
        keys: Keys = _without_stop_words(tokens, codes, _stems(unknown))[1]
        return keys

    def tokenise(self, story: Story | Excerpt) -> Tokenised:
        """The story as the tagger is given it."""
        stripped = self._stripped(story)
        codes = encode("\n".join(stripped))
        return Tokenised(codes, *_read_tokens(codes, len(stripped.title), self._tables))

    def _stripped(self, story: Story | Excerpt) -> Stripped:
        body = _opening(story.text, self._settings.max_characters)
        if self._settings.remove_boilerplate:
            return without_boilerplate(story.title, body, story.source)
        return Stripped(story.title, body, "")


def _opening(text: str, limit: int) -> str:
    opening, half = text[:limit], (limit + 1) // 2
    long_chinese = len(opening) > half and len(opening.encode()) > 2 * len(opening)
    return opening[:half] if long_chinese else opening


def _names(texts: Codes, traits: NDArray[np.uint16]) -> tuple[Name, ...]:
    kinds, credits, _ = traits.tolist()
    found = zip(split_lines(decode(texts)), kinds, credits, strict=True)
    return tuple([Name(text, _KINDS[kind], credit=credit > 0) for text, kind, credit in found])


def _stems(words: Codes) -> Codes:
    if not len(words):
        return words
    return encode("\n".join(Stemmer.Stemmer("english", 0).stemWords(decode(words).split("\n"))))


@compiled
def _read_tokens(codes: Codes, title_length: int, tables: Tables) -> tuple[Text, Tokens, Styles]:
    plain, classes = looked_up(codes, tables.plain_forms, tables.classes)
    has_chinese = False
    for character in classes:
        has_chinese |= character == Char.HAN
    text = Text(plain, classes, word_starts(plain if has_chinese else plain[:0], tables.dictionary))
    tokens = join_compounds(scan(text, tables.lexicon), text, tables.lexicon)
    tokens = join_dates(join_numbers(tokens, plain), plain)
    styles = sentence_styles(tokens, number_sentences(tokens, title_length))
    read_acronyms(tokens, styles, tables.lexicon)
    return text, tokens, styles


@compiled
def _read_words(codes: Codes, title_length: int, tables: Tables) -> tuple[Tokens, Codes]:
    text, tokens, _ = _read_tokens(codes, title_length, tables)
    return tokens, _unstemmed(tokens, text)


@compiled
def _read(
    codes: Codes, title_length: int, story_length: int, language: int, tables: Tables
) -> tuple[Any, ...]:
    """All that comes before stemming, in one call: each array that Python hands over takes time."""
    text, tokens, styles = _read_tokens(codes, title_length, tables)
    (plain, classes, cuts), tagger = text, tables.tagger
    mentions = presentable(across_hyphens(tag(tokens, styles, text, tagger), tokens, plain), plain)
    mentions = without_severed(mentions, tokens, story_length)
    names = ranked_names(tokens, mentions, agree_on_kinds(mentions, text), plain, story_length)
    while len(tokens) and tokens[-1].end > story_length:
        tokens = tokens[:-1]
    if len(cuts):
        tokens = cut_at_names(tokens, mentions, plain, tables.lexicon, tagger.characters)
    mark_kinds(tokens, mentions)
    if language == UNDECLARED:
        language = detect_language(classes[:story_length], tokens)
    if language == OTHER:
        mark_function_words(tokens, plain)
    return (tokens, language, _unstemmed(tokens, text), *_name_columns(names, codes))


@compiled
def _name_columns(names: Names, codes: Codes) -> tuple[Codes, NDArray[np.uint16]]:
    """Their texts; and a row each of their kinds, of which are credits, and of their counts."""
    spans, traits = np.empty((2, len(names)), np.int64), np.empty((3, len(names)), np.uint16)
    for at, name in enumerate(names):
        spans[0, at], spans[1, at] = name.start, name.end
        traits[0, at], traits[1, at], traits[2, at] = name.kind, name.credit, name.count
    return spans_as_lines(codes, spans[0], spans[1]), traits


@compiled
def _needs_stem(token: Token) -> bool:
    """The lexicon holds the stems of the words that it knows."""
    return bool((token.role == Role.UNKNOWN) & (token.shape >= Shape.LOWER))


@compiled
def _unstemmed(tokens: Tokens, text: Text) -> Codes:
    spellings, size = np.empty(len(text.plain) + len(tokens), np.uint32), 0
    for token in tokens:
        if _needs_stem(token):
            for place in range(token.start, token.end):
                spellings[size] = text.plain[place]
                size += text.classes[place] >= Char.HAN
            spellings[size], size = NEWLINE, size + 1
    return spellings[:size]


@compiled
def _without_stop_words(tokens: Tokens, codes: Codes, stems: Codes) -> tuple[Any, ...]:
    """The fields of `Segmented` that describe words and occurrences."""
    size = len(tokens)
    rows, keys = np.empty(size, np.int64), np.empty(size, np.uint64)
    sentences, kinds = np.empty(size, np.uint16), np.empty(size, np.uint8)
    capitals = np.empty(size, np.bool_)
    size = place = 0
    for at, token in enumerate(tokens):
        if _needs_stem(token):
            token.key = EMPTY
            while stems[place] != NEWLINE:
                token.key, place = extend(token.key, stems[place]), place + 1
            place += 1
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
