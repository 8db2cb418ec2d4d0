"""Chinese names that no dictionary has, which the segmenter leaves in pieces: 泽|连斯基, 赵|立|坚.

Pieces are joined when their characters are likelier as one name than as those separate words.
Likelihoods are rarities, as in the lexicon: minus the logarithm, in tenths.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import compiled
from newsloom.arrays.keys import EMPTY, extend_by_span
from newsloom.arrays.lines import Codes, Indices
from newsloom.arrays.tables import load_table
from newsloom.text.characters import Char
from newsloom.text.lexicon import Role
from newsloom.text.tokens import Shape, Tokens

NAME_CHARACTERS_FILE = Path(__file__).with_name("name-characters.npz")
# The rarity of meeting a new name at all, by its length in characters.
_NEW_CHINESE_NAME = (0, 0, 78, 60)
_NEW_FOREIGN_NAME = (0, 0, 88, 74, 74, 78, 84, 90, 96)
_NEW_DOUBLE_SURNAME = 75
_NAME_PART = 70
_NEVER = 1000


class NameCharacters(NamedTuple):
    """By code point: the rarity of a character in each part of a name; 0 if it is never there."""

    surname: NDArray[np.uint8]
    given: NDArray[np.uint8]
    foreign: NDArray[np.uint8]

    def rarities(self, name: str) -> tuple[int, int]:
        """How rare the characters are as a Chinese person's name, and as a transliteration."""
        codes = [min(ord(character), len(self.given) - 1) for character in name]
        split = max(1, len(name) - 2)
        parts = [*map(self.surname.item, codes[:split]), *map(self.given.item, codes[split:])]
        chinese = sum([part or _NEVER for part in parts]) + _NEVER * (len(name) > 4)
        return chinese, sum([self.foreign.item(code) or _NEVER for code in codes])


@cache
def name_characters() -> NameCharacters:
    return NameCharacters(**load_table(NAME_CHARACTERS_FILE))


@compiled
def join_unknown_names(tokens: Tokens, plain: Codes, characters: NameCharacters) -> Tokens:
    gains, followers = _best_names(tokens, plain, characters)
    kept = first = 0
    while first < len(tokens):
        token, following = tokens[first], first + 1
        # If the name gains more by starting a token later, this token is no part of it.
        if gains[first] > 0 and gains[first] >= gains[first + 1]:
            following = followers[first]
            token.end = tokens[following - 1].end
            token.key = token.spelling = extend_by_span(EMPTY, plain, token.start, token.end)
            place = tokens[following - 1].role == Role.PLACE_HEAD
            token.role, token.kind = Role.UNKNOWN, Kind.PLACE if place else Kind.PERSON
        tokens[kept] = token
        kept, first = kept + 1, following
    return tokens[:kept]


@compiled
def _possible_starts(tokens: Tokens, plain: Codes, characters: NameCharacters) -> Indices:
    """The few tokens that adjoin the next and whose first two characters could start a name."""
    surname, given, foreign = characters
    firsts, count = np.empty(len(tokens), np.int64), 0
    for first in range(len(tokens) - 1):
        start = tokens[first].start
        one, two = min(plain[start], len(foreign) - 1), min(plain[start + 1], len(foreign) - 1)
        chinese = (surname[one] > 0) & (given[two] > 0)
        transliterated = (foreign[one] > 0) & (foreign[two] > 0)
        firsts[count] = first
        count += (tokens[first + 1].gap == Char.NONE) & (chinese | transliterated)
    return firsts[:count]


@compiled
def _best_names(
    tokens: Tokens, plain: Codes, characters: NameCharacters
) -> tuple[Indices, Indices]:
    """For each token: how much the likeliest name from there on gains, and the token after it."""
    surname, given, foreign = characters
    gains, followers = np.zeros(len(tokens) + 1, np.int64), np.zeros(len(tokens), np.int64)
    for first in _possible_starts(tokens, plain, characters):
        as_words = as_chinese = as_foreign = length = 0
        for at in range(first, len(tokens)):
            token = tokens[at]
            if token.shape != Shape.HAN or (at > first and token.gap != Char.NONE):
                break
            if token.kind == Kind.NUMBER and token.end > token.start + 1:
                break
            # A name seldom stands against another word of a name, unless the two are one.
            as_words += int(token.rarity) + _NAME_PART * (token.kind == Kind.PERSON and at > first)
            for place in range(token.start, token.end):
                code = min(plain[place], len(foreign) - 1)
                as_chinese += int(given[code] if length else surname[code]) or _NEVER
                as_foreign += int(foreign[code]) or _NEVER
                length += 1
            if length >= len(_NEW_FOREIGN_NAME) or min(as_chinese, as_foreign) >= _NEVER:
                break
            as_name = as_foreign + _NEW_FOREIGN_NAME[length]
            if length < len(_NEW_CHINESE_NAME):
                as_name = min(as_name, as_chinese + _NEW_CHINESE_NAME[length])
            elif length == 4:  # two surnames, as some married women have: 叶刘淑仪
                second = min(plain[tokens[first].start + 1], len(foreign) - 1)
                as_double = as_chinese - int(given[second]) + (int(surname[second]) or _NEVER)
                as_name = min(as_name, as_double + _NEW_DOUBLE_SURNAME)
            if at > first and as_words - as_name > gains[first]:
                gains[first], followers[first] = as_words - as_name, at + 1
    return gains, followers
