"""What the tagger sees of a text.

It tags units: English words, and single Chinese characters, since an unknown name may begin or end
inside one of the segmenter's words. A feature is the hash of a few facts about a unit.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, Keys, entry_of, expect, extend, may_be, may_continue
from newsloom.arrays.lines import SPACE, Codes, Indices
from newsloom.text.characters import Char
from newsloom.text.chinese_names import NameCharacters
from newsloom.text.gazetteer import Gazetteer
from newsloom.text.lexicon import Role
from newsloom.text.sentences import Style, Styles
from newsloom.text.tokens import Shape, Text, Token, Tokens

# A feature bears on the tag of its own unit, and of so many on either side.
REACH = 2
FEATURES = 9
_LONGEST_LISTED = 12
# In so many characters a Chinese name is looked for everywhere. Further on it needs a sign: a known
# name, a head word, or a character that names have, standing alone, and rarer than `_COMMON`.
_LEAD, _COMMON = 400, 75
_PARTING = tuple(map(ord, ",;:|"))
# The marks in a Chinese name, besides interpuncts. Brackets hold a place: 澜图（上海）公司.
_JOINING, _BRACKETS = tuple(map(ord, ".&-")), tuple(map(ord, "()"))
# A pair of characters is repeated if it comes again within so many units.
_NEARBY = 150
_REMEMBERED = np.uint64(1024)


class Part(IntEnum):
    """Where a unit lies in a word or name."""

    FIRST = 0
    MIDDLE = 1
    LAST = 2
    WHOLE = 3


UNIT = record_type(
    [
        ("spelling", "u8"),
        ("start", "i4"),
        ("end", "i4"),
        # Its token, and the `Part` of that which it is.
        ("token", "i4"),
        ("part", "u1"),
        # The first and the last mark before it: a bracket, an ampersand, the s of 's.
        ("marks", "i8"),
        # Whether no name runs on into it from the unit before.
        ("parted", "?"),
        ("word_class", "u1"),
        # The gazetteer's listing of the longest name that covers it, and its `Part` of that.
        ("listing", "u1"),
        ("listed_part", "u1"),
        ("listed_length", "u1"),
        # Whether it and the next unit stand together elsewhere too, as the parts of a name do.
        ("repeated", "?"),
    ]
)
Units = Table


@compiled
def part_of(at: int, start: int, end: int) -> int:
    if at == start:
        return Part.WHOLE.value if at + 1 == end else Part.FIRST.value
    return Part.LAST.value if at + 1 == end else Part.MIDDLE.value


@compiled
def read_units(
    tokens: Tokens, text: Text, gazetteer: Gazetteer, characters: NameCharacters
) -> Units:
    plain, classes, _ = text
    chosen = _near_possible_names(tokens, text, characters)
    count = 0
    for at in chosen:
        expect(gazetteer.entries, tokens[at].spelling)
        expect(gazetteer.listed, tokens[at].spelling)
        count += tokens[at].end - tokens[at].start if tokens[at].shape == Shape.HAN else 1
    units, count, previous = np.zeros(count, UNIT), 0, -1
    for at in chosen:
        token, unit = tokens[at], units[count]
        unit.parted, previous = token.gap == Char.STOP or at > previous + 1, at
        for place in range(tokens[at - 1].end if at else 0, token.start):
            if plain[place] > SPACE:
                unit.marks = ((unit.marks >> 20) or int(plain[place])) << 20 | int(plain[place])
                unit.parted |= _parts(tokens[at - 1], plain[place], classes[place], token)
        if token.shape == Shape.HAN:
            for place in range(token.start, token.end):
                unit = units[count]
                unit.start, unit.end, unit.token = place, place + 1, at
                unit.spelling, unit.part = plain[place], part_of(place, token.start, token.end)
                count += 1
        else:
            unit.start, unit.end, unit.token = token.start, token.end, at
            unit.spelling, unit.part = token.spelling, Part.WHOLE.value
            count += 1
    _look_up(units, tokens, text, gazetteer)
    _mark_repeated(units)
    return units


@compiled
def _parts(before: Token, mark: int, mark_class: int, after: Token) -> bool:
    """Whether no name has this mark between these words."""
    chinese = int(before.shape == Shape.HAN) + int(after.shape == Shape.HAN)
    if not chinese:
        return mark in _PARTING
    joins = mark_class == Char.INTERPUNCT or mark_class == Char.NONE or mark in _JOINING
    return not (joins or (chinese == 2 and mark in _BRACKETS))


@compiled
def _near_possible_names(tokens: Tokens, text: Text, characters: NameCharacters) -> Indices:
    """The tokens that are worth tagging, which are the lesser part of an article."""
    plain, classes, _ = text
    surname, foreign = characters.surname, characters.foreign
    near = np.zeros(len(tokens) + 2 * REACH, np.bool_)
    for at, token in enumerate(tokens):
        if token.shape == Shape.HAN:
            code = min(plain[token.start], len(surname) - 1)
            piece = token.end == token.start + 1 and token.role < Role.STOP
            piece &= max(_band(surname[code]), _band(foreign[code])) > 0 and token.rarity > _COMMON
            head = token.role == Role.ORGANISATION_HEAD or token.role == Role.PLACE_HEAD
            possible = token.start < _LEAD or piece or head or token.kind < Kind.CONTENT
        elif token.shape == Shape.LOWER:
            second = classes[min(token.start + 1, token.end - 1)]
            possible = token.capitalised >= 99 or second == Char.UPPER  # eBay
        else:
            opener = token.role >= Role.STOP and token.gap >= Char.OPENING
            possible = token.shape != Shape.DIGITS and not opener
        if possible:
            for other in range(2 * REACH + 1):
                near[at + other] = True
    return np.flatnonzero(near[REACH:-REACH])


@compiled
def _look_up(units: Units, tokens: Tokens, text: Text, gazetteer: Gazetteer) -> None:
    """Give each word its class, and mark the longest listed names."""
    plain, classes, _ = text
    entries, listed = gazetteer.entries, gazetteer.listed
    covered = 0
    for first in range(len(units)):
        token = tokens[units[first].token]
        if units[first].start > token.start:
            units[first].word_class = units[first - 1].word_class
            continue
        units[first].word_class = entry_of(entries, token.spelling).word_class
        if first < covered or token.shape == Shape.LOWER:
            continue
        key, end, listing = EMPTY, first, 0
        for at in range(first, min(len(units), first + _LONGEST_LISTED)):
            unit = units[at]
            word = tokens[unit.token]
            ordinary = word.shape == Shape.LOWER and word.role < Role.FOREIGN
            if at > first and (unit.parted or ordinary):
                break
            for place in range(unit.start, unit.end):
                if classes[place] >= Char.HAN:
                    key = extend(key, plain[place])
            if unit.part >= Part.LAST:
                # A date is no name, though some list has it.
                is_date = unit.end == token.end and key != token.spelling
                if may_be(listed, key) and not is_date and entry_of(entries, key).listing:
                    end, listing = at + 1, entry_of(entries, key).listing
                if not may_continue(listed, key):
                    break
        for at in range(first, end):
            units[at].listing, units[at].listed_part = listing, part_of(at, first, end)
            units[at].listed_length = min(end - first, 3)
        covered = end


@compiled
def _mark_repeated(units: Units) -> None:
    latest = np.zeros(_REMEMBERED, np.int32)
    for at in range(len(units) - 1):
        one, two = units[at], units[at + 1]
        if two.start <= one.end + 1:
            slot = extend(extend(EMPTY, one.spelling), two.spelling) % _REMEMBERED
            other = latest[slot]
            same = (
                units[other].spelling == one.spelling and units[other + 1].spelling == two.spelling
            )
            if same and 0 < at - other <= _NEARBY:
                one.repeated = units[other].repeated = True
            latest[slot] = at


@compiled
def unit_features(
    units: Units,
    tokens: Tokens,
    styles: Styles,
    plain: Codes,
    characters: NameCharacters,
) -> Keys:
    """A row of `FEATURES` for each unit."""
    surname, given, foreign = characters.surname, characters.given, characters.foreign
    cases = _cases_in_story(tokens, styles)
    features = np.empty((len(units), FEATURES), np.uint64)
    repeats = False
    for at in range(len(units)):
        unit = units[at]
        token = tokens[unit.token]
        part, marks, word_class = unit.part, unit.marks, unit.word_class
        gap = int(token.gap) if unit.start == token.start else 0
        touches = at + 1 < len(units) and units[at + 1].start <= unit.end + 1
        following = units[at + 1].spelling if touches else EMPTY
        listed = _pack(unit.listing, unit.listed_part, unit.listed_length, 0)
        repetition, repeats = 2 * int(repeats) + int(unit.repeated), unit.repeated
        if token.shape == Shape.HAN:
            code, length = min(plain[unit.start], len(given) - 1), min(token.end - token.start, 4)
            place = _pack(part, length, 0, 0)
            as_name = _pack(_band(surname[code]), _band(given[code]), _band(foreign[code]), 0)
            rarity = token.rarity // 20
            features[at, 0] = _feature(0, unit.spelling, 0)
            features[at, 1] = _feature(1, unit.spelling, following)
            features[at, 2] = _feature(2, token.spelling, part)
            features[at, 3] = _feature(3, place, _pack(token.role, token.kind, rarity, 0))
            features[at, 4] = _feature(4, listed, part)
            features[at, 5] = _feature(5, as_name, length == 1)
            features[at, 6] = _feature(6, _pack(gap, repetition, part, 0), marks)
            features[at, 7] = _feature(7, word_class, part)
            features[at, 8] = _feature(8, plain[token.end - 1], part)
            continue
        # What a capital means depends on the style of the sentence, and on whether it opens one.
        style = styles[token.sentence] if token.shape > Shape.LOWER else 0
        shape = min(token.shape, Shape.CAPITALS.value)
        case = _pack(shape, style, token.shape > Shape.LOWER and gap >= Char.OPENING, 0)
        habit = 0 if token.role == Role.UNKNOWN else 1 + token.capitalised // 18
        ending = 0
        for place in range(max(token.start, token.end - 3), token.end):
            ending = ending << 20 | int(plain[place])
        digits = token.shape == Shape.DIGITS
        in_chinese = at > 0 and tokens[units[at - 1].token].shape == Shape.HAN
        features[at, 0] = _feature(10, EMPTY if digits else unit.spelling, token.role)
        features[at, 1] = _feature(11, unit.spelling, following)
        features[at, 2] = _feature(12, ending, shape)
        features[at, 3] = _feature(13, case, _pack(token.role, token.kind, habit, 0))
        features[at, 4] = _feature(14, listed, _pack(shape, style, habit > 3 or not habit, 0))
        features[at, 5] = _feature(15, case, _pack(habit, cases[unit.token], repetition, 0))
        features[at, 6] = _feature(16, _pack(gap, shape, style > 0, in_chinese), marks)
        features[at, 7] = _feature(17, word_class, Shape.LOWER.value if style else shape)
        features[at, 8] = _feature(18, case, _pack(min(token.end - token.start, 6), habit, 0, 0))
    return features


@compiled
def _cases_in_story(tokens: Tokens, styles: Styles) -> NDArray[np.uint8]:
    """For a capital that says nothing: 1 if the word is also in lower case, 2 if raised, or 3."""
    seen, cases = np.zeros(8 * _REMEMBERED, np.uint8), np.zeros(len(tokens), np.uint8)
    size = np.uint64(8) * _REMEMBERED
    for token in tokens:
        telling = styles[token.sentence] == Style.PROSE and token.gap < Char.OPENING
        if token.shape >= Shape.LOWER:
            seen[token.spelling % size] |= 1 if token.shape == Shape.LOWER else 2 * int(telling)
    for at, token in enumerate(tokens):
        telling = styles[token.sentence] == Style.PROSE and token.gap < Char.OPENING
        if token.shape > Shape.LOWER and not telling:
            cases[at] = seen[token.spelling % size]
    return cases


@compiled
def _band(rarity: int) -> int:
    """A character's rarity in names: 0 if it is never there, else from 1 to 3."""
    return int(rarity > 0) + int(rarity > 52) + int(rarity > 72)


@compiled
def _pack(one: int, two: int, three: int, four: int) -> int:
    return int(one) << 24 | int(two) << 16 | int(three) << 8 | int(four)


@compiled
def _feature(template: int, one: int | np.uint64, two: int | np.uint64) -> np.uint64:
    return extend(extend(extend(EMPTY, template), one), two)
