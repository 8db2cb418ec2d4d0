"""The signals of when two stories were published, and of the day that each tells of."""

import numpy as np

from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals
from newsloom.store.graph import DAY, NO_WEEKDAY, same_source

GAP = Signals(known=EITHER, days=AGAINST, same_day=FOR, same_hours=FOR)
OCCASION = Signals(
    same_source=EITHER,
    routine=EITHER,
    weekdays_named=EITHER,
    same_weekday=FOR,
    same_day_told_of=FOR,
)
_FARTHEST_DAYS = 1500.0


@compiled
def measure_gap(days: float, out: Record) -> None:
    """`days` is NaN if it is not known."""
    if not np.isnan(days):
        out.known, out.days, out.same_day = 1, log_days(days), np.exp(-days)
        out.same_hours = np.exp(-6 * days)


@compiled
def log_days(days: float) -> float:
    """A gap in time on a log scale, which ends at a few years."""
    return float(np.log1p(min(days, _FARTHEST_DAYS)))


@compiled
def measure_occasion(a: Record, b: Record, out: Record) -> None:
    out.same_source, out.routine = same_source(a, b), int(a.routine) + int(b.routine)
    if a.weekday != NO_WEEKDAY and b.weekday != NO_WEEKDAY:
        out.weekdays_named, out.same_weekday = 1, 1 if a.weekday == b.weekday else -1
    gap = abs(_day_told_of(a) - _day_told_of(b))
    if not np.isnan(gap):
        out.same_day_told_of = np.exp(-gap)


@compiled
def _day_told_of(story: Record) -> float:
    """The latest day with the weekday that it names, which east of Greenwich may be tomorrow."""
    today = np.floor(story.time / DAY)
    if story.weekday == NO_WEEKDAY:
        return float(today)
    return float(today + 1 - (today + 1 - story.weekday) % 7)
