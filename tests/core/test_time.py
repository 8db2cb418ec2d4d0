"""Dates are a signal, and a wrong or late one must do no harm."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from newsloom import Pipeline, Story
from newsloom.store.stories import Clock


def groups(pipeline, ids):
    events = {id_: pipeline.assignment(id_).event for id_ in ids}
    return {frozenset(id_ for id_ in ids if events[id_] == event) for event in events.values()}


def test_one_wrong_date_does_not_move_the_clock():
    clock = Clock()
    for time in (100, 5e9, 101, -5e9, 102):
        clock.observe(datetime.fromtimestamp(time, UTC))
    assert clock.now == 101


def test_an_undated_story_takes_the_clock(pipeline):
    update = pipeline.add(Story(text="A puffin colony has returned to the island."))
    assert update.events.placement.time == pipeline.events.clock
    assert datetime.fromtimestamp(pipeline.events.clock, UTC).strftime("%Y-%m") == "2025-09"


def test_a_late_story_joins_its_event(stories):
    pipeline = Pipeline()
    late = stories["zh-02"]
    for story in [*(story for story in stories.values() if story is not late), late]:
        pipeline.add(story)
    assert pipeline.assignment("zh-02") == pipeline.assignment("en-01")


def test_a_date_in_the_year_9999_leaves_the_other_events_alone(pipeline, stories):
    disturbed = Pipeline()
    for position, story in enumerate(stories.values()):
        disturbed.add(story)
        if position == 2:
            text = stories["en-01"].text[:200]
            disturbed.add(Story(text=text, published=datetime(9999, 12, 31, tzinfo=UTC)))
    assert groups(disturbed, stories) == groups(pipeline, stories)


def test_a_backfill_of_last_year_leaves_the_live_events_alone(pipeline, stories):
    disturbed = Pipeline()
    crops = ["barley", "maize", "rice", "oats", "wheat", "millet", "cotton", "soy"]
    for position, story in enumerate(stories.values()):
        disturbed.add(story)
        for day in range(40 if position == 20 else 0):
            text = f"The {crops[day % 8]} harvest rose by {day + 2} tonnes, farmers said."
            disturbed.add(Story(text=text, published=story.published - timedelta(days=365 + day)))
    assert groups(disturbed, stories) == groups(pipeline, stories)


def test_a_like_happening_a_year_later_is_another_event(pipeline, stories):
    again = replace(
        stories["en-01"],
        id="again",
        title="Typhoon Odalys kills 31 in the Philippines",
        text="Typhoon Odalys hit the Philippines on Friday, killing 31 people. Floods and "
        "landslides struck Samar, and 40,000 left their homes, officials in Manila said.",
        published=stories["en-01"].published + timedelta(days=380),
    )
    pipeline.add(again)
    assert pipeline.assignment("again").event != pipeline.assignment("en-01").event
    assert not pipeline.link("again", "en-01").linked
