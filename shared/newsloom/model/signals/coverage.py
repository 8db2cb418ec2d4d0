"""What one story's opening says that the other story does not.

A cosine cannot tell "Japan" against "Chile" from a detail that one of the two leaves out.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, Kind
from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals
from newsloom.store.meaning import TermVectors, dot
from newsloom.store.profile import BODY, TITLE, ZONES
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
_GROUPS = np.array(
    [
        [groups.get(kind, _NO_GROUP) for kind in Kind]
        for groups in (_ENGLISH_GROUPS, _CHINESE_GROUPS)
    ]
)
# A gloss that is less frequent than this is an unlikely sense.
_LIKELY = 0.15


@compiled
def measure_coverage(
    story: Record,
    profile: Record,
    other: Record,
    shared: NDArray[np.uint16],
    in_other: NDArray[np.uint16],
    vectors: TermVectors,
    out: Record,
) -> float:
    """`shared` and `in_other` are the positions of the common terms in `profile` and `other`.

    Returns the weight of the opening's terms that are found, besides the title's rarest.
    """
    groups = _GROUPS[int(profile.chinese * other.chinese > 0)]
    # By zone, group, and whether they are found: the terms' total weight, and the greatest.
    totals, rarest = np.zeros((2, BODY, _ALL + 1, 2), np.float32)
    others = _title_words(other, groups, vectors)
    in_title = alike = words = 0.0
    match = 0
    for term in range(profile.length):
        found = int(match < len(shared) and shared[match] == term)
        match += found
        kind, zone = divmod(profile.cells[term], ZONES)
        group, frequency = groups[kind], FREQUENCIES[story.frequencies[term]]
        if group == _NO_GROUP or zone == BODY:
            continue
        weight = rarity_of(story, profile, term) * min(frequency, 1)
        for each in (group, _ALL):
            totals[zone, each, found] += weight
            rarest[zone, each, found] = max(rarest[zone, each, found], weight)
        if zone == TITLE:
            in_title += weight * (found and other.cells[in_other[match - 1]] % ZONES == TITLE)
            if group == _WORDS and frequency > _LIKELY:
                words += weight
                alike += weight * (1.0 if found else _likeness(profile.ids[term], others, vectors))
    total = totals[TITLE, _ALL, 0] + totals[TITLE, _ALL, 1]
    out.title_in_title, out.title_in_other_words = in_title / (total + 1), alike / (words + 1)
    out.title_weight, out.terms = np.log1p(total), np.sqrt(profile.length / MAX_TERMS)
    for zone, of in enumerate((out.title, out.lead)):
        for group, terms in enumerate((of.names, of.places, of.numbers, of.words, of.all)):
            missing, there = totals[zone, group, 0], totals[zone, group, 1]
            # With no such terms, the share is a half.
            terms.share = (there + 0.5) / (there + missing + 1)
            terms.rarest_missing, terms.rarest_found = (
                rarest[zone, group, 0],
                rarest[zone, group, 1],
            )
    return float(totals[:, _ALL, 1].sum() - rarest[TITLE, _ALL, 1])


@compiled
def _title_words(
    profile: Record, groups: NDArray[np.int64], vectors: TermVectors
) -> NDArray[np.uint16]:
    """Their rows of `vectors`."""
    rows, count = np.empty(profile.length, np.uint16), 0
    for term in range(profile.length):
        kind, zone = divmod(profile.cells[term], ZONES)
        if zone == TITLE and groups[kind] == _WORDS:
            rows[count] = vectors.rows[profile.ids[term]]
            count += 1
    return rows[:count]


@compiled
def _likeness(term: int, others: NDArray[np.uint16], vectors: TermVectors) -> float:
    """The square of the term's greatest cosine with any of the others."""
    row, best = vectors.rows[term], 0.0
    for other in others:
        best = max(best, dot(vectors.vectors[row], vectors.vectors[other]) / vectors.lengths[other])
    return float(best / vectors.lengths[row]) ** 2
