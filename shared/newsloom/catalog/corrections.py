"""The list of the merges, moves and splits that editors have made."""

import sqlite3
from collections.abc import Sequence

import msgspec
import numpy as np

from newsloom.catalog.database import listed
from newsloom.catalog.filters import MAX_ID, Paging, parse_number
from newsloom.catalog.records import Page, Record
from newsloom.decisions import Action, Level, MoveEvents, SplitEvent, Update
from newsloom.errors import NewsloomError, NotFoundError


class Correction(Record):
    """Stories went from one event to another, or events from one topic to another."""

    # Give it to `undo`.
    number: int
    action: Action
    level: Level
    # As they were at the time. A merge absorbed `source`, and a split founded `target`.
    source: int
    target: int
    # What a move or a split took.
    story_ids: list[str]
    events: list[int]
    # The event or topic that its undoing put them in; 0 while it stands.
    restored: int = 0


def parse_id(name: str, text: str) -> int:
    """The number of an event, a topic or a correction, as a user typed it."""
    if not 0 < (number := parse_number(name, text.strip())) <= MAX_ID:
        raise NotFoundError(f"there is no {name} {number}")
    return number


def splitting(level: Level, members: Sequence[str], topic: int = 0) -> SplitEvent | MoveEvents:
    """The edit that takes these stories out of their event, or these events out of their topic."""
    if not members:
        raise NewsloomError(f"choose what is to leave the {level}")
    if level is Level.EVENT:
        return SplitEvent(tuple(members))
    return MoveEvents(tuple(parse_id(Level.EVENT, member) for member in members), topic)


def describe(correction: Correction) -> str:
    """In a sentence or two, for people."""
    level, source, target = correction.level, correction.source, correction.target
    members = correction.story_ids or correction.events
    one, many = ("story", "stories") if level is Level.EVENT else ("event", "events")
    what = f"{one} {members[0]}" if len(members) == 1 else f"{len(members):,} {many}"
    done = {
        Action.MERGE: f"Merged {level} {source} into {level} {target}.",
        Action.MOVE: f"Moved {what} from {level} {source} to {level} {target}.",
        Action.SPLIT: f"Split {what} off {level} {source}, as {level} {target}.",
    }[correction.action]
    if not correction.restored:
        return done
    if correction.action is Action.MERGE:
        return f"{done} Undone: what was {level} {source} is now {level} {correction.restored}."
    return f"{done} Undone: back in {level} {correction.restored}."


def record_correction(database: sqlite3.Connection, update: Update) -> None:
    if update.correction:
        row = update.correction, msgspec.msgpack.encode(_made(update))
        database.execute("INSERT INTO corrections VALUES (?, ?, 0)", row)
    elif update.undone:
        query = "UPDATE corrections SET restored = ? WHERE number = ?"
        database.execute(query, (_made(update).target, update.undone))


def _made(update: Update) -> Correction:
    events, topics, number = update.events, update.topics, update.correction
    if split := events.split:
        ids = list(split.story_ids)
        return Correction(number, Action.SPLIT, Level.EVENT, events.event, split.event, ids, [])
    if events.left:
        ids = [events.story_id]
        return Correction(number, Action.MOVE, Level.EVENT, events.left, events.event, ids, [])
    if moved := topics.moved:
        is_split = isinstance(events.edit, MoveEvents) and not events.edit.topic
        action = Action.SPLIT if is_split else Action.MOVE
        return Correction(
            number, action, Level.TOPIC, topics.left, moved.topic, [], [*moved.events]
        )
    merge = (events.merges + topics.merges)[0]
    return Correction(number, Action.MERGE, merge.level, merge.absorbed, merge.into, [], [])


def list_corrections(database: sqlite3.Connection, paging: Paging) -> Page[Correction]:
    """The latest first."""
    numbers = np.array([row[0] for row in database.execute("SELECT number FROM corrections")], int)
    page, token = paging.cut(numbers, numbers.astype(float), "corrections")
    return Page([get_correction(database, number) for number in page], len(numbers), token)


def get_correction(database: sqlite3.Connection, number: int) -> Correction:
    query = "SELECT made, restored FROM json_each(?) JOIN corrections ON number = value"
    if not (row := database.execute(query, listed([number])).fetchone()):
        raise NotFoundError(f"there is no correction {number}")
    correction = msgspec.msgpack.decode(row[0], type=Correction)
    return msgspec.structs.replace(correction, restored=row[1])
