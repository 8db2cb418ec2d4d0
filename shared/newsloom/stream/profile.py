"""Profiles: the weighted terms of one story, or the centroid of many, in a fixed-size record."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, Kind
from newsloom.compiled import Record, compiled, lean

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
_MAX_VOICES = 24.0

PROFILE = np.dtype(
    [
        ("length", np.int32),
        ("chinese", np.float32),  # the share of its stories that are Chinese
        ("voices", np.float32),  # how many stories it stands for
        ("magnitudes", np.float32, CHANNELS),  # the lengths of their summed vectors
        ("mass", np.float32, CELLS),  # the sum of squared weights in each cell
        ("ids", np.uint32, MAX_TERMS),
        ("weights", np.float32, MAX_TERMS),
        ("cells", np.uint8, MAX_TERMS),
    ],
    align=True,
)


@compiled
def cell_of(kind: int, sentence: int) -> int:
    return int(kind * ZONES + _ZONE_OF_SENTENCE[sentence])


@lean
def normalise(profile: Record) -> None:
    """Scale each channel to unit length, noting the length that it had."""
    weights, cells, mass = profile.weights, profile.cells, profile.mass
    magnitudes = profile.magnitudes
    mass.fill(0)
    magnitudes.fill(0)
    for term in range(profile.length):
        mass[cells[term]] += weights[term] * weights[term]
    for cell in range(CELLS):
        magnitudes[CHANNEL[cell]] += mass[cell]
    for cell in range(CELLS):
        if mass[cell] > 0:
            mass[cell] /= magnitudes[CHANNEL[cell]]
    for channel in range(CHANNELS):
        magnitudes[channel] = np.sqrt(magnitudes[channel])
    for term in range(profile.length):
        weights[term] /= magnitudes[CHANNEL[cells[term]]]


@compiled
def new_matches() -> NDArray[np.int32]:
    """Room for the result of `match`."""
    return np.empty((MAX_TERMS + 1, 2), np.int32)


@lean
def match(a: Record, b: Record, matches: NDArray[np.int32]) -> int:
    """Put the positions in `a` and `b` of their shared terms in `matches`, and count them."""
    ids_a, ids_b, length_a, length_b = a.ids, b.ids, a.length, b.length
    i = j = count = np.uint64(0)
    # Free of branches, which a processor could not predict here.
    while i < length_a and j < length_b:
        id_a, id_b = ids_a[i], ids_b[j]
        matches[count, 0], matches[count, 1] = i, j
        count += np.uint64(id_a == id_b)
        i += np.uint64(id_a <= id_b)
        j += np.uint64(id_b <= id_a)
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


@lean
def similarity(a: Record, b: Record, matches: NDArray[np.int32]) -> float:
    """A blend of the cosines in the channels that both profiles have."""
    shares = channel_shares(a, b)
    total = 0.0
    for index in range(match(a, b, matches)):
        i, j = matches[index, 0], matches[index, 1]
        total += shares[CHANNEL[a.cells[i]]] * a.weights[i] * b.weights[j]
    return total


@compiled
def cohesion(profile: Record) -> float:
    """The mean cosine between two of a centroid's stories; 0 for a single story."""
    if profile.voices <= 1:
        return 0.0
    pairs = profile.voices * (profile.voices - 1)
    return float((profile.magnitudes[COMMON] ** 2 - profile.voices) / pairs)


@compiled
def absorb(centroid: Record, other: Record) -> None:
    """Add `other` to `centroid`, keeping the weightiest terms of the two."""
    ids, weights, cells = _sum(centroid, other)
    floor = kth_largest(weights, MAX_TERMS + 1)
    length = 0
    for term in range(len(ids)):
        if weights[term] > floor:
            centroid.ids[length] = ids[term]
            centroid.weights[length] = weights[term]
            centroid.cells[length] = cells[term]
            length += 1
    centroid.length = length
    normalise(centroid)

    voices = centroid.voices + other.voices
    centroid.chinese += (other.chinese - centroid.chinese) * other.voices / voices
    centroid.voices = min(voices, _MAX_VOICES)
    for channel in range(CHANNELS):
        centroid.magnitudes[channel] *= centroid.voices / voices


@compiled
def _sum(a: Record, b: Record) -> tuple[NDArray[np.uint32], NDArray[np.float32], NDArray[np.uint8]]:
    """The union of the terms, each in the cell of the side that weighs it more."""
    room = a.length + b.length
    ids, weights = np.empty(room, np.uint32), np.empty(room, np.float32)
    cells = np.empty(room, np.uint8)
    i = j = count = 0
    while i < a.length or j < b.length:
        in_a = j == b.length or (i < a.length and a.ids[i] <= b.ids[j])
        in_b = i == a.length or (j < b.length and b.ids[j] <= a.ids[i])
        from_a = a.weights[i] * a.magnitudes[CHANNEL[a.cells[i]]] if in_a else 0.0
        from_b = b.weights[j] * b.magnitudes[CHANNEL[b.cells[j]]] if in_b else 0.0
        ids[count] = a.ids[i] if in_a else b.ids[j]
        cells[count] = a.cells[i] if from_a >= from_b else b.cells[j]
        weights[count] = from_a + from_b
        i, j, count = i + in_a, j + in_b, count + 1
    return ids[:count], weights[:count], cells[:count]


@lean
def kth_largest(values: NDArray[np.float32], k: int) -> float:
    """The `k`th largest of some positive values, to a part in a million; 0 if there are fewer.

    Bisection only counts, which is several times quicker here than partitioning.
    """
    if len(values) < k:
        return 0.0
    low = high = np.float32(0)
    for index in range(len(values)):
        high = max(high, values[index])
    for _ in range(20):
        middle = (low + high) / np.float32(2)
        above = np.int32(0)
        for index in range(len(values)):
            above += np.int32(values[index] > middle)
        low, high = (middle, high) if above >= k else (low, middle)
    return float(high)
