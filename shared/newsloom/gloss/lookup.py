"""Find the senses of a story's words in a gloss table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.compiled import compiled
from newsloom.arrays.gloss_table import PARTS, GlossTable
from newsloom.arrays.keys import EMPTY, Keys, Slots, extend_by_span, find, index, keys_of
from newsloom.arrays.lines import Codes, Indices, encode, line_spans, spans_as_lines
from newsloom.text.tokens import LONGEST_WORD

# A lone character says little about the word that it is in.
_LONE_CHARACTER = 0.4
# Guessing at a name is slow, and is not worth it for one that is mentioned once, this late.
_OPENING_WORDS = 80


class GlossIndex(NamedTuple):
    """A `GlossTable`, ready for compiled code."""

    slots: Slots
    keys: Keys
    # Where each word's senses start.
    offsets: Indices
    senses: NDArray[np.uint32]
    weights: NDArray[np.uint8]
    terms: NDArray[np.uint32]
    english: Codes
    starts: Indices
    ends: Indices


def gloss_index(table: GlossTable) -> GlossIndex:
    keys, english = keys_of(table.chinese), encode(table.english)
    offsets = np.r_[0, table.counts.cumsum(dtype=np.int64)]
    columns = table.senses, table.weights, table.terms
    return GlossIndex(index(keys), keys, offsets, *columns, english, *line_spans(english))


@compiled
def look_up(
    words: Codes,
    native: NDArray[np.bool_],
    order: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    table: GlossIndex,
) -> tuple[Any, ...]:
    """The four columns of `Translated`, and the first occurrence of each name worth a guess."""
    counts, firsts = np.zeros(len(native), np.int64), np.zeros(len(native), np.int64)
    word_kinds = np.full(len(native), Kind.CONTENT.value, np.uint8)
    for at in range(len(order) - 1, -1, -1):
        counts[order[at]] += 1
        firsts[order[at]], word_kinds[order[at]] = at, kinds[at]
    owners, rows, shares, unknown = _parts(words, native, word_kinds, table)
    names = 0
    for word in unknown:
        if counts[word] > 1 or (counts[word] and firsts[word] < _OPENING_WORDS):
            unknown[names] = firsts[word]
            names += 1
    return (*_senses(owners, rows, shares, table), unknown[:names])


@compiled
def _parts(
    words: Codes, native: NDArray[np.bool_], kinds: NDArray[np.uint8], table: GlossIndex
) -> tuple[Indices, Indices, NDArray[np.float64], Indices]:
    """Cut each word into the longest parts that the table has, which is mostly the word itself.

    Returns each part's word, row and share of the word; and the names that have no such parts.
    """
    slots, keys = table.slots, table.keys
    starts, ends = line_spans(words)
    owners, rows = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    shares, unknown = np.empty(len(words)), np.empty(len(native), np.int64)
    parts = names = 0
    for word in range(len(native)):
        start, length = starts[word], ends[word] - starts[word]
        while native[word] and start < ends[word]:
            row, end = -1, min(ends[word], start + LONGEST_WORD) + 1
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
                shares[parts] = _LONE_CHARACTER if end - start == 1 < length else 1
                parts += 1
            start = end
    return owners[:parts], rows[:parts], shares[:parts], unknown[:names]


@compiled
def _senses(
    owners: Indices, rows: Indices, shares: NDArray[np.float64], table: GlossIndex
) -> tuple[Any, ...]:
    size = 0
    for row in rows:
        size += table.offsets[row + 1] - table.offsets[row]
    sources, terms = np.empty(size, np.uint32), np.empty(size, np.uint32)
    weights = np.empty(size, np.float32)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    size = 0
    for part, row in enumerate(rows):
        for entry in range(table.offsets[row], table.offsets[row + 1]):
            sense = table.senses[entry]
            sources[size], terms[size] = owners[part], table.terms[sense]
            weights[size] = shares[part] * table.weights[entry] / PARTS
            starts[size], ends[size] = table.starts[sense], table.ends[sense]
            size += 1
    return spans_as_lines(table.english, starts, ends), sources, terms, weights
