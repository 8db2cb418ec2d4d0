"""How much attention groups got over a period, and their ranking by it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import LANGUAGES, Columns, Ids
from newsloom.catalog.filters import Filter, Order
from newsloom.catalog.reader import moment
from newsloom.catalog.records import Coverage
from newsloom.decisions import Level

DAY = 86400
_MOST_STEPS = 32
_STEPS = [3600 * hours for hours in (1, 2, 3, 6, 12)] + [DAY * days for days in (1, 2, 3, 7, 14)]


class Period(NamedTuple):
    """In seconds since the epoch; NaN if no story has a time."""

    start: float
    end: float

    def step(self) -> float:
        """A round length of time that cuts the period into few enough parts for a small chart."""
        length = self.end - self.start
        # Many stories carry a date and no hour, so shorter steps would leave false gaps.
        steps = [step for step in _STEPS if step >= DAY or length < 6 * DAY]
        fitting = (step for step in steps if length <= step * _MOST_STEPS)
        return next(fitting, DAY * np.ceil(length / DAY / _MOST_STEPS))


def span(times: NDArray[np.float64]) -> Period:
    """The period that the times cover, less any few that lie far from the rest."""
    times = np.sort(times[~np.isnan(times)])
    if not len(times):
        return Period(np.nan, np.nan)
    few = 0 if len(times) < 3 else 1 + len(times) // 200
    low, high = times[few], times[-1 - few]
    margin = max(7 * DAY, (high - low) / 2)
    usual = times[(times >= low - margin) & (times <= high + margin)]
    return Period(float(usual[0]), float(usual[-1]) + 1)


def period_of(wanted: Filter, whole: Period) -> Period:
    start = wanted.since.timestamp() if wanted.since else whole.start
    end = wanted.until.timestamp() if wanted.until else whole.end
    return Period(start, max(end, start + 1))


def rank(
    columns: Columns, level: Level, stories: Ids, order: Order, period: Period
) -> tuple[Ids, NDArray[np.float64]]:
    """The groups that have any of these stories, and their scores."""
    groups, times = columns.groups(level)[stories], columns.time[stories]
    counts = np.bincount(groups)
    ids = np.flatnonzero(counts)
    if order is Order.COVERAGE:
        return ids, counts[ids].astype(np.float64)
    if order in (Order.NEWEST, Order.OLDEST):
        latest = np.full(len(counts), np.nan)
        np.fmax.at(latest, groups, times if order is Order.NEWEST else -times)
        return ids, latest[ids]
    early, late = (np.bincount(groups, half)[ids] for half in _halves(times, period))
    if order is Order.GROWTH:
        return ids, (late - early).astype(np.float64)
    # Growth counts for up to a half more or a third less, and for little in a small group.
    return ids, counts[ids] * 1.5 ** ((late - early) / (late + early + 4))


def coverages(
    columns: Columns, level: Level, stories: Ids, ids: list[int], period: Period
) -> list[Coverage]:
    """How these stories are spread over each of the given groups."""
    rows = np.full(len(columns.sizes(level)), -1)
    rows[ids] = range(len(ids))
    row = rows[columns.groups(level)[stories]]
    stories, row = stories[row >= 0], row[row >= 0]
    times, cell = columns.time[stories], row * len(LANGUAGES) + columns.language[stories]
    totals = np.bincount(cell, minlength=len(ids) * len(LANGUAGES)).reshape(-1, len(LANGUAGES))
    early, late = _halves(times, period)
    growth = np.bincount(row, late.astype(np.int64) - early, len(ids)).astype(np.int64)

    start, step, steps = np.nan, np.nan, 0
    if not np.isnan(period.end - period.start):
        step = period.step()
        start = period.start - period.start % min(step, DAY)
        steps = int(np.ceil((period.end - start) / step))
    inside = (times >= start) & (times < period.end)
    at = cell[inside] * steps + ((times[inside] - start) // step).astype(np.int64)
    series = np.bincount(at, minlength=totals.size * steps).reshape(*totals.shape, steps)
    return [
        Coverage(
            sum(counts),
            {name: count for name, count in zip(LANGUAGES, counts, strict=True) if count},
            change,
            moment(start),
            moment(start + steps * step),
            *by_language,
        )
        for counts, change, by_language in zip(
            totals.tolist(), growth.tolist(), series.tolist(), strict=True
        )
    ]


def _halves(times: NDArray[np.float64], period: Period) -> tuple[NDArray[np.bool_], ...]:
    middle = (period.start + period.end) / 2
    return times < middle, times >= middle
