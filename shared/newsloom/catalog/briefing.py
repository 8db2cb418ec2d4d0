"""What is new in a period: the leading, new, growing and one-sided topics, and rising names."""

from math import isnan

import numpy as np
from msgspec.structs import replace

from newsloom.catalog.columns import DAY, LANGUAGES, Columns
from newsloom.catalog.coverage import Counted, Scores, rank
from newsloom.catalog.filters import Filter, Order, Paging
from newsloom.catalog.numbering import Ids, Mask
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import moment
from newsloom.catalog.records import Briefing, RisingEntity, extended
from newsloom.decisions import Level

_LEADING, _LISTED, _NAMES = 10, 5, 10
# A rise counts if it is this many standard deviations, were the stories to come by chance.
_RISE = 2
# A language ignores a topic if it owes it this many stories, and gives under this share of them.
_OWED, _IGNORED = 2, 0.1


def folded(wanted: Filter) -> Filter:
    """Without routine and muted topics, unless the filter speaks of them."""
    return replace(wanted, routine=bool(wanted.routine), muted=bool(wanted.muted))


def briefing(queries: Queries, wanted: Filter, *, names: bool = True) -> Briefing:
    """With no `since`, of the last 24 hours that have stories. Only a server has `names`."""
    columns, latest = queries.columns, queries.span().end
    if not (wanted.since or isnan(latest)):
        end = min(wanted.until.timestamp(), latest) if wanted.until else latest
        wanted = replace(wanted, since=moment(end - DAY))
    groups = columns.topics
    unfolded = np.count_nonzero(queries.counted(Level.TOPIC, wanted).sizes(groups))
    counted = queries.counted(Level.TOPIC, folded(wanted))
    ids, scores = rank(columns, Level.TOPIC, counted, Order.TOP)
    codes = groups.numbering.codes(ids)
    sizes = counted.sizes(groups).take(codes)
    is_older = groups.count(np.flatnonzero(columns.time < counted.period.start)).take(codes) > 0
    rise = _rise(*counted.trend(groups, codes))

    def best(scores: Scores, among: Mask, count: int = _LISTED) -> list[int]:
        return Paging(count).cut(ids[among], scores[among], None)[0]

    lists = [
        best(scores, ids > 0, _LEADING),
        # A lone story is no new topic yet.
        best(scores, (sizes > 1) & ~is_older),
        best(rise, is_older & (rise >= _RISE)),
        *(best(scores, _ignored(columns, counted, codes, sizes, by)) for by in ("zh", "en")),
    ]
    shown = sorted({topic for chosen in lists for topic in chosen})
    topics = dict(zip(shown, queries.topic_results(shown, counted), strict=True))
    leading, new, growing, english, chinese = ([topics[one] for one in ids] for ids in lists)
    return Briefing(
        moment(counted.period.start),
        moment(counted.period.end),
        len(counted.stories),
        len(ids),
        int(unfolded) - len(ids),
        leading,
        new,
        growing,
        english,
        chinese,
        _rising_names(queries, counted) if names else [],
        moment(latest - 1),
    )


def _rise(recent: Scores, usual: Scores) -> Scores:
    return (recent - usual) / np.sqrt(usual + 2)


def _ignored(columns: Columns, counted: Counted, topics: Ids, sizes: Ids, language: str) -> Mask:
    """Which topics have far fewer stories in a language than its share of the period would give."""
    stories = counted.stories
    own = stories[columns.language.take(stories) == LANGUAGES.index(language)]
    owed = sizes * len(own) / max(len(stories), 1)
    given = columns.topics.count(own).take(topics)
    return np.asarray((owed >= _OWED) & (given < _IGNORED * owed))


def _rising_names(queries: Queries, counted: Counted) -> list[RisingEntity]:
    names = queries.names
    meanings, recent = names.count(queries.mask(counted.recent), "", None)
    earlier, past = names.count(queries.mask(counted.past), "", None)
    usual = np.bincount(earlier, past, meanings.max(initial=0) + 1)[meanings] * counted.scale
    rise = _rise(recent.astype(np.float64), usual.astype(np.float64))
    rising = np.flatnonzero(rise >= _RISE)
    best = rising[np.lexsort((names.ids(meanings[rising]), -rise[rising]))[:_NAMES]]
    return [
        extended(RisingEntity, entity, round(usual.item(at), 1))
        for at, entity in zip(best, names.entities(meanings[best], recent[best]), strict=True)
    ]
