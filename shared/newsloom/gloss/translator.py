"""The second stage: the English senses of a story's Chinese words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Language
from newsloom.compiled import compiled
from newsloom.config import Config
from newsloom.gloss.table import PARTS, GlossTable, shipped_table
from newsloom.gloss.translated import Translated
from newsloom.text.characters import read_characters
from newsloom.text.keys import EMPTY, Keys, Slots, extend, find, index, keys_of
from newsloom.text.lines import Codes, Indices, decode, encode, line_spans, spans_as_lines
from newsloom.text.segmented import Segmented

_NONE = np.zeros(0, np.uint32)


class _Index(NamedTuple):
    slots: Slots
    keys: Keys
    # Where each word's senses start in the table.
    offsets: Indices


class Translator:
    def __init__(self, config: Config) -> None:
        table = GlossTable.load(shipped_table(config.gloss.weights))
        if config.gloss.table:
            table = GlossTable.load(config.gloss.table).over(table)
        keys = keys_of(table.chinese)
        self._table = table
        self._index = _Index(index(keys), keys, np.r_[0, table.counts.cumsum(dtype=np.int64)])
        self._english = encode(table.english)
        self._starts, self._ends = line_spans(self._english)

    def __call__(self, segmented: Segmented) -> Translated:
        # Japanese shares the characters, but not their meanings.
        if segmented.language == Language.OTHER or not segmented.native.any():
            return Translated(segmented, "", _NONE, _NONE, np.zeros(0, np.float32))
        table = self._table
        plain, _ = read_characters(encode(segmented.words))
        sources, entries, shares = _look_up(plain, segmented.native, self._index)
        senses = table.senses[entries]
        english = spans_as_lines(self._english, self._starts[senses], self._ends[senses])
        weights = shares * table.weights[entries] / np.float32(PARTS)
        return Translated(segmented, decode(english), sources, table.terms[senses], weights)


@compiled
def _look_up(
    words: Codes, native: NDArray[np.bool_], table: _Index
) -> tuple[NDArray[np.uint32], Indices, NDArray[np.float32]]:
    """For each sense: its word, its place in the table, and the share of the word that it glosses.

    A word that the table lacks is glossed by its longest parts that the table has.
    """
    slots, keys, offsets = table
    starts, ends = line_spans(words)
    owners, rows = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    lengths = np.empty(len(words), np.int64)
    parts = size = 0
    for word in range(len(native)):
        start = starts[word]
        while native[word] and start < ends[word]:
            key, row, end = EMPTY, -1, start + 1
            for at in range(start, ends[word]):
                key = extend(key, words[at])
                found = find(slots, keys, key)
                if found >= 0:
                    row, end = found, at + 1
            if row >= 0:
                owners[parts], rows[parts], lengths[parts] = word, row, end - start
                parts, size = parts + 1, size + offsets[row + 1] - offsets[row]
            start = end
    sources, entries = np.empty(size, np.uint32), np.empty(size, np.int64)
    shares = np.empty(size, np.float32)
    size = 0
    for part in range(parts):
        word = owners[part]
        # A lone character says little about the word that it is in.
        alone = lengths[part] == 1 and ends[word] - starts[word] > 1
        for entry in range(offsets[rows[part]], offsets[rows[part] + 1]):
            sources[size], entries[size], shares[size] = word, entry, 0.4 if alone else 1.0
            size += 1
    return sources, entries, shares
