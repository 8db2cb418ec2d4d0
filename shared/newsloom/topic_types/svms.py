"""Linear SVMs over a story's terms, as plain arrays, and the scoring of a story with them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Vector
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Table, compiled, prefetch, record_type

Floats = NDArray[np.float32]

# For each 32 term ids: which of them the SVMs know, and how many lower ids they know.
_BLOCK = record_type([("known", "u4"), ("before", "u4")])


class Svms(NamedTuple):
    """A column a class, over the terms that any of the classes selected."""

    ids: NDArray[np.uint32]
    rarity: Floats
    coefficients: Floats
    intercepts: Floats
    # The mean positive score of each class's stories, by which scores are divided (Huang 6.4.1).
    norms: Floats
    # What a term of each `Kind` is worth.
    kind_weights: Floats


class _Tables(Bundle):
    kind_weights: Floats
    blocks: Table
    # Scoring waits on memory, so a term's rarity and its coefficients go in one row.
    rows: Floats
    intercepts: Floats
    norms: Floats


class Scorer:
    def __init__(self, svms: Svms) -> None:
        ids, order = np.unique(svms.ids, return_index=True)
        blocks = np.zeros(TERM_IDS // 32, _BLOCK)
        blocks["known"] = np.bincount(ids // 32, 1 << ids % 32, len(blocks))
        blocks["before"][1:] = np.bitwise_count(blocks["known"][:-1]).cumsum()
        self._tables = _Tables(
            kind_weights=svms.kind_weights,
            blocks=blocks,
            rows=np.column_stack([svms.rarity, svms.coefficients])[order],
            intercepts=svms.intercepts,
            norms=svms.norms,
        )

    def __call__(self, vector: Vector) -> list[float]:
        """A score a class; all are 0 for a story with no term that the SVMs know."""
        found = _scores(vector.ids, vector.weights, vector.kinds, vector.sentences, self._tables)
        return found.tolist()  # type: ignore[no-any-return]


@compiled
def evidence(
    weights: Floats, kinds: NDArray[np.uint8], sentences: NDArray[np.uint8], kind_weights: Floats
) -> NDArray[np.float64]:
    """How much each term says of what sort of story this is. The opening says most."""
    values = np.empty(len(weights))
    for at, weight in enumerate(weights):
        values[at] = np.float64(weight) * kind_weights[kinds[at]] / (1 + sentences[at] / 8)
    return values


@compiled
def _ones(bits: int) -> int:
    """The compiler makes one instruction of this."""
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@compiled
def _scores(
    ids: NDArray[np.uint32],
    weights: Floats,
    kinds: NDArray[np.uint8],
    sentences: NDArray[np.uint8],
    tables: _Tables,
) -> NDArray[np.float64]:
    blocks, rows = tables.blocks, tables.rows
    values = evidence(weights, kinds, sentences, tables.kind_weights)
    for term in ids:
        prefetch(blocks, term // 32)
    # The known terms alone, so that the next loop has no branch to keep it from reading ahead.
    found, count = np.empty(len(ids), np.int64), 0
    for at, term in enumerate(ids):
        block, bit = blocks[term // 32], 1 << int(term % 32)
        found[count], values[count] = block.before + _ones(int(block.known) & (bit - 1)), values[at]
        is_known = (block.known & bit != 0) & (values[at] > 0)
        prefetch(rows, found[count] * is_known)
        count += int(is_known)
    sums, squares = np.zeros(len(tables.norms)), 0.0
    for at, row in enumerate(found[:count]):
        value = values[at] * rows[row, 0]
        squares += value * value
        for column in range(len(sums)):
            sums[column] += value * rows[row, 1 + column]
    if squares > 0:
        for column in range(len(sums)):
            score = sums[column] / np.sqrt(squares) + tables.intercepts[column]
            # Rounded, so that a score is the same after a trip through any format.
            sums[column] = np.rint(score / tables.norms[column] * 1024) / 1024
    return sums
