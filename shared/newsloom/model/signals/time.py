"""The day that a story tells of, going by the weekday that it names."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, lean
from newsloom.store.graph import DAY, NO_WEEKDAY

DAY_SIGNALS = ("weekdays: named", "weekdays: shared", "day told of: shared")


@lean
def add_day_signals(a: Record, b: Record, share: float, out: NDArray[np.float32]) -> None:
    """Add `share` of the pair's `DAY_SIGNALS` to `out`."""
    if a.weekday != NO_WEEKDAY and b.weekday != NO_WEEKDAY:
        out[0] += share
        out[1] += share if a.weekday == b.weekday else -share
    gap = abs(_day_told_of(a) - _day_told_of(b))
    if not np.isnan(gap):
        out[2] += share * np.exp(-gap)


@lean
def _day_told_of(story: Record) -> float:
    """The latest such weekday, which east of Greenwich may be tomorrow."""
    today = np.floor(story.time / DAY)
    return float(
        today if story.weekday == NO_WEEKDAY else today + 1 - (today + 1 - story.weekday) % 7
    )
