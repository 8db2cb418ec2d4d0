"""Text as the index sees it: a key and some flags for each word, and for each Chinese character.

Stories and queries are cut by the same rule, which owes nothing to a dictionary, so whatever is
written can be found. Many texts at once cost least.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b, shake_128
from itertools import pairwise
from threading import Lock
from typing import NamedTuple
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind, Language, Vector
from newsloom.catalog.numbering import Ids, spans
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

# The stop within "U.S." and the comma in "1,000".
_WITHIN_A_WORD = re.compile(r"\.(?<=[A-Za-z]\.)(?<![A-Za-z]{2}\.)(?=[A-Za-z](?![A-Za-z]))")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_REMEMBERED = 1 << 19
_MULTIPLIERS = np.frombuffer(shake_128(b"").digest(8 * 64), "<i8")


class Tokens(NamedTuple):
    keys: Keys
    flags: Flags


class _WordKeys:
    """Remembers the keys of words, each in the one place that the hash of its letters gives."""

    def __init__(self) -> None:
        self._known = np.zeros((_REMEMBERED, 2), np.int64)
        self._stem = Stemmer.Stemmer("english", 0).stemWord
        self._lock = Lock()

    def find(self, hashes: Keys, spell: Callable[[Ids], Iterable[str]]) -> Keys:
        """`spell` gives some of the words in plain form, by their places among the hashes."""
        with self._lock:
            known, keys = self._known.take(hashes & _REMEMBERED - 1, axis=0).T
            if len(unknown := np.flatnonzero(known != hashes)):
                new, firsts, places = np.unique(hashes[unknown], True, True)
                learned = np.array(list(map(self._key, spell(unknown[firsts]))))
                keys[unknown] = learned[places]
                self._known[new & _REMEMBERED - 1] = np.column_stack([new, learned])
        return np.asarray(keys)

    def _key(self, word: str) -> int:
        stem = self._stem(word)
        digest = int.from_bytes(blake2b(stem.encode(), digest_size=8).digest(), signed=True)
        ending = 0 if stem == word else 1 + crc32(word.removeprefix(stem).encode()) % ENDINGS
        return digest & ~ENDINGS | ending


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
    places = spans(np.zeros_like(sizes), sizes)
    plain = character_table()[0].take(codes[starts.repeat(sizes) + places])
    return np.add.reduceat(plain * _MULTIPLIERS.take(places, mode="wrap"), firsts) & ~ENDINGS


def tokenize(texts: Sequence[str]) -> list[Tokens]:
    from newsloom.arrays.lines import decode, encode
    from newsloom.catalog.token_scanner import scan
    from newsloom.text.characters import read_characters

    texts = [_THOUSANDS.sub("", _WITHIN_A_WORD.sub("", text)) for text in texts]
    plain, classes = read_characters(encode("!".join(["", *texts, ""])))
    bounds = np.cumsum([0, *(len(text) + 1 for text in texts)])
    if not classes.all():
        # Accents and other characters that take no room.
        bounds -= np.flatnonzero(classes == 0).searchsorted(bounds)
        plain, classes = plain[classes > 0], classes[classes > 0]
    keys, flags, starts, lengths = scan(plain, classes)
    words = np.flatnonzero(lengths > 0)

    def spell(chosen: Ids) -> list[str]:
        sizes = lengths[words[chosen]].astype(np.int64)
        letters = decode(plain[spans(starts[words[chosen]], sizes)])
        return [letters[start:end] for start, end in pairwise([0, *sizes.cumsum().tolist()])]

    keys[words] = _word_keys.find(keys[words], spell)
    return _cut(keys, flags, starts.searchsorted(bounds))


def _code_points(text: str) -> NDArray[np.intp]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return np.minimum(codes, CODE_POINTS - 1, dtype=np.intp)


def _cut(keys: Keys, flags: Flags, bounds: NDArray[np.intp]) -> list[Tokens]:
    return [Tokens(keys[start:end], flags[start:end]) for start, end in pairwise(bounds.tolist())]
