"""What it takes to undo a correction, now that the stream has gone on."""

import json
from typing import TypeVar

import numpy as np

from newsloom.decisions import (
    Action,
    EventDecision,
    Level,
    MoveEvents,
    Outcome,
    Split,
    TopicDecision,
    Undo,
)
from newsloom.errors import NotFoundError
from newsloom.model.splits import Rows, mean_chances, spread
from newsloom.store.clusters import Clusters
from newsloom.store.corrections import Correction
from newsloom.store.stories import StoryStore
from newsloom.store.window import Window

Member = TypeVar("Member", str, int)

# The ids of all that goes back must fit in one message on the bus.
MAX_UNDO_BYTES = 768 * 1024
_REPRESENTATIVES = 8


def undo_among_events(undo: Undo, store: StoryStore, events: Clusters) -> EventDecision:
    corrections = store.corrections
    if not (correction := corrections.find(Level.EVENT, undo.correction)):
        # It may be a correction of topics.
        return EventDecision(Outcome.EDITED, edit=undo)
    if correction.action is Action.SPLIT:
        merge = corrections.rejoining(correction)
        return EventDecision(Outcome.EDITED, event=merge.into, merges=(merge,), edit=undo)
    source, home = corrections.ends(correction)
    ids = [str(one) for one in correction.moved if store.current_event(str(one)) == home]
    if not ids:
        raise _overtaken(correction)
    if correction.action is Action.MOVE:
        return EventDecision(Outcome.EDITED, ids[0], source, left=home, edit=undo)
    window, rows = store.window, events.rows_of(home)
    is_later = window.stories["number"][rows] > correction.latest
    goes = np.isin(rows, [window.rows.get(one, 0) for one in ids])
    following = _following(window, Level.EVENT, rows[is_later], rows[goes], rows[~goes & ~is_later])
    ids += [str(window.ids[row]) for row in following.tolist()]
    split = Split(events.next_id, tuple(sorted(_fitting(ids))))
    return EventDecision(Outcome.EDITED, event=home, split=split, edit=undo)


def undo_among_topics(
    correction: Correction, store: StoryStore, events: Clusters, topics: Clusters
) -> TopicDecision:
    corrections = store.corrections
    if correction.action is Action.SPLIT:
        return TopicDecision(merges=(corrections.rejoining(correction),))
    source, home = corrections.ends(correction)
    members, moved, kept = map(
        corrections.current_events, (corrections.events_in(home), correction.moved, correction.kept)
    )
    if not (going := members & moved - kept):
        if correction.implied:
            return TopicDecision()
        raise _overtaken(correction)
    if correction.action is Action.MERGE:
        window, rows = store.window, topics.rows_of(home)
        rows = rows[np.argsort(window.stories["number"][rows])]
        event_by_row = events.ids[events.slot_of_row[rows]]
        # An event that began since is judged by its first story, unless an editor has placed it.
        later = [
            rows[first]
            for event, first in zip(*np.unique(event_by_row, return_index=True), strict=True)
            if window.stories["number"][rows[first]] > correction.latest
            and not (event in moved or event in kept or corrections.chosen_topic(event))
        ]
        goes = np.isin(event_by_row, list(going))
        stays = ~goes & (window.stories["number"][rows] <= correction.latest)
        following = _following(
            window, Level.TOPIC, np.array(later, np.intp), rows[goes], rows[stays]
        )
        going.update(events.ids[events.slot_of_row[following]].tolist())
        source = topics.next_id
    return TopicDecision(moved=MoveEvents(tuple(sorted(_fitting(list(going)))), source), left=home)


def _following(window: Window, level: Level, later: Rows, going: Rows, staying: Rows) -> Rows:
    """Those of the later rows that are likelier to be linked with the side that goes."""
    if not (len(later) and len(going) and len(staying)):
        return later[:0]
    pulls = [
        mean_chances(window, later, spread(side, _REPRESENTATIVES), level)
        for side in (going, staying)
    ]
    return later[pulls[0] > pulls[1]]


def _fitting(ids: list[Member]) -> list[Member]:
    if len(json.dumps(ids)) > MAX_UNDO_BYTES:
        raise NotFoundError("too much would move at once: split it off in parts instead")
    return ids


def _overtaken(correction: Correction) -> NotFoundError:
    return NotFoundError(f"what correction {correction.number} moved has since gone elsewhere")
