"""Writing a story into its row: its terms, and then what is worked out from them."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, TERM_IDS, Analysed, Kind, Language, Name
from newsloom.arrays.compiled import Record, compiled, record_type
from newsloom.errors import InvalidStoryError
from newsloom.store.graph import GUESTS, PLACES, STORY, WindowArrays, named_weekday, profile_of
from newsloom.store.heap import allocate
from newsloom.store.meaning import set_meaning, term_vectors
from newsloom.store.profile import CHANNELS, PROFILE, cell_of
from newsloom.store.rarity import LANGUAGES, frequency_step, tally, weigh

_CHINESE, _PLACE, _KINDS = LANGUAGES[Language.CHINESE], Kind.PLACE, len(Kind)

# What is worked out, as a decision carries it to the followers. Each term's weight comes after it.
_WORKED_OUT = record_type(
    [
        ("stamp", np.uint32),
        *((name, STORY[name]) for name in ("scales", "meanings", "places")),
        ("mass", PROFILE["mass"]),
    ]
)
_HEAD_BYTES, _WEIGHT_BYTES = _WORKED_OUT.itemsize, 2


def write_row(window: WindowArrays, row: int, analysed: Analysed, packed: bytes = b"") -> None:
    """`packed` spares the work, if it is what `pack_row` gave under the same model."""
    vector = analysed.vector
    if not _is_sound(vector.ids, vector.weights, vector.kinds, vector.sentences):
        raise InvalidStoryError(
            f"a vector has at most {MAX_TERMS} terms, in ascending order of an id below "
            f"{TERM_IDS}, each with a weight, a kind and a sentence"
        )
    _set_terms(
        window,
        row,
        LANGUAGES[analysed.language],
        crc32(analysed.story.source.encode()),
        analysed.routine,
        vector.ids,
        vector.weights,
        vector.kinds,
        vector.sentences,
    )
    if not (packed and _unpack(window, row, packed, _stamp())):
        _work_out(window, row, _places_of(analysed.names))


def pack_row(window: WindowArrays, row: int) -> bytes:
    return _pack(window, row, _stamp()).tobytes()


@cache
def _stamp() -> int:
    """A log may be replayed by a release whose rows or term vectors are not these."""
    return crc32(str(_WORKED_OUT.descr).encode(), term_vectors().checksum)


def _places_of(names: Iterable[Name]) -> bytes:
    known = [name for name in names if name.kind is _PLACE and name.label and not name.credit]
    return b"".join([_place_keys(name.label, name.within) for name in known[:PLACES]])


@lru_cache(1 << 12)
def _place_keys(label: str, within: tuple[str, ...]) -> bytes:
    chain = [crc32(place.encode()) for place in (label, *within)]
    return np.array([chain[0], chain[-2] if within else 0, chain[-1]], np.uint32).tobytes()


@compiled
def _is_sound(
    ids: NDArray[np.uint32],
    frequencies: NDArray[np.float32],
    kinds: NDArray[np.uint8],
    sentences: NDArray[np.uint8],
) -> bool:
    """A user's own analyser may give anything, and compiled code checks no bounds."""
    if not (len(ids) == len(frequencies) == len(kinds) == len(sentences) <= MAX_TERMS):
        return False
    is_sound, last = True, -1
    for at, term in enumerate(ids):
        is_sound &= (last < term) & (term < TERM_IDS) & (frequencies[at] >= 0)
        is_sound &= (0 <= kinds[at] < _KINDS) & (0 <= sentences[at] <= 255)
        last = term
    return is_sound


@compiled
def _set_terms(
    window: WindowArrays,
    row: int,
    language: int,
    source: int,
    routine: bool,
    ids: NDArray[np.uint32],
    frequencies: NDArray[np.float32],
    kinds: NDArray[np.uint8],
    sentences: NDArray[np.uint8],
) -> None:
    story = window.stories[row]
    story.language, story.side, story.source = language, language == _CHINESE, source
    story.routine, story.weekday = routine, named_weekday(ids, frequencies)
    if row >= GUESTS:
        story.profile = allocate(window.heap, len(ids))
    profile = profile_of(window, row)
    profile.length, profile.support, profile.chinese = len(ids), 1, story.side
    for place, term in enumerate(profile.terms[: len(ids)]):
        term.id, term.frequency = ids[place], frequency_step(frequencies[place])
        term.cell = cell_of(kinds[place], sentences[place])
    if row >= GUESTS:
        tally(window.rarity, story, profile, 1)


@compiled
def _work_out(window: WindowArrays, row: int, places: bytes) -> None:
    story, profile = window.stories[row], profile_of(window, row)
    story.places.fill(0)
    for at, key in enumerate(np.frombuffer(places, np.uint32)):
        story.places[divmod(at, 3)] = key
    set_meaning(story, profile, window.vectors)
    weigh(window.rarity, story, profile)


@compiled
def _pack(window: WindowArrays, row: int, stamp: int) -> NDArray[np.uint8]:
    story, profile = window.stories[row], profile_of(window, row)
    packed = np.empty(_HEAD_BYTES + _WEIGHT_BYTES * profile.length, np.uint8)
    head, weights = packed[:_HEAD_BYTES].view(_WORKED_OUT)[0], packed[_HEAD_BYTES:].view(np.uint16)
    head.stamp = stamp
    _copy_head(story, profile, head, head)
    for term in range(profile.length):
        weights[term] = profile.terms[term].weight
    return packed


@compiled
def _unpack(window: WindowArrays, row: int, data: bytes, stamp: int) -> bool:
    story, profile = window.stories[row], profile_of(window, row)
    if len(data) != _HEAD_BYTES + _WEIGHT_BYTES * profile.length:
        return False
    packed = np.frombuffer(data, np.uint8).copy()
    head, weights = packed[:_HEAD_BYTES].view(_WORKED_OUT)[0], packed[_HEAD_BYTES:].view(np.uint16)
    if head.stamp != stamp:
        return False
    _copy_head(head, head, story, profile)
    for channel in range(CHANNELS):
        profile.magnitudes[channel] = story.scales[channel] > 0
    for term in range(profile.length):
        profile.terms[term].weight = weights[term]
    return True


@compiled
def _copy_head(story: Record, profile: Record, to_story: Record, to_profile: Record) -> None:
    _copy(story.scales, to_story.scales)
    _copy(story.meanings, to_story.meanings)
    _copy(story.places, to_story.places)
    _copy(profile.mass, to_profile.mass)


@compiled
def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    """numba's own assignment to a slice is slow to compile, and to run."""
    for at in range(source.size):
        target.flat[at] = source.flat[at]
