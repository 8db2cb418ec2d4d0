"""The signals by which two stories are judged to be linked: their overlap, and their context."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals, both_sides, sort_sides
from newsloom.model.signals.coverage import COVERAGE, measure_coverage
from newsloom.model.signals.overlap import OVERLAP, measure_overlap
from newsloom.model.signals.places import PLACES_AGREE, measure_places
from newsloom.model.signals.surroundings import SURROUNDINGS, measure_surroundings
from newsloom.model.signals.time import GAP, OCCASION, measure_gap, measure_occasion
from newsloom.store.graph import NEIGHBOURS, WindowArrays, closeness, days_apart, profile_of
from newsloom.store.meaning import OF_ACTION, OF_STORY, OF_TITLE, cosine

# How each story compares with the other's neighbours in its language.
_STANDING = Signals(
    to_the_closest=both_sides(FOR),
    closest=both_sides(EITHER),
    third=both_sides(EITHER),
    last=both_sides(EITHER),
    rank=both_sides(AGAINST),
)
# How readily a step along the graph from each story leads to the same third one.
_GRAPH = Signals(shared_neighbours=FOR, best_bridge=FOR)
_MEANING = Signals(titles=FOR, actions=FOR, stories=FOR, title_to_story=both_sides(FOR))
LINK = Signals(
    overlap=OVERLAP,
    shorter=COVERAGE,
    longer=COVERAGE,
    meaning=_MEANING,
    places=PLACES_AGREE,
    gap=GAP,
    occasion=OCCASION,
    standing=_STANDING,
    graph=_GRAPH,
    surroundings=SURROUNDINGS,
    # No combiner reads this one: it overrules them.
    coincidence=AGAINST,
)
_ROW, _COLUMNS = LINK.row, len(LINK.names)
# A coincidence is of stories with fewer terms than this, whose titles' words are less alike.
_SHORT, _UNLIKE = 64, 0.25


@compiled
def measure_links(window: WindowArrays, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
    """A row of `LINK` for each pair of the window's rows."""
    signals = np.zeros((len(pairs), _COLUMNS), np.float32)
    for pair, out in enumerate(signals.ravel().view(_ROW)):
        row_a, row_b = pairs[pair, 0], pairs[pair, 1]
        if _is_longer(profile_of(window, row_a), profile_of(window, row_b)):
            row_a, row_b = row_b, row_a
        a, b = window.stories[row_a], window.stories[row_b]
        of_a, of_b = profile_of(window, row_a), profile_of(window, row_b)
        alike, shared = measure_overlap(window, of_a, of_b, out.overlap)
        more_shared = measure_coverage(window, row_a, row_b, shared, out.shorter, out.longer)
        _measure_meaning(a.meanings, b.meanings, out.meaning)
        measure_places(a, b, out.places)
        measure_gap(days_apart(a, b), out.gap)
        measure_occasion(a, b, out.occasion)
        _measure_standing(a, b, closeness(a, b, alike), out.standing)
        _measure_graph(a, b, out.graph)
        measure_surroundings(window, a, b, out.surroundings)
        out.coincidence = of_b.length < _SHORT and more_shared < 1 and _is_weak(out)
    return signals


@compiled
def _is_weak(out: Record) -> bool:
    """Whether the one word that two stories share is no grounds, as a country or a date is not."""
    a, b, places = out.shorter.title, out.longer.title, out.places
    if a.names.rarest_found or b.names.rarest_found or places.same_region:
        return False
    by_a_town = places.same_country and not (a.places.rarest_found or b.places.rarest_found)
    return bool(out.meaning.actions < _UNLIKE and not by_a_town)


@compiled
def _is_longer(a: Record, b: Record) -> bool:
    """Of two equally long profiles, the one with the greater ids."""
    if a.length != b.length:
        return bool(a.length > b.length)
    difference = np.int64(0)
    for term in range(a.length):
        difference += np.int64(a.terms[term].id) - np.int64(b.terms[term].id)
    return bool(difference > 0)


@compiled
def _measure_meaning(a: NDArray[np.int8], b: NDArray[np.int8], out: Record) -> None:
    out.titles, out.stories = cosine(a[OF_TITLE], b[OF_TITLE]), cosine(a[OF_STORY], b[OF_STORY])
    out.actions = cosine(a[OF_ACTION], b[OF_ACTION])
    sort_sides(
        out.title_to_story, cosine(a[OF_TITLE], b[OF_STORY]), cosine(b[OF_TITLE], a[OF_STORY])
    )


@compiled
def _measure_standing(a: Record, b: Record, close: float, out: Record) -> None:
    of_a, of_b = a.closeness[b.side], b.closeness[a.side]
    sort_sides(
        out.to_the_closest, close / max(of_a[0], close, 1e-6), close / max(of_b[0], close, 1e-6)
    )
    sort_sides(out.closest, np.sqrt(of_a[0]), np.sqrt(of_b[0]))
    sort_sides(out.third, np.sqrt(of_a[2]), np.sqrt(of_b[2]))
    sort_sides(out.last, np.sqrt(of_a[-1]), np.sqrt(of_b[-1]))
    sort_sides(out.rank, _rank(a, b, close), _rank(b, a, close))


@compiled
def _rank(story: Record, other: Record, close: float) -> float:
    closer = 0
    for rank in range(NEIGHBOURS):
        is_other = story.neighbours[other.side, rank] == np.uint32(other.number)
        closer += story.closeness[other.side, rank] > close and not is_other
    return float(np.log1p(closer))


@compiled
def _measure_graph(a: Record, b: Record, out: Record) -> None:
    shared, bridge, total_a, total_b = 0.0, 0.0, 1e-3, 1e-3
    for side in range(2):
        for i in range(NEIGHBOURS):
            total_a, total_b = (
                total_a + a.closeness[side, i] ** 2,
                total_b + b.closeness[side, i] ** 2,
            )
            for j in range(NEIGHBOURS):
                if a.neighbours[side, i] == b.neighbours[side, j]:
                    shared += a.closeness[side, i] * b.closeness[side, j]
                    bridge = max(bridge, min(a.closeness[side, i], b.closeness[side, j]))
    out.shared_neighbours = np.sqrt(shared / np.sqrt(total_a * total_b))
    out.best_bridge = np.sqrt(bridge)
