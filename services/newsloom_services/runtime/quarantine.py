"""Retries the work on a story, and rejects the story only if it is the cause of the failure."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from nats.js.errors import KeyNotFoundError

from newsloom.errors import InvalidStoryError, TemporaryFileError
from newsloom.v1 import bus_pb2
from newsloom_services.bus.batches import fail
from newsloom_services.runtime.process import Process

TRIES = 3

log = logging.getLogger(__name__)


class StateLostError(Exception):
    """Work failed half-way through changing the state, so the process must start again."""


class Quarantine:
    def __init__(self, process: Process) -> None:
        self._process = process

    async def attempt(
        self, item: bus_pb2.Item, work: Callable[[bus_pb2.Item], None], *, suspect: bool
    ) -> None:
        """Do the work on an item, or mark the item as failed.

        A suspect item was in hand, among others, when a process died. Its tries are counted on
        the bus, so that only a death during the work on this very item counts against it.
        """
        if not suspect:
            return await self._try(item, work)
        process = self._process
        persist, tries = process.bus.persist, process.collection.tries
        key = f"{process.name}.{item.place.sequence}.{item.place.index}"
        deaths = await persist(lambda: self._deaths(key))
        if deaths >= TRIES:
            return fail(item, process.name, "crash", f"the process died on it {deaths} times")
        await persist(lambda: tries.put(key, b"%d" % (deaths + 1)))
        try:
            await self._try(item, work)
        except (StateLostError, TemporaryFileError) as error:
            # The process ends, but a full disk is not the story's doing.
            if any(isinstance(one, TemporaryFileError) for one in (error, error.__cause__)):
                await persist(lambda: tries.put(key, b"%d" % deaths))
            raise
        await persist(lambda: tries.delete(key))
        return None

    async def _deaths(self, key: str) -> int:
        with suppress(KeyNotFoundError):
            return int((await self._process.collection.tries.get(key)).value or 0)
        return 0

    async def _try(self, item: bus_pb2.Item, work: Callable[[bus_pb2.Item], None]) -> None:
        process = self._process
        failures = 0
        while True:
            start = time.perf_counter()
            try:
                work(item)
            except (StateLostError, TemporaryFileError):
                raise
            except InvalidStoryError as error:
                return fail(item, process.name, "invalid", str(error))
            except OSError:
                log.exception("the machine failed, not the story", extra={"story": item.story.id})
                await asyncio.sleep(1)
            except Exception as error:
                log.exception("failed on a story", extra={"story": item.story.id})
                if (failures := failures + 1) == TRIES:
                    return fail(item, process.name, "crash", f"{type(error).__name__}: {error}")
            else:
                return process.metrics.story_duration.observe(time.perf_counter() - start)
