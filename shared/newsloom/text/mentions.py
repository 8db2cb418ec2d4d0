"""Find the people, places and organisations that a story mentions."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, extend, number_distinct
from newsloom.arrays.lines import Indices
from newsloom.text.characters import Char
from newsloom.text.lexicon import Role
from newsloom.text.sentences import Style, Styles
from newsloom.text.tokens import Shape, Token, Tokens

MENTION = record_type(
    [("start", "i8"), ("end", "i8"), ("key", "u8"), ("sentence", "i4"), ("kind", "u1")]
)
Mentions = Table
Flags = NDArray[np.bool_]

_LONGEST_NAME = 8
# Plain integers, since compiled code cannot keep a member and a field in one variable.
_PERSON, _PLACE = int(Kind.PERSON), int(Kind.PLACE)
_ORGANISATION, _CONTENT = int(Kind.ORGANISATION), int(Kind.CONTENT)


@compiled
def find_mentions(tokens: Tokens, styles: Styles) -> Mentions:
    """The names in reading order. Tokens take their name's kind, and lose it outside a name."""
    words, _ = number_distinct(tokens["key"].copy())
    proper = _proper_words(tokens, words, styles)
    # What each word has ended the name of, so that "Jordan" follows "Michael Jordan".
    ended = np.full(len(tokens), _CONTENT, np.uint8)
    mentions = np.empty(len(tokens), MENTION)
    count = first = 0
    while first < len(tokens):
        token = tokens[first]
        end, kind = first + 1, _CONTENT
        if token.shape == Shape.HAN:
            end, kind = _chinese_name(tokens, first)
        elif proper[first]:
            end = _end_of_english_name(tokens, proper, first)
            kind = _english_kind(tokens, first, end, ended[words[end - 1]])
        if kind == _CONTENT:
            end = first + 1
            if token.kind < _CONTENT and token.role != Role.DEMONYM:
                token.kind = _CONTENT
        else:
            mention, key = mentions[count], EMPTY
            for at in range(first, end):
                key = extend(key, tokens[at].spelling)
                if kind != _ORGANISATION or tokens[at].kind != _PLACE:
                    tokens[at].kind = kind
            mention.start, mention.end = token.start, tokens[end - 1].end
            mention.key, mention.sentence, mention.kind = key, token.sentence, kind
            if kind == _PERSON and end > first + 1:
                ended[words[end - 1]] = kind
            count += 1
        first = end
    return mentions[:count]


@compiled
def _proper_words(tokens: Tokens, words: Indices, styles: Styles) -> Flags:
    """Where a capital says nothing, go by the rest of the story and then by the word's habit."""
    votes = np.zeros(len(tokens), np.int64)
    telling = np.zeros(len(tokens), np.bool_)
    for at, token in enumerate(tokens):
        telling[at] = (styles[token.sentence] == Style.PROSE) & (token.gap < Char.OPENING)
        votes[words[at]] += -1 if token.shape == Shape.LOWER else int(telling[at])
    proper = np.zeros(len(tokens), np.bool_)
    for at, token in enumerate(tokens):
        plain = (token.shape == Shape.LOWER) & (token.capitalised < 99)
        if plain | (token.shape < Shape.LOWER) | (token.role > Role.FOREIGN):
            continue
        if token.role == Role.TITLE:
            proper[at] = token.shape != Shape.LOWER and _names_an_office(tokens, at)
        elif token.shape == Shape.LOWER:
            proper[at] = token.role != Role.FOREIGN
        else:
            # "Harbour Authority" is a name even where it starts a sentence.
            headed = at + 1 < len(tokens) and telling[at + 1] and _heads(tokens[at + 1])
            likely = int(token.capitalised) + 35 * min(max(votes[words[at]], -1), 2) >= 60
            follows = at > 0 and proper[at - 1] and _heads(token)
            proper[at] = telling[at] or token.role == Role.UNKNOWN or likely or follows or headed
    return proper


@compiled
def _names_an_office(tokens: Tokens, title: int) -> bool:
    """True of the title in "Justice Department" and "Ministry of Justice"."""
    if title + 1 < len(tokens) and _heads(tokens[title + 1]):
        return bool(tokens[title + 1].role == Role.ORGANISATION_HEAD)
    connected = title > 1 and tokens[title - 1].role == Role.CONNECTOR
    return bool(connected and tokens[title - 2].role == Role.ORGANISATION_HEAD)


@compiled
def _is_head(token: Token) -> bool:
    return bool(token.role == Role.ORGANISATION_HEAD or token.role == Role.PLACE_HEAD)


@compiled
def _heads(token: Token) -> bool:
    """Whether the token may be the Bank or the River of the name before it."""
    raised = token.shape >= Shape.CAPITALISED
    return bool(raised and token.gap == Char.SPACE and _is_head(token))


