"""Profiles: the weighted terms of one story, or the centroid of many."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, TERM_IDS, Kind
from newsloom.arrays.compiled import Record, Table, compiled, record_type

# A term's cell is its kind and the zone of the story in which it first occurs.
TITLE, LEAD, BODY = range(ZONES := 3)
CELLS = len(Kind) * ZONES
_LEAD_SENTENCES = 2
_ZONE_OF_SENTENCE = np.array(
    [TITLE] + [LEAD] * _LEAD_SENTENCES + [BODY] * (255 - _LEAD_SENTENCES), np.uint8
)

# Each channel has unit length by itself, since a pair of stories may not have all three.
COMMON, NATIVE, PAIRS = range(CHANNELS := 3)
_CHANNEL_OF_KIND = {Kind.NATIVE: NATIVE, Kind.NATIVE_NAME: NATIVE, Kind.PAIR: PAIRS}
CHANNEL = np.repeat([_CHANNEL_OF_KIND.get(kind, COMMON) for kind in Kind], ZONES)

_NATIVE_WEIGHT = 1.0
_PAIRS_WEIGHT = 0.3
# A gloss finds only some of a translation's words; this puts both on one scale.
_CROSS_LANGUAGE_GAIN = 1.25
# A centroid counts as this many stories at most, so that it can follow a running story.
_MAX_SUPPORT = 24.0
# A weight, which is at most 1, is kept as a whole number of these.
WEIGHT_UNIT = np.float32(1 / 65535)
# How many consecutive ids share an entry in the table of `match`.
_BUCKET = np.uint32(256)
# An entry there is a multiple of this, which tells the round, plus a place.
_ROUND = np.uint16(512)

TERM = record_type(
    [
        ("id", np.uint32),
        ("weight", np.uint16),
        ("cell", np.uint8),
        ("frequency", np.uint8),  # a place in `rarity.FREQUENCIES`; 0 in a centroid
    ]
)
PROFILE = record_type(
    [
        ("length", np.int32),
        ("chinese", np.float32),  # the share of its stories that are Chinese
        ("support", np.float32),  # how many stories it stands for
        ("magnitudes", np.float32, CHANNELS),  # the lengths of their summed vectors
        ("mass", np.float32, CELLS),  # the sum of squared weights in each cell
        # In order of id. Only the first `length` are its own: in a heap the next profile follows.
        ("terms", TERM, MAX_TERMS),
    ]
)


@compiled
def cell_of(kind: int, sentence: int) -> int:
    return int(kind * ZONES + _ZONE_OF_SENTENCE[sentence])


@compiled
def weight_of(profile: Record, term: int) -> float:
    return np.float32(profile.terms[term].weight) * WEIGHT_UNIT  # type: ignore[return-value]


@compiled
def set_weights(profile: Record, weights: NDArray[np.float32]) -> None:
    """Scale each channel to unit length, noting the length that it had."""
    terms, mass, magnitudes = profile.terms, profile.mass, profile.magnitudes
    mass.fill(0)
    magnitudes.fill(0)
    for term in range(profile.length):
        mass[terms[term].cell] += weights[term] * weights[term]
    for cell in range(CELLS):
        magnitudes[CHANNEL[cell]] += mass[cell]
    for cell in range(CELLS):
        if mass[cell] > 0:
            mass[cell] /= magnitudes[CHANNEL[cell]]
    for channel in range(CHANNELS):
        magnitudes[channel] = np.sqrt(magnitudes[channel])
    for term in range(profile.length):
        units = weights[term] / (magnitudes[CHANNEL[terms[term].cell]] * WEIGHT_UNIT)
        terms[term].weight = np.int32(units + np.float32(0.5))


def new_matches() -> NDArray[np.uint16]:
    """Two rows for the result of `match`, the first ending in its round; then its table."""
    return np.zeros((3, TERM_IDS // _BUCKET), np.uint16)


@compiled
def match(a: Record, b: Record, matches: NDArray[np.uint16], again: bool = False) -> int:
    """Put the positions in `a` and `b` of their shared terms in `matches`, and count them.

    A table says where each range of ids starts in `a`. Most terms of `b` find no entry of this
    round there, and unlike the steps of a merge those look-ups do not wait for each other. The
    table is never cleared: a stale entry leads to some other id. It is not even written if `a` is
    `again` that of the last call.
    """
    of_a, of_b, in_a, in_b, starts = a.terms, b.terms, matches[0], matches[1], matches[2]
    if a.length == 0:
        return 0
    if not again:
        in_a[-1] += _ROUND
        for place in range(a.length - 1, -1, -1):
            starts[of_a[np.uint64(place)].id // _BUCKET] = in_a[-1] + place
    this_round, likely, count, one = in_a[-1], np.uint64(0), np.uint64(0), np.uint64(1)
    for j in range(np.uint64(b.length)):
        in_b[likely] = j
        likely += np.uint64((starts[of_b[j].id // _BUCKET] ^ this_round) < _ROUND)
    last = np.uint64(a.length - 1)
    for j in in_b[:likely]:
        term = of_b[j].id
        i = min(np.uint64(starts[term // _BUCKET] % _ROUND), last)
        while np.uint32(term - of_a[i].id - one) < term % _BUCKET and i < last:
            i += one
        in_a[count], in_b[count] = i, j
        count += np.uint64(of_a[i].id == term)
    return np.int64(count)  # type: ignore[return-value]


@compiled
def language_gap(a: Record, b: Record) -> float:
    """0 for two profiles of the same language, up to 1 for an English and a Chinese one."""
    return float(abs(a.chinese - b.chinese))


@compiled
def channel_shares(a: Record, b: Record) -> tuple[float, float, float]:
    """What each channel's cosine counts for in the similarity of `a` and `b`."""
    gap = language_gap(a, b)
    native = _NATIVE_WEIGHT if a.magnitudes[NATIVE] * b.magnitudes[NATIVE] > 0 else 0.0
    pairs = _PAIRS_WEIGHT * (1 - gap) if a.magnitudes[PAIRS] * b.magnitudes[PAIRS] > 0 else 0.0
    total = 1 + native + pairs
    return (1 + (_CROSS_LANGUAGE_GAIN - 1) * gap) / total, native / total, pairs / total


