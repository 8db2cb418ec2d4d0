from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.errors import InvalidStoryError
from newsloom.formats.dates import DateReader


@pytest.mark.parametrize(
    "written",
    [
        "2020-05-18T13:30:00Z",
        "2020-05-18 21:30:00.000+08:00",
        "2020-05-18 13:30:00 UTC",
        "2020/5/18 13:30",
        "20200518133000",
        "Mon, 18 May 2020 13:30:00 GMT",
        "Mon, 18 May 2020 09:30:00 EDT",
        "18 May 20 21:30 +0800",
        "Mon May 18 2020 21:30:00 GMT+0800 (China Standard Time)",
        "May 18th, 2020 at 1:30 p.m.",
        "2020-05-18 21:30 GMT+8",
        "18.05.2020 13:30",
        "5/18/20 1:30 PM",
        "2020年5月18日 13:30",
        "中華民國109年5月18日 13:30",
        "109/05/18 13:30",
        "２０２０年０５月１８日１３時３０分",
        "2020年5月18日 星期一 下午1点30分",
        "2020年5月18日 下午1点半",
        "2020年5月18日 下午13:30",
        "2020年5月18日 中午1:30",
        "2020-05-18 21:30:00 +0800 CST",
        "May 18, 2020 at 9:30 a.m. ET",
        "北京时间2020年5月18日21:30",
        1589808600,
        "1589808600.0",
        1589808600000,
        43969.5625,
    ],
)
def test_one_moment_in_many_spellings(written):
    assert DateReader()(written) == datetime(2020, 5, 18, 13, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "hour"),
    [("上午12:05", 0), ("中午11:30", 11), ("中午12点", 12), ("晚上8点", 20), ("晚上20:00", 20)],
)
def test_a_chinese_part_of_the_day_settles_the_hour(written, hour):
    assert DateReader()(f"2020年5月18日{written}").hour == hour


def test_midnight_at_the_end_of_a_day_is_not_taken_for_noon():
    with pytest.raises(InvalidStoryError, match="cannot read the date"):
        DateReader()("2020年5月18日晚上12点")


@pytest.mark.parametrize("written", ["2020-05-18", "2020年5月18日", 20200518, "18-May-2020", 43969])
def test_a_day_alone_starts_at_midnight_in_the_given_zone(written):
    read = DateReader(ZoneInfo("Asia/Shanghai"))
    assert read(written) == datetime(2020, 5, 17, 16, tzinfo=UTC)


def test_the_zone_option_does_not_move_a_time_that_has_one():
    read = DateReader(ZoneInfo("Asia/Shanghai"))
    assert read("2020-05-18T00:00Z") == read(1589760000) == datetime(2020, 5, 18, tzinfo=UTC)


@pytest.mark.parametrize("written", ["03/04/2020", "3.4.2020 10:00", "03-04-20", "03 04 2020"])
def test_an_ambiguous_date_names_the_option_that_settles_it(written):
    with pytest.raises(InvalidStoryError, match=r"ambiguous.*--date-order"):
        DateReader()(written)
    assert [DateReader(order=order)(written).month for order in ("dmy", "mdy")] == [4, 3]


@pytest.mark.parametrize(
    "written",
    ["yesterday", "May 18", "5月18日", "10:30", 2020, "2020-02-30", "18 May 2020 9:00 XYZ", True],
)
def test_nothing_is_guessed(written):
    with pytest.raises(InvalidStoryError, match="cannot read the date"):
        DateReader()(written)


@pytest.mark.parametrize(
    ("written", "zone", "hour"),
    [
        ("18 May 2020 12:00 CST", "UTC", 18),
        ("18 May 2020 12:00 CST", "Asia/Shanghai", 4),
        ("18 May 2020 12:00 CST", "Europe/Paris", 18),
        ("2020年5月18日 12:00 CST", "UTC", 4),
        ("18 May 2020 12:30 IST", "Asia/Kolkata", 7),
        ("18 May 2020 12:00 IST", "Europe/Dublin", 11),
        ("18 May 2020 12:00 PST", "Asia/Manila", 4),
        ("18 May 2020 12:00 WIB", "Asia/Jakarta", 5),
        ("周一, 18 5月 2020 12:00:00 +0800", "UTC", 4),
        ("星期一, 18 五月 2020 12:00:00 GMT", "UTC", 12),
    ],
)
def test_the_zone_option_settles_an_abbreviation(written, zone, hour):
    assert DateReader(ZoneInfo(zone))(written) == datetime(2020, 5, 18, hour, tzinfo=UTC)


def test_an_ambiguous_zone_names_the_option_that_settles_it():
    with pytest.raises(InvalidStoryError, match=r"IST is ambiguous.*--timezone"):
        DateReader()("18 May 2020 9:00 IST")


@given(st.text("0123456789-/.:+ TZe年月日时", max_size=30) | st.floats() | st.integers())
def test_any_value_is_a_moment_or_refused(written):
    with suppress(InvalidStoryError):
        assert DateReader()(written).utcoffset() is not None


@given(st.datetimes(datetime(1900, 1, 2), datetime(2099, 12, 30)), st.integers(-48, 56))
def test_a_feeds_date_is_the_same_however_it_is_spaced(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    written = format_datetime(moment, usegmt=not quarters)
    read = DateReader(ZoneInfo("Asia/Taipei"))
    assert read(written) == read(written.replace(" ", "  ", 2)) == moment


@pytest.mark.parametrize("written", ["May 2020", "Friday May 2020", "18 May", "the 18th, 2020"])
def test_no_part_of_a_date_is_made_up(written):
    with pytest.raises(InvalidStoryError, match="cannot read"):
        DateReader()(written)
