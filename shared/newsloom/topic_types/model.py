"""A trained model as plain arrays, and the scoring of a story with it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, TOPIC_TYPES, Kind, Language, Vector
from newsloom.arrays.compiled import compiled
from newsloom.arrays.tables import load_table, save_table
from newsloom.errors import InvalidConfigError

SHIPPED = Path(__file__).with_name("model.npz")
LANGUAGES = (Language.ENGLISH, Language.CHINESE)
Floats = NDArray[np.float32]
Types = tuple[tuple[str, float], ...]

_NAMES = tuple(TOPIC_TYPES)
_BUCKET = 256


class Svms(NamedTuple):
    """One language's linear SVMs, a column a type, over the terms that any of them selected."""

    ids: NDArray[np.uint32]
    rarity: Floats
    coefficients: Floats
    intercepts: Floats
    # The mean positive score of each type's stories, by which scores are divided (Huang 6.4.1).
    norms: Floats


class TypeModel:
    def __init__(self, svms: dict[Language, Svms]) -> None:
        self._svms = svms
        self._arrays = {language: _laid_out(own) for language, own in svms.items()}

    def __call__(self, vector: Vector, language: Language) -> Types:
        """The types with a positive score, the strongest first. A third language has none."""
        if (arrays := self._arrays.get(language)) is None:
            return ()
        found = _scores(vector.ids, vector.weights, vector.kinds, vector.sentences, *arrays)
        positive = [pair for pair in zip(_NAMES, found.tolist(), strict=True) if pair[1] > 0]
        if len(positive) > 1:
            positive.sort(key=lambda pair: -pair[1])
        return tuple(positive)

    def save(self, path: Path) -> None:
        arrays = {
            f"{language}_{field}": array
            for language, svms in self._svms.items()
            for field, array in svms._asdict().items()
        }
        save_table(path, **arrays)


def load_model(path: Path | None = None) -> TypeModel:
    """A user's model, or else the shipped one."""
    return _read(path) if path else _shipped()


@cache
def _shipped() -> TypeModel:
    return _read(SHIPPED)


def _read(path: Path) -> TypeModel:
    table, svms = load_table(path), {}
    for language in LANGUAGES:
        ids, *floats = (np.asarray(table.get(f"{language}_{field}", ())) for field in Svms._fields)
        terms, types = ids.size, len(_NAMES)
        # The compiled loop checks no bounds.
        shapes = [(terms,), (terms,), (terms, types), (types,), (types,)]
        if [array.shape for array in (ids, *floats)] != shapes:
            raise InvalidConfigError(f"{path}: not a model made by `newsloom train-types`")
        svms[language] = Svms(ids.astype(np.uint32), *(a.astype(np.float32) for a in floats))
    return TypeModel(svms)


@compiled
def evidence(weight: float, kind: int, sentence: int) -> float:
    """How much a term says of the type.

    Who and where say which story it is, not what kind. Chinese words count through their glosses.
    """
    if kind != Kind.CONTENT and kind != Kind.ORGANISATION:
        return 0.0
    return float(weight / (1 + sentence / 8))


def _laid_out(svms: Svms) -> tuple[NDArray[np.int32], Floats, Floats]:
    """Scoring waits on memory, so all that is known of a term goes in one row.

    Ids are hashes, and so evenly spread: a term's row is a step or two from its bucket's first.
    """
    buckets = svms.ids.searchsorted(np.arange(0, TERM_IDS + 1, _BUCKET)).astype(np.int32)
    rows = np.column_stack([svms.ids.astype(np.float32), svms.rarity, svms.coefficients])
    return buckets, np.ascontiguousarray(rows), np.stack([svms.intercepts, svms.norms])


@compiled
def _scores(
    ids: NDArray[np.uint32],
    weights: Floats,
    kinds: NDArray[np.uint8],
    sentences: NDArray[np.uint8],
    buckets: NDArray[np.int32],
    rows: Floats,
    scales: Floats,
) -> NDArray[np.float64]:
    # A loop of its own, with no branches, lets these reads from memory overlap.
    places = np.empty((len(ids), 2), np.int32)
    count = 0
    for at, term in enumerate(ids):
        places[count, 0], places[count, 1] = at, buckets[term // _BUCKET]
        count += evidence(weights[at], kinds[at], sentences[at]) > 0
    sums, squares = np.zeros(scales.shape[1]), 0.0
    for place in range(count):
        at, row = places[place, 0], places[place, 1]
        while row < len(rows) and rows[row, 0] < ids[at]:
            row += 1
        if row < len(rows) and rows[row, 0] == ids[at]:
            value = evidence(weights[at], kinds[at], sentences[at]) * rows[row, 1]
            squares += value * value
            for column in range(len(sums)):
                sums[column] += value * rows[row, 2 + column]
    if squares > 0:
        for column in range(len(sums)):
            score = (sums[column] / np.sqrt(squares) + scales[0, column]) / scales[1, column]
            # Rounded, so that a score is the same after a trip through any format.
            sums[column] = np.rint(score * 1024) / 1024
    return sums
