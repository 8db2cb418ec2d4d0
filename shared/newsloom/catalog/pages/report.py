"""report.html: the leading topics and their events, in one file that loads nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import numpy as np

from newsloom.catalog.filters import Filter, Order, Paging
from newsloom.catalog.pages.timeline import numbers_of, timeline
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import moment
from newsloom.decisions import Level

_TOPICS, _EVENTS, _STORIES = 30, 10, 3


def shared_style() -> str:
    return (files(__package__) / "style.css").read_text("utf-8")


def report(queries: Queries) -> str:
    # Of all the catalog, only this needs Jinja.
    from newsloom.catalog.pages.templating import environment

    reader, columns = queries.reader, queries.columns
    topics = queries.topics(Filter(), Order.TOP, Paging(_TOPICS))
    timelines = {}
    for topic in topics.items:
        events = np.unique(columns.event[columns.topic == topic.id])
        largest = events[(-columns.sizes(Level.EVENT)[events]).argsort(kind="stable")[:_EVENTS]]
        shown = reader.events_by_id(largest.tolist())
        shown.sort(key=lambda event: (not event.first_time, event.first_time or 0, event.id))
        timelines[topic.id] = timeline(reader, shown, _STORIES)
    numbers = numbers_of([one for moments in timelines.values() for one in moments])
    style = shared_style()
    return (
        environment()
        .get_template("report.html")
        .render(
            style=style,
            style_hash=b64encode(sha256(style.encode()).digest()).decode(),
            period=[moment(time) for time in queries.span()],
            story_count=len(reader.everything()),
            event_count=np.count_nonzero(columns.sizes(Level.EVENT)),
            topics=topics,
            timelines=timelines,
            stories=dict(zip(numbers, reader.assignments(np.array(numbers, int)), strict=True)),
        )
    )
