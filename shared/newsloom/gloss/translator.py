"""The second stage: the English senses of a story's Chinese words."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind, Language
from newsloom.compiled import compiled
from newsloom.config import Config
from newsloom.gloss.context import in_context
from newsloom.gloss.romanisation import romanise
from newsloom.gloss.table import PARTS, GlossTable, shipped_table
from newsloom.gloss.translated import Translated
from newsloom.text.characters import read_characters
from newsloom.text.keys import EMPTY, Keys, Slots, extend_by_span, find, index, keys_of
from newsloom.text.lines import Codes, Indices, decode, encode, join_lines, line_spans, split_lines
from newsloom.text.segmented import Segmented

_NONE = np.zeros(0, np.uint32)
# A lone character says little about the word that it is in.
_LONE_CHARACTER = 0.4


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
        self._table, self._context = table, config.gloss.context
        self._index = _Index(index(keys), keys, np.r_[0, table.counts.cumsum(dtype=np.int64)])
        self._english = np.array(split_lines(table.english), object)

    def __call__(self, segmented: Segmented) -> Translated:
        # Japanese shares the characters, but not their meanings.
        if segmented.language == Language.OTHER or not segmented.native.any():
            return Translated(segmented, "", _NONE, _NONE, np.zeros(0, np.float32))
        plain, _ = read_characters(encode(segmented.words))
        kinds = np.full(len(segmented.keys), Kind.CONTENT, np.uint8)
        kinds[segmented.order] = segmented.kinds
        sources, entries, shares, unknown = _look_up(plain, segmented.native, kinds, self._index)
        senses = self._table.senses[entries]
        english, terms = self._english[senses], self._table.terms[senses]
        weights = shares * self._table.weights[entries] / np.float32(PARTS)
        if len(unknown):
            words = decode(plain).split("\n")
            guesses = [
                (word, *guess)
                for word in unknown.tolist()
                for guess in romanise(words[word], kinds[word] == Kind.PLACE)
            ]
            sources, english, terms, weights = _with(guesses, sources, english, terms, weights)
        if self._context:
            weights = in_context(sources, terms, weights, self._context)
        return Translated(segmented, join_lines(english.tolist()), sources, terms, weights)


def _with(rows: list[tuple[Any, ...]], *columns: NDArray[Any]) -> list[NDArray[Any]]:
    """The columns with more rows, kept in the order of the first column."""
    grown = [
        np.concatenate([column, np.array([row[at] for row in rows], column.dtype)])
        for at, column in enumerate(columns)
    ]
    order = grown[0].argsort(kind="stable")
    return [column[order] for column in grown]


@compiled
def _look_up(
    words: Codes, native: NDArray[np.bool_], kinds: NDArray[np.uint8], table: _Index
) -> tuple[NDArray[np.uint32], Indices, NDArray[np.float32], Indices]:
    """Each sense's word, place in the table and share of the word; and the unknown names.

    Any other word that the table lacks is glossed by its longest parts that the table has.
    """
    slots, keys, offsets = table
    starts, ends = line_spans(words)
    owners, rows = np.empty(len(words), np.uint32), np.empty(len(words), np.int64)
    portions, unknown = np.empty(len(words), np.float32), np.empty(len(native), np.int64)
    parts = size = names = 0
    for word in range(len(native)):
        start, length = starts[word], ends[word] - starts[word]
        while native[word] and start < ends[word]:
            row, end = -1, ends[word] + 1
            while row < 0 and end > start + 1:
                end -= 1
                row = find(slots, keys, extend_by_span(EMPTY, words, start, end))
            # A place may be glossed by its parts, as 邢台|市 is; a person may not.
            needed = length if kinds[word] == Kind.PERSON else min(2, length)
            if kinds[word] <= Kind.PLACE and start == starts[word] and end - start < needed:
                unknown[names] = word
                names += 1
                break
            if row >= 0:
                owners[parts], rows[parts] = word, row
                portions[parts] = _LONE_CHARACTER if end - start == 1 < length else 1
                parts, size = parts + 1, size + offsets[row + 1] - offsets[row]
            start = end
    sources, entries = np.empty(size, np.uint32), np.empty(size, np.int64)
    shares = np.empty(size, np.float32)
    size = 0
    for part in range(parts):
        for entry in range(offsets[rows[part]], offsets[rows[part] + 1]):
            sources[size], entries[size], shares[size] = owners[part], entry, portions[part]
            size += 1
    return sources, entries, shares, unknown[:names]
