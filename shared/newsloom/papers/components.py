"""Huang's similarity: a cosine in each of four components, then their weighted sum (4.1 to 4.3)."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.papers.settings import ComponentWeights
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
