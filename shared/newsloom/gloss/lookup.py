"""Find the senses of a story's words in a gloss table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Table, compiled, prefetch, record_type
from newsloom.arrays.gloss_table import PARTS, GlossTable
from newsloom.arrays.keys import EMPTY, entry_of, expect, extend_by_span, keys_of, table_of
from newsloom.arrays.lines import Codes, Indices, line_spans
from newsloom.text.character_table import character_table
from newsloom.text.characters import Classes, looked_up
from newsloom.text.tokens import LONGEST_WORD

# A lone character says little about the word that it is in.
_LONE_CHARACTER = 0.4
# Guessing at a name is slow, and is not worth it for one that is mentioned once, this late.
_OPENING_WORDS = 80

# A word's senses are `length` rows, from the `first`. `english` is a row of the vocabulary.
_WORD = record_type([("spelling", "u8"), ("first", "u4"), ("length", "u1")], align=False)
_SENSE = record_type([("term", "u4"), ("english", "u4"), ("weight", "u1")], align=False)
# A stretch of one of the story's words that the table has, and its share of that word.
_PART = record_type([("word", "i8"), ("first", "i8"), ("length", "i8"), ("share", "f8")])


class GlossIndex(Bundle):
    """A `GlossTable`, ready for compiled code."""

    words: Table
    senses: Table
    plain_forms: Codes
    classes: Classes


def gloss_index(table: GlossTable) -> GlossIndex:
    words, senses = np.empty(len(table.counts), _WORD), np.empty(len(table.senses), _SENSE)
    words["spelling"], words["length"] = keys_of(table.chinese), table.counts
    words["first"] = table.counts.cumsum() - table.counts
    senses["term"], senses["english"] = table.terms[table.senses], table.senses
    senses["weight"] = table.weights
    forms, classes = character_table()
    return GlossIndex(words=table_of(words), senses=senses, plain_forms=forms, classes=classes)


@compiled
def look_up(
    words: Codes,
    native: NDArray[np.bool_],
    order: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    table: GlossIndex,
) -> tuple[Any, ...]:
    """The senses' sources, terms, weights and rows of the vocabulary; and the names worth a guess.

    A name is a row of its word's index, its start and end in `words`, and its kind.
    """
    counts, firsts = np.zeros(len(native), np.int64), np.zeros(len(native), np.int64)
    word_kinds = np.full(len(native), Kind.CONTENT.value, np.uint8)
    for at in range(len(order) - 1, -1, -1):
        counts[order[at]] += 1
        firsts[order[at]], word_kinds[order[at]] = at, kinds[at]
    plain, (starts, ends) = looked_up(words, table.plain_forms, table.classes)[0], line_spans(words)
    parts, unknown = _parts(plain, starts, ends, native, word_kinds, table)
    names, size = np.empty((len(unknown), 4), np.int64), 0
    for word in unknown:
        names[size] = word, starts[word], ends[word], np.int64(word_kinds[word])
        size += counts[word] > 1 or (counts[word] == 1 and firsts[word] < _OPENING_WORDS)
    return (*_senses(parts, table.senses), names[:size])


@compiled
def _parts(
    words: Codes,
    starts: Indices,
    ends: Indices,
    native: NDArray[np.bool_],
    kinds: NDArray[np.uint8],
    table: GlossIndex,
) -> tuple[Table, Indices]:
    """Cut each word into the longest parts that the table has, which is mostly the word itself.

    Also returns the names that have no such parts.
    """
    parts, unknown = np.empty(len(words), _PART), np.empty(len(native), np.int64)
    for word in range(len(native)):
        expect(table.words, extend_by_span(EMPTY, words, starts[word], ends[word]))
    size = names = 0
    for word in range(len(native)):
        start, length = starts[word], ends[word] - starts[word]
        while native[word] and start < ends[word]:
            end = min(ends[word], start + LONGEST_WORD)
            entry = entry_of(table.words, extend_by_span(EMPTY, words, start, end))
            while not entry.spelling and end > start + 1:
                end -= 1
                entry = entry_of(table.words, extend_by_span(EMPTY, words, start, end))
            # A place may be glossed by its parts, as 邢台|市 is; a person may not.
            needed = length if kinds[word] == Kind.PERSON else min(2, length)
            if kinds[word] <= Kind.PLACE and start == starts[word] and end - start < needed:
                unknown[names] = word
                names += 1
                break
            prefetch(table.senses, entry.first)
            part = parts[size]
            part.word, part.first, part.length = word, entry.first, entry.length
            part.share = _LONE_CHARACTER if end - start == 1 < length else 1
            size, start = size + 1, end
    return parts[:size], unknown[:names]


@compiled
def _senses(parts: Table, senses: Table) -> tuple[Any, ...]:
    size = 0
    for part in parts:
        size += part.length
    sources, terms = np.empty(size, np.uint32), np.empty(size, np.uint32)
    weights, english = np.empty(size, np.float32), np.empty(size, np.uint32)
    size = 0
    for part in parts:
        for row in range(part.first, part.first + part.length):
            sense = senses[row]
            sources[size], terms[size], english[size] = part.word, sense.term, sense.english
            weights[size] = part.share * sense.weight / PARTS
            size += 1
    return sources, terms, weights, english
