"""The changes that watchers are told of, worked out from updates."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from newsloom.catalog.database import insert, listed, story_number
from newsloom.catalog.numbering import Merges
from newsloom.catalog.records import ChangeKind
from newsloom.decisions import Delete, Level, MoveEvents, Outcome, Split, Update

# A cursor is the log's sequence number, then the change's place among those of that message.
# So every replica gives a change the same cursor.
PLACE_BITS = 24


class Row(NamedTuple):
    kind: ChangeKind
    story: int = 0
    story_id: str = ""
    event: int = 0
    topic: int = 0
    former: int = 0


class ChangeWriter:
    """Logs the changes of each message, before the message is applied to the catalog."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        (self._last_topic,) = connection.execute("SELECT last_topic FROM progress").fetchone()
        self._topics = Merges()
        merges = "SELECT absorbed, survivor FROM merges WHERE level = 'topic' ORDER BY rowid"
        for absorbed, survivor in connection.execute(merges):
            self._topics.merge(absorbed, survivor)
        # As they stand so far in the message.
        self._numbers: dict[str, int] = {}
        self._placements: dict[int, int] = {}

    def write(self, updates: Sequence[Update], sequence: int) -> None:
        self._numbers.clear()
        events = listed([update.topics.event for update in updates])
        placed = "json_each(?) LEFT JOIN placements ON event = value"
        found = self._connection.execute(f"SELECT value, ifnull(topic, 0) FROM {placed}", events)
        self._placements = dict(found)
        rows = [row for update in updates for row in self._rows(update)]
        insert(
            self._connection,
            "INTO changes",
            [
                (cursor, str(row.kind), *row[1:])
                for cursor, row in enumerate(rows, sequence << PLACE_BITS)
            ],
        )
        self._connection.execute("UPDATE progress SET last_topic = ?", (self._last_topic,))

    def _rows(self, update: Update) -> Iterator[Row]:
        events, topics = update.events, update.topics
        story_id = events.story_id or getattr(events.edit, "story_id", "")
        if events.placement:
            self._numbers[story_id] = events.placement.number
        story = self._number(story_id) if story_id else 0
        for merge in topics.merges:
            self._topics.merge(merge.absorbed, merge.into)
        if topics.event and topics.topic:
            yield from self._placement(Row(ChangeKind.EVENT_CREATED, story, story_id), update)
        if story and (kind := _story_change(update)):
            event = 0 if kind is ChangeKind.STORY_DELETED else events.event
            yield Row(kind, story, story_id, event, self._topic(event), events.left)
            if kind is ChangeKind.STORY_DELETED:
                self._numbers[story_id] = 0
        for merge in events.merges + topics.merges:
            if merge.level is Level.EVENT:
                topic = self._topic(merge.into)
                yield Row(ChangeKind.EVENTS_MERGED, 0, "", merge.into, topic, merge.absorbed)
            else:
                yield Row(ChangeKind.TOPICS_MERGED, topic=merge.into, former=merge.absorbed)
        if events.split:
            yield from self._split(events.split, events.event)
        if topics.moved:
            yield from self._moves(topics.moved, topics.left)

    def _moves(self, move: MoveEvents, former: int) -> Iterator[Row]:
        if move.topic > self._last_topic:
            self._last_topic = move.topic
            yield Row(ChangeKind.TOPIC_CREATED, 0, "", move.events[0], move.topic, former)
        for event in move.events if move.topic != former else ():
            self._placements[event] = move.topic
            yield Row(ChangeKind.EVENT_MOVED, event=event, topic=move.topic, former=former)

    def _split(self, split: Split, former: int) -> Iterator[Row]:
        topic = self._placements[split.event] = self._topic(former)
        moves = [
            Row(ChangeKind.STORY_MOVED, story, story_id, split.event, topic, former)
            for story_id in split.story_ids
            if (story := self._number(story_id))
        ]
        founder = moves[0][1:3] if moves else (0, "")
        yield Row(ChangeKind.EVENT_CREATED, *founder, split.event, topic, former)
        yield from moves

    def _placement(self, founder: Row, update: Update) -> Iterator[Row]:
        event, topic = update.topics.event, update.topics.topic
        former = self._topic(event)
        self._placements[event] = topic
        founder = founder._replace(event=event, topic=topic)
        if topic > self._last_topic:
            self._last_topic = topic
            yield founder._replace(kind=ChangeKind.TOPIC_CREATED)
        if not former:
            yield founder
        elif former != topic:
            yield Row(ChangeKind.EVENT_MOVED, event=event, topic=topic, former=former)

    def _number(self, story_id: str) -> int:
        known = self._numbers.get(story_id)
        return story_number(self._connection, story_id) if known is None else known

    def _topic(self, event: int) -> int:
        """An event's topic so far, after merges; 0 if it has none."""
        if (topic := self._placements.get(event)) is None:
            placed = "SELECT ifnull(max(topic), 0) FROM placements WHERE event = ?"
            (topic,) = self._connection.execute(placed, (event,)).fetchone()
        return self._topics.resolve(topic)


def _story_change(update: Update) -> ChangeKind | None:
    match update.events.outcome, update.events.edit:
        case Outcome.ASSIGNED, _:
            return ChangeKind.STORY_ASSIGNED
        case Outcome.REVISED, _:
            return ChangeKind.STORY_REVISED
        case _, Delete():
            return ChangeKind.STORY_DELETED
    return ChangeKind.STORY_MOVED if update.events.left else None
