"""The templates' environment. Everything that they print is escaped."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from newsloom.analysed import TOPIC_TYPES
from newsloom.catalog.card import opening
from newsloom.catalog.records import Coverage, Group
from newsloom.catalog.wording import counted

CHART_HEIGHT = 100
_MARGINAL = 0.1
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_HAN = re.compile("[\u3400-\u9fff]")
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f/\\][^\x00-\x1f]*", re.IGNORECASE)


class Bar(NamedTuple):
    """One step of a chart: its start, its counts, and each language's top and height."""

    time: datetime
    counts: dict[str, int]
    parts: list[tuple[str, float, float]]


def environment(*packages: str) -> Environment:
    """With the templates of this package, and of any others."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, __package__ or "")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(counted=counted, opening=opening, day=day, minute=minute)
    templates.filters.update(bars=bars, headlines=headlines, leading_names=leading_names)
    templates.tests["web_address"] = _WEB_ADDRESS.fullmatch
    templates.globals.update(dates=dates, TYPES=TOPIC_TYPES)
    return templates


def day(time: datetime, *, year: bool = True) -> str:
    # Not `strftime`, whose months follow the machine's locale.
    return f"{time.day} {_MONTHS[time.month - 1]}" + (f" {time.year}" if year else "")


def minute(time: datetime, *, year: bool = False) -> str:
    return f"{day(time, year=year)}, {time.hour:02}:{time.minute:02}"


def dates(first: datetime | None, last: datetime | None) -> str:
    if not (first and last):
        return "Undated"
    if first.date() == last.date():
        return day(first)
    return f"{day(first, year=first.year != last.year)} – {day(last)}"


def headlines(group: Group) -> list[tuple[str, str]]:
    """English leads, as the page is in English, unless too few stories speak for it."""
    marginal = group.languages.get("en", 0) < _MARGINAL * group.story_count
    order = ("zh", "en", "other") if marginal else ("en", "zh", "other")
    return [(code, group.headlines[code]) for code in order if code in group.headlines]


def leading_names(group: Group) -> list[str]:
    """A few names for one line. Beside English stories, a Chinese one often repeats another."""
    chosen = []
    for names, count in ((group.people, 1), (group.organisations, 1), (group.places, 2)):
        legible = [name for name in names if "en" not in group.languages or not _HAN.search(name)]
        chosen += legible[:count]
    return chosen


def bars(coverage: Coverage) -> list[Bar]:
    steps = list(zip(coverage.english, coverage.chinese, coverage.other, strict=True))
    if not (steps and coverage.start_time and coverage.end_time):
        return []
    length: timedelta = (coverage.end_time - coverage.start_time) / len(steps)
    scale = CHART_HEIGHT / max(1, *map(sum, steps))
    result = []
    for index, step in enumerate(steps):
        counts = dict(zip(("en", "zh", "other"), step, strict=True))
        top, parts = float(CHART_HEIGHT), []
        for language, count in counts.items():
            if count:
                top -= count * scale
                parts.append((language, round(top, 1), round(count * scale, 1)))
        result.append(Bar(coverage.start_time + index * length, counts, parts))
    return result
