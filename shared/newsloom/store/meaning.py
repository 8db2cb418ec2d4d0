"""What a story is about, in whatever words: the sum of a short vector for each of its terms."""

from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Kind
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, compiled, prefetch
from newsloom.arrays.tables import load_table
from newsloom.store.profile import TITLE, ZONES
from newsloom.store.rarity import FREQUENCIES

TERM_VECTORS_FILE = Path(__file__).with_name("term-vectors.npz")
DIMENSIONS = 128
# A story has a vector for its title, for the title's words less its names, and for all of it.
OF_TITLE, OF_ACTION, OF_STORY = range(MEANINGS := 3)
# Vectors are kept as whole numbers, at this length.
_LENGTH = 360.0
_CACHE_LINE = 64


class TermVectors(Bundle):
    # By term id: its row of `vectors`. Row 0, which is all zero, is for the terms that have none.
    rows: NDArray[np.uint16]
    vectors: NDArray[np.int8]
    lengths: NDArray[np.float32]
    checksum: int


@cache
def term_vectors() -> TermVectors:
    table = load_table(TERM_VECTORS_FILE)
    rows = np.zeros(TERM_IDS, np.uint16)
    rows[table["terms"]] = np.arange(1, len(table["terms"]) + 1)
    vectors = np.pad(table["vectors"], ((1, 0), (0, 0)))
    squares = np.einsum("td,td->t", vectors, vectors, dtype=np.int32)
    lengths = np.sqrt(squares.clip(1), dtype=np.float32)
    return TermVectors(rows=rows, vectors=vectors, lengths=lengths, checksum=crc32(lengths.data))


@compiled
def set_meaning(story: Record, profile: Record, table: TermVectors) -> None:
    terms, sums = profile.terms, np.zeros((MEANINGS, DIMENSIONS), np.float32)
    # Gathering first lets the processor overlap the cache misses.
    rows, places = np.empty((2, profile.length), np.uint16)
    count = 0
    for place in range(profile.length):
        rows[count], places[count] = table.rows[terms[place].id], place
        count += (rows[count] != 0) & (terms[place].cell // ZONES != Kind.PAIR)
    for row in rows[:count]:
        prefetch_vector(table, row)
    for at in range(count):
        term = terms[places[at]]
        kind, zone = divmod(term.cell, ZONES)
        vector, weight = table.vectors[rows[at]], FREQUENCIES[term.frequency]
        add_vector(sums[OF_STORY], vector, weight)
        if zone == TITLE:
            add_vector(sums[OF_TITLE], vector, weight)
            if kind == Kind.CONTENT or kind == Kind.NATIVE:
                add_vector(sums[OF_ACTION], vector, weight)
    for meaning in range(MEANINGS):
        normalise(sums[meaning], story.meanings[meaning])


@compiled
def prefetch_vector(table: TermVectors, row: int) -> None:
    for start in range(0, DIMENSIONS + 1, _CACHE_LINE):
        prefetch(table.vectors[row], start)


@compiled
def normalise(total: NDArray[np.float32], out: NDArray[np.int8]) -> None:
    square = np.float32(1e-6)
    for at in range(DIMENSIONS):
        square += total[at] * total[at]
    scale = np.float32(_LENGTH / np.sqrt(square))
    for at in range(DIMENSIONS):
        out[at] = min(max(np.int32(total[at] * scale), np.int32(-127)), np.int32(127))


@compiled
def add_vector(total: NDArray[np.float32], vector: NDArray[np.int8], weight: np.float32) -> None:
    for at in range(DIMENSIONS):
        total[at] += weight * np.float32(vector[at])


@compiled
def dot(a: NDArray[np.int8], b: NDArray[np.int8]) -> int:
    total = np.int32(0)
    for at in range(DIMENSIONS):
        total = np.int32(total + np.int32(a[at]) * np.int32(b[at]))
    return int(total)


@compiled
def cosine(a: NDArray[np.int8], b: NDArray[np.int8]) -> float:
    """Of two stories' meanings."""
    return dot(a, b) / _LENGTH**2
