"""A typed client of a running system.

>>> with Client("127.0.0.1:7400") as client:                    # doctest: +SKIP
...     receipt = client.submit([Story(id="a", text="..."), Story(id="b", text="...")])
...     client.wait(receipt.position)
...     client.link("a", "b", "topic").linked
"""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc

from newsloom.catalog.corrections import Correction
from newsloom.client.queries import Listing, QueryCalls
from newsloom.decisions import Delete, Edit, Level
from newsloom.errors import NewsloomError
from newsloom.link import Link
from newsloom.story import Story
from newsloom.v1 import gateway_pb2, gateway_pb2_grpc, linking_pb2, linking_pb2_grpc, query_pb2
from newsloom.wire.catalog import read_record
from newsloom.wire.edits import write_edit
from newsloom.wire.links import read_link, read_result, write_ref
from newsloom.wire.status import QueueFullError, UnavailableError, error_of
from newsloom.wire.stories import write_level, write_story

Response = TypeVar("Response")
# The id of a stored story, or a raw story, which is compared without being stored.
StoryRef = str | Story

DEFAULT_SERVER = "127.0.0.1:7400"
# Even at the size limit of a story, this many fit in a request.
STORIES_A_CALL = 200
# A connection that has been silent for this long is pinged, and dropped after as long again.
_PING_SECONDS = 15.0


@dataclass(frozen=True, slots=True)
class Receipt:
    """Stories that are stored. Give `position` to `wait`, or to a call as `min_position`."""

    ids: list[str]
    position: int