@compiled
def _end_of_english_name(tokens: Tokens, proper: Flags, first: int) -> int:
    end, limit = first + 1, min(len(tokens), first + _LONGEST_NAME)
    while end < limit and tokens[end].gap <= Char.HYPHEN:
        previous, token = tokens[end - 1], tokens[end]
        if token.start > previous.end + 2 or token.shape == Shape.HAN:
            break  # after a possessive
        if proper[end]:
            if previous.kind == _PLACE and token.gap == Char.HYPHEN:
                break  # US-China
            if (
                end + 1 < limit
                and proper[end + 1]
                and _starts_person(previous, token, tokens[end + 1])
            ):
                break
            end += 1
        elif end + 1 < limit and proper[end + 1] and tokens[end + 1].gap <= Char.HYPHEN:
            initial = token.shape == Shape.CAPITALISED and token.end == token.start + 1
            connects = token.role == Role.CONNECTOR and _is_head(previous)
            connects |= token.role == Role.CONJUNCTION and _joins_one_name(
                previous, tokens[end + 1]
            )
            if not (initial or connects or token.role == Role.FOREIGN):
                break
            end += 2
        else:
            break
    return end


@compiled
def _joins_one_name(before: Token, after: Token) -> bool:
    """True in "Food and Drug Administration", but not in "Texas and Ohio State University"."""
    if max(before.capitalised, after.capitalised) >= 60 or _is_head(before):
        return False
    return bool(before.role == after.role == Role.WORD)


@compiled
def _starts_person(before: Token, first: Token, last: Token) -> bool:
    """Whether a person's name starts in the midst of capitals: Justice | Ann Lee."""
    describes = before.kind == _ORGANISATION or before.capitalised < 60
    if not describes or before.kind == _PERSON or before.role == Role.UNKNOWN:
        return False
    return bool(first.kind == _PERSON and last.gap == Char.SPACE and not _is_head(last))


@compiled
def _english_kind(tokens: Tokens, first: int, end: int, earlier: int) -> int:
    """What the proper words from `first` to `end` name; CONTENT if the first starts no name."""
    head, last = tokens[first], tokens[end - 1]
    before = tokens[first - 1].role if head.gap <= Char.SPACE else Role.WORD.value
    titled = before == Role.TITLE or before == Role.HONORIFIC
    organisation = place = ordinary = special = False
    for token in tokens[first:end]:
        organisation |= token.role == Role.ORGANISATION_HEAD
        place |= token.role == Role.PLACE_HEAD
        ordinary |= Role.UNKNOWN < token.role < Role.STOP and token.capitalised < 40
        special |= token.role == Role.UNKNOWN or token.capitalised >= 40
    if end == first + 1:
        if head.role == Role.DEMONYM or head.end == head.start + 1:
            return _CONTENT
        if earlier != _CONTENT and (head.kind != _PLACE or before != Role.LOCATIVE):
            return int(earlier)
        if (ordinary and not titled) or (head.abbreviation and organisation):  # Inc.
            return _CONTENT
        if head.kind != _CONTENT:
            return int(head.kind)
        if head.shape >= Shape.CAPITALS or organisation:
            return _ORGANISATION
        return _PLACE if before == Role.LOCATIVE else _PERSON
    if last.role == Role.PLACE_HEAD and not (titled or head.kind == _PERSON):
        return _PLACE
    if organisation:
        return _ORGANISATION
    if head.role == Role.DEMONYM:
        return _CONTENT
    if not (titled or place or special) and last.kind != _PERSON:
        return _CONTENT if end == first + 2 else _ORGANISATION  # Election Day
    if titled or (head.kind == _PERSON and not (place and before == Role.LOCATIVE)):
        return _PERSON
    if place or last.kind == _PLACE or (before == Role.LOCATIVE and last.kind != _PERSON):
        return _PLACE
    return _ORGANISATION if ordinary or last.kind == _ORGANISATION else _PERSON


@compiled
def _chinese_name(tokens: Tokens, first: int) -> tuple[int, int]:
    """A name, the parts after its interpuncts, or the organisation that it begins: 武汉|大学."""
    kind = int(tokens[first].kind)
    end, limit = first + 1, min(len(tokens), first + _LONGEST_NAME)
    # Interpuncts also part the items of a list, so one of the parts must be a known person.
    before_person = end < limit and tokens[end].gap == Char.INTERPUNCT
    before_person = before_person and tokens[end].kind == _PERSON
    if kind >= _CONTENT and not (before_person and tokens[first].role <= Role.WORD):
        return end, _CONTENT
    while end < limit and tokens[end].gap == Char.INTERPUNCT and tokens[end].role < Role.MONTH:
        end, kind = end + 1, _PERSON
    if end > first + 1:
        return end, kind
    if end < limit and tokens[end].gap == Char.NONE and tokens[end].role == Role.PLACE_HEAD:
        end, kind = end + 1, _PLACE
    for at in range(end, end if kind == _PERSON else min(limit, end + 3)):
        token = tokens[at]
        if token.gap != Char.NONE or token.role >= Role.NAMELESS or token.kind < _CONTENT:
            break
        if token.role == Role.ORGANISATION_HEAD:
            return at + 1, _ORGANISATION
    return end, kind
