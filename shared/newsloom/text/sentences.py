"""Sentences, and what capitals mean in each."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import compiled
from newsloom.arrays.keys import entry_of, extend
from newsloom.text.characters import Char
from newsloom.text.lexicon import ACRONYM, Lexicon, Role
from newsloom.text.tokens import Shape, Token, Tokens, describe, is_abbreviation

LAST_SENTENCE = 65535
_REMEMBERED = np.uint64(256)
Styles = NDArray[np.uint8]


class Style(IntEnum):
    PROSE = 0
    TITLE_CASE = 1
    CAPITALS = 2


@compiled
def number_sentences(tokens: Tokens, title_length: int) -> int:
    """Give each token its sentence, and count them. A title is one, whatever its punctuation."""
    sentence = opening = 0
    for at in range(1, len(tokens)):
        previous, token = tokens[at - 1], tokens[at]
        if token.start > title_length and (
            previous.start < title_length or _starts_sentence(tokens[opening], previous, token)
        ):
            sentence, opening = min(sentence + 1, LAST_SENTENCE), at
            token.gap = Char.STOP
        elif token.gap == Char.LINE or (token.gap == Char.PERIOD and is_abbreviation(previous)):
            token.gap = Char.SPACE
        token.sentence = sentence
    return sentence + 1


@compiled
def _starts_sentence(opening: Token, previous: Token, token: Token) -> bool:
    """`opening` is the first token of the sentence that may end here."""
    if token.gap < Char.LINE or (token.gap == Char.PERIOD and is_abbreviation(previous)):
        return False
    if token.shape != Shape.LOWER or previous.shape == Shape.HAN:
        return True
    # Where sentences start with capitals, lower case goes on: after a wrapped line, or "a.m.".
    spaced = token.gap == Char.LINE or token.start > previous.end + 1
    return bool(spaced and opening.shape < Shape.CAPITALISED)


@compiled
def sentence_styles(tokens: Tokens, sentence_count: int) -> Styles:
    """A sentence is in title case if its ordinary words mostly have capitals."""
    lower = np.zeros(sentence_count, np.int64)
    raised = np.zeros(sentence_count, np.int64)
    mixed = np.zeros(sentence_count, np.int64)
    capitals = np.zeros(sentence_count, np.int64)
    for token in tokens:
        sentence, shape = token.sentence, token.shape
        word = (shape != Shape.CAPITALS) & (shape != Shape.DIGITS) & (token.end > token.start + 1)
        known = (token.role > Role.UNKNOWN) & (token.role < Role.STOP)
        ordinary = word & known & (token.capitalised < 50)
        capitals[sentence] += shape == Shape.CAPITALS
        mixed[sentence] += word & (shape != Shape.DOTTED)
        lower[sentence] += ordinary & (shape == Shape.LOWER)
        raised[sentence] += ordinary & (shape == Shape.CAPITALISED) & (token.gap < Char.OPENING)
    styles = np.zeros(sentence_count, np.uint8)
    for sentence in range(sentence_count):
        if capitals[sentence] > 1 + 3 * mixed[sentence]:
            styles[sentence] = Style.CAPITALS
        elif raised[sentence] > 4 * lower[sentence]:
            styles[sentence] = Style.TITLE_CASE
    return styles


@compiled
def read_acronyms(tokens: Tokens, styles: Styles, lexicon: Lexicon) -> None:
    """Tell WHO from who and US from us, even in a headline that is all capitals."""
    entries = lexicon.entries
    # The terms met so far, roughly. Going backwards, the body is read before the headline.
    met = np.zeros(_REMEMBERED, np.uint64)
    for at in range(len(tokens) - 1, -1, -1):
        token = tokens[at]
        if token.shape >= Shape.CAPITALS:
            entry = entry_of(entries, extend(token.spelling, ACRONYM))
            if entry.role != Role.UNKNOWN and (
                token.shape == Shape.DOTTED
                or styles[token.sentence] != Style.CAPITALS
                or met[entry.key % _REMEMBERED] == entry.key
                or entry.capitalised >= 50
                or (token.role == Role.STOP and _stands_as_noun(tokens, at))
            ):
                describe(token, entry)
        if token.kind < Kind.CONTENT:
            met[token.key % _REMEMBERED] = token.key


@compiled
def _stands_as_noun(tokens: Tokens, at: int) -> bool:
    """True of "US QUITS WHO" and "WHO WARNS"; not of "WHO WILL WIN" or "MAN WHO FLED"."""
    sentence = tokens[at].sentence
    if at + 1 == len(tokens) or tokens[at + 1].sentence != sentence:
        return True
    if tokens[at + 1].role >= Role.CONNECTOR or tokens[at + 1].gap > Char.HYPHEN:
        return True
    opens = tokens[at].gap >= Char.OPENING or tokens[at - 1].role >= Role.STOP
    return bool(opens and tokens[at + 1].role < Role.STOP)
