"""A topic's events in order, with their stories in each language side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsloom.catalog.columns import LANGUAGES, Columns
from newsloom.catalog.coverage import Counted, rank
from newsloom.catalog.filters import Order
from newsloom.catalog.numbering import Ids
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import EventResult
from newsloom.catalog.tally import attention
from newsloom.decisions import Level

MILESTONES = 12


class Moment(NamedTuple):
    event: EventResult
    # Rows, by language.
    stories: dict[str, list[int]]
    # That of its latest story; 0 if that is among the others.
    latest: int


def milestones(columns: Columns, counted: Counted) -> list[int]:
    """In order of time: the first event, the best of each stretch of time, and the best of all."""
    events, earliness = rank(columns, Level.EVENT, counted, Order.OLDEST)
    starts = np.nan_to_num(-earliness, nan=np.inf)
    stories, codes = counted.stories, columns.events.numbering.codes(events)
    scores = attention(columns, columns.events.of[stories], stories)[codes]
    by_score = (-scores).argsort(kind="stable")
    stretches = np.searchsorted(np.linspace(*counted.period, MILESTONES // 2), starts[by_score])
    best_of_stretch = by_score[np.unique(stretches, return_index=True)[1]]
    wanted = [starts.argmin(), *best_of_stretch, *by_score[:MILESTONES]]
    chosen = sorted(list(dict.fromkeys(wanted))[:MILESTONES], key=lambda at: (starts[at], at))
    return [events.item(at) for at in chosen]


def timeline(queries: Queries, ids: list[int], counted: Counted, depth: int) -> list[Moment]:
    """Up to `depth` of each event's stories in each language: the earliest, and reprints last."""
    columns, stories = queries.columns, counted.stories
    stories = stories[columns.events.marked(ids)[columns.events.of[stories]]]
    stories = stories[np.nan_to_num(columns.time[stories]).argsort(kind="stable")]

    def moment(event: EventResult, own: Ids) -> Moment:
        ranked = own[columns.reprint[own].argsort(kind="stable")]
        sides = {
            language: ranked[columns.language[ranked] == code][:depth].tolist()
            for code, language in enumerate(LANGUAGES)
        }
        latest = own.item(-1)
        return Moment(event, sides, 0 if any(latest in side for side in sides.values()) else latest)

    events = queries.event_results(ids, counted)
    event_of = columns.events.ids_of(stories)
    return [moment(event, stories[event_of == event.id]) for event in events]


def rows_of(moments: Sequence[Moment]) -> list[int]:
    listed = [row for one in moments for side in one.stories.values() for row in side]
    return listed + [one.latest for one in moments if one.latest]
