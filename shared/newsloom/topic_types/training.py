"""Fit the SVMs of Huang 6.3: select terms by information gain, tune the cost factor, refit."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import entr
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from newsloom.analysed import TERM_IDS, TOPIC_TYPES, Analysed, Kind, Language
from newsloom.errors import NewsloomError
from newsloom.topic_types.model import LANGUAGES, TypeModel
from newsloom.topic_types.svms import Floats, Svms, evidence

FEATURES = 2000
# How far an error on a positive example outweighs one on a negative.
COST_FACTORS = (1.5, 2.0, 3.0, 5.0, 8.0)
# Names say more of which story it is than of what sort. Pairs add nothing.
KIND_WEIGHTS = {
    Kind.PERSON: 0.5,
    Kind.PLACE: 0.5,
    Kind.ORGANISATION: 1.0,
    Kind.CONTENT: 1.0,
    Kind.NUMBER: 0.3,
    Kind.NATIVE: 0.7,
    Kind.NATIVE_NAME: 0.5,
    Kind.PAIR: 0.0,
}
# What an example in the other language is worth. It meets this one's through the gloss.
_FOREIGN_WEIGHT = 0.3
_REGULARISATION = 0.15
_LEAST_WEIGHT = 2000
_ENOUGH_TO_TUNE = 20

Flags = NDArray[np.bool_]


class Example(NamedTuple):
    analysed: Analysed
    # Empty for a story of no type.
    types: frozenset[str]
    weight: float = 1.0


class TermMatrix(NamedTuple):
    """A row a story, and a column for each term that occurs in two stories or more."""

    ids: NDArray[np.uint32]
    matrix: Any
    kind_weights: Floats

    @classmethod
    def of(cls, stories: Sequence[Analysed], worth: Mapping[Kind, float]) -> "TermMatrix":
        kind_weights = np.array([worth[kind] for kind in Kind], np.float32)
        vectors = [story.vector for story in stories]
        values = [evidence(v.weights, v.kinds, v.sentences, kind_weights) for v in vectors]
        starts = np.cumsum([0, *map(len, values)])
        ids = np.concatenate([vector.ids for vector in vectors])
        matrix = csr_matrix((np.concatenate(values), ids, starts), (len(stories), TERM_IDS))
        matrix.eliminate_zeros()
        shared = np.flatnonzero(matrix.getnnz(axis=0) > 1)
        return cls(shared.astype(np.uint32), matrix[:, shared], kind_weights)


def train(
    examples: Sequence[Example],
    features: int = FEATURES,
    cost_factors: Sequence[float] = COST_FACTORS,
    floor: float = 0.0,
) -> TypeModel:
    """A model for both languages, each with `features` terms a type."""
    labels = _label_matrix([example.types for example in examples])
    if not (labels.any(axis=0) & ~labels.all(axis=0)).any():
        raise NewsloomError("training needs stories of a type, and stories that are not of it")
    terms = TermMatrix.of([example.analysed for example in examples], KIND_WEIGHTS)
    if not len(terms.ids):
        raise NewsloomError("too few stories to train on: no two have a word in common")
    languages = np.array([example.analysed.language for example in examples])
    weights = np.array([example.weight for example in examples])
    tuning = np.array([in_share(example.analysed.story.id, "tuning") for example in examples])
    svms = {}
    for language in LANGUAGES:
        own = languages == language
        worth = weights * np.where(own, 1, _FOREIGN_WEIGHT)
        # A few examples would be regularised away.
        trainer = Trainer(own, worth * max(1, _LEAST_WEIGHT / worth.sum()), tuning)
        svms[language] = trainer.fit(terms, labels, features, cost_factors)
    return TypeModel(svms, floor)


def in_share(id: str, purpose: str) -> bool:
    """Whether a story is in the fifth that is set aside for a purpose, whatever the others are."""
    return crc32(f"{purpose} {id}".encode()) % 5 == 0


def by_rarity(matrix: Any) -> tuple[Any, NDArray[np.float64]]:
    """The rows weighted by their terms' rarity and brought to unit length, and that rarity."""
    rarity = np.log(1 + matrix.shape[0] / matrix.getnnz(axis=0))
    return normalize(matrix.multiply(rarity).tocsr()), rarity


def information_gain(matrix: Any, labels: Flags) -> NDArray[np.float64]:
    """For each term and type, the bits that the term's presence tells of the type."""
    present = (matrix != 0).astype(np.float64)
    stories, with_term = len(labels), np.asarray(present.sum(axis=0)).T
    positive, both = labels.sum(axis=0), present.T @ labels

    def entropy(hits: Any, total: Any) -> Any:
        share = hits / np.maximum(total, 1)
        return total / stories * (entr(share) + entr(1 - share)) / np.log(2)

    rest = entropy(both, with_term) + entropy(positive - both, stories - with_term)
    return np.asarray(entropy(positive, stories) - rest)


