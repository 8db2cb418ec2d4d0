"""Huang's four components (people, places, organisations, content) and their weights by type."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TOPIC_TYPES, Kind
from newsloom.config.papers import ComponentWeights, HuangLinkSettings
from newsloom.papers.terms import Floats, Overlap, Terms, products

COMPONENTS = (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.CONTENT)


def as_row(weights: ComponentWeights) -> Floats:
    names = (weights.people, weights.places, weights.organisations)
    return np.array([*names, max(0.0, 1 - sum(names))])


def component_of(kinds: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Numbers count as content."""
    return np.minimum(kinds, np.uint8(Kind.CONTENT))


def unit_components(terms: Terms) -> Terms:
    components = component_of(terms.kinds)
    lengths = np.sqrt(np.bincount(components, np.square(terms.weights)))
    return terms._replace(weights=terms.weights / np.maximum(lengths[components], 1e-12))


def weighted_cosines(a: Terms, b: Terms, weights: Floats) -> Overlap:
    """Of two `unit_components`. A term counts only if both have it in the same component."""
    overlap = products(a, b)
    of_a, of_b = component_of(a.kinds[overlap.in_a]), component_of(b.kinds[overlap.in_b])
    return overlap.scaled(weights[of_a] * (of_a == of_b))


# People, places, organisations and content: table 7.3, then table 7.4.
_WEIGHT_SETS = {
    "elections": ((0.1, 0.2, 0.1, 0.6), (0.15, 0.2, 0.15, 0.5)),
    "scandals": ((0.15, 0.1, 0.15, 0.6), (0.15, 0.15, 0.15, 0.55)),
    "legal": ((0.2, 0.1, 0, 0.7), (0.15, 0.15, 0.05, 0.65)),
    "natural_disaster": ((0, 0.2, 0, 0.8), (0.05, 0.3, 0, 0.65)),
    "accident": ((0, 0.2, 0, 0.8), (0.05, 0.3, 0, 0.65)),
    "violence": ((0.05, 0.15, 0.05, 0.75), (0.1, 0.2, 0.1, 0.6)),
    "science": ((0.05, 0, 0.05, 0.9), (0.15, 0.1, 0.05, 0.7)),
    "finance": ((0, 0.1, 0.1, 0.8), (0.05, 0.15, 0.15, 0.65)),
    "new_laws": ((0, 0.1, 0, 0.9), (0.05, 0.15, 0.1, 0.7)),
    "sports": ((0.05, 0.1, 0.15, 0.7), (0.15, 0.15, 0.15, 0.55)),
    "diplomacy": ((0.15, 0.1, 0, 0.75), (0.2, 0.15, 0.05, 0.5)),
    "celebrity": ((0.2, 0.1, 0, 0.8), (0.25, 0.1, 0, 0.65)),
}


def weight_table(settings: HuangLinkSettings) -> Floats:
    """A row for each type. Two published rows do not sum to 1, so all are scaled to."""
    rows = {name: np.array(sets[settings.weight_set - 1]) for name, sets in _WEIGHT_SETS.items()}
    rows |= {name: as_row(weights) for name, weights in settings.weights.items()}
    return np.array([rows[name] / rows[name].sum() for name in TOPIC_TYPES])


def type_scores(types: Iterable[tuple[str, float]]) -> Floats:
    scores = dict(types)
    return np.array([max(scores.get(name, 0.0), 0.0) for name in TOPIC_TYPES])


def pair_weights(a: Floats, b: Floats, table: Floats) -> Floats:
    """The rows' mean, weighted by the two stories' `type_scores` if either has a type."""
    combined = (a + b) / 2
    if not combined.any():
        combined = np.ones(len(table))
    return np.asarray((combined[:, None] * table).sum(axis=0) / combined.sum())
