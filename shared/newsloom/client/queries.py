"""The client's calls that read stories, events and topics, and correct them."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypedDict, TypeVar, Unpack

import grpc

from newsloom.catalog.filters import (
    MAX_ID,
    Filter,
    InvalidQueryError,
    Order,
    parse_filter,
    parse_level,
    parse_order,
    stopping,
    tracking,
    watching,
)
from newsloom.catalog.records import (
    Briefing,
    Change,
    EntityResult,
    EventResult,
    Page,
    Record,
    SavedWatch,
    SourceResult,
    StoryResult,
    TopicResult,
    TrackedTopic,
)
from newsloom.decisions import Edit, Level, Merge, Move, Mute, Track
from newsloom.errors import NewsloomError, NotFoundError
from newsloom.story import Story
from newsloom.v1 import query_pb2, query_pb2_grpc
from newsloom.wire.catalog import read_record, write_filter, write_order
from newsloom.wire.status import UnavailableError

Item = TypeVar("Item", bound=Record)
Response = TypeVar("Response")
# Even of the longest, so many fit in a request.
_IDS_A_CALL = 400


class Filters(TypedDict, total=False):
    """A story passes a filter by any of its values. Times may be ISO 8601 or such as "24h"."""

    query: str | Iterable[str]
    since: datetime | str | None
    until: datetime | str | None
    lang: str | Iterable[str]
    type: str | Iterable[str]
    entity: str | Iterable[str]
    source: str | Iterable[str]
    tracked: str | Iterable[str]
    event: int | Iterable[int]
    topic: int | Iterable[int]
    routine: bool | None
    muted: bool | None
    watch: str | Iterable[str]


class Listing(Generic[Item]):
    """Iterate over it for every item, or take a page at a time."""

    def __init__(self, fetch: Callable[[int, str], Page[Item]]) -> None:
        self._fetch = fetch

    def page(self, size: int = 20, token: str = "") -> Page[Item]:
        if not 0 <= size <= MAX_ID:
            raise InvalidQueryError("a page's size is a positive number")
        return self._fetch(size, token)

    def __iter__(self) -> Iterator[Item]:
        page = self.page()
        yield from page.items
        while page.next_page_token:
            page = self.page(200, page.next_page_token)
            yield from page.items


class QueryCalls(ABC):
    """A part of `newsloom.client.Client`, which supplies the connection."""

    channel: grpc.Channel
    metadata: tuple[tuple[str, str], ...]
    patience: float
    timeout: float

    @abstractmethod
    def call(self, method: Callable[..., Response], request: Any) -> Response: ...

    @abstractmethod
    def explain(self, failure: grpc.RpcError) -> NewsloomError: ...

    @abstractmethod
    def edit(self, edit: Edit) -> int: ...

    @abstractmethod
    def submit(self, stories: Iterable[Story]) -> object: ...

    @cached_property
    def _queries(self) -> query_pb2_grpc.QueryServiceStub:
        return query_pb2_grpc.QueryServiceStub(self.channel)

    def story(self, story_id: str, *, min_position: int = 0) -> StoryResult:
        request = query_pb2.GetStoryRequest(id=story_id, min_position=min_position)
        return read_record(self.call(self._queries.GetStory, request).story, StoryResult)

    def deletions(self, ids: list[str]) -> list[tuple[str, float | None]]:
        """The id and the time of each deleted story that had one of these ids."""
        deletions: list[query_pb2.ListDeletionsResponse.Deletion] = []
        for start in range(0, len(ids), _IDS_A_CALL):
            request = query_pb2.ListDeletionsRequest(ids=ids[start : start + _IDS_A_CALL])
            deletions += self.call(self._queries.ListDeletions, request).deletions
        return [(one.id, one.time if one.HasField("time") else None) for one in deletions]

    def event(self, event: int, *, min_position: int = 0) -> EventResult:
        """An event, or the one that it was merged into."""
        request = query_pb2.GetEventRequest(id=_id(event), min_position=min_position)
        return read_record(self.call(self._queries.GetEvent, request).event, EventResult)

    def topic(self, topic: int, *, min_position: int = 0) -> TopicResult:
        """A topic, or the one that it was merged into."""
        request = query_pb2.GetTopicRequest(id=_id(topic), min_position=min_position)
        return read_record(self.call(self._queries.GetTopic, request).topic, TopicResult)

    def stories(
        self, *, order: Order | str = Order.TOP, min_position: int = 0, **filters: Unpack[Filters]
    ) -> Listing[StoryResult]:
        request = query_pb2.ListStoriesRequest(**_selection(filters, order, min_position))
        return self._listing(self._queries.ListStories, request, "stories", StoryResult)

    def events(
        self, *, order: Order | str = Order.TOP, min_position: int = 0, **filters: Unpack[Filters]
    ) -> Listing[EventResult]:
        request = query_pb2.ListEventsRequest(**_selection(filters, order, min_position))
        return self._listing(self._queries.ListEvents, request, "events", EventResult)

    def topics(
        self, *, order: Order | str = Order.TOP, min_position: int = 0, **filters: Unpack[Filters]
    ) -> Listing[TopicResult]:
        request = query_pb2.ListTopicsRequest(**_selection(filters, order, min_position))
        return self._listing(self._queries.ListTopics, request, "topics", TopicResult)

    def entities(
        self, name: str = "", *, kind: str = "", min_position: int = 0, **filters: Unpack[Filters]
    ) -> Listing[EntityResult]:
        """The people, places and organisations of the stories that pass, the commonest first."""
        request = query_pb2.ListEntitiesRequest(
            filter=_filter(filters), name=name, kind=kind, min_position=min_position
        )
        return self._listing(self._queries.ListEntities, request, "entities", EntityResult)

    def sources(
        self, name: str = "", *, min_position: int = 0, **filters: Unpack[Filters]
    ) -> Listing[SourceResult]:
        """The outlets of the stories that pass, the commonest first."""
        request = query_pb2.ListSourcesRequest(
            filter=_filter(filters), name=name, min_position=min_position
        )
        return self._listing(self._queries.ListSources, request, "sources", SourceResult)

    def tracked(self, *, min_position: int = 0) -> Listing[TrackedTopic]:
        request = query_pb2.ListTrackedTopicsRequest(min_position=min_position)
        method = self._queries.ListTrackedTopics
        return self._listing(method, request, "tracked_topics", TrackedTopic)

    def briefing(self, *, min_position: int = 0, **filters: Unpack[Filters]) -> Briefing:
        """What is new in a period; with no `since`, in the 24 hours up to the latest story."""
        request = query_pb2.GetBriefingRequest(filter=_filter(filters), min_position=min_position)
        return read_record(self.call(self._queries.GetBriefing, request).briefing, Briefing)

    def watches(self, *, min_position: int = 0) -> Listing[SavedWatch]:
        request = query_pb2.ListWatchesRequest(min_position=min_position)
        return self._listing(self._queries.ListWatches, request, "watches", SavedWatch)

    def save_watch(self, name: str, **filters: Unpack[Filters]) -> int:
        """Save filters under a name, in place of any that it has. Their matches so far are read."""
        return self.edit(watching(name, _parsed(filters)))

    def stop_watch(self, name: str) -> int:
        saved = {watch.name: watch.filter for watch in self.watches()}
        return self.edit(stopping(name.strip(), saved.get(name.strip(), "")))

    def mute(self, topic: int, *, muted: bool = True) -> int:
        """Keep a topic out of briefings and at the end of rankings, or end that."""
        return self.edit(Mute(self.topic(topic).id, muted))

    def track(self, name: str, examples: Iterable[str | Story]) -> int:
        """Follow the topic of these: ids of stored stories, or stories to submit."""
        examples = [examples] if isinstance(examples, str) else list(examples)
        edit = tracking(name, [one if isinstance(one, str) else one.id for one in examples])
        self.submit(one for one in examples if isinstance(one, Story))
        return self.edit(edit)

    def untrack(self, name: str) -> int:
        return self.edit(Track(name.strip(), ()))

    def merge(self, level: Level | str, a: int, b: int) -> int:
        """Make two events or topics one. The earlier id survives, and both keep resolving."""
        return self.edit(Merge(parse_level(level), _id(a), _id(b)))

    def move(self, story_id: str, event: int | None = None) -> int:
        """Put a story in another event, or in a new one of its own."""
        return self.edit(Move(story_id, 0 if event is None else _id(event)))

    def watch(
        self, cursor: str = "", *, follow: bool = True, **filters: Unpack[Filters]
    ) -> Iterator[Change]:
        """The changes after a cursor: "0" is the beginning, and the default is this moment.

        It resumes by itself after an outage. Without `follow`, it ends once it has caught up.
        """
        request = query_pb2.WatchChangesRequest(filter=_filter(filters), cursor=cursor)
        responses = self._responses(request)
        # The first response fixes the moment, and raises any fault in the filter here.
        first = next(responses)

        def changes(response: query_pb2.WatchChangesResponse) -> Iterator[Change]:
            while True:
                yield from (read_record(change, Change) for change in response.changes)
                if response.caught_up and not follow:
                    return
                response = next(responses)

        return changes(first)

    def cursor(self) -> str:
        """The cursor of this moment, to give to `watch` later."""
        return next(self._responses(query_pb2.WatchChangesRequest())).cursor

    def export(
        self,
        folder: Path | str,
        *,
        csv: bool = False,
        summaries: bool = False,
        min_position: int = 0,
    ) -> None:
        """Write the files that `newsloom run` writes."""
        from newsloom.catalog.files import write_chunks

        request = query_pb2.ExportRequest(csv=csv, summaries=summaries, min_position=min_position)
        parts = self._queries.Export(request, metadata=self.metadata)
        try:
            write_chunks(((part.name, part.content) for part in parts), Path(folder))
        except grpc.RpcError as failure:
            raise self.explain(failure) from None
        finally:
            parts.cancel()

    def _responses(
        self, request: query_pb2.WatchChangesRequest
    ) -> Iterator[query_pb2.WatchChangesResponse]:
        deadline = None
        while True:
            # A proxy answers pings for a server that hangs, so no stream is trusted for ever.
            stream = self._queries.WatchChanges(
                request, metadata=self.metadata, timeout=self.timeout
            )
            answered = False
            try:
                for response in stream:
                    request.cursor = response.cursor
                    yield response
                    answered, deadline = True, None
            except grpc.RpcError as failure:
                if answered and failure.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
                    continue
                error = self.explain(failure)
                deadline = deadline or time.monotonic() + self.patience
                passing = request.cursor not in ("", "0") and isinstance(error, UnavailableError)
                if not passing or time.monotonic() > deadline:
                    raise error from None
            finally:
                stream.cancel()
            time.sleep(0.2)

    def _listing(
        self, method: Callable[..., Any], request: Any, field: str, kind: type[Item]
    ) -> Listing[Item]:
        def fetch(size: int, token: str) -> Page[Item]:
            request.page_size, request.page_token = size, token
            response = self.call(method, request)
            items = [read_record(message, kind) for message in getattr(response, field)]
            return Page(items, response.total_size, response.next_page_token)

        return Listing(fetch)


def _selection(filters: Filters, order: Order | str, min_position: int) -> dict[str, Any]:
    return {
        "filter": _filter(filters),
        "order": write_order(parse_order(order)),
        "min_position": min_position,
    }


def _filter(filters: Filters) -> query_pb2.Filter:
    return write_filter(_parsed(filters))


def _parsed(filters: Filters) -> Filter:
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"there is no filter {min(unknown)!r}")
    return parse_filter(filters, datetime.now(UTC))


def _id(group: int) -> int:
    if not 0 < group <= MAX_ID:
        raise NotFoundError(f"there is no event or topic {group}")
    return group
