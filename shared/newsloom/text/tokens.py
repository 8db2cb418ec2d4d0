"""Cut text into tokens, look each up, and join those that spell one word."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.compiled import compiled
from newsloom.text.characters import Char, Classes
from newsloom.text.keys import EMPTY, extend, extend_by_span, find
from newsloom.text.lexicon import ENTRY, Lexicon, Role
from newsloom.text.lines import Codes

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
TOKEN = np.dtype(
    [
        ("start", "i8"),
        ("end", "i8"),
        ("spelling", "u8"),
        ("sentence", "i4"),
        ("shape", "u1"),
        # The strongest separator between this token and the one before.
        ("gap", "u1"),
        *((name, ENTRY[name]) for name in ENTRY.names or ()),
    ],
    align=True,
)
Tokens = NDArray[Any]
Token = Any


class Text(NamedTuple):
    plain: Codes
    classes: Classes
    # Whether the Chinese segmenter starts a word at each character.
    cuts: NDArray[np.bool_]


_APOSTROPHE, _PERIOD, _COMMA, _COLON = map(ord, "'.,:")
_CLITIC_STARTS = tuple(map(ord, "sdmlrv"))
_NUMERALS = tuple(map(ord, "〇零一二两三四五六七八九十百千万亿"))


@compiled
def scan(text: Text, lexicon: Lexicon) -> Tokens:
    plain, classes, _ = text
    slots, spellings, entries = lexicon
    tokens = np.empty(len(plain), TOKEN)
    count, at, gap, gap_start = 0, 0, Char.LINE.value, 0
    while at < len(plain):
        if classes[at] < Char.HAN:
            gap = max(gap, classes[at])
            at += 1
            continue
        token = tokens[count]
        token["start"], token["sentence"] = at, 0
        # A hyphen with spaces around it is a dash.
        token["gap"] = Char.OPENING.value if gap == Char.HYPHEN and at > gap_start + 1 else gap
        if classes[at] == Char.HAN:
            at = _read_chinese(token, text, lexicon)
        elif classes[at] == Char.DIGIT:
            at = _read_digits(token, plain, classes)
        else:
            at = _read_word(token, plain, classes)
        describe(token, entries[find(slots, spellings, token["spelling"])])
        count, gap, gap_start = count + 1, Char.NONE.value, at
    return tokens[:count]


@compiled
def describe(token: Token, entry: Any) -> None:
    token["key"] = token["spelling"] if entry["role"] == Role.UNKNOWN else entry["key"]
    token["value"], token["role"], token["kind"] = entry["value"], entry["role"], entry["kind"]
    token["capitalised"], token["rarity"] = entry["capitalised"], entry["rarity"]
    token["abbreviation"], token["unit"] = entry["abbreviation"], entry["unit"]
    token["compound"] = entry["compound"]


@compiled
def _class_at(classes: Classes, at: int) -> int:
    return int(classes[at]) if at < len(classes) else Char.LINE.value


@compiled
def _read_word(token: Token, plain: Codes, classes: Classes) -> int:
    """Read letters and digits, across the marks in "O'Neill" and "U.S". Returns where to go on."""
    start = at = token["start"]
    key, length, capitals, dotted, clitic = EMPTY, 0, 0, False, 0
    while at < len(plain) and at - start < LONGEST_WORD:
        if classes[at] >= Char.DIGIT:
            key, length = extend(key, plain[at]), length + 1
            capitals += classes[at] == Char.UPPER or classes[at] == Char.DIGIT
        elif plain[at] == _APOSTROPHE and _class_at(classes, at + 1) >= Char.LOWER:
            letters = 1 if _class_at(classes, at + 2) < Char.LOWER else 2
            if plain[at + 1] in _CLITIC_STARTS and _class_at(classes, at + 3) < Char.LOWER:
                clitic = 1 + letters
            elif plain[at + 1] in _CLITIC_STARTS and letters == 1:
                clitic = 2
            if clitic:
                break
        elif plain[at] == _PERIOD and at - start == 2 * length - 1:
            if _class_at(classes, at + 1) < Char.LOWER or _class_at(classes, at + 2) >= Char.LOWER:
                break
            dotted = True
        elif classes[at] != Char.NONE:
            break
        at += 1
    if classes[start] != Char.UPPER:
        token["shape"] = Shape.LOWER
    elif dotted:
        token["shape"] = Shape.DOTTED
        at += at < len(plain) and plain[at] == _PERIOD
    else:
        token["shape"] = Shape.CAPITALS if capitals == length > 1 else Shape.CAPITALISED
    token["end"], token["spelling"] = at, key
    return int(at + clitic)


@compiled
def _read_digits(token: Token, plain: Codes, classes: Classes) -> int:
    """Read "1,200.5" or "11:20"."""
    start = at = token["start"]
    while at < len(plain) and at - start < LONGEST_WORD:
        if classes[at] != Char.DIGIT:
            digits = 0
            while digits < 4 and _class_at(classes, at + 1 + digits) == Char.DIGIT:
                digits += 1
            if not (
                (plain[at] == _PERIOD and digits > 0)
                or (plain[at] == _COMMA and digits == 3 and at - start < 12)
                or (plain[at] == _COLON and digits == 2)
            ):
                break
        at += 1
    token["end"], token["shape"] = at, Shape.DIGITS
    token["spelling"] = extend_by_span(EMPTY, plain, start, at)
    return int(at)


@compiled
def _read_chinese(token: Token, text: Text, lexicon: Lexicon) -> int:
    """Read one of the segmenter's words, or only the numeral that starts 三人 or 10's 万人."""
    plain, classes, cuts = text
    start = token["start"]
    end = start + 1
    while _class_at(classes, end) == Char.HAN and not cuts[end] and end - start < LONGEST_WORD:
        end += 1
    rest = start
    while rest < end and plain[rest] in _NUMERALS:
        rest += 1
    if start < rest < end:
        row = find(lexicon.slots, lexicon.spellings, extend_by_span(EMPTY, plain, rest, end))
        if lexicon.entries[row]["unit"]:
            end = rest
    token["end"], token["shape"] = end, Shape.HAN
    token["spelling"] = extend_by_span(EMPTY, plain, start, end)
    return int(end)


@compiled
def join_compounds(tokens: Tokens, text: Text, lexicon: Lexicon) -> Tokens:
    """Make one token of "Hong Kong", "cease-fire", "COVID-19" or 新|冠, the longest first."""
    plain, classes, _ = text
    slots, spellings, entries = lexicon
    kept = first = 0
    while first < len(tokens):
        token, last, key = tokens[first], first, tokens[first]["spelling"]
        for other in range(first + 1, min(first + _LONGEST_COMPOUND, len(tokens))):
            part = tokens[other]
            if not _may_join(token, tokens[other - 1], part):
                break
            for at in range(part["start"], part["end"]):
                if classes[at] >= Char.HAN:
                    key = extend(key, plain[at])
            entry = entries[find(slots, spellings, key)]
            if entry["compound"]:
                last, token["end"], token["spelling"] = other, part["end"], key
                describe(token, entry)
        tokens[kept] = token
        kept, first = kept + 1, last + 1
    return tokens[:kept]


@compiled
def _may_join(first: Token, previous: Token, part: Token) -> bool:
    if part["gap"] == Char.SPACE or (part["gap"] == Char.PERIOD and previous["abbreviation"]):
        return bool(first["shape"] >= Shape.CAPITALISED or first["capitalised"] > 40)
    return bool(part["gap"] <= Char.HYPHEN)
