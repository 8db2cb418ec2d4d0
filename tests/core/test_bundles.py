"""Compiled code sees a bundle's members as Python does."""

from copy import deepcopy

import numpy as np

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import compiled, record_type


class Shelf(Bundle):
    pass


@compiled
def count_and_sum(shelf, row):
    shelf.totals.calls += 1
    shelf.inner.cube[1, 2, 3] = 7
    return shelf.rows[row].sum() + shelf.inner.extra * shelf.inner.adds


def test_members_are_shared_and_can_be_replaced():
    totals = np.zeros(1, record_type([("calls", np.int64)]))[0]
    inner = Shelf(cube=np.zeros((2, 3, 4), np.uint8), extra=100, adds=True)
    shelf = Shelf(inner=inner, totals=totals, rows=np.arange(12.0).reshape(3, 4)[:, ::2])
    assert count_and_sum(shelf, 1) == 4 + 6 + 100
    shelf.rows = np.ones((2, 9))[:, ::3]
    inner.adds = False
    assert count_and_sum(shelf, 1) == count_and_sum(deepcopy(shelf), 1) == 3
    assert (totals["calls"], inner.cube[1, 2, 3], inner.cube.sum()) == (2, 7, 7)
