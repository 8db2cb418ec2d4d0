"""The signals of when two stories were published, and of the day that each tells of."""

import numpy as np

from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals
from newsloom.store.graph import DAY, NO_WEEKDAY, same_source

GAP = Signals(known=EITHER, days=AGAINST, same_day=FOR)
OCCASION = Signals(
    same_source=EITHER, weekdays_named=EITHER, same_weekday=FOR, same_day_told_of=FOR
)


@compiled
def measure_gap(days: float, out: Record) -> None:
    """`days` is NaN if it is not known."""
    if not np.isnan(days):
        out.known, out.days, out.same_day = 1, log_days(days), np.exp(-days)


@compiled
def log_days(days: float) -> float:
    """A gap in time on a log scale, which ends at a few years."""
    return float(np.log1p(min(days, 1500.0)))


@compiled
def add_occasion(a: Record, b: Record, share: float, out: Record) -> None:
    """Add `share` of the `OCCASION` of two stories to `out`."""
    out.same_source += share * same_source(a, b)
    if a.weekday != NO_WEEKDAY and b.weekday != NO_WEEKDAY:
        out.weekdays_named += share
        out.same_weekday += share if a.weekday == b.weekday else -share
    gap = abs(_day_told_of(a) - _day_told_of(b))
    if not np.isnan(gap):
        out.same_day_told_of += share * np.exp(-gap)


@compiled
def _day_told_of(story: Record) -> float:
    """The latest day with the weekday that it names, which east of Greenwich may be tomorrow."""
    today = np.floor(story.time / DAY)
    if story.weekday == NO_WEEKDAY:
        return float(today)
    return float(today + 1 - (today + 1 - story.weekday) % 7)
