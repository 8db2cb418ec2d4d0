"""LinkingService: each call in short steps, between which other calls have their turn."""

import time
from collections.abc import Sequence

from newsloom.config import PRESETS
from newsloom.errors import InvalidConfigError, InvalidStoryError, NotFoundError
from newsloom.link import Link
from newsloom.store.stories import StoryStore
from newsloom.story import Story
from newsloom.v1 import linking_pb2, linking_pb2_grpc
from newsloom.wire.links import check_batch, read_ref, write_error, write_link
from newsloom.wire.stories import read_level
from newsloom_services.bus.batches import in_batches
from newsloom_services.linking.linkers import Linkers, NotInMemoryError
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.replica import Replica
from newsloom_services.runtime.server import Context

Links = list[Link]

_MAX_FOUND = 200
_RECENT_SECONDS = 5.0
_TURN_SECONDS = 0.002
# A step of a batch, and what its parts take of that, in bytes of text that take as long to analyse.
_STEP, _RAW_STORY, _EVIDENCE = 16 << 10, 2 << 10, 512


class LinkServicer(linking_pb2_grpc.LinkingServiceServicer):
    def __init__(self, process: Process, replica: Replica[StoryStore], log_index: LogIndex) -> None:
        self._process = process
        self._linkers = Linkers(process, replica, log_index)
        self.start = self._linkers.start
        self._last_call = -_RECENT_SECONDS

    @property
    def recently_called(self) -> bool:
        return time.monotonic() - self._last_call < _RECENT_SECONDS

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
        extra = _EVIDENCE * request.evidence
        for pairs in in_batches(request.pairs, lambda pair: _work(pair) + extra, _STEP):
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
        except (NotInMemoryError, NotFoundError, InvalidStoryError) as error:
            if not (request.errors_per_pair or isinstance(error, NotInMemoryError)):
                raise
            if len(pairs) == 1:
                write_error(error, response.links.add())
            else:
                await self._answer(pairs[: len(pairs) // 2], request, response)
                await self._answer(pairs[len(pairs) // 2 :], request, response)
        else:
            for link in links:
                write_link(link, response.links.add())
        await self._process.pause(_TURN_SECONDS)

    async def FindLinked(
        self, request: linking_pb2.FindLinkedRequest, context: Context | None = None
    ) -> linking_pb2.FindLinkedResponse:
        story, level = read_ref(request.story), read_level(request.level)
        limit = min(request.limit or 10, _MAX_FOUND)
        self._last_call = time.monotonic()
        found, as_of = await self._linkers.ask(
            lambda linker: linker.similar(story, level, limit), request.min_position
        )
        response = linking_pb2.FindLinkedResponse(as_of=as_of)
        for story_id, link in found:
            write_link(link, response.stories.add(id=story_id).link)
        return response

    async def _link(
        self,
        pairs: Sequence[tuple[str | Story, str | Story]],
        request: linking_pb2.LinkRequest | linking_pb2.BatchLinkRequest,
    ) -> tuple[Links, int]:
        level, preset = read_level(request.level), request.preset
        if preset and preset not in PRESETS:
            raise InvalidConfigError(f"no preset {preset!r}; choose from {', '.join(PRESETS)}")
        self._last_call = time.monotonic()
        return await self._linkers.ask(
            lambda linker: linker.link(pairs, level, evidence=request.evidence),
            request.min_position,
            preset,
            fetch=len(pairs) == 1,
        )


def _work(pair: linking_pb2.Pair) -> int:
    return 0 if pair.a.id and pair.b.id else pair.ByteSize() + _RAW_STORY
