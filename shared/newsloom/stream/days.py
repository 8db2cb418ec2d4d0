"""The day that a story tells of, going by the weekday that it names."""

import numpy as np
from numpy.typing import NDArray

from newsloom.compiled import Record, lean
from newsloom.stream.graph import DAY
from newsloom.vectors.hashing import term_id

# From the weekday of 1 January 1970. Chinese stories have these terms as glosses.
_WEEKDAYS = np.array(
    [term_id(f"{stem}day") for stem in ("thurs", "fri", "satur", "sun", "mon", "tues", "wednes")],
    np.uint32,
)
_NONE = 7

DAY_SIGNALS = ("weekdays: named", "weekdays: shared", "day told of: shared")


@lean
def named_weekday(ids: NDArray[np.uint32], frequencies: NDArray[np.float32]) -> int:
    """The most prominent one, as `STORY` keeps it."""
    named, greatest = _NONE, 0.0
    for term in range(len(ids)):
        for weekday in range(7):
            if ids[term] == _WEEKDAYS[weekday] and frequencies[term] > greatest:
                named, greatest = weekday, frequencies[term]
    return named


@lean
def add_day_signals(a: Record, b: Record, share: float, out: NDArray[np.float32]) -> None:
    """Add `share` of the pair's `DAY_SIGNALS` to `out`."""
    if a.weekday != _NONE and b.weekday != _NONE:
        out[0] += share
        out[1] += share if a.weekday == b.weekday else -share
    gap = abs(_day_told_of(a) - _day_told_of(b))
    if not np.isnan(gap):
        out[2] += share * np.exp(-gap)


@lean
def _day_told_of(story: Record) -> float:
    """The latest such weekday, which east of Greenwich may be tomorrow."""
    today = np.floor(story.time / DAY)
    return float(today if story.weekday == _NONE else today + 1 - (today + 1 - story.weekday) % 7)
