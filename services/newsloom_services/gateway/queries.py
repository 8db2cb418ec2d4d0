"""QueryService: stories, events and topics, their changes, and the output files."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

from newsloom.catalog.briefing import briefing
from newsloom.catalog.corrections import get_correction, list_corrections
from newsloom.catalog.files import Chunk, render
from newsloom.catalog.filters import Paging, parse_kind, parse_name
from newsloom.catalog.queries import Queries
from newsloom.catalog.records import Page
from newsloom.v1 import query_pb2, query_pb2_grpc
from newsloom.wire.catalog import read_filter, read_order, write_record
from newsloom_services.gateway import watching
from newsloom_services.gateway.read_model import Answer, ReadModel
from newsloom_services.runtime.admission import Budget
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.server import Context

# While an export is being written, empty parts of this file keep a proxy from ending the call.
_FIRST_FILE = "assignments.jsonl"


class QueryService(query_pb2_grpc.QueryServiceServicer):
    def __init__(self, process: Process, model: ReadModel) -> None:
        self._process = process
        self._model = model
        # One thread answers all queries. With one of each caller's there, they take turns at it.
        self._turns = Budget(total=1000, each=1)
        self._exporting = asyncio.Lock()

    async def read(self, ask: Callable[[Queries], Answer]) -> Answer:
        async with self._turns.share(1):
            return await self._model.read(ask)

    async def GetStory(
        self, request: query_pb2.GetStoryRequest, context: Context
    ) -> query_pb2.GetStoryResponse:
        story, as_of = await self._read(request, lambda queries: queries.story(request.id))
        return query_pb2.GetStoryResponse(story=write_record(story), as_of=as_of)

    async def ListDeletions(
        self, request: query_pb2.ListDeletionsRequest, context: Context
    ) -> query_pb2.ListDeletionsResponse:
        found, as_of = await self._read(request, lambda queries: queries.deletions(request.ids))
        deletions = [query_pb2.ListDeletionsResponse.Deletion(id=i, time=time) for i, time in found]
        return query_pb2.ListDeletionsResponse(deletions=deletions, as_of=as_of)

    async def GetEvent(
        self, request: query_pb2.GetEventRequest, context: Context
    ) -> query_pb2.GetEventResponse:
        event, as_of = await self._read(request, lambda queries: queries.event(request.id))
        return query_pb2.GetEventResponse(event=write_record(event), as_of=as_of)

    async def GetTopic(
        self, request: query_pb2.GetTopicRequest, context: Context
    ) -> query_pb2.GetTopicResponse:
        topic, as_of = await self._read(request, lambda queries: queries.topic(request.id))
        return query_pb2.GetTopicResponse(topic=write_record(topic), as_of=as_of)

    async def ListStories(
        self, request: query_pb2.ListStoriesRequest, context: Context
    ) -> query_pb2.ListStoriesResponse:
        ask = _selecting(Queries.stories, request)
        return query_pb2.ListStoriesResponse(**await self._page(request, "stories", ask))

    async def ListEvents(
        self, request: query_pb2.ListEventsRequest, context: Context
    ) -> query_pb2.ListEventsResponse:
        ask = _selecting(Queries.events, request)
        return query_pb2.ListEventsResponse(**await self._page(request, "events", ask))

    async def ListTopics(
        self, request: query_pb2.ListTopicsRequest, context: Context
    ) -> query_pb2.ListTopicsResponse:
        ask = _selecting(Queries.topics, request)
        return query_pb2.ListTopicsResponse(**await self._page(request, "topics", ask))

    async def ListEntities(
        self, request: query_pb2.ListEntitiesRequest, context: Context
    ) -> query_pb2.ListEntitiesResponse:
        ask = partial(_naming(Queries.entities, request), kind=parse_kind(request.kind))
        return query_pb2.ListEntitiesResponse(**await self._page(request, "entities", ask))

    async def ListSources(
        self, request: query_pb2.ListSourcesRequest, context: Context
    ) -> query_pb2.ListSourcesResponse:
        ask = _naming(Queries.sources, request)
        return query_pb2.ListSourcesResponse(**await self._page(request, "sources", ask))

    async def ListTrackedTopics(
        self, request: query_pb2.ListTrackedTopicsRequest, context: Context
    ) -> query_pb2.ListTrackedTopicsResponse:
        page = await self._page(request, "tracked_topics", Queries.tracked)
        return query_pb2.ListTrackedTopicsResponse(**page)

    async def ListCorrections(
        self, request: query_pb2.ListCorrectionsRequest, context: Context
    ) -> query_pb2.ListCorrectionsResponse:
        page = await self._page(
            request,
            "corrections",
            lambda queries, paging: list_corrections(queries.connection, paging),
        )
        return query_pb2.ListCorrectionsResponse(**page)

    async def GetCorrection(
        self, request: query_pb2.GetCorrectionRequest, context: Context
    ) -> query_pb2.GetCorrectionResponse:
        correction, as_of = await self._read(
            request, lambda queries: get_correction(queries.connection, request.number)
        )
        return query_pb2.GetCorrectionResponse(correction=write_record(correction), as_of=as_of)

    async def ListWatches(
        self, request: query_pb2.ListWatchesRequest, context: Context
    ) -> query_pb2.ListWatchesResponse:
        page = await self._page(request, "watches", Queries.watches)
        return query_pb2.ListWatchesResponse(**page)

    async def GetBriefing(
        self, request: query_pb2.GetBriefingRequest, context: Context
    ) -> query_pb2.GetBriefingResponse:
        ask = partial(briefing, wanted=read_filter(request.filter))
        told, as_of = await self._read(request, ask)
        return query_pb2.GetBriefingResponse(briefing=write_record(told), as_of=as_of)

    async def WatchChanges(
        self, request: query_pb2.WatchChangesRequest, context: Context
    ) -> AsyncIterator[query_pb2.WatchChangesResponse]:
        wanted = read_filter(request.filter)
        batches = watching.follow_changes(self._process, self.read, wanted, request.cursor)
        async for changes, cursor, caught_up in batches:
            yield query_pb2.WatchChangesResponse(
                changes=map(write_record, changes), cursor=str(cursor), caught_up=caught_up
            )

    async def Export(
        self, request: query_pb2.ExportRequest, context: Context
    ) -> AsyncIterator[query_pb2.ExportResponse]:
        await self._reach(request)
        files = partial(render, csv=request.csv, summaries=request.summaries)
        parts = self._model.export(files)
        first = asyncio.create_task(self._first_part(parts))
        try:
            while not (await asyncio.wait([first], timeout=watching.HEARTBEAT_SECONDS))[0]:
                yield query_pb2.ExportResponse(name=_FIRST_FILE)
        finally:
            first.cancel()
        name, content = first.result()
        yield query_pb2.ExportResponse(name=name, content=content)
        async for name, content in parts:
            yield query_pb2.ExportResponse(name=name, content=content)

    async def _first_part(self, parts: AsyncIterator[Chunk]) -> Chunk:
        """It comes when all the files are written, which one export does at a time."""
        async with self._exporting:
            return await anext(parts)

    async def _page(
        self, request: Any, field: str, ask: Callable[..., Page[Any]]
    ) -> dict[str, Any]:
        paging = Paging(request.page_size, request.page_token)
        page, as_of = await self._read(request, partial(ask, paging=paging))
        return {
            field: [write_record(item) for item in page.items],
            "next_page_token": page.next_page_token,
            "total_size": page.total,
            "as_of": as_of,
        }

    async def _read(self, request: Any, ask: Callable[[Queries], Answer]) -> tuple[Answer, int]:
        as_of = await self._reach(request)
        return await self.read(ask), as_of

    async def _reach(self, request: Any) -> int:
        # A replica that is still catching up would answer as if recent stories did not exist.
        await self._process.started.wait()
        await self._process.progress.reach(request.min_position)
        return self._process.progress.position


def _selecting(query: Callable[..., Page[Any]], request: Any) -> Callable[..., Page[Any]]:
    return partial(query, wanted=read_filter(request.filter), order=read_order(request.order))


def _naming(query: Callable[..., Page[Any]], request: Any) -> Callable[..., Page[Any]]:
    return partial(query, wanted=read_filter(request.filter), name=parse_name(request.name))
