"""What one story's opening says that the other story does not.

A cosine cannot tell "Japan" against "Chile" from a detail that one of the two leaves out.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, Kind
from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals
from newsloom.store.graph import WindowArrays, profile_of
from newsloom.store.meaning import TermVectors, dot, prefetch_vector
from newsloom.store.profile import BODY, LEAD, TITLE, ZONES
from newsloom.store.rarity import FREQUENCIES, rarity_of

# Of some of a story's terms, weighed by rarity: those that the other story has anywhere, and not.
_TERMS = Signals(share=FOR, rarest_found=FOR, rarest_missing=AGAINST)
_ZONE = Signals(names=_TERMS, places=_TERMS, numbers=_TERMS, words=_TERMS, all=_TERMS)
COVERAGE = Signals(
    title=_ZONE,
    lead=_ZONE,
    title_in_title=FOR,
    # The share of the title's words that the other has, or has in its title in other words.
    title_in_other_words=FOR,
    title_weight=EITHER,
    terms=EITHER,
)

Short = NDArray[np.uint16]

_NAMES, _PLACES, _NUMBERS, _WORDS, _ALL, _NO_GROUP = range(6)
_ENGLISH_GROUPS = {
    Kind.PERSON: _NAMES,
    Kind.ORGANISATION: _NAMES,
    Kind.PLACE: _PLACES,
    Kind.NUMBER: _NUMBERS,
    Kind.CONTENT: _WORDS,
}
# Two Chinese stories are compared by their own words, and not by the glosses of those.
_CHINESE_GROUPS = _ENGLISH_GROUPS | {
    Kind.CONTENT: _NO_GROUP,
    Kind.NATIVE: _WORDS,
    Kind.NATIVE_NAME: _NAMES,
}
_GROUP_OF_CELL = np.array(
    [
        [
            _NO_GROUP if zone == BODY else groups.get(kind, _NO_GROUP)
            for kind in Kind
            for zone in range(ZONES)
        ]
        for groups in (_ENGLISH_GROUPS, _CHINESE_GROUPS)
    ],
    np.uint8,
)
# A gloss that is less frequent than this is an unlikely sense.
_LIKELY = 0.15
_MISSING = np.uint8(255)


@compiled
def measure_coverage(
    window: WindowArrays, row_a: int, row_b: int, shared: int, of_a: Record, of_b: Record
) -> float:
    """Of each story by the other, whose `shared` terms are in the window's `matches`.

    Returns the weight of an opening's terms that are found, besides the title's rarest.
    """
    a, b = profile_of(window, row_a), profile_of(window, row_b)
    groups = _GROUP_OF_CELL[int(a.chinese * b.chinese > 0)]
    # For each side: its opening's terms, their zones in the other, and its title's words' vectors.
    openings, titles = np.empty((2, 2, MAX_TERMS + 1), np.uint16)
    zones = np.empty((2, MAX_TERMS), np.uint8)
    zones.fill(_MISSING)
    for index in range(shared):
        i, j = window.matches[0, index], window.matches[1, index]
        zones[0, i], zones[1, j] = b.terms[j].cell % ZONES, a.terms[i].cell % ZONES
    opening_a, title_a = _opening(a, groups, window.vectors, openings[0], titles[0])
    opening_b, title_b = _opening(b, groups, window.vectors, openings[1], titles[1])
    return max(
        _cover(window, row_a, opening_a, zones[0], title_b, groups, of_a),
        _cover(window, row_b, opening_b, zones[1], title_a, groups, of_b),
    )


@compiled
def _opening(
    profile: Record, groups: NDArray[np.uint8], vectors: TermVectors, places: Short, rows: Short
) -> tuple[Short, Short]:
    """The places of the terms that count, and the rows in `vectors` of the title's words."""
    count = words = np.uint64(0)
    for place in range(profile.length):
        places[count] = place
        count += np.uint64(groups[profile.terms[place].cell] != _NO_GROUP)
    for place in places[:count]:
        term = profile.terms[place]
        rows[words] = place
        words += np.uint64((groups[term.cell] == _WORDS) & (term.cell % ZONES == TITLE))
    for word in range(words):
        rows[word] = vectors.rows[profile.terms[rows[word]].id]
        prefetch_vector(vectors, rows[word])
    return places[:count], rows[:words]


@compiled
def _cover(
    window: WindowArrays,
    row: int,
    opening: Short,
    zones_in_other: NDArray[np.uint8],
    other_title: Short,
    groups: NDArray[np.uint8],
    out: Record,
) -> float:
    story, profile = window.stories[row], profile_of(window, row)
    # By zone, group, and whether they are found: the terms' total weight, and the greatest.
    totals, rarest = np.zeros((2, BODY, _ALL + 1, 2), np.float32)
    in_title = alike = words = 0.0
    for place in opening:
        term, found = profile.terms[place], np.uint8(zones_in_other[place] != _MISSING)
        group, zone = groups[term.cell], np.uint8(term.cell % ZONES)
        frequency = FREQUENCIES[term.frequency]
        weight = rarity_of(story, term) * min(frequency, 1)
        totals[zone, group, found] += weight
        rarest[zone, group, found] = max(rarest[zone, group, found], weight)
        in_title += weight * ((zone == TITLE) & (zones_in_other[place] == TITLE))
        if (zone == TITLE) & (group == _WORDS) & (frequency > _LIKELY):
            words += weight
            alike += weight * (1.0 if found else _likeness(term.id, other_title, window.vectors))
    _sum_up(totals, rarest, out)
    total = totals[TITLE, _ALL, 0] + totals[TITLE, _ALL, 1]
    out.title_in_title, out.title_in_other_words = in_title / (total + 1), alike / (words + 1)
    out.title_weight, out.terms = np.log1p(total), np.sqrt(profile.length / MAX_TERMS)
    return float(totals[TITLE, _ALL, 1] + totals[LEAD, _ALL, 1] - rarest[TITLE, _ALL, 1])


@compiled
def _sum_up(totals: NDArray[np.float32], rarest: NDArray[np.float32], out: Record) -> None:
    for zone, of in enumerate((out.title, out.lead)):
        for group, terms in enumerate((of.names, of.places, of.numbers, of.words, of.all)):
            for found in range(2 if group != _ALL else 0):
                totals[zone, _ALL, found] += totals[zone, group, found]
                rarest[zone, _ALL, found] = max(
                    rarest[zone, _ALL, found], rarest[zone, group, found]
                )
            missing, there = totals[zone, group, 0], totals[zone, group, 1]
            # With no such terms, the share is a half.
            terms.share = (there + 0.5) / (there + missing + 1)
            terms.rarest_missing = rarest[zone, group, 0]
            terms.rarest_found = rarest[zone, group, 1]


@compiled
def _likeness(term: int, others: Short, vectors: TermVectors) -> float:
    """The square of the term's greatest cosine with any of the others."""
    row, best = vectors.rows[term], np.float32(0)
    for other in others if row else others[:0]:
        product = np.float32(dot(vectors.vectors[row], vectors.vectors[other]))
        best = max(best, product / vectors.lengths[other])
    return float(best / vectors.lengths[row]) ** 2
