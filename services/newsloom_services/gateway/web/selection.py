"""The filter, order and page that an address asks for."""

from collections.abc import Mapping
from datetime import datetime
from math import ceil, isnan
from typing import NamedTuple

import numpy as np
from aiohttp import web
from msgspec.structs import replace

from newsloom.catalog.columns import DAY
from newsloom.catalog.coverage import period_of, within
from newsloom.catalog.filters import (
    Filter,
    InvalidQueryError,
    Order,
    Paging,
    parse_number,
    parse_order,
)
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import moment
from newsloom_services.gateway.web.site import filter_of

_DAYS = {"1d": 1, "7d": 7, "14d": 14, "30d": 30}
PERIODS = (
    ("1d", "24 hours"),
    ("7d", "7 days"),
    ("14d", "14 days"),
    ("30d", "30 days"),
    ("all", "All time"),
)
_USUAL = "14d"


class Selection(NamedTuple):
    wanted: Filter
    order: Order
    paging: Paging
    # Empty if dates were given.
    period: str
    # When the period ends, which later pages keep although new stories arrive.
    anchor: int
    dates: tuple[datetime | None, datetime | None]
    has_stories: bool
    # The stories that would pass, were it not for the period.
    outside: int


def paging_of(typed: Mapping[str, str]) -> Paging:
    size = parse_number("page_size", typed.get("page_size") or "0")
    return Paging(size, typed.get("page_token", ""))


def select(queries: Queries, request: web.Request, usual: str = "") -> Selection:
    """A period runs back from the latest story, so that an archive reads like today's news."""
    typed, wanted, whole = request.query, filter_of(request), queries.span()
    period, anchor = typed.get("period"), 0
    if period and period not in dict(PERIODS):
        raise InvalidQueryError(f"`period` is one of {', '.join(dict(PERIODS))}")
    if wanted.since or wanted.until:
        period = ""
    elif not period:
        browsing = wanted == Filter() and whole.end - whole.start > _DAYS[_USUAL] * DAY
        period = usual or (_USUAL if browsing else "all")
    if period in _DAYS and not isnan(whole.end):
        anchor = parse_number("anchor", typed.get("anchor") or "0") or ceil(whole.end)
        wanted = replace(wanted, since=moment(anchor - _DAYS[period] * DAY), until=moment(anchor))
    start, end = period_of(wanted, whole)
    timeless = queries.passing(replace(wanted, since=None, until=None))
    return Selection(
        wanted,
        parse_order(typed.get("order", "")),
        paging_of(typed),
        period,
        anchor,
        (moment(start), moment(end - 1)),
        bool(queries.columns.live.any()),
        int(np.count_nonzero(timeless & ~within(queries.columns.time, wanted))),
    )