@compiled
def similarity(a: Record, b: Record, matches: NDArray[np.uint16], again: bool = False) -> float:
    """A blend of the cosines in the channels that both profiles have."""
    shares = channel_shares(a, b)
    total = 0.0
    for index in range(match(a, b, matches, again)):
        i, j = matches[0, index], matches[1, index]
        total += shares[CHANNEL[a.terms[i].cell]] * weight_of(a, i) * weight_of(b, j)
    return total


@compiled
def cohesion(profile: Record) -> float:
    """The mean cosine between two of a centroid's stories; 0 for a single story."""
    if profile.support <= 1:
        return 0.0
    pairs = profile.support * (profile.support - 1)
    return float((profile.magnitudes[COMMON] ** 2 - profile.support) / pairs)


@compiled
def copy_profile(source: Record, target: Record) -> None:
    target.length, target.chinese, target.support = source.length, source.chinese, source.support
    for channel in range(CHANNELS):
        target.magnitudes[channel] = source.magnitudes[channel]
    for cell in range(CELLS):
        target.mass[cell] = source.mass[cell]
    for term in range(source.length):
        target.terms[term] = source.terms[term]


@compiled
def absorb(centroid: Record, other: Record) -> None:
    """Add `other` to `centroid`, which must have room for any length. The weightiest terms stay."""
    terms, weights = _sum(centroid, other)
    kept = weightiest(weights, MAX_TERMS)
    for place, term in enumerate(kept):
        centroid.terms[place], weights[place] = terms[term], weights[term]
        centroid.terms[place].frequency = 0
    centroid.length = len(kept)
    set_weights(centroid, weights)

    support = centroid.support + other.support
    centroid.chinese += (other.chinese - centroid.chinese) * other.support / support
    centroid.support = min(support, _MAX_SUPPORT)
    for channel in range(CHANNELS):
        centroid.magnitudes[channel] *= centroid.support / support


@compiled
def _sum(a: Record, b: Record) -> tuple[Table, NDArray[np.float32]]:
    """The union of the terms, each in the cell of the side that weighs it more."""
    terms, weights = np.empty(a.length + b.length, TERM), np.empty(a.length + b.length, np.float32)
    i = j = count = 0
    while i < a.length or j < b.length:
        # Which side comes next cannot be predicted, so both are read and one is chosen.
        of_a, of_b = a.terms[min(i, a.length - 1)], b.terms[min(j, b.length - 1)]
        id_a, id_b = of_a.id if i < a.length else TERM_IDS, of_b.id if j < b.length else TERM_IDS
        in_a, in_b = id_a <= id_b, id_b <= id_a
        from_a = of_a.weight * in_a * a.magnitudes[CHANNEL[of_a.cell]] if a.length else 0.0
        from_b = of_b.weight * in_b * b.magnitudes[CHANNEL[of_b.cell]] if b.length else 0.0
        terms[count] = of_a if in_a & (from_a >= from_b) else of_b
        weights[count] = (from_a + from_b) * WEIGHT_UNIT
        i, j, count = i + in_a, j + in_b, count + 1
    return terms[:count], weights[:count]


@compiled
def weightiest(weights: NDArray[np.float32], limit: int) -> NDArray[np.int64]:
    """The positions, in order, of the `limit` greatest positive weights; of near ties, the first.

    The cut is found by bisection, which only counts, and is several times quicker than sorting.
    """
    low = high = np.float32(0)
    for index in range(len(weights)):
        high = max(high, weights[index])
    room = limit
    for _ in range(16 if len(weights) > limit else 0):
        middle, above = (low + high) / np.float32(2), np.int32(0)
        for index in range(len(weights)):
            above = np.int32(above + (weights[index] > middle))
        if above > limit:
            low = middle
        else:
            high, room = middle, limit - int(above)
    kept, count = np.empty(limit + 1, np.int64), 0
    for index in range(len(weights)):
        tied = (low < weights[index]) & (weights[index] <= high) & (room > 0)
        kept[count] = index
        count += tied | (weights[index] > high)
        room -= tied
    return kept[:count]
