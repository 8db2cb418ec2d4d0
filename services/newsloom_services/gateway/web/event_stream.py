"""The stream of changes as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator

import msgspec
from aiohttp import web

from newsloom_services.gateway.watching import Changes, follow_changes
from newsloom_services.gateway.web.site import Site, filter_of

# Proxies close a silent connection, and only a write shows that the reader has gone.
_KEEPALIVE_SECONDS = 15


async def changes(site: Site, request: web.Request) -> web.Response:
    # A browser that reconnects repeats the address, and sends its latest cursor as this header.
    cursor = request.headers.get("Last-Event-ID") or request.query.get("cursor", "")
    batches = follow_changes(site.process, site.read, filter_of(request), cursor)
    # Before the status is sent, so that a faulty cursor or search is refused.
    first = await anext(batches)
    return web.Response(
        body=event_stream(first, batches),
        content_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )


async def event_stream(
    first: Changes, later: AsyncGenerator[Changes, None]
) -> AsyncIterator[bytes]:
    yield _events(first)
    while True:
        batch = asyncio.ensure_future(anext(later))
        try:
            while not (await asyncio.wait([batch], timeout=_KEEPALIVE_SECONDS))[0]:
                yield b":\n\n"
        finally:
            batch.cancel()
        yield _events(batch.result())


def _events(batch: Changes) -> bytes:
    """The last has only an id: it is not delivered, but moves the cursor past what was filtered."""
    changes, cursor, _ = batch
    events = (
        b"id: %b\ndata: %b\n\n" % (change.cursor.encode(), msgspec.json.encode(change))
        for change in changes
    )
    return b"".join(events) + b"id: %d\n\n" % cursor
