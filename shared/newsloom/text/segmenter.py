"""The first stage: a story's language, sentences, words and names."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language, Name
from newsloom.arrays.compiled import compiled
from newsloom.arrays.gloss_table import GlossTable
from newsloom.arrays.keys import Keys, keys_of, number_distinct
from newsloom.arrays.lines import Codes, Indices, decode, encode, spans_as_lines, split_lines
from newsloom.config import Config
from newsloom.story import Excerpt, Story
from newsloom.text.boilerplate import without_boilerplate
from newsloom.text.characters import Char, Classes, read_characters, spelling
from newsloom.text.chinese_words import Dictionary, load_dictionary, word_starts
from newsloom.text.language import declared_language, detect_language, mark_function_words
from newsloom.text.lexicon import Lexicon, Role, load_lexicon, unknown_words
from newsloom.text.mentions import (
    across_hyphens,
    agree_on_kinds,
    cut_at_names,
    mark_kinds,
    presentable,
    ranked_names,
)
from newsloom.text.numbers import join_dates, join_numbers
from newsloom.text.segmented import Segmented
from newsloom.text.sentences import Styles, number_sentences, read_acronyms, sentence_styles
from newsloom.text.tagger import Tagger, load_tagger, tag
from newsloom.text.tokens import Shape, Text, Tokens, join_compounds, scan

_HAN = int(Char.HAN)
_KINDS = tuple(Kind)
_NO_CUTS = np.zeros(0, np.bool_)


class Tokenised(NamedTuple):
    """A story's title and body, and after them its credits, which give names but no words."""

    codes: Codes
    text: Text
    tokens: Tokens
    styles: Styles
    story_length: int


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
        codes, text, tokens, styles, story_length = self.tokenise(story)
        tokens, names = _read_names(
            tokens, styles, text, codes, story_length, self._lexicon, load_tagger()
        )
        plain, classes = text.plain, text.classes[:story_length]
        language = declared_language(story.lang) or detect_language(classes, tokens)
        _stem_unknown_words(tokens, plain, classes)
        if language is Language.OTHER:
            mark_function_words(tokens, plain)
        words, keys, native, order, sentences, kinds, capitals = _without_stop_words(tokens, codes)
        texts, name_kinds, name_counts, credits = names
        return Segmented(
            excerpt=Excerpt.of(story, self._settings.max_characters),
            language=language,
            words=decode(words),
            keys=keys,
            native=native,
            order=order,
            sentences=sentences,
            kinds=kinds,
            capitals=capitals,
            names=tuple(
                Name(name, _KINDS[kind], credit=credit)
                for name, kind, credit in zip(
                    split_lines(decode(texts)), name_kinds.tolist(), credits.tolist(), strict=True
                )
            ),
            name_counts=name_counts,
        )

    def english_keys(self, text: str) -> Keys:
        """The `keys` of an English text, sooner: names change only how Chinese is cut."""
        excerpt = Excerpt("", text, lang="en")
        codes, (plain, classes, cuts), tokens, _, story_length = self.tokenise(excerpt)
        if len(cuts) or story_length + 1 < len(codes):
            return self(excerpt).keys
        _stem_unknown_words(tokens, plain, classes)
        keys: Keys = _without_stop_words(tokens, codes)[1]
        return keys

    def tokenise(self, story: Story | Excerpt) -> Tokenised:
        """The story as the tagger is given it."""
        title, body, credits = story.title, _opening(story.text, self._settings.max_characters), ""
        if self._settings.remove_boilerplate:
            title, body, credits = without_boilerplate(title, body, story.source)
        codes = encode(f"{title}\n{body}\n{credits}")
        plain, classes = read_characters(codes)
        text = Text(plain, classes, self._cuts(plain) if _HAN in classes.tobytes() else _NO_CUTS)
        tokens, styles = _read_tokens(text, len(title), self._lexicon)
        return Tokenised(codes, text, tokens, styles, len(title) + 1 + len(body))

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
def _read_tokens(text: Text, title_length: int, lexicon: Lexicon) -> tuple[Tokens, Styles]:
    tokens = join_compounds(scan(text, lexicon), text, lexicon)
    tokens = join_dates(join_numbers(tokens, text.plain), text.plain)
    styles = sentence_styles(tokens, number_sentences(tokens, title_length))
    read_acronyms(tokens, styles, lexicon)
    return tokens, styles


@compiled
def _read_names(
    tokens: Tokens,
    styles: Styles,
    text: Text,
    codes: Codes,
    story_length: int,
    lexicon: Lexicon,
    tagger: Tagger,
) -> tuple[Tokens, tuple[Any, ...]]:
    """The story's own words; and its names' texts, kinds, counts, and which are credits."""
    mentions = across_hyphens(tag(tokens, styles, text, tagger), tokens, text.plain)
    mentions = presentable(mentions, text.plain)
    names = ranked_names(tokens, mentions, agree_on_kinds(mentions, text), text.plain, story_length)
    count = len(tokens)
    while count and tokens[count - 1].end > story_length:
        count -= 1
    tokens = tokens[:count]
    if len(text.cuts):
        tokens = cut_at_names(tokens, mentions, text.plain, lexicon, tagger.characters)
    mark_kinds(tokens, mentions)
    texts = spans_as_lines(codes, names["start"].copy(), names["end"].copy())
    return tokens, (texts, names["kind"].copy(), names["count"].copy(), names["credit"].copy())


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
