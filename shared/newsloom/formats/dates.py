"""Dates as people and programs write them. Nothing ambiguous is guessed."""

import re
import unicodedata
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from newsloom.errors import InvalidStoryError
from newsloom.formats.options import DateOrder

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e\+?\d+)?", re.IGNORECASE)
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")
_THREE_NUMBERS = re.compile(r"(?<![\d:/.-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_REWRITES = [
    (r"(\d{4}) ?年 ?(\d+) ?月 ?(\d+) ?[日号號]?", r"\1-\2-\3 "),
    (r"\(?(星期|周|週)[一二三四五六日天]\)?,?", " "),
    # The day of the week, in any language.
    (r"^[^\W\d]+\.?, ?(?=\d\d? [^\W\d])", " "),
    (r"(\d+) ?[时時点點] ?(\d+) ?分? ?(\d+) ?秒", r"\1:\2:\3"),
    (r"(\d+) ?[时時点點] ?(\d+) ?分?", r"\1:\2"),
    (r"(\d+) ?[时時点點]半", r"\1:30"),
    (r"(\d+) ?[时時点點]", r"\1:00"),
    (r"\(?(北京|香港|台北)(时间|時間)\)?(.*)", r"\3 +0800"),
    # dateutil reads GMT+8 as POSIX does, eight hours behind, which no writer of news means.
    (r"(?:GMT|UTC) ?([-+]\d[\d:]*)( \(.*\))?", r" \1"),
    (r"([-+]\d{4}) [A-Z]+$", r"\1"),
]
_MONTHS = dict(
    zip(
        "一 二 三 四 五 六 七 八 九 十 十一 十二".split(),
        "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(),
        strict=True,
    )
)
_MONTHS |= {str(number): name for number, name in enumerate(_MONTHS.values(), 1)}
_MONTH_NUMBERS = {_MONTHS[str(number)]: number for number in range(1, 13)}
# RFC 822 as most feeds write it, for which dateutil is slow.
_FEED_DATE = re.compile(
    rf"[A-Z][a-z][a-z], (\d\d) ({'|'.join(_MONTH_NUMBERS)}) ((?:19|20)\d\d) "
    r"(\d\d:\d\d:\d\d) (?:GMT|([-+]\d\d[0-5]\d))",
    re.ASCII,
)
# RFC 822 as a server in a Chinese locale writes it: 15 九月 2025.
_MONTH_BETWEEN = re.compile(rf"(?<=\d )0?({'|'.join(_MONTHS)}) ?月(?= \d{{4}})")
# Taiwan counts years from 1912. Three figures can mean nothing else in news.
_MINGUO_YEAR = re.compile(
    r"^(?:(?:中華|中华)?(?:民國|民国) ?|(?=1\d\d\D))(\d{2,3})(?= ?年|[-/.]\d\d?[-/.])"
)
# The hours that each Chinese part of the day can mean.
_DAY_PARTS = {
    **dict.fromkeys(("凌晨", "早上", "上午"), range(12)),
    **dict.fromkeys(("傍晚", "晚上"), range(16, 24)),
    **{"中午": range(11, 15), "下午": range(12, 24)},
}
_HOUR_IN_DAY_PART = re.compile(rf"({'|'.join(_DAY_PARTS)}) ?(\d+)(?=:)")
# RFC 822's zones, and others that have one meaning, in hours from UTC.
_ZONES = {
    **{
        "UT": 0,
        "UTC": 0,
        "GMT": 0,
        "Z": 0,
        "BST": 1,
        "WET": 0,
        "WEST": 1,
        "EET": 2,
        "EEST": 3,
        "MSK": 3,
        "CET": 1,
        "CEST": 2,
    },
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"AWST": 8, "ACST": 9.5, "NZST": 12, "NZDT": 13, "PHT": 8, "MYT": 8, "PKT": 5, "SAST": 2},
}
# What else an abbreviation may mean, the likeliest first. One that is not above is not guessed.
_OTHER_MEANINGS = {"CST": (8,), "PST": (8,), "BST": (6,), "IST": (5.5, 1, 2), "AST": (-4, 3)}
# These follow daylight saving.
_REGIONS = {"ET": "America/New_York", "PT": "America/Los_Angeles"}


class AmbiguousDateError(InvalidStoryError):
    """A date reads as one day or another, by the order of its numbers."""


class AmbiguousZoneError(InvalidStoryError):
    """A time zone's abbreviation has several meanings."""

    likeliest: datetime


