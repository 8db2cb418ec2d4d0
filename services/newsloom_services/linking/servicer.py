"""LinkingService: the linker, fed with whatever a call needs that is not in memory."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from newsloom.analysed import Analysed
from newsloom.config import PRESETS
from newsloom.errors import InvalidConfigError, InvalidStoryError, NotFoundError
from newsloom.link import Link
from newsloom.model.links.linker import Linker
from newsloom.papers.methods import METHODS
from newsloom.store.stories import StoryStore
from newsloom.story import Story
from newsloom.v1 import linking_pb2, linking_pb2_grpc
from newsloom.wire.links import check_batch, read_ref, write_error, write_link
from newsloom.wire.stories import read_level
from newsloom_services.bus.batches import in_batches
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.raw_stories import RawStories
from newsloom_services.runtime.replica import Replica
from newsloom_services.runtime.server import Context

Result = TypeVar("Result")
Links = list[Link]

_MAX_FOUND = 200
_RECENT_SECONDS = 5.0


class _WouldBlockError(Exception):
    """The linker, which is synchronous, needs something that must be awaited."""


class LinkServicer(linking_pb2_grpc.LinkingServiceServicer):
    def __init__(self, process: Process, replica: Replica[StoryStore], log_index: LogIndex) -> None:
        self._process = process
        self._replica = replica
        self._log_index = log_index
        self._raw = RawStories(process.config)
        # Set while the linker runs in a thread, from which it can wait for this loop.
        self._loop: asyncio.AbstractEventLoop | None = None
        self._last_call = -_RECENT_SECONDS

    @property
    def recently_called(self) -> bool:
        return time.monotonic() - self._last_call < _RECENT_SECONDS

    def start(self) -> None:
        """The replica has been loaded."""
        config, events = self._process.config, self._replica.events
        self._linker = Linker(config, METHODS, events, self._analyse, self._fetch)

    async def Link(
        self, request: linking_pb2.LinkRequest, context: Context | None = None
    ) -> linking_pb2.LinkResponse:
        (link,), as_of = await self._link([(read_ref(request.a), read_ref(request.b))], request)
        response = linking_pb2.LinkResponse(as_of=as_of)
        write_link(link, response)
        return response

    async def BatchLink(
        self, request: linking_pb2.BatchLinkRequest, context: Context | None = None
    ) -> linking_pb2.BatchLinkResponse:
        check_batch(request)
        await self._process.progress.reach(request.min_position)
        response = linking_pb2.BatchLinkResponse(as_of=self._process.progress.position)
        # In slices, between which other calls and new stories have their turn.
        for pairs in in_batches(request.pairs, linking_pb2.Pair.ByteSize, 32 * 1024):
            await self._answer(pairs, request, response)
        return response

    async def _answer(
        self,
        pairs: Sequence[linking_pb2.Pair],
        request: linking_pb2.BatchLinkRequest,
        response: linking_pb2.BatchLinkResponse,
    ) -> None:
        try:
            links, _ = await self._link([(read_ref(p.a), read_ref(p.b)) for p in pairs], request)
        except (NotFoundError, InvalidStoryError) as error:
            if not request.errors_per_pair:
                raise
            if len(pairs) == 1:
                write_error(error, response.links.add())
            else:
                for pair in pairs:
                    await self._answer([pair], request, response)
        else:
            for link in links:
                write_link(link, response.links.add())
        await self._process.pause()

    async def FindLinked(
        self, request: linking_pb2.FindLinkedRequest, context: Context | None = None
    ) -> linking_pb2.FindLinkedResponse:
        story, level = read_ref(request.story), read_level(request.level)
        limit = min(request.limit or 10, _MAX_FOUND)
        async with self._replica.reading(request.min_position) as as_of:
            found = await self._ask(partial(self._linker.similar, story, level, limit))
        response = linking_pb2.FindLinkedResponse(as_of=as_of)
        for story_id, link in found:
            write_link(link, response.stories.add(id=story_id).link)
        return response

    async def _link(
        self,
        pairs: Sequence[tuple[str | Story, str | Story]],
        request: linking_pb2.LinkRequest | linking_pb2.BatchLinkRequest,
    ) -> tuple[Links, int]:
        level, preset = read_level(request.level), request.preset or None
        if preset and preset not in PRESETS:
            raise InvalidConfigError(f"no preset {preset!r}; choose from {', '.join(PRESETS)}")
        async with self._replica.reading(request.min_position) as as_of:
            link = partial(
                self._linker.link, pairs, level, evidence=request.evidence, preset=preset
            )
            return await (self._in_thread(link) if preset else self._ask(link)), as_of

    async def _ask(self, question: Callable[[], Result]) -> Result:
        """On the loop if all is in memory, since a thread takes longer than a link does."""
        self._last_call = time.monotonic()
        try:
            return question()
        except _WouldBlockError:
            return await self._in_thread(question)

    async def _in_thread(self, question: Callable[[], Result]) -> Result:
        self._loop = asyncio.get_running_loop()
        answer = self._loop.run_in_executor(None, question)
        try:
            return await asyncio.shield(answer)
        finally:
            # Though the caller has gone, the trackers must stay still until the thread is done.
            while not answer.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([answer])
            self._loop = None

    def _wait_for(self, job: Callable[[], Coroutine[None, None, Result]]) -> Result:
        if not self._loop:
            raise _WouldBlockError
        return asyncio.run_coroutine_threadsafe(job(), self._loop).result()

    def _analyse(self, story: Story) -> Analysed:
        return (self._raw.loaded or self._wait_for(self._raw.analyser))(story)

    def _fetch(self, story_id: str) -> Story | None:
        return self._wait_for(lambda: self._log_index.story(story_id))
