"""Text as the index sees it: a key and some flags for each word, and for each Chinese character.

Stories and queries are cut by the same rule, which owes nothing to a dictionary, so whatever is
written can be found. Many texts at once cost least.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b, shake_128
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind, Language, Vector
from newsloom.text.character_table import CODE_POINTS, character_table

Keys = NDArray[np.int64]
Flags = NDArray[np.uint8]

# A key is a hash of the word's stem above a code for its ending, so that the inflections of a
# word lie side by side. A character's key is its code point, with no ending.
ENDING_BITS = 12
ENDINGS = (1 << ENDING_BITS) - 1

FLAG_BITS = 3
ALL_FLAGS = (1 << FLAG_BITS) - 1
CAPITALISED, CAPITALS, AFTER_BREAK = 1, 2, 4

# The classes of `text.characters.Char`, by example: importing it would load numba.
_NONE, _COMMA, _LINE, _PERIOD, _STOP, _HAN, _DIGIT, _LOWER, _UPPER, _JAPANESE, _LETTER = (
    character_table()[1].item(ord(example)) for example in "\u0301,\n.!字1aAの한"
)
# The stop within "U.S." and the comma in "1,000".
_WITHIN_A_WORD = re.compile(r"\.(?<=[A-Za-z]\.)(?<![A-Za-z]{2}\.)(?=[A-Za-z](?![A-Za-z]))")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
# A full stop after a word this short may end an abbreviation, as in "St. Louis".
_ABBREVIATION = 3
_REMEMBERED = 60_000
_MULTIPLIERS = np.frombuffer(shake_128(b"").digest(8 * 64), "<i8")


class Tokens(NamedTuple):
    keys: Keys
    flags: Flags


class _WordKeys(dict[str, int]):
    """For words in plain form. It is quicker to map over than a function with `lru_cache`."""

    def __missing__(self, word: str) -> int:
        if len(self) >= _REMEMBERED:
            self.clear()
        stem = Stemmer.Stemmer("english", 0).stemWord(word)
        digest = int.from_bytes(blake2b(stem.encode(), digest_size=8).digest(), signed=True)
        ending = 0 if stem == word else 1 + crc32(word.removeprefix(stem).encode()) % ENDINGS
        key = self[word] = digest & ~ENDINGS | ending
        return key


_word_keys = _WordKeys()


def tokens_of_stories(stories: Sequence[Analysed]) -> list[Tokens]:
    """Each story's title and text, followed by the words that the model found in its Chinese."""
    tokens = tokenize([f"{one.story.title}!{one.story.text}" for one in stories])
    glossed = {
        at: one.vector
        for at, one in enumerate(stories)
        if one.language is not Language.OTHER and not one.vector.labels.isascii()
    }
    for at, words in zip(glossed, _chinese_words(list(glossed.values())), strict=True):
        keys, flags = tokens[at]
        tokens[at] = Tokens(
            np.concatenate([keys, words.keys]), np.concatenate([flags, words.flags])
        )
    return tokens


def _chinese_words(vectors: list[Vector]) -> list[Tokens]:
    """English finds a story through these. The flags of each hold its weight in the story."""
    if not vectors:
        return []
    starts = np.cumsum([0, *(len(vector.ids) for vector in vectors)])
    kinds = np.concatenate([vector.kinds for vector in vectors])
    weights = np.concatenate([vector.weights for vector in vectors])
    native = np.flatnonzero((kinds == Kind.NATIVE.value) | (kinds == Kind.NATIVE_NAME.value))
    keys = chinese_word_keys([vector.labels for vector in vectors], native)
    greatest = np.maximum.reduceat(weights, starts[:-1]).repeat(np.diff(starts))
    flags = (ALL_FLAGS * weights[native] / greatest[native].clip(1e-9)).astype(np.uint8)
    return _cut(keys, flags, native.searchsorted(starts))


def chinese_word_keys(lines: list[str], chosen: NDArray[np.intp] | slice = slice(None)) -> Keys:
    """A multilinear hash of the characters of each chosen line."""
    codes = _code_points("\n".join(["", *lines, ""]))
    breaks = np.flatnonzero(codes == ord("\n"))
    starts, sizes = breaks[:-1][chosen] + 1, np.diff(breaks)[chosen]
    firsts = sizes.cumsum() - sizes
    places = np.arange(sizes.sum()) - firsts.repeat(sizes)
    plain = character_table()[0].take(codes[starts.repeat(sizes) + places])
    return np.add.reduceat(plain * _MULTIPLIERS.take(places, mode="wrap"), firsts) & ~ENDINGS


def tokenize(texts: Sequence[str]) -> list[Tokens]:
    texts = [_THOUSANDS.sub("", _WITHIN_A_WORD.sub("", text)) for text in texts]
    codes = _code_points("!".join(["", *texts, ""]))
    bounds = np.cumsum([0, *(len(text) + 1 for text in texts)])
    forms, kinds = character_table()
    plain, classes = forms.take(codes), kinds.take(codes)
    if not classes.all():
        # Accents and other characters that take no room.
        bounds -= np.flatnonzero(classes == _NONE).searchsorted(bounds)
        plain, classes = plain[classes > 0], classes[classes > 0]

    alone = _written_without_spaces(plain, classes)
    in_word = (classes >= _DIGIT) & ~alone
    starts = np.flatnonzero(alone[1:] | (in_word[1:] > in_word[:-1])) + 1
    is_word = in_word[starts]
    keys = plain[starts].astype(np.int64) << ENDING_BITS
    words = np.where(in_word, plain, np.uint32(ord(" "))).tobytes().decode("utf-32-le").split()
    keys[is_word] = np.fromiter(map(_word_keys.__getitem__, words), np.int64, len(words))

    capitalised = classes[starts] == _UPPER
    capitals = capitalised & (classes[starts + 1] != _LOWER)
    flags = capitalised * np.uint8(CAPITALISED) | capitals * np.uint8(CAPITALS)
    flags[_after_breaks(classes, starts, is_word)] |= AFTER_BREAK
    return _cut(keys, flags, starts.searchsorted(bounds))


def _code_points(text: str) -> NDArray[np.intp]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return np.minimum(codes, CODE_POINTS - 1, dtype=np.intp)


def _cut(keys: Keys, flags: Flags, bounds: NDArray[np.intp]) -> list[Tokens]:
    return [Tokens(keys[start:end], flags[start:end]) for start, end in pairwise(bounds.tolist())]


def _written_without_spaces(
    plain: NDArray[np.uint32], classes: NDArray[np.uint8]
) -> NDArray[np.bool_]:
    alone: NDArray[np.bool_] = (classes == _HAN) | (classes == _JAPANESE)
    # The scripts from Thai to Khmer, and Korean, whose words carry their particles.
    letters = np.flatnonzero(classes == _LETTER)
    alone[letters[plain[letters] >= 0xE00]] = True
    return alone


def _after_breaks(
    classes: NDArray[np.uint8], starts: NDArray[np.intp], is_word: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """The tokens that start a sentence or, between characters, follow any punctuation."""
    punctuation = (classes >= _COMMA) & (classes <= _STOP)
    marks = np.flatnonzero(punctuation & (classes != _LINE))
    marks = marks[marks < starts.max(initial=0)]
    after, kind = starts.searchsorted(marks), classes[marks]
    abbreviated = is_word[after - 1] & (marks - starts[after - 1] <= _ABBREVIATION)
    ends_sentence = (kind == _STOP) | ((kind == _PERIOD) & ~abbreviated)
    breaks: NDArray[np.intp] = after[ends_sentence | ~(is_word[after] | is_word[after - 1])]
    return breaks
