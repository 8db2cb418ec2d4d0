"""report.html: the leading topics and their events, in one file that loads nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import numpy as np

from newsloom.catalog.briefing import briefing, folded
from newsloom.catalog.columns import DAY
from newsloom.catalog.coverage import Counted
from newsloom.catalog.filters import Filter, Order, Paging
from newsloom.catalog.pages.timeline import milestones, rows_of, timeline
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import moment

_TOPICS, _STORIES = 30, 3


def shared_style() -> str:
    return (files(__package__) / "style.css").read_text("utf-8")


def report(queries: Queries, *, summaries: bool = False) -> str:
    # Of all the catalog, only this needs Jinja.
    from newsloom.catalog.pages.templating import Preferences, environment

    reader, columns, whole = queries.reader, queries.columns, queries.span()
    topics = queries.topics(folded(Filter()), Order.TOP, Paging(_TOPICS))
    timelines = {}
    for topic in topics.items:
        stories = columns.topics.members([topic.id])
        counted = Counted.whole(columns, stories)
        timelines[topic.id] = timeline(queries, milestones(columns, counted), counted, _STORIES)
    rows = rows_of([one for moments in timelines.values() for one in moments])
    style = shared_style()
    return (
        environment(Preferences())
        .get_template("report.html")
        .render(
            style=style,
            style_hash=b64encode(sha256(style.encode()).digest()).decode(),
            period=[moment(time) for time in whole],
            last_day=whole.end - whole.start > DAY and briefing(queries, Filter(), names=False),
            summaries=summaries,
            topic_count=np.count_nonzero(columns.topics.sizes),
            story_count=len(reader.everything()),
            event_count=np.count_nonzero(columns.events.sizes),
            topics=topics,
            timelines=timelines,
            stories=dict(zip(rows, reader.assignments(np.array(rows, int)), strict=True)),
        )
    )
