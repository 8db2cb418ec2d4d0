"""How much attention groups got over a period, and their ranking by it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import DAY, LANGUAGES, Columns
from newsloom.catalog.filters import Filter, Order
from newsloom.catalog.groups import Groups
from newsloom.catalog.numbering import Ids, Mask
from newsloom.catalog.reader import moment
from newsloom.catalog.records import Coverage
from newsloom.catalog.tally import Tally, attention
from newsloom.decisions import Level

Scores = NDArray[np.float64]

_PAST = 7 * DAY
# A past with fewer stories than this share of the period's tells nothing.
_ENOUGH_PAST = 0.2
# A time this near to the others is not taken for a wrong one.
_NEAR = 7 * DAY
_MOST_STEPS = 32
_STEPS = [3600 * hours for hours in (1, 2, 3, 6, 12)] + [DAY * days for days in (1, 2, 3, 7, 14)]


class Period(NamedTuple):
    """In seconds since the epoch; NaN if no story has a time."""

    start: float
    end: float

    def holds(self, times: Scores) -> Mask:
        return (times >= self.start) & (times < self.end)

    def step(self) -> float:
        """A round length of time that cuts the period into few enough parts for a small chart."""
        length = self.end - self.start
        # Many stories carry a date and no hour, so shorter steps would leave false gaps.
        steps = [step for step in _STEPS if step >= DAY or length < 6 * DAY]
        fitting = (step for step in steps if length <= step * _MOST_STEPS)
        return next(fitting, DAY * np.ceil(length / DAY / _MOST_STEPS))


def span(times: Scores) -> Period:
    """The period that the times cover, less any few that lie far from the rest."""
    low, high = (extreme.reduce(times, initial=np.nan) for extreme in (np.fmin, np.fmax))
    if not high - low > _NEAR:
        return Period(float(low), float(high) + 1)
    times = np.sort(times)
    times = times[: times.searchsorted(np.nan)]
    few = 0 if len(times) < 3 else 1 + len(times) // 200
    low, high = times[few], times[-1 - few]
    margin = max(_NEAR, (high - low) / 2)
    usual = times[(times >= low - margin) & (times <= high + margin)]
    return Period(float(usual[0]), float(usual[-1]) + 1)


def period_of(wanted: Filter, whole: Period) -> Period:
    start = wanted.since.timestamp() if wanted.since else whole.start
    end = wanted.until.timestamp() if wanted.until else whole.end
    return Period(start, max(end, start + 1))


@dataclass(frozen=True, eq=False)
class Counted:
    """The stories that pass a filter, and those that their growth is measured against."""

    stories: Ids
    period: Period
    # The period's stories and the week's before it; with no such past, its two halves.
    recent: Ids
    past: Ids
    # How many recent stories the whole stream has for each past one.
    scale: float
    _counts: dict[tuple[int, int], Ids] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Columns, passing: Mask, wanted: Filter, whole: Period) -> Self:
        """From the stories that pass all of the filter but its times."""
        start, end = period = period_of(wanted, whole)
        inside = passing & within(columns.time, wanted)
        counted = np.flatnonzero(inside)
        if wanted.since:
            past = Period(start - max(_PAST, end - start), start)
            before, during = (
                np.count_nonzero(one.holds(columns.time) & columns.live) for one in (past, period)
            )
            if before > _ENOUGH_PAST * during:
                earlier = np.flatnonzero(passing & past.holds(columns.time))
                return cls(counted, period, counted, earlier, during / before)
        middle = (start + end) / 2
        halves = inside & (columns.time >= middle), inside & (columns.time < middle)
        return cls(counted, period, np.flatnonzero(halves[0]), np.flatnonzero(halves[1]), 1)

    @classmethod
    def whole(cls, columns: Columns, stories: Ids) -> Self:
        """Over the time that these stories themselves cover."""
        times = columns.time[stories]
        period = period_of(Filter(), span(times))
        middle = sum(period) / 2
        return cls(stories, period, stories[times >= middle], stories[times < middle], 1)

    def sizes(self, groups: Groups) -> Ids:
        """By code, how many of the stories each group has."""
        return self._count(groups, self.stories)

    def trend(self, groups: Groups, codes: Ids) -> tuple[Scores, Scores]:
        """For each of some groups: its recent stories, and how many its past would give."""
        recent, past = (self._count(groups, one).take(codes) for one in (self.recent, self.past))
        return recent.astype(np.float64), np.asarray(past * self.scale, np.float64)

    def _count(self, groups: Groups, stories: Ids) -> Ids:
        if (asked := (id(groups), id(stories))) not in self._counts:
            self._counts[asked] = groups.count(stories)
        return self._counts[asked]


def within(times: Scores, wanted: Filter) -> Mask:
    inside = np.ones(len(times), np.bool_)
    if wanted.since:
        inside &= times >= wanted.since.timestamp()
    if wanted.until:
        inside &= times < wanted.until.timestamp()
    return inside


def rank(columns: Columns, level: Level, counted: Counted, order: Order) -> tuple[Ids, Scores]:
    """The groups that have any of these stories, and their scores."""
    stories, groups = counted.stories, columns.groups(level)
    of, counts = groups.of.take(stories), counted.sizes(groups)
    codes = np.flatnonzero(counts > 0)
    ids = groups.numbering.ids(codes)
    if order is Order.COVERAGE:
        return ids, counts[codes].astype(np.float64)
    if order in (Order.NEWEST, Order.OLDEST):
        times, latest = columns.time.take(stories), np.full(len(counts), np.nan)
        np.fmax.at(latest, of, times if order is Order.NEWEST else -times)
        return ids, latest[codes]
    recent, usual = counted.trend(groups, codes)
    if order is Order.GROWTH:
        return ids, recent - usual
    # Growth counts for up to a half more or a third less, and for little in a small group.
    growth = 1.5 ** ((recent - usual) / (recent + usual + 4))
    scores = attention(columns, of, stories).take(codes) * growth
    unwanted = columns.mostly_routine(level, stories, counts)
    if level is Level.TOPIC:
        unwanted |= groups.marked(list(columns.muted))
    return ids, np.where(unwanted.take(codes), -1 / scores, scores)


def coverages(
    columns: Columns, level: Level, counted: Counted, tallied: Sequence[Tally]
) -> list[Coverage]:
    """How the counted stories are spread over some groups, given the tallies of those stories."""
    groups, period = columns.groups(level), counted.period
    gained, usual = counted.trend(groups, groups.numbering.codes([one.id for one in tallied]))
    stories = np.concatenate([counted.stories[:0], *(one.stories for one in tallied)])
    places = np.arange(len(tallied)).repeat([len(one.stories) for one in tallied])
    times = columns.time.take(stories)
    cell = places * len(LANGUAGES) + columns.language.take(stories)

    start, step, steps = np.nan, np.nan, 0
    if not np.isnan(period.end - period.start):
        step = period.step()
        start = period.start - period.start % min(step, DAY)
        steps = int(np.ceil((period.end - start) / step))
    inside = (times >= start) & (times < period.end)
    at = cell[inside] * steps + ((times[inside] - start) / step).astype(np.int64)
    shape = len(tallied), len(LANGUAGES), steps
    series = np.bincount(at, minlength=prod(shape)).reshape(shape)
    return [
        Coverage(
            len(tally.stories),
            tally.languages,
            round(growth),
            moment(start),
            moment(start + steps * step),
            english,
            chinese,
            other,
            tally.sources,
            tally.events,
            moment(tally.first_time),
            moment(tally.last_time),
        )
        for tally, growth, (english, chinese, other) in zip(
            tallied, (gained - usual).tolist(), series.tolist(), strict=True
        )
    ]
