"""Stories that share their form, and not their news, stay apart. All of them are invented."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from newsloom import Pipeline, Story

START = datetime(2025, 9, 15, 6, tzinfo=UTC)
NEWS = [
    "Zinc slides as smelters restart",
    "Ghana swears in a new auditor general",
    "Ferry operator drops its night sailings",
    "Library recovers a stolen atlas",
    "Late frost ruins the apricot harvest",
]
PLACES = ["Greece", "Mexico", "Tonga", "Iran", "Taiwan", "Iceland", "Nepal", "Ecuador"]
FIRMS = ["Orlen Mills", "Tavish Motors", "Quillon Labs", "Berrow Freight", "Maddock Energy"]
PAYWALL = (
    "This article is for subscribers only. Sign in or start a free trial today to keep reading our "
    "award-winning journalism on any device, with newsletters, puzzles and archives included."
)
FEEDS = {
    "quakes": [
        (f"Magnitude 5.{n} quake shakes {place}, no damage reported", "")
        for n, place in enumerate(PLACES)
    ],
    "results": [
        (
            f"{firm} posts third-quarter loss",
            f"{firm} on Tuesday posted a loss of ${3 + n}.{n} million, or {11 + 7 * n} cents a "
            "share. The results missed forecasts.",
        )
        for n, firm in enumerate(FIRMS)
    ],
    "Chinese results": [
        (f"{firm}：前三季度营收{12 + 9 * n}.{n}亿元 同比下降{3 + n}%", "")
        for n, firm in enumerate(["嘉澜科技", "恒峪股份", "泰岚医药", "岳川能源"])
    ],
    "a column": [(f"Morning notebook: {title}", "") for title in NEWS],
    "a paywall": [(title, PAYWALL) for title in NEWS],
    "a country": [("Kenya bans plastic straws", ""), ("Kenya sprinter fails drug test", "")],
    "a month": [("3月起地铁调整票价", ""), ("老牌乐队3月来沪演出", ""), ("3月猪肉价格回落", "")],
    "a year": [
        ("2027年高铁票价调整", ""),
        ("2027年春节档电影定档", ""),
        ("2027年养老金怎么领", ""),
    ],
}


def read(items, pipeline=None):
    pipeline = pipeline or Pipeline()
    return [
        pipeline.add(
            Story(
                title=title, text=text, source="Wire", published=START + timedelta(minutes=40 * n)
            )
        ).events
        for n, (title, text) in enumerate(items)
    ]


@pytest.mark.parametrize("fed", [False, True])
@pytest.mark.parametrize("feed", FEEDS)
def test_each_is_an_original_story_of_its_own_event(feed, fed, pipeline):
    decisions = read(FEEDS[feed], pipeline if fed else None)
    assert len({decision.event for decision in decisions}) == len(decisions)
    assert all(one.placement.original == one.placement.number for one in decisions)


def test_what_a_source_keeps_repeating_comes_to_count_for_little():
    def similarity(source):
        pipeline = Pipeline()
        for n in range(60):
            pipeline.add(Story(id=str(n), title=NEWS[n % 5], text=PAYWALL, source=source(n)))
        return pipeline.link("58", "59").evidence.similarity

    assert similarity(lambda n: "Wire") < similarity(lambda n: f"Outlet {n}") / 2


@pytest.mark.parametrize("year", [9999, 2125, 1])
def test_an_absurd_date_neither_parts_a_story_from_its_event_nor_stretches_it(
    pipeline, stories, year
):
    story = stories["en-03"]
    odd = replace(
        story, id="odd", text=story.text[:300], published=story.published.replace(year=year)
    )
    decision = pipeline.add(odd).events
    assert decision.event == pipeline.assignment("en-03").event
    assert abs(decision.placement.time - story.published.timestamp()) < 30 * 86_400


def test_absurd_dates_never_become_the_streams_time():
    pipeline = Pipeline()
    for title in NEWS:
        story = Story(title=title, published=datetime(9999, 1, 1, tzinfo=UTC))
        assert pipeline.add(story).events.placement.time is None
