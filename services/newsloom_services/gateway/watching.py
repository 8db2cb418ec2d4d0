"""Following the read model's changes, for a watcher over gRPC or HTTP."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from functools import partial

from newsloom.catalog.filters import Filter
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import Change
from newsloom.catalog.watching import cursor_after, parse_cursor, read_changes
from newsloom_services.runtime.process import Process

# Some changes, the cursor that follows them, and whether there are no more for now.
Changes = tuple[list[Change], int, bool]

# While stories pour in, a watcher that has caught up is served this often, and no more.
_WATCH_SECONDS = 0.05
# Proxies end a stream that is silent, nginx after 60 seconds, and HTTP/2's pings do not pass them.
HEARTBEAT_SECONDS = 15.0


async def follow_changes(
    process: Process,
    read: Callable[[Callable[[Queries], Changes]], Awaitable[Changes]],
    wanted: Filter,
    after: str,
) -> AsyncGenerator[Changes, None]:
    """For ever, from a cursor or else from now.

    The first answer comes at once, and another every `HEARTBEAT_SECONDS`, even if they are empty.
    """
    progress, clock = process.progress, asyncio.get_running_loop().time
    await process.started.wait()
    cursor = parse_cursor(after) if after else cursor_after(progress.sequence)
    due = clock()
    while True:
        sequence = progress.sequence
        changes, cursor, caught_up = await read(partial(read_changes, wanted=wanted, after=cursor))
        if changes or clock() >= due:
            yield changes, cursor, caught_up
            due = clock() + (HEARTBEAT_SECONDS if caught_up else 0)
        if caught_up:
            await asyncio.sleep(_WATCH_SECONDS)
        while caught_up and progress.sequence <= sequence:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await progress.pass_sequence(sequence)
                break
            yield [], cursor, True
            due = clock() + HEARTBEAT_SECONDS
