"""Relevance models, and the divergence between two of them (Huang 4.7 to 4.13)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.papers.terms import Floats

Ids = NDArray[np.uint32]
# Each term's probability in the collection as a whole.
Collection = Callable[[Ids], Floats]


class Model(NamedTuple):
    """A distribution over terms, in ascending order of id."""

    ids: Ids
    probabilities: Floats


class Documents(NamedTuple):
    """The terms of several documents, end to end."""

    # The document that each term is in, from 0.
    owners: NDArray[np.intp]
    ids: Ids
    frequencies: Floats


def relevance_model(
    query: Ids, documents: Documents, collection: Collection, smoothing: float, n: int, k: int
) -> Model:
    """The `k` likeliest terms of the `n` documents that best explain `query`, which ascends."""
    owners, ids, frequencies = documents
    if not (len(query) and len(ids)):
        return Model(ids[:0], np.zeros(0))
    in_document = frequencies / np.bincount(owners, frequencies)[owners]

    # The geometric mean of P(q|D), over what it would be for a document with no query term.
    places = query.searchsorted(ids).clip(max=len(query) - 1)
    hits = np.flatnonzero(query[places] == ids)
    odds = (1 - smoothing) * in_document[hits] / (smoothing * collection(query)[places[hits]])
    gains = np.bincount(owners[hits], np.log1p(odds), minlength=owners[-1] + 1) / len(query)
    best = _largest(gains, n)
    likelihoods = np.zeros(len(gains))
    likelihoods[best] = np.exp(gains[best])

    retrieved = np.flatnonzero(likelihoods[owners])
    terms, term_of = np.unique(ids[retrieved], return_inverse=True)
    mixture = np.bincount(term_of, in_document[retrieved] * likelihoods[owners[retrieved]])
    kept = np.sort(_largest(mixture, k))
    return Model(terms[kept], mixture[kept] / mixture[kept].sum())


def divergence(a: Model, b: Model, collection: Collection, smoothing: float) -> float:
    """D(a||b) + D(b||a), once both are smoothed. A term in neither model adds nothing to it."""
    ids = np.union1d(a.ids, b.ids)
    p, q = np.tile(smoothing * collection(ids), (2, 1))
    p[ids.searchsorted(a.ids)] += (1 - smoothing) * a.probabilities
    q[ids.searchsorted(b.ids)] += (1 - smoothing) * b.probabilities
    return float(((p - q) * np.log(p / q)).sum())


def _largest(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Positions of the largest values above 0; of equals, the first."""
    return np.argsort(-values, kind="stable")[: min(count, np.count_nonzero(values))]
