"""A story is often published days after what it tells of, and says so by naming a weekday."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from newsloom import Pipeline, Story
from newsloom.model.signals.time import OCCASION, measure_occasion

MONDAY = datetime(2025, 3, 3, 15, tzinfo=UTC)
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def day_signals(*stories):
    pipeline = Pipeline()
    for story in stories:
        pipeline.add(story)
    window, signals = pipeline.events.window, np.zeros(1, OCCASION.row)[0]
    measure_occasion(*(window.stories[window.rows[story.id]] for story in stories), signals)
    return [signals[name] for name in ("weekdays_named", "same_weekday", "same_day_told_of")]


@pytest.mark.parametrize("day", range(7))
@pytest.mark.parametrize("days_later", [-1, 0, 5])
def test_a_weekday_is_the_latest_such_day_or_tomorrow(day, days_later):
    happened = MONDAY + timedelta(days=day)
    text = f"The ferry sank on {WEEKDAYS[day]}."
    later = Story(text=text, published=happened + timedelta(days=days_later))
    assert day_signals(Story(text="The ferry has sunk.", published=happened), later) == [0, 0, 1]


@pytest.mark.parametrize("day", range(7))
@pytest.mark.parametrize("week", ["周", "週", "星期"])
def test_weekdays_meet_across_languages(day, week):
    english = Story(text=f"The ferry sank on {WEEKDAYS[day]}.")
    chinese = Story(text=f"一艘渡轮{week}{'一二三四五六日'[day]}沉没。")
    assert day_signals(english, chinese) == [1, 1, 0]


def test_the_weekday_of_the_opening_counts():
    first = Story(text="The ferry sank on Monday. Divers said that they would search until Friday.")
    assert day_signals(first, Story(text="A barge sank on Friday."))[:2] == [1, -1]


def test_stories_of_one_monday_link_more_surely_than_those_of_two(pipeline):
    def score(first_day):
        texts = (
            "A man was shot on Monday night outside a bar in the east of the city, police said.",
            "Detectives want witnesses to Monday's shooting, which left a driver in hospital.",
        )
        dates = (MONDAY + timedelta(days=first_day + gap) for gap in (0, 3))
        a, b = (Story(text=text, published=date) for text, date in zip(texts, dates, strict=True))
        return pipeline.link(a, b).score

    assert score(first_day=1) > score(first_day=5)
