"""What the upgrade tests add to an old state, and what they then require of it.

They hold for any sound model: the new stories retell an old one, or have nothing to do with any.
"""

from dataclasses import replace
from datetime import timedelta

from newsloom.story import Story
from tests.support.news import SAMPLE

_ORIGINAL = next(story for story in SAMPLE if story.id == "en-08")
# Of a story that is an example of the tracked topic.
RETOLD = replace(
    _ORIGINAL,
    id="retold",
    text=_ORIGINAL.text + " The search goes on.",
    source="Another Post",
    published=_ORIGINAL.published + timedelta(hours=1),
)
UNRELATED = Story(
    id="unrelated",
    title="Tallinn chess club crowns a champion aged nine",
    text="Liisa Kuusk, nine, won the Tallinn chess club's autumn tournament without losing a game.",
    published=SAMPLE[-1].published,
)
LATER = [RETOLD, UNRELATED, *SAMPLE[50:]]
# Two reports of one event, and a story on something else.
LINKED, NOT_LINKED = ("en-08", "en-12"), ("en-08", "en-39")


def check_unchanged(expected, places):
    """`places` holds the event and the topic of every story, by id."""
    assert places == {key: (one["event"], one["topic"]) for key, one in expected.stories.items()}


def check_continued(expected, places):
    """After `LATER`, which may have led to merges, but may not split or renumber anything."""
    assert places.keys() == expected.stories.keys() | {story.id for story in LATER}
    for column, level in enumerate(("event", "topic")):
        now = {}
        for key, one in expected.stories.items():
            assert now.setdefault(one[level], places[key][column]) == places[key][column], key
        assert all(new == old or now[new] == new < old for old, new in now.items())
    assert places[RETOLD.id] == places[_ORIGINAL.id]
    event, topic = places[UNRELATED.id]
    assert event > expected.last_event
    assert topic > expected.last_topic
