"""A story's topic types, by a model that is shipped or that a user trained."""

from functools import cache
from pathlib import Path

import numpy as np

from newsloom.analysed import TERM_IDS, TOPIC_TYPES, Kind, Language, Vector
from newsloom.arrays.tables import load_table, save_table
from newsloom.errors import InvalidConfigError
from newsloom.topic_types.svms import Scorer, Svms

SHIPPED = Path(__file__).with_name("model.npz")
LANGUAGES = (Language.ENGLISH, Language.CHINESE)
# The score of a type that is only the nearest.
NEAREST = 1 / 16
Types = tuple[tuple[str, float], ...]

_NAMES = tuple(TOPIC_TYPES)
# What a model weighs if its file does not say.
_UNSTATED_KIND_WEIGHTS = [kind in (Kind.CONTENT, Kind.ORGANISATION) for kind in Kind]


class TypeModel:
    """A story that no SVM accepts takes the nearest type, if its score is above `floor`."""

    def __init__(self, svms: dict[Language, Svms], floor: float) -> None:
        self._svms, self._floor = svms, floor
        self._scorers = {language: Scorer(own) for language, own in svms.items()}

    def __call__(self, vector: Vector, language: Language) -> Types:
        """The story's types, the strongest first. A third language has none."""
        if (scorer := self._scorers.get(language)) is None:
            return ()
        scores = scorer(vector)
        if self._floor < (best := max(scores)) < 0:
            return ((_NAMES[scores.index(best)], NEAREST),)
        positive = [pair for pair in zip(_NAMES, scores, strict=True) if pair[1] > 0]
        if len(positive) > 1:
            positive.sort(key=lambda pair: -pair[1])
        return tuple(positive)

    def save(self, path: Path) -> None:
        arrays = {
            f"{language}_{field}": array
            for language, svms in self._svms.items()
            for field, array in svms._asdict().items()
        }
        save_table(path, floor=self._floor, **arrays)


def load_model(path: Path | None = None) -> TypeModel:
    """A user's model, or else the shipped one."""
    return _read(path) if path else _shipped()


@cache
def _shipped() -> TypeModel:
    return _read(SHIPPED)


def _read(path: Path) -> TypeModel:
    table, svms = load_table(path), {}
    for language in LANGUAGES:
        table.setdefault(f"{language}_kind_weights", _UNSTATED_KIND_WEIGHTS)
        ids, *floats = (np.asarray(table.get(f"{language}_{field}", ())) for field in Svms._fields)
        terms, types = ids.size, len(_NAMES)
        # The compiled loop checks no bounds.
        shapes = [(terms,), (terms,), (terms, types), (types,), (types,), (len(Kind),)]
        if [array.shape for array in (ids, *floats)] != shapes or (ids >= TERM_IDS).any():
            raise InvalidConfigError(f"{path}: not a model made by `newsloom train-types`")
        svms[language] = Svms(ids.astype(np.uint32), *(a.astype(np.float32) for a in floats))
    return TypeModel(svms, float(table.get("floor", 0)))