def f1_by_type(
    model: TypeModel, examples: Sequence[Example], language: Language
) -> dict[str, tuple[float, int]]:
    """The F1 and the number of examples of each type that has any in a language."""
    own = [example for example in examples if example.analysed.language == language]
    truth = _label_matrix([example.types for example in own])
    found = _label_matrix([frozenset(dict(model(e.analysed.vector, language))) for e in own])
    return {
        name: (_f1(truth[:, column], found[:, column]), int(truth[:, column].sum()))
        for column, name in enumerate(TOPIC_TYPES)
        if truth[:, column].any()
    }


def f1_table(model: TypeModel, examples: Sequence[Example]) -> str:
    """A Markdown table of each type's F1 in each language, with its number of examples."""
    columns = [f1_by_type(model, examples, language) for language in LANGUAGES]
    rows = [["Type", "English", "Chinese"], ["---"] * 3]
    for name in TOPIC_TYPES:
        cells = ("{:.2f} ({})".format(*f1[name]) if name in f1 else "–" for f1 in columns)
        rows.append([name, *cells])
    means = (f"{np.mean([f for f, _ in f1.values()]):.2f}" if f1 else "–" for f1 in columns)
    rows.append(["mean", *means])
    return "\n".join("| {:16} | {:11} | {:11} |".format(*row) for row in rows)


class Trainer(NamedTuple):
    """One language's view of the examples: which are its own, and what each is worth."""

    own: Flags
    weights: NDArray[np.float64]
    tuning: Flags

    def fit(
        self, terms: TermMatrix, labels: Flags, features: int, cost_factors: Sequence[float]
    ) -> Svms:
        """An SVM for each column of `labels`."""
        gains = information_gain(terms.matrix, labels)
        best = np.argsort(-gains, axis=0, kind="stable")[:features]
        kept, classes = np.unique(best), labels.shape[1]
        matrix, rarity = by_rarity(terms.matrix[:, kept])
        coefficients = np.zeros((len(kept), classes), np.float32)
        intercepts, norms = np.full(classes, -1.0), np.ones(classes)
        for column, truth in enumerate(labels.T):
            if truth.all() or not truth.any():
                continue
            rows = kept.searchsorted(np.sort(best[:, column]))
            selected = matrix[:, rows]
            cost = self._tuned_cost(selected, truth, cost_factors)
            svm = _svm(selected, truth, self.weights, cost)
            coefficients[rows, column], intercepts[column] = svm.coef_[0], svm.intercept_[0]
            scores = svm.decision_function(selected)
            if (related := truth & (scores > 0)).any():
                norms[column] = np.average(scores[related], weights=self.weights[related])
        # Finer steps change no decision, and would treble the size of the file.
        coefficients[:] = np.round(coefficients * 64) / 64
        floats = (rarity, coefficients, intercepts, norms, terms.kind_weights)
        return Svms(terms.ids[kept], *(array.astype(np.float32) for array in floats))

    def _tuned_cost(self, matrix: Any, truth: Flags, cost_factors: Sequence[float]) -> float:
        fitting, judging = ~self.tuning, self._preferring_own(self.tuning, truth)
        if len(cost_factors) == 1 or not truth[judging].any() or len(set(truth[fitting])) < 2:
            return cost_factors[len(cost_factors) // 2]
        fit_on = matrix[fitting], truth[fitting], self.weights[fitting]
        judged = matrix[judging]
        return max(
            cost_factors, key=lambda cost: _f1(truth[judging], _svm(*fit_on, cost).predict(judged))
        )

    def _preferring_own(self, rows: Flags, positive: Flags) -> Flags:
        """Those of the rows that are in this language, if enough of them are positive."""
        own = rows & self.own
        return own if (own & positive).sum() >= _ENOUGH_TO_TUNE else rows


def _svm(matrix: Any, truth: Flags, weights: NDArray[np.float64], cost: float) -> Any:
    svm = LinearSVC(C=_REGULARISATION, dual=True, tol=0.05, max_iter=5000, random_state=0)
    return svm.fit(matrix, truth, sample_weight=weights * np.where(truth, cost, 1))


def _f1(truth: Flags, found: Flags) -> float:
    return float(2 * (truth & found).sum() / max(truth.sum() + found.sum(), 1))


def _label_matrix(types: Sequence[frozenset[str]]) -> Flags:
    rows = [[name in names for name in TOPIC_TYPES] for names in types]
    return np.array(rows, bool).reshape(-1, len(TOPIC_TYPES))
