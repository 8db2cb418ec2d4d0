"""Cut text into tokens, look each up, and join those that spell one word."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled, inlined, record_type
from newsloom.arrays.keys import (
    EMPTY,
    entry_of,
    expect,
    extend,
    extend_by_span,
    may_be,
    may_continue,
)
from newsloom.arrays.lines import Codes, encode
from newsloom.text.characters import Char, Classes
from newsloom.text.lexicon import ENTRY, Lexicon, Role

LONGEST_WORD = 32
_LONGEST_COMPOUND = 5


class Shape(IntEnum):
    HAN = 0
    DIGITS = 1
    LOWER = 2  # or of a script that has no case
    CAPITALISED = 3
    CAPITALS = 4
    DOTTED = 5  # U.S.


# A token is its place in the text, followed by a copy of its entry that later steps revise.
TOKEN = record_type(
    [
        ("start", "i8"),
        ("end", "i8"),
        ("sentence", "i4"),
        ("shape", "u1"),
        # The strongest separator between this token and the one before.
        ("gap", "u1"),
        *((name, ENTRY[name]) for name in ENTRY.names or ()),
    ]
)
Tokens = Table
Token = Record


class Text(NamedTuple):
    plain: Codes
    classes: Classes
    # Whether the Chinese segmenter starts a word at each character.
    cuts: NDArray[np.bool_]


_APOSTROPHE, _PERIOD, _COMMA, _COLON = map(ord, "'.,:")
_CLITIC_STARTS = tuple(map(ord, "sdmlrv"))
_NUMERALS = encode("零一二两三四五六七八九十百千万亿")
_NUMERAL_VALUES = np.array([0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1000, 10**4, 10**8])


@compiled
def scan(text: Text, lexicon: Lexicon) -> Tokens:
    plain, classes, cuts = text
    entries = lexicon.entries
    tokens = np.empty(len(plain), TOKEN)
    count, at, gap, gap_start = 0, 0, Char.LINE.value, 0
    while at < len(plain):
        if classes[at] < Char.HAN:
            gap = max(gap, classes[at])
            at += 1
            continue
        token = tokens[count]
        token.start, token.sentence = at, 0
        # A hyphen with spaces around it is a dash.
        token.gap = Char.OPENING.value if gap == Char.HYPHEN and at > gap_start + 1 else gap
        if classes[at] == Char.HAN:
            numerals, at = _read_chinese(at, plain, classes, cuts)
            # Cut the numeral from 三人, or from the 万人 that follows 10.
            if token.start < numerals < at:
                rest = extend_by_span(EMPTY, plain, numerals, at)
                at = numerals if entry_of(entries, rest).unit else at
            token.end, token.shape = at, Shape.HAN
            token.spelling = extend_by_span(EMPTY, plain, token.start, at)
        elif classes[at] == Char.DIGIT:
            at = _read_digits(token, plain, classes)
        else:
            at = _read_word(token, plain, classes)
        expect(entries, token.spelling)
        expect(lexicon.compounds, token.spelling)
        count, gap, gap_start = count + 1, Char.NONE.value, at
    for token in tokens[:count]:
        describe(token, entry_of(entries, token.spelling))
    return tokens[:count]


@compiled
def describe(token: Token, entry: Record) -> None:
    token.key = token.spelling if entry.role == Role.UNKNOWN else entry.key
    token.value, token.role, token.kind = entry.value, entry.role, entry.kind
    token.capitalised, token.rarity = entry.capitalised, entry.rarity
    token.abbreviation, token.unit = entry.abbreviation, entry.unit
    token.compound = entry.compound


@inlined
def _class_at(classes: Classes, at: int) -> int:
    return int(classes[at]) if at < len(classes) else Char.LINE.value


@inlined
def _read_word(token: Token, plain: Codes, classes: Classes) -> int:
    """Read letters and digits, across the marks in "O'Neill" and "U.S". Returns where to go on."""
    start = at = token.start
    key, length, capitals, dotted, clitic = EMPTY, 0, 0, False, 0
    while at < len(plain) and at - start < LONGEST_WORD:
        if classes[at] >= Char.DIGIT:
            key, length = extend(key, plain[at]), length + 1
            capitals += classes[at] == Char.UPPER or classes[at] == Char.DIGIT
        elif plain[at] == _APOSTROPHE and _class_at(classes, at + 1) >= Char.LOWER:
            letters = 1 if _class_at(classes, at + 2) < Char.LOWER else 2
            short = _class_at(classes, at + 1 + letters) < Char.LOWER
            if short and plain[at + 1] in _CLITIC_STARTS:  # 's, 'll, 're
                clitic = 1 + letters
                break
        elif plain[at] == _PERIOD and at - start == 2 * length - 1:
            if _class_at(classes, at + 1) < Char.LOWER or _class_at(classes, at + 2) >= Char.LOWER:
                break
            dotted = True
        elif classes[at] != Char.NONE:
            break
        at += 1
    if classes[start] != Char.UPPER:
        token.shape = Shape.LOWER
    elif dotted:
        token.shape = Shape.DOTTED
        at += at < len(plain) and plain[at] == _PERIOD
    else:
        token.shape = Shape.CAPITALS if capitals == length > 1 else Shape.CAPITALISED
    token.end, token.spelling = at, key
    return int(at + clitic)


@inlined
def _read_digits(token: Token, plain: Codes, classes: Classes) -> int:
    """Read "1,200.5" or "11:20"."""
    start = at = token.start
    while at < len(plain) and at - start < LONGEST_WORD:
        if classes[at] != Char.DIGIT:
            digits = 0
            while digits < 4 and _class_at(classes, at + 1 + digits) == Char.DIGIT:
                digits += 1
            if not (
                (plain[at] == _PERIOD and digits > 0)
                or (plain[at] == _COMMA and digits == 3)
                or (plain[at] == _COLON and digits == 2)
            ):
                break
        at += 1
    token.end, token.shape = at, Shape.DIGITS
    token.spelling = extend_by_span(EMPTY, plain, start, at)
    return int(at)


@inlined
def _read_chinese(
    start: int, plain: Codes, classes: Classes, cuts: NDArray[np.bool_]
) -> tuple[int, int]:
    """Where the numerals that start one of the segmenter's words end, and where the word does."""
    end, limit = start + 1, min(len(plain), start + LONGEST_WORD)
    while end < limit and classes[end] == Char.HAN and not cuts[end]:
        end += 1
    while start < end and numeral_value(plain[start]) >= 0:
        start += 1
    return start, end


