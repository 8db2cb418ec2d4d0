"""Items into messages of a safe size, and a submission into items."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec
from google.protobuf.message import DecodeError

from newsloom.errors import NewsloomError
from newsloom.story import MAX_ID_LENGTH, Story
from newsloom.v1 import bus_pb2, story_pb2
from newsloom.wire.edits import read_edit
from newsloom.wire.stories import read_story, write_story
from newsloom_services.bus.topology import BATCH_BYTES, BATCH_ITEMS, MAX_MESSAGE_BYTES

Part = TypeVar("Part")

_MAX_MESSAGE_LENGTH = 500
_CONTROLS = dict.fromkeys(range(32), " ")


def in_batches(
    parts: Iterable[Part], size: Callable[[Part], int], limit: int = BATCH_BYTES
) -> Iterator[list[Part]]:
    """Consecutive parts, up to a limit of bytes at a time; a larger part goes alone."""
    batch: list[Part] = []
    total = 0
    for part in parts:
        weight = size(part)
        if batch and (total + weight > limit or len(batch) == BATCH_ITEMS):
            yield batch
            batch, total = [], 0
        batch.append(part)
        total += weight
    if batch:
        yield batch


def as_payloads(batch: bus_pb2.Batch, stage: str) -> list[bytes]:
    """The batch whole, if it fits in a message."""
    if len(payload := batch.SerializeToString()) <= MAX_MESSAGE_BYTES:
        return [payload]
    parts = in_batches(batch.items, partial(checked_size, stage))
    return [bus_pb2.Batch(items=part).SerializeToString() for part in parts]


def checked_size(stage: str, item: bus_pb2.Item) -> int:
    """An item's size, after rejecting it if no message could hold it."""
    if (size := item.ByteSize()) <= MAX_MESSAGE_BYTES:
        return size
    fail(item, stage, "invalid", "too large: its words do not fit in a message on the bus")
    return item.ByteSize()


def fail(item: bus_pb2.Item, stage: str, cause: str, message: str) -> None:
    """Make an item a marker of its rejection. Only a sound story is kept, to be tried again."""
    message = message[:_MAX_MESSAGE_LENGTH].translate(_CONTROLS).encode(errors="replace").decode()
    item.failure.CopyFrom(bus_pb2.Failure(stage=stage, cause=cause, message=message))
    for field in ("edit", "segmentation", "translation", "analysis"):
        item.ClearField(field)
    if not item.digest:
        story_id = item.story.id[:MAX_ID_LENGTH].translate(_CONTROLS)
        item.ClearField("story")
        item.story.id = story_id


def unpack_submission(
    payload: bytes, sequence: int, submit_time: float, batch: bus_pb2.Batch
) -> None:
    """Add a message of the submit stream to a batch: at least one item, each of them checked."""
    submission = read_submission(payload)
    stories, edits = submission.stories, submission.edits
    count, first = max(len(stories) + len(edits), 1), len(batch.items)
    if not (stories or edits):
        item = batch.items.add()
        if not submission.padding:
            _check(item, lambda item: _check_json(item, payload))
    for story in stories:
        _check(batch.items.add(), partial(_check_story, story))
    for edit in edits:
        _check(batch.items.add(edit=edit), _refuse_mix if stories else _check_edit)
    for index, item in enumerate(batch.items[first:]):
        place = item.place
        place.sequence, place.index, place.count = sequence, index, count
        place.submit_time = submit_time


def is_padding(item: bus_pb2.Item) -> bool:
    """Whether it only keeps the place of a submission that held nothing else."""
    return not (item.digest or item.HasField("edit") or item.HasField("failure"))


def read_submission(payload: bytes) -> bus_pb2.Submission:
    """Empty if the payload is not one."""
    # JSON may start with a newline too, which is how protobuf announces its first field.
    if payload.startswith((b"\n", b"\x12", b"\x1a")) and not _is_json(payload):
        with suppress(DecodeError):
            return bus_pb2.Submission.FromString(payload)
    return bus_pb2.Submission()


def _is_json(payload: bytes) -> bool:
    try:
        msgspec.json.decode(payload, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _check(item: bus_pb2.Item, check: Callable[[bus_pb2.Item], object]) -> None:
    try:
        check(item)
    except NewsloomError as error:
        fail(item, "segmentation", "invalid", str(error))
    except OSError:
        raise
    except Exception as error:
        fail(item, "segmentation", "crash", f"{type(error).__name__}: {error}")


def _check_json(item: bus_pb2.Item, payload: bytes) -> None:
    from newsloom.formats.records import StoryParser, decode_json

    try:
        payload.decode()
    except UnicodeDecodeError as error:
        raise NewsloomError(f"not UTF-8 at byte {error.start}: publish JSON in UTF-8") from None
    record = decode_json(payload)
    if isinstance(record, dict) and isinstance(record.get("id"), str | int):
        item.story.id = str(record["id"]).encode(errors="replace").decode()
    _keep(item, StoryParser()(record))


def _check_story(message: story_pb2.Story, item: bus_pb2.Item) -> None:
    item.story.id = message.id
    _keep(item, read_story(message))
    item.as_submitted = item.story == message


def _check_edit(item: bus_pb2.Item) -> None:
    read_edit(item.edit)


def _refuse_mix(item: bus_pb2.Item) -> None:
    # The last submission stays on the bus, so one that deletes must hold no text.
    raise NewsloomError("edits cannot share a submission with stories")


def _keep(item: bus_pb2.Item, story: Story) -> None:
    write_story(story, item.story)
    item.digest = story.digest
