"""Text as the index sees it: a key and some flags for each word, and for each Chinese character.

Stories and queries are cut by the same rule, which owes nothing to a dictionary, so whatever is
written can be found. Many texts at once cost least.
"""

import re
from collections.abc import Callable, Sequence
from hashlib import blake2b
from itertools import compress, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind, Language, Vector
from newsloom.text.character_table import CODE_POINTS, character_table, plain_form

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


class Tokens(NamedTuple):
    keys: Keys
    flags: Flags


NO_TOKENS = Tokens(np.zeros(0, np.int64), np.zeros(0, np.uint8))


class _Remembered(dict[str, int]):
    """Quicker to map over than a function with `lru_cache`."""

    def __init__(self, compute: Callable[[str], int]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> int:
        if len(self) >= _REMEMBERED:
            self.clear()
        key = self[word] = self._compute(word)
        return key

    def of(self, words: list[str]) -> Keys:
        return np.fromiter(map(self.__getitem__, words), np.int64, len(words))


def word_key(word: str) -> int:
    """Of a word in plain form."""
    stem = Stemmer.Stemmer("english", 0).stemWord(word)
    digest = int.from_bytes(blake2b(stem.encode(), digest_size=8).digest(), signed=True)
    ending = 0 if stem == word else 1 + crc32(word.removeprefix(stem).encode()) % ENDINGS
    return digest & ~ENDINGS | ending


_word_keys = _Remembered(word_key)
_chinese_word_keys = _Remembered(lambda word: word_key("".join(map(plain_form, word))))


def tokens_of_stories(stories: Sequence[Analysed]) -> list[Tokens]:
    """Each story's title and text, followed by the words that the model found in its Chinese."""
    written = tokenize([f"{one.story.title}!{one.story.text}" for one in stories])
    for at, story in enumerate(stories):
        if story.language is not Language.OTHER and (words := _chinese_words(story.vector)):
            keys, flags = written[at]
            written[at] = Tokens(np.append(keys, words.keys), np.append(flags, words.flags))
    return written


def _chinese_words(vector: Vector) -> Tokens | None:
    """English finds a story through these. The flags of each hold its weight in the story."""
    native = (vector.kinds == Kind.NATIVE.value) | (vector.kinds == Kind.NATIVE_NAME.value)
    if not native.any():
        return None
    keys = _chinese_word_keys.of(list(compress(vector.labels.split("\n"), native.tobytes())))
    weights = vector.weights[native]
    return Tokens(keys, (weights * (ALL_FLAGS / max(weights.max(), 1e-9))).astype(np.uint8))


def tokenize(texts: Sequence[str]) -> list[Tokens]:
    texts = [_THOUSANDS.sub("", _WITHIN_A_WORD.sub("", text)) for text in texts]
    joined = "!".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass")
    codes = np.minimum(np.frombuffer(joined, np.uint32), CODE_POINTS - 1).astype(np.intp)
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
    keys[is_word] = _word_keys.of(words)

    capitalised = classes[starts] == _UPPER
    capitals = capitalised & (classes[starts + 1] != _LOWER)
    flags = capitalised * np.uint8(CAPITALISED) | capitals * np.uint8(CAPITALS)
    flags[_after_breaks(classes, starts, is_word)] |= AFTER_BREAK
    spans = pairwise(starts.searchsorted(bounds).tolist())
    return [Tokens(keys[start:end], flags[start:end]) for start, end in spans]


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
    return after.compress(ends_sentence | ~(is_word[after] | is_word[after - 1]))
