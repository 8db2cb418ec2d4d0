"""The rejected stream: what could not be processed, and why."""

import logging
from collections.abc import AsyncIterator
from datetime import datetime

from newsloom.v1 import bus_pb2
from newsloom.wire.notices import Rejection, read_rejection, write_json
from newsloom.wire.stories import restore_story
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.topology import MAX_MESSAGE_BYTES, REJECTED

log = logging.getLogger(__name__)


async def publish_rejection(bus: Bus, item: bus_pb2.Item) -> None:
    from newsloom.formats.records import to_record

    place, failure = item.place, item.failure
    facts = (place.sequence, place.index, item.story.id)
    cause = (failure.stage, failure.cause, failure.message)
    story = to_record(restore_story(item.story, item.digest)) if item.digest else None
    payload = write_json(Rejection(*facts, *cause, story))
    if len(payload) > MAX_MESSAGE_BYTES:
        payload = write_json(Rejection(*facts, *cause))
    # A writer that dies before it logs its decision will publish this again.
    once = {"Nats-Msg-Id": f"{place.sequence}.{place.index}"}
    await bus.persist(lambda: bus.publish(REJECTED, payload, once))
    about = {"story": item.story.id, "position": place.sequence, "stage": failure.stage}
    log.warning("rejected", extra={**about, "cause": failure.cause})


async def read_rejections(
    bus: Bus, first: int = 1
) -> AsyncIterator[tuple[int, datetime | None, Rejection]]:
    """Each rejection from a number on, with its number and its time."""
    while message := await bus.get_next(REJECTED, first):
        number = message.seq or first
        yield number, message.time, read_rejection(message.data or b"")
        first = number + 1