@compiled
def numeral_value(code: int) -> int:
    """The value of a Chinese numeral; -1 for any other character."""
    for at in range(len(_NUMERALS)):
        if _NUMERALS[at] == code:
            return int(_NUMERAL_VALUES[at])
    return -1


@compiled
def join_compounds(tokens: Tokens, text: Text, lexicon: Lexicon) -> Tokens:
    """Make one token of "Hong Kong", "cease-fire", "COVID-19" or 新|冠, the longest first."""
    plain, classes, _ = text
    entries, compounds = lexicon.entries, lexicon.compounds
    kept = first = 0
    while first < len(tokens):
        token, last, key = tokens[first], first, tokens[first].spelling
        spaced, named = False, token.shape >= Shape.CAPITALISED or token.capitalised > 40
        for other in range(first + 1, min(first + _LONGEST_COMPOUND, len(tokens))):
            part = tokens[other]
            initial = part.gap == Char.PERIOD and is_abbreviation(tokens[other - 1])
            spaced |= part.gap == Char.SPACE or initial
            if (part.gap > Char.HYPHEN and not initial) or (spaced and not named):
                break
            if not may_continue(compounds, key):
                break
            for at in range(part.start, part.end):
                if classes[at] >= Char.HAN:
                    key = extend(key, plain[at])
            if not may_be(compounds, key):
                continue
            entry = entry_of(entries, key)
            # Only names are written with spaces: "Health Care" is two words, as "health care" is.
            if entry.compound and (not spaced or entry.capitalised >= 90):
                last, token.end, token.spelling = other, part.end, key
                describe(token, entry)
        tokens[kept] = token
        kept, first = kept + 1, last + 1
    return tokens[:kept]


@compiled
def is_abbreviation(token: Token) -> bool:
    initial = token.shape == Shape.CAPITALISED and token.end == token.start + 1
    return bool(token.abbreviation or initial)