class DateReader:
    """Reads the dates of one file, and notes which orders of day and month they all allow."""

    def __init__(self, zone: tzinfo = UTC, order: DateOrder | None = None) -> None:
        self._zone = zone
        self._order = order
        self._allowed: set[DateOrder] = {"dmy", "mdy", "ymd"}
        self.settled = False

    def settle_order(self) -> None:
        """From now on use the order that the dates so far have shown, if they show one."""
        self.settled = True
        if len(self._allowed) == 1:
            (self._order,) = self._allowed

    def __call__(self, value: object, *, in_chinese: bool = False) -> datetime:
        try:
            moment = self._read(value, in_chinese)
            if moment.tzinfo and moment.year in (MINYEAR, MAXYEAR):
                moment = moment.astimezone(UTC)  # or else it overflows here, with a message
        except (AmbiguousDateError, AmbiguousZoneError):
            raise
        except (ValueError, ArithmeticError):
            raise InvalidStoryError(
                f"cannot read the date {str(value)[:60]!r}; write it as 2020-05-18T09:30:00Z"
            ) from None
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)

    def _read(self, value: object, in_chinese: bool) -> datetime:
        if not isinstance(value, (str, int, float, date)):
            raise ValueError
        text = str(value).strip()
        if len(text) > 100:
            raise ValueError
        if ":" not in text and _NUMBER.fullmatch(text):
            return _from_number(text)
        if text[3:4] == "," and (match := _FEED_DATE.fullmatch(text)):
            day, month, year, time, offset = match.groups("Z")
            text = f"{year}-{_MONTH_NUMBERS[month]:02}-{day}T{time}{offset}"
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return self._from_words(unicodedata.normalize("NFKC", text), in_chinese)

    def _from_words(self, text: str, in_chinese: bool) -> datetime:
        from dateutil import parser

        in_chinese = in_chinese or "月" in text
        text = _MONTH_BETWEEN.sub(lambda match: _MONTHS[match[1]], text)
        text = _MINGUO_YEAR.sub(lambda match: str(1911 + int(match[1])), text)
        for pattern, replacement in _REWRITES:
            text = re.sub(pattern, replacement, text)
        text = _HOUR_IN_DAY_PART.sub(_hour_of_24, text)
        text = _THREE_NUMBERS.sub(self._in_iso_order, text)
        abbreviations = []

        def offset(name: str | None, seconds: int | None) -> int | None:
            if seconds is None and name:
                abbreviations.append(name)
            elif seconds and abs(seconds) >= 86_400:
                raise ValueError
            return seconds

        # A missing year, month or day is filled in from the default, so two defaults expose it.
        first = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=offset)
        # A weekday alone moves the default day by up to six.
        may_be_default = first.year == 2000 or first.month == 1 or first.day <= 7
        if may_be_default and first != parser.parse(
            text, default=datetime(2004, 3, 3), tzinfos=offset
        ):
            raise ValueError
        return self._in_zone(first, abbreviations[0], in_chinese) if abbreviations else first

    def _in_zone(self, moment: datetime, name: str, in_chinese: bool) -> datetime:
        if name in _REGIONS:
            return moment.replace(tzinfo=ZoneInfo(_REGIONS[name]))
        hours = [*([_ZONES[name]] if name in _ZONES else ()), *_OTHER_MEANINGS.get(name, ())]
        meanings = [moment.replace(tzinfo=timezone(timedelta(hours=hour))) for hour in hours]
        local = moment.replace(tzinfo=self._zone)
        if local.tzname() == name or local.utcoffset() in (one.utcoffset() for one in meanings):
            return local
        if name in _ZONES:
            return meanings[1 if in_chinese and name == "CST" else 0]
        if not meanings:
            raise ValueError
        error = AmbiguousZoneError(f"the zone {name} is ambiguous, which --timezone settles")
        error.likeliest = meanings[0]
        raise error

    def _in_iso_order(self, match: re.Match[str]) -> str:
        a, _, b, c = match.groups()
        orders: dict[DateOrder, tuple[str, str, str]] = {"dmy": (c, b, a), "mdy": (c, a, b)}
        if len(a) == len(c) == 2 and self._order == "ymd":
            orders["ymd"] = (a, b, c)
        days = {order: day for order, parts in orders.items() if (day := _day(*parts))}
        if self._order:
            days = {order: day for order, day in days.items() if order == self._order}
        if not days:
            raise ValueError
        self._allowed &= days.keys()
        if len(set(days.values())) > 1:
            raise AmbiguousDateError(
                f"the date {match[0]!r} is ambiguous: it may be day first or month first; "
                "write it as 2020-05-18, or read its file with --date-order dmy or --date-order mdy"
            )
        return f"{days.popitem()[1]} "


def _hour_of_24(match: re.Match[str]) -> str:
    hour = int(match[2])
    for meant in (hour, (hour + 12) % 24) if hour <= 12 else (hour,):
        if meant in _DAY_PARTS[match[1]]:
            return f" {meant}"
    raise ValueError


def _day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _from_number(text: str) -> datetime:
    if _COMPACT.fullmatch(text):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    number = float(text)
    if 20_000 <= number < 80_000:  # a spreadsheet's days, 1954 to 2119
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 1000 <= number < 10_000:  # a year alone
        raise ValueError
    # Seconds, or else milli-, micro- or nanoseconds.
    for per_second in (1, 1e3, 1e6, 1e9):
        if abs(number) / per_second < 3e11:
            return _EPOCH + timedelta(seconds=number / per_second)
    raise ValueError
