"""What it takes to undo a correction, now that the stream has gone on."""

import json
from collections.abc import Sequence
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
from newsloom.model.splits import mean_chances, spread
from newsloom.store.clusters import Clusters
from newsloom.store.corrections import Correction
from newsloom.store.stories import StoryStore
from newsloom.store.window import Window

Member = TypeVar("Member", str, int)

# The ids of all that goes back must fit in one message on the bus.
MAX_UNDO_BYTES = 768 * 1024
_REPRESENTATIVES = 4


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
    window = store.window
    held = {str(window.ids[row]): row for row in events.rows_of(home).tolist()}
    later = [one for one, row in held.items() if window.stories["number"][row] > correction.latest]
    sides = ([held[one] for one in held if one in side] for side in (set(ids), correction.kept))
    follows = _follows(window, Level.EVENT, [held[one] for one in later], *sides)
    ids += [one for one, goes in zip(later, follows, strict=True) if goes]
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
        rows = topics.rows_of(home)
        event_by_row = events.ids[events.slot_of_row[rows]]
        # An event that began since is judged by one of its stories.
        later = {
            event: row
            for event, row in zip(event_by_row.tolist(), rows.tolist(), strict=True)
            if not (event in moved or event in kept or corrections.chosen_topic(event))
        }
        sides = (rows[np.isin(event_by_row, list(side))].tolist() for side in (going, kept))
        follows = _follows(store.window, Level.TOPIC, list(later.values()), *sides)
        going |= {event for event, goes in zip(later, follows, strict=True) if goes}
        source = topics.next_id
    return TopicDecision(moved=MoveEvents(tuple(sorted(_fitting(list(going)))), source), left=home)


def _follows(
    window: Window, level: Level, later: list[int], going: list[int], staying: list[int]
) -> Sequence[bool]:
    """For each of the later rows, whether it is likelier to be linked with the side that goes."""
    if not (later and going and staying):
        return [False] * len(later)
    pulls = [
        mean_chances(window, np.array(later), spread(np.array(side), _REPRESENTATIVES), level)
        for side in (going, staying)
    ]
    return list(pulls[0] > pulls[1])


def _fitting(ids: list[Member]) -> list[Member]:
    if len(json.dumps(ids)) > MAX_UNDO_BYTES:
        raise NotFoundError("too much would move at once: split it off in parts instead")
    return ids


def _overtaken(correction: Correction) -> NotFoundError:
    return NotFoundError(f"what correction {correction.number} moved has since gone elsewhere")
