"""Deletions and corrections."""

from newsloom.catalog.filters import parse_saved_filter
from newsloom.decisions import (
    Delete,
    Edit,
    Merge,
    Move,
    MoveEvents,
    Mute,
    SplitEvent,
    Track,
    Undo,
    Watch,
)
from newsloom.errors import NewsloomError
from newsloom.story import MAX_ID_LENGTH
from newsloom.v1 import decision_pb2
from newsloom.wire.stories import read_level, write_level

MAX_EDIT_BYTES = 32 * 1024
# However JSON escapes it, one name then fits in a story's room for flags on the bus.
MAX_NAME_BYTES = 1024


def write_merge(merge: Merge) -> decision_pb2.Merge:
    return decision_pb2.Merge(
        level=write_level(merge.level), into=merge.into, absorbed=merge.absorbed
    )


def read_merge(message: decision_pb2.Merge) -> Merge:
    return Merge(read_level(message.level), message.into, message.absorbed)


def write_edit(edit: Edit) -> decision_pb2.Edit:
    match edit:
        case Delete(story_id, expired):
            return decision_pb2.Edit(delete=decision_pb2.Delete(story_id=story_id, expired=expired))
        case Merge():
            return decision_pb2.Edit(merge=write_merge(edit))
        case Move(story_id, event):
            return decision_pb2.Edit(move=decision_pb2.Move(story_id=story_id, event=event))
        case SplitEvent(story_ids):
            return decision_pb2.Edit(split_event=decision_pb2.SplitEvent(story_ids=story_ids))
        case MoveEvents(events, topic):
            return decision_pb2.Edit(
                move_events=decision_pb2.MoveEvents(events=events, topic=topic)
            )
        case Undo(number):
            return decision_pb2.Edit(undo=decision_pb2.Undo(correction=number))
        case Track(name, example_ids):
            return decision_pb2.Edit(track=decision_pb2.Track(name=name, example_ids=example_ids))
        case Watch(name, wanted):
            return decision_pb2.Edit(watch=decision_pb2.Watch(name=name, filter=wanted))
        case Mute(topic, muted):
            return decision_pb2.Edit(mute=decision_pb2.Mute(topic=topic, muted=muted))


def read_edit(message: decision_pb2.Edit) -> Edit:
    if message.ByteSize() > MAX_EDIT_BYTES:
        raise NewsloomError("the edit is over 32 KiB")
    track, watch = message.track, message.watch
    ids = (message.delete.story_id, message.move.story_id, *track.example_ids)
    names = (*ids, *message.split_event.story_ids, track.name, watch.name)
    if any(len(name) > MAX_ID_LENGTH or min(name, default=" ") < " " for name in names):
        raise NewsloomError("an id or a name is too long, or holds a control character")
    match message.WhichOneof("change"):
        case "delete":
            return Delete(message.delete.story_id, message.delete.expired)
        case "merge":
            return read_merge(message.merge)
        case "move":
            return Move(message.move.story_id, message.move.event)
        case "split_event":
            return SplitEvent(tuple(message.split_event.story_ids))
        case "move_events":
            return MoveEvents(tuple(message.move_events.events), message.move_events.topic)
        case "undo":
            return Undo(message.undo.correction)
        case "track":
            return Track(_name(track.name, "a tracked topic"), tuple(track.example_ids))
        case "watch":
            parse_saved_filter(watch.filter)
            return Watch(_name(watch.name, "a watch"), watch.filter)
        case "mute":
            return Mute(message.mute.topic, message.mute.muted)
    raise NewsloomError("the edit names no change")


def _name(given: str, owner: str) -> str:
    if not (name := given.strip()):
        raise NewsloomError(f"{owner} needs a name")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise NewsloomError(f"{owner}'s name is over 1,024 bytes")
    return name
