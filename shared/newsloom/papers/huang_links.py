"""Huang's link detection: four cosines, weighted by the pair's topic types (section 6.4)."""

from typing import NamedTuple

import numpy as np

from newsloom.config.papers import HuangLinkSettings
from newsloom.model.links.lookup import StoryLookup
from newsloom.papers.components import (
    COMPONENTS,
    component_of,
    pair_weights,
    type_scores,
    unit_components,
    weight_table,
    weighted_cosines,
)
from newsloom.papers.link_method import Comparison, PaperLinks, Reader, Reading
from newsloom.papers.terms import IN_ENGLISH, Floats, Overlap, Terms


class _Story(NamedTuple):
    terms: Terms
    types: Floats


class HuangLinks(PaperLinks[_Story]):
    def __init__(self, settings: HuangLinkSettings, lookup: StoryLookup, read: Reader) -> None:
        super().__init__(lookup, read)
        self._table, self._by_type = weight_table(settings), settings.topic_types

    def describe(self, reading: Reading) -> _Story:
        terms = Terms.of_story(reading.analysed, self._lookup.window.rarity, IN_ENGLISH)
        types = reading.analysed.types if self._by_type else ()
        return _Story(unit_components(terms), type_scores(types))

    def compare(self, a: _Story, b: _Story) -> Comparison:
        overlap = weighted_cosines(a.terms, b.terms, pair_weights(a.types, b.types, self._table))
        return Comparison(overlap.total, lambda: (_by_component(overlap), [overlap]))


def _by_component(overlap: Overlap) -> dict[str, float]:
    components = component_of(overlap.a.kinds[overlap.in_a])
    totals = np.bincount(components, overlap.parts, len(COMPONENTS))
    return {kind.name.lower(): float(totals[kind]) for kind in COMPONENTS}
