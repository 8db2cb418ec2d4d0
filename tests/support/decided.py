"""Updates written by hand, so that a test of the catalog says exactly what was decided."""

from datetime import UTC, datetime, timedelta
from functools import cache

from msgspec.structs import replace

from newsloom.analyser import Analyser
from newsloom.catalog.filters import Order, Paging, parse_filter
from newsloom.config import Config
from newsloom.decisions import (
    Delete,
    EventDecision,
    Level,
    Merge,
    Move,
    Outcome,
    Placement,
    Split,
    TopicDecision,
    Track,
    Update,
)
from newsloom.story import Story

START = datetime(2025, 9, 1, tzinfo=UTC)


@cache
def analyser():
    return Analyser(Config())


def day(number):
    return START + timedelta(days=number)


def found(queries, order=Order.OLDEST, **wanted):
    return [story.id for story in queries.stories(parse_filter(wanted), order, Paging(200)).items]


def _of_analysis(fields):
    """Takes out what a test gives in place of the model's answer."""
    return {name: fields.pop(name) for name in ("names", "routine") if name in fields}


class Script:
    """Each method appends an update. Stories get the ids s1, s2 and so on."""

    def __init__(self):
        self.updates = []
        self._count = 0

    def add(self, title, event=1, topic=1, *, original=0, others=(), tracked=(), **fields):
        number = self._count = self._count + 1
        given = _of_analysis(fields)
        story = Story(**{"id": f"s{number}", "title": title, "published": day(number), **fields})
        time = story.published and story.published.timestamp()
        events = EventDecision(
            Outcome.ASSIGNED,
            story.id,
            event,
            analysed=replace(analyser()(story), **given),
            placement=Placement(number, time, original or number, b""),
            alternatives=others,
        )
        self.updates.append(Update(events, TopicDecision(event, topic, tracked=tracked)))

    def split(self, event, *story_ids):
        """The story that was added last also parts these from its event."""
        last = self.updates.pop()
        self.updates.append(
            replace(last, events=replace(last.events, split=Split(event, story_ids)))
        )

    def revise(self, story_id, title, **fields):
        given = _of_analysis(fields)
        analysed = replace(analyser()(Story(id=story_id, title=title, **fields)), **given)
        events = EventDecision(Outcome.REVISED, story_id, analysed=analysed)
        self.updates.append(Update(events, TopicDecision()))

    def delete(self, story_id, expired=False):
        self._edit(Delete(story_id, expired), TopicDecision(), story_id=story_id)

    def move(self, story_id, event, topic, left=1):
        placed = TopicDecision(event, topic)
        self._edit(Move(story_id, event), placed, story_id=story_id, event=event, left=left)

    def merge_events(self, into, absorbed):
        merge = Merge(Level.EVENT, into, absorbed)
        self._edit(merge, TopicDecision(), event=into, merges=(merge,))

    def merge_topics(self, into, absorbed):
        merge = Merge(Level.TOPIC, into, absorbed)
        self._edit(merge, TopicDecision(merges=(merge,)))

    def track(self, name, *example_ids):
        self._edit(Track(name, example_ids), TopicDecision())

    def edit(self, edit):
        """One that the trackers pass through."""
        self._edit(edit, TopicDecision())

    def _edit(self, edit, topics, **fields):
        self.updates.append(Update(EventDecision(Outcome.EDITED, edit=edit, **fields), topics))
