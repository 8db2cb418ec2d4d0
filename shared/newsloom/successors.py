"""What the id of a merged event or topic stands for."""

from array import array

import numpy as np
from numpy.typing import NDArray


class Successors:
    """For every id given so far, the id that it was merged into, or itself. The id 0 is none."""

    def __init__(self, saved: NDArray[np.int64] | None = None) -> None:
        self._successors = array("q", [0] if saved is None else saved.tobytes())

    def __len__(self) -> int:
        """One more than the highest id."""
        return len(self._successors)

    def admit(self, highest: int) -> None:
        """Know every id up to this one."""
        if highest >= (known := len(self._successors)):
            self._successors.extend(range(known, highest + 1))

    def merge(self, absorbed: int, into: int) -> None:
        self.admit(max(absorbed, into))
        self._successors[self.resolve(absorbed)] = self.resolve(into)

    def redirect(self, ids: list[int], group: int) -> None:
        """Let these ids stand for another group, and no others with them."""
        self.admit(group)
        survivors = self.survivors()
        survivors[ids] = group
        self._successors = array("q", survivors.tobytes())

    def resolve(self, group: int) -> int:
        while (successor := self._successors[group]) != group:
            group = successor
        return group

    def resolve_all(self, groups: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.survivors()[groups]

    def survivors(self) -> NDArray[np.int64]:
        """What each id resolves to, as a new array, which the constructor takes back."""
        survivors = np.array(self._successors, np.int64)
        while not np.array_equal(onward := survivors[survivors], survivors):
            survivors = onward
        return survivors
