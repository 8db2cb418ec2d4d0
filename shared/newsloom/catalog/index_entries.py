"""What the index holds of a story: an integer for each of its terms and names."""

from array import array
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind, Name, Vector
from newsloom.catalog.columns import Ids
from newsloom.entities.forms import form_key

# From the bottom, an entry's bits hold a key, its weight, and the story's place in its block.
_KEY_BITS, _WEIGHT_BITS, _PLACE_BITS = 45, 6, 12
BLOCK = 1 << _PLACE_BITS
_MAX_WEIGHT = (1 << _WEIGHT_BITS) - 1
# A gloss that weighs this little beside the story's lightest Chinese word is an unlikely sense.
_FAINT = 0.25


def key_in(entries: Ids) -> Ids:
    return entries & (1 << _KEY_BITS) - 1


def weight_in(entries: Ids) -> NDArray[np.float32]:
    """Over 0, and up to 1."""
    return (((entries >> _KEY_BITS & _MAX_WEIGHT) + 1) / (_MAX_WEIGHT + 1)).astype(np.float32)


def place_in(entries: Ids) -> Ids:
    return entries >> _KEY_BITS + _WEIGHT_BITS


def name_key(name: str) -> int:
    """The key of a name in any of its spellings, or of an entity's id. No term has such a key."""
    digest = blake2b(form_key(name).lower().encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> (64 - _KEY_BITS) | 1 << (_KEY_BITS - 1)


def entries_of(stories: Mapping[int, Analysed]) -> dict[int, bytes]:
    """By story number. Many stories at once cost least."""
    if not stories:
        return {}
    places = np.array(list(stories)) % BLOCK
    terms = _packed(places, *_terms([story.vector for story in stories.values()]))
    names = _packed(places, *_names([story.names for story in stories.values()]))
    return dict(zip(stories, map(b"".join, zip(terms, names, strict=True)), strict=True))


def parts(entries: Ids, bounds: Ids) -> list[memoryview]:
    whole = entries.data
    return [whole[start:end] for start, end in pairwise(bounds.tolist())]


def _packed(places: Ids, keys: Ids, weights: Ids, bounds: Ids) -> list[memoryview]:
    """`bounds` has where each story's keys start, and where the last one's end."""
    upper = (places << _WEIGHT_BITS).repeat(np.diff(bounds)) | weights
    return parts(upper << _KEY_BITS | keys, bounds)


def _terms(vectors: list[Vector]) -> tuple[Ids, Ids, Ids]:
    sizes = [len(vector.ids) for vector in vectors]
    bounds = np.cumsum([0, *sizes])
    ids = np.concatenate([vector.ids for vector in vectors])
    kinds = np.concatenate([vector.kinds for vector in vectors])
    weights = np.concatenate([vector.weights for vector in vectors])

    def greatest(values: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each term, the greatest of its story's values."""
        padded = np.append(values, np.float32(-np.inf))
        return np.maximum.reduceat(padded, bounds[:-1]).repeat(sizes)

    words = kinds != Kind.PAIR.value
    lightest = -greatest(np.where(words & (kinds >= Kind.NATIVE.value), -weights, -np.inf))
    words &= (weights >= _FAINT * lightest) | (lightest == np.inf)
    kept = np.flatnonzero(words)
    # A square root keeps faint terms apart from each other.
    scaled = np.sqrt((weights / greatest(weights * words).clip(1e-9))[kept]) * _MAX_WEIGHT
    return ids[kept].astype(np.int64), scaled.astype(np.int64), kept.searchsorted(bounds)


def _names(stories: list[tuple[Name, ...]]) -> tuple[Ids, Ids, Ids]:
    packed = [_keys_of_name(name) for names in stories for name in names]
    keys = np.frombuffer(b"".join(packed), np.int64)
    counts = np.fromiter(map(len, packed), np.int64) // keys.itemsize
    bounds = np.cumsum([0, *map(len, stories)])
    ranks = np.arange(len(packed)) - bounds[:-1].repeat(np.diff(bounds))
    weights = (_MAX_WEIGHT * 4 // (4 + ranks)).repeat(counts)
    return keys, weights, np.append(0, counts.cumsum())[bounds]


@lru_cache(1 << 15)
def _keys_of_name(name: Name) -> bytes:
    surname = (name.label or name.text).rpartition(" ")[2] if name.kind is Kind.PERSON else ""
    forms = dict.fromkeys(filter(None, (name.text, name.entity, name.label, surname)))
    return array("q", dict.fromkeys(map(name_key, forms))).tobytes()
