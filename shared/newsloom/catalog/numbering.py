"""Places in arrays for ids that are given in ascending order, and whose oldest go out of use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Numbering:
    """Gives codes, in order, to a few early ids and to every id from `start` on.

    Any other id, and the id 0, has the code 0. Until something is deleted, each id is its own code.
    """

    def __init__(self, in_use: Ids, highest: int = 0) -> None:
        """For the ids in use, in any order, and all above `highest`."""
        ids = distinct(np.append(in_use, [0, max(highest, in_use.max(initial=0)) + 1]))
        # An early id takes longer to look up, so each must spare at least one place.
        few = 1 + int(np.argmax(ids[1:] - 2 * np.arange(1, len(ids))))
        self.early, self.start = ids[:few], ids.item(few)
        self._shift = self.start - few

    def code(self, id_: int) -> int:
        return id_ - self._shift if id_ >= self.start else self.codes([id_]).item()

    def codes(self, ids: Ids | list[int]) -> Ids:
        ids = np.asarray(ids, np.int64)
        codes, old = ids - self._shift, np.flatnonzero(ids < self.start)
        places = self.early.searchsorted(ids[old])
        codes[old] = places * (self.early.take(places, mode="clip") == ids[old])
        return codes

    def ids(self, codes: Ids | list[int]) -> Ids:
        codes = np.asarray(codes, np.int64)
        ids, old = codes + self._shift, np.flatnonzero(codes < len(self.early))
        ids[old] = self.early[codes[old]]
        return ids


class Merges(dict[int, int]):
    """What each absorbed id was merged into. Unlike `Successors`, it has nothing for the others."""

    def merge(self, absorbed: int, into: int) -> None:
        if (absorbed := self.resolve(absorbed)) != (into := self.resolve(into)):
            self[absorbed] = into

    def resolve(self, group: int) -> int:
        while group in self:
            group = self[group]
        return group

    def resolve_all(self, groups: Ids) -> Ids:
        return np.array([self.resolve(one) if one in self else one for one in groups.tolist()], int)


def distinct(values: Ids) -> Ids:
    """As `np.unique`, whose hash table is ten times slower."""
    values = np.sort(values)
    return values[run_starts(values)]


def run_starts(values: NDArray[Any]) -> Ids:
    """Where each run of equal values starts."""
    is_first = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)


def spans(starts: Ids, sizes: Ids) -> Ids:
    """The numbers from each start on, so many of each."""
    numbers: Ids = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return numbers + np.arange(len(numbers))


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """With zeros added up to this size. Give it only a new array, or one that it returned."""
    if size <= len(array):
        return array
    room = array.base
    if room is None or len(room) < size:
        room = np.zeros(size + size // 8, array.dtype)
        room[: len(array)] = array
    return room[:size]


def appended(array: NDArray[Any], more: Any) -> NDArray[Any]:
    """As `np.append`, but it seldom copies. The array is one that `grown` takes."""
    longer = grown(array, len(array) + len(more))
    longer[len(array) :] = more
    return longer
