"""The templates' environment. Everything that they print as HTML is escaped."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, tzinfo
from typing import NamedTuple, Self

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape

from newsloom.analysed import TOPIC_TYPES
from newsloom.catalog.card import opening
from newsloom.catalog.filters import InvalidQueryError, parse_zone
from newsloom.catalog.records import Coverage, Development, Event, Group, Sentence, Topic
from newsloom.catalog.wording import counted

CHART_HEIGHT = 100
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&#|~$]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?i:(?<=www))\.")
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f/\\][^\x00-\x1f]*", re.IGNORECASE)


class Bar(NamedTuple):
    """One step of a chart: its start, its counts, and each language's top and height."""

    time: datetime
    counts: dict[str, int]
    parts: list[tuple[str, float, float]]


class Preferences(NamedTuple):
    """What a reader has chosen: the language that leads, and the time zone."""

    lead: str = "en"
    zone: tzinfo = UTC

    @classmethod
    def parse(cls, lead: str, zone: str) -> Self:
        if lead not in ("", "en", "zh"):
            raise InvalidQueryError("the leading language is en or zh")
        return cls(lead or "en", parse_zone(zone.strip()))

    def day(self, time: datetime, *, year: bool = True) -> str:
        # Not `strftime`, whose months follow the machine's locale.
        time = self._local(time)
        return f"{time.day} {_MONTHS[time.month - 1]}" + (f" {time.year}" if year else "")

    def clock(self, time: datetime) -> str:
        return self._local(time).time().isoformat("minutes")

    def minute(self, time: datetime) -> str:
        return f"{self.day(time)}, {self.clock(time)}"

    def dates(self, first: datetime | None, last: datetime | None) -> str:
        if not (first and last):
            return "Undated"
        if self.day(first) == self.day(last):
            return self.day(first)
        year = self._local(first).year != self._local(last).year
        return f"{self.day(first, year=year)} – {self.day(last)}"

    def headlines(self, told: Group | Development) -> list[tuple[str, str]]:
        return sorted(told.headlines.items(), key=lambda item: item[0] != self.lead)

    def key_terms(self, group: Group) -> list[str]:
        """Those that stand in for a headline, if the leading language has none."""
        return [] if self.lead in group.headlines else group.terms.get(self.lead, [])

    def gloss(self, told: Event | Topic | Development) -> str:
        """For a reader of English, where there is no English headline."""
        return told.gloss if self.lead == "en" and "en" not in told.headlines else ""

    def sentences(self, summary: list[Sentence]) -> list[Sentence]:
        """Those in the leading language, if there are any."""
        return [one for one in summary if one.lang == self.lead] or summary

    def _local(self, time: datetime) -> datetime:
        # A wrong date may lie at the very edge of the calendar.
        return time.astimezone(self.zone) if MINYEAR < time.year < MAXYEAR else time


def environment(preferences: Preferences, *packages: str) -> Environment:
    """With the templates of this package, and of any others."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, __package__ or "")]),
        autoescape=select_autoescape(disabled_extensions=["md"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(counted=counted, opening=opening, markdown=markdown)
    templates.filters.update(bars=bars)
    for name in ("day", "clock", "minute", "headlines", "key_terms", "gloss", "sentences"):
        templates.filters[name] = getattr(preferences, name)
    templates.tests["web_address"] = _WEB_ADDRESS.fullmatch
    templates.globals.update(dates=preferences.dates, preferences=preferences, TYPES=TOPIC_TYPES)
    return templates


def markdown(text: str) -> str:
    """Text that stays text, on one line of Markdown."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(_CONTROL.sub(" ", text).split()))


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
