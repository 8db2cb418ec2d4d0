"""Items into messages of a safe size, and a submission into items."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec
from google.protobuf.message import DecodeError

from newsloom.errors import NewsloomError
from newsloom.story import MAX_ID_LENGTH, Story
from newsloom.v1 import bus_pb2
from newsloom.wire.edits import read_edit
from newsloom.wire.stories import read_story, write_afresh
from newsloom_services.runtime.topology import BATCH_BYTES, BATCH_ITEMS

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


def unpack_submission(payload: bytes, sequence: int, submit_time: float) -> list[bus_pb2.Item]:
    """A message of the submit stream as items, at least one, each of them checked."""
    items = list(_submitted_items(payload))
    for index, item in enumerate(items):
        place = item.place
        place.sequence, place.index, place.count = sequence, index, len(items)
        place.submit_time = submit_time
    return items


def _submitted_items(payload: bytes) -> Iterator[bus_pb2.Item]:
    submission = bus_pb2.Submission()
    # JSON may start with a newline too, which is how protobuf announces its first field.
    if payload.startswith((b"\n", b"\x12")) and not _is_json(payload):
        try:
            submission.ParseFromString(payload)
        except DecodeError:
            submission.Clear()
    if not (submission.stories or submission.edits):
        yield _checked(bus_pb2.Item(), lambda item: _check_json(item, payload))
    for story in submission.stories:
        yield _checked(bus_pb2.Item(story=story), _check_story)
    for edit in submission.edits:
        yield _checked(bus_pb2.Item(edit=edit), _refuse_mix if submission.stories else _check_edit)


def _is_json(payload: bytes) -> bool:
    try:
        msgspec.json.decode(payload, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _checked(item: bus_pb2.Item, check: Callable[[bus_pb2.Item], object]) -> bus_pb2.Item:
    try:
        check(item)
    except NewsloomError as error:
        fail(item, "segmentation", "invalid", str(error))
    except OSError:
        raise
    except Exception as error:
        fail(item, "segmentation", "crash", f"{type(error).__name__}: {error}")
    return item


def _check_json(item: bus_pb2.Item, payload: bytes) -> None:
    from newsloom.formats.records import StoryParser, decode_json

    record = decode_json(payload)
    if isinstance(record, dict) and isinstance(record.get("id"), str | int):
        item.story.id = str(record["id"]).encode(errors="replace").decode()
    _keep(item, StoryParser()(record))


def _check_story(item: bus_pb2.Item) -> None:
    _keep(item, read_story(item.story))


def _check_edit(item: bus_pb2.Item) -> None:
    read_edit(item.edit)


def _refuse_mix(item: bus_pb2.Item) -> None:
    # The last submission stays on the bus, so one that deletes must hold no text.
    raise NewsloomError("edits cannot share a submission with stories")


def _keep(item: bus_pb2.Item, story: Story) -> None:
    write_afresh(story, item.story)
    item.digest = story.digest