class Client(QueryCalls):
    """Calls raise a `NewsloomError`: `NotFoundError`, `UnavailableError` and so on.

    `server`, `token` and `tls_ca` default to NEWSLOOM_SERVER, NEWSLOOM_TOKEN and NEWSLOOM_TLS_CA.
    Through an outage or a full queue, a call tries again for `patience` seconds.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        tls: bool = False,
        tls_ca: Path | str | None = None,
        patience: float = 30.0,
        timeout: float = 120.0,
    ) -> None:
        self.server = server or os.environ.get("NEWSLOOM_SERVER") or DEFAULT_SERVER
        self.patience = patience
        self.timeout = timeout
        # One that was read from a file ends in a newline, which gRPC cannot send.
        token = (os.environ.get("NEWSLOOM_TOKEN", "") if token is None else token).strip()
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.channel = _channel(self.server, tls, tls_ca or os.environ.get("NEWSLOOM_TLS_CA"))
        self._gateway = gateway_pb2_grpc.GatewayServiceStub(self.channel)
        self._linking = linking_pb2_grpc.LinkingServiceStub(self.channel)
        self._answered = False

    def close(self) -> None:
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, stories: Iterable[Story]) -> Receipt:
        """Store stories durably, in order. Submitting one again changes nothing."""
        ids: list[str] = []
        position = 0
        remaining = iter(stories)
        while batch := list(islice(remaining, STORIES_A_CALL)):
            request = gateway_pb2.SubmitRequest()
            for story in batch:
                write_story(story, request.stories.add())
            response = self.call(self._gateway.Submit, request)
            ids += response.ids
            position = response.position
        return Receipt(ids, position)

    def wait(self, position: int = 0, timeout: float | None = None) -> bool:
        """Until queries and links know every story up to a position, or all submitted so far.

        False if `timeout` seconds pass first.
        """
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while not (answer := self.poll(position, min(end - time.monotonic(), 5))).reached:
            position = answer.position
            if time.monotonic() >= end:
                return False
        return True

    def poll(self, position: int, seconds: float) -> gateway_pb2.WaitResponse:
        """Wait for at most some seconds, and tell how far the system has come."""
        request = gateway_pb2.WaitRequest(position=position, max_seconds=max(seconds, 0.01))
        return self.call(self._gateway.Wait, request)

    def edit(self, edit: Edit) -> int:
        """Make a change and return its position. Raises `NotFoundError` if it is refused."""
        return self._submit_edit(edit).position

    def correct(self, edit: Edit) -> Correction | None:
        """Merge, move, split or undo, and tell what was done. None if two were one already."""
        done = self._submit_edit(edit)
        if not done.correction:
            return None
        request = query_pb2.GetCorrectionRequest(number=done.correction, min_position=done.position)
        return read_record(self.call(self._queries.GetCorrection, request).correction, Correction)

    def corrections(self, *, min_position: int = 0) -> Listing[Correction]:
        """The latest first."""
        request = query_pb2.ListCorrectionsRequest(min_position=min_position)
        return self._listing(self._queries.ListCorrections, request, "corrections", Correction)

    def _submit_edit(self, edit: Edit) -> gateway_pb2.SubmitEditResponse:
        request = gateway_pb2.SubmitEditRequest(edit=write_edit(edit))
        # Not repeated: moving a story to a new event twice would make two.
        return self.call(self._gateway.SubmitEdit, request, repeat=False)

    def delete(self, story_id: str) -> int:
        return self.edit(Delete(story_id))

    def link(
        self,
        a: StoryRef,
        b: StoryRef,
        level: Level | str = Level.EVENT,
        *,
        evidence: bool = False,
        preset: str = "",
        min_position: int = 0,
    ) -> Link:
        request = linking_pb2.LinkRequest(
            level=write_level(level), evidence=evidence, preset=preset, min_position=min_position
        )
        write_ref(a, request.a)
        write_ref(b, request.b)
        return read_link(self.call(self._linking.Link, request))

    def link_many(
        self,
        pairs: Iterable[tuple[StoryRef, StoryRef]],
        level: Level | str = Level.EVENT,
        *,
        evidence: bool = False,
        preset: str = "",
        min_position: int = 0,
    ) -> list[Link]:
        """Decide all pairs or, if an id is unknown, none."""
        request = _batch(pairs, level, evidence, preset, min_position)
        return [read_link(link) for link in self.call(self._linking.BatchLink, request).links]

    def link_each(
        self,
        pairs: Iterable[tuple[StoryRef, StoryRef]],
        level: Level | str = Level.EVENT,
        *,
        evidence: bool = False,
        preset: str = "",
        min_position: int = 0,
    ) -> list[Link | NewsloomError]:
        """For each pair its link, or the error that `link` would raise for it."""
        request = _batch(pairs, level, evidence, preset, min_position)
        request.errors_per_pair = True
        return [read_result(link) for link in self.call(self._linking.BatchLink, request).links]

    def linked(
        self,
        story: StoryRef,
        level: Level | str = Level.EVENT,
        *,
        limit: int = 10,
        min_position: int = 0,
    ) -> list[tuple[str, Link]]:
        """The ids of the stories linked to one, the best first, with the evidence."""
        request = linking_pb2.FindLinkedRequest(
            level=write_level(level), limit=limit, min_position=min_position
        )
        write_ref(story, request.story)
        found = self.call(self._linking.FindLinked, request).stories
        return [(one.id, read_link(one.link)) for one in found]

    def status(self) -> gateway_pb2.StatusResponse:
        return self.call(self._gateway.Status, gateway_pb2.StatusRequest())

    def rejections(self) -> Iterator[gateway_pb2.Rejection]:
        """What could not be processed, the oldest first."""
        request = gateway_pb2.ListRejectionsRequest(page_size=500)
        while True:
            page = self.call(self._gateway.ListRejections, request)
            yield from page.rejections
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def resubmit(self, numbers: Sequence[int] = ()) -> Receipt:
        """Try rejected stories again: those with the given numbers, else all that were kept."""
        response = self.call(self._gateway.Resubmit, gateway_pb2.ResubmitRequest(numbers=numbers))
        return Receipt(list(response.ids), response.position)

    def call(
        self, method: Callable[..., Response], request: Any, *, repeat: bool = True
    ) -> Response:
        """Call a unary method of any stub on `channel`."""
        start = time.monotonic()
        while True:
            try:
                response = method(request, metadata=self.metadata, timeout=self.timeout)
            except grpc.RpcError as failure:
                error = self.explain(failure)
                # A server that has never answered is more likely absent than restarting.
                known = self._answered or isinstance(error, QueueFullError)
                in_time = time.monotonic() - start < min(self.patience, math.inf if known else 2)
                if not (repeat and in_time and isinstance(error, UnavailableError)):
                    raise error from None
                time.sleep(0.2)
            else:
                self._answered = True
                return response

    def explain(self, failure: grpc.RpcError) -> NewsloomError:
        code, details = failure.code(), failure.details() or ""
        if code is grpc.StatusCode.DEADLINE_EXCEEDED:
            return UnavailableError(f"{self.server} gave no answer in {self.timeout:g} seconds")
        # A proxy resets a stream whose server it has lost.
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED) or (
            code is grpc.StatusCode.INTERNAL and "RST_STREAM" in details
        ):
            if details.endswith("try again"):
                self._answered = True
                return UnavailableError(details)
            return UnavailableError(
                f"cannot reach {self.server}; is `newsloom up` running there? ({details})"
            )
        if code is grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in details:
            return NewsloomError("the request is over 64 MiB: send less at a time")
        return error_of(code, details)


def _batch(
    pairs: Iterable[tuple[StoryRef, StoryRef]],
    level: Level | str,
    evidence: bool,
    preset: str,
    min_position: int,
) -> linking_pb2.BatchLinkRequest:
    request = linking_pb2.BatchLinkRequest(
        level=write_level(level), evidence=evidence, preset=preset, min_position=min_position
    )
    for a, b in pairs:
        pair = request.pairs.add()
        write_ref(a, pair.a)
        write_ref(b, pair.b)
    return request


def _channel(server: str, tls: bool, authority: Path | str | None) -> grpc.Channel:
    ping_ms = round(1000 * _PING_SECONDS)
    options = [
        ("grpc.max_receive_message_length", -1),
        ("grpc.initial_reconnect_backoff_ms", 200),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.keepalive_time_ms", ping_ms),
        ("grpc.keepalive_timeout_ms", ping_ms),
        ("grpc.http2.ping_timeout_ms", ping_ms),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.enable_http_proxy", not server.startswith(("127.", "localhost", "[::1]"))),
    ]
    if not (tls or authority):
        return grpc.insecure_channel(server, options)
    try:
        roots = Path(authority).read_bytes() if authority else None
    except OSError as error:
        raise NewsloomError(f"{authority}: {error.strerror}") from None
    return grpc.secure_channel(server, grpc.ssl_channel_credentials(roots), options)
