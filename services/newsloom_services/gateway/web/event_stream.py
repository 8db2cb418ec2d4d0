"""The stream of changes as server-sent events."""

from collections.abc import AsyncIterator

import msgspec
from aiohttp import web

from newsloom_services.gateway.watching import Changes, follow_changes
from newsloom_services.gateway.web.site import Site, filter_of


async def changes(site: Site, request: web.Request) -> web.Response:
    # A browser that reconnects repeats the address, and sends its latest cursor as this header.
    cursor = request.headers.get("Last-Event-ID") or request.query.get("cursor", "")
    batches = follow_changes(site.process, site.read, filter_of(request), cursor)
    # Before the status is sent, so that a faulty cursor or search is refused.
    first = await anext(batches)
    return web.Response(
        body=_stream(first, batches),
        content_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},
    )


async def _stream(first: Changes, later: AsyncIterator[Changes]) -> AsyncIterator[bytes]:
    yield _events(first)
    async for batch in later:
        yield _events(batch)


def _events(batch: Changes) -> bytes:
    """The last has only an id: it is not delivered, but moves the cursor past what was filtered."""
    changes, cursor, _ = batch
    events = (
        b"id: %b\ndata: %b\n\n" % (change.cursor.encode(), msgspec.json.encode(change))
        for change in changes
    )
    return b"".join(events) + b"id: %d\n\n" % cursor
