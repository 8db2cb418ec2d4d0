"""No caller can fill a process's memory, or keep the others waiting."""

import asyncio
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import combinations, islice
from queue import Queue
from unittest.mock import Mock

import grpc
import nats
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.client import Client
from newsloom.v1 import gateway_pb2, linking_pb2
from newsloom.v1.query_pb2 import ListStoriesRequest
from newsloom.wire.status import QueueFullError
from newsloom_services.runtime import server
from newsloom_services.runtime.admission import CALLER, Budget, parse
from newsloom_services.runtime.process import Progress
from newsloom_services.settings import Settings
from tests.support.news import SAMPLE
from tests.support.stack import Ports

SUBMIT = "/newsloom.v1.GatewayService/Submit"
BATCH = "/newsloom.v1.LinkingService/BatchLink"
LINK = "/newsloom.v1.LinkingService/Link"
STORIES = "/newsloom.v1.QueryService/ListStories"
HEALTH = "/grpc.health.v1.Health/Check"
EMPTY_ITEM = b"\n\0"


def own_connection(server):
    return grpc.insecure_channel(server, [("grpc.use_local_subchannel_pool", 1)])


def refusal(server, method, payload):
    with own_connection(server) as channel, pytest.raises(grpc.RpcError) as raised:
        channel.unary_unary(method)(payload, timeout=120)
    assert raised.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    return raised.value.details()


def submission(*stories):
    return gateway_pb2.SubmitRequest(stories=stories).SerializeToString()


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 4), st.booleans()), max_size=20))
def test_a_budget_is_never_overdrawn_and_comes_back_whole(calls):
    budget, held, served = Budget(total=6, each=4), Counter(), []

    async def call(number, caller, amount):
        CALLER.set(caller)
        async with budget.share(amount):
            held[caller] += amount
            try:
                assert held.total() <= 6
                assert held[caller] <= 4
                await asyncio.sleep(0)
            finally:
                held[caller] -= amount
        served.append(number)

    async def main():
        tasks = [asyncio.create_task(call(n, *one[:2])) for n, one in enumerate(calls)]
        for task, (_, _, gives_up) in zip(tasks, calls, strict=True):
            await asyncio.sleep(0)
            if gives_up:
                task.cancel()
        async with asyncio.timeout(60):
            await asyncio.gather(*tasks, return_exceptions=True)
            async with budget.share(4):
                await asyncio.create_task(call(-1, "a", 2))

    asyncio.run(main())
    assert set(served) >= {number for number, one in enumerate(calls) if not one[2]}


def test_callers_take_turns_and_one_with_too_many_calls_is_refused():
    budget, order = Budget(total=1, each=1, waiting=4), []

    async def call(caller):
        CALLER.set(caller)
        async with budget.share(1):
            order.append(caller)
            await asyncio.sleep(0)

    async def main():
        return await asyncio.gather(*map(call, "aaaaaabb"), return_exceptions=True)

    outcomes = asyncio.run(main())
    assert "".join(order) == "aababaa"
    assert [isinstance(one, QueueFullError) for one in outcomes].index(True) == 5


def test_counting_the_fields_of_a_large_request_changes_nothing_in_it():
    story = {"title": "Ferry", "keywords": ["海"] * 200, "published": {"seconds": -1}}
    unknown = b"\x79" + bytes(8) + b"\x7d" + bytes(4)
    payload = unknown + submission(*[story] * 300)
    kind = gateway_pb2.SubmitRequest
    assert asyncio.run(parse(payload, kind)) == kind.FromString(payload)


@pytest.mark.parametrize(
    ("method", "payload", "cause"),
    [
        (SUBMIT, lambda: EMPTY_ITEM * 1_000_000, "may have 100,000 stories"),
        (BATCH, lambda: EMPTY_ITEM * 1_000_000, "may have 100,000 pairs"),
        (SUBMIT, lambda: submission({"keywords": [""] * 200_000}), "may have 100,000 keywords"),
        (SUBMIT, lambda: submission({"topics": [""] * 50_000}) * 50, "2,000,000 fields"),
        (SUBMIT, lambda: submission({"metadata_json": "[" * 3_000_000}), "too large"),
        (SUBMIT, lambda: submission({"text": "a" * 300_000})[:-1], "not a SubmitRequest"),
        (SUBMIT, lambda: b"\xff" * 300_000, "not a SubmitRequest"),
        (LINK, lambda: bytes(3 << 20), "too large"),
        (STORIES, ListStoriesRequest(filter={"events": [1] * 5000}).SerializeToString, "1,000"),
    ],
)
def test_a_request_past_a_limit_is_refused_whole(system, method, payload, cause):
    assert cause in refusal(system.server, method, payload())


def test_large_submissions_are_not_all_in_memory_at_once(system):
    gateway = psutil.Process(system.processes("gateway")[0].pid)
    payload, count = submission({"text": "a" * 60_000_000}), 12
    before = peak = gateway.memory_info().rss
    with ThreadPoolExecutor(count) as pool:
        calls = [pool.submit(refusal, system.server, SUBMIT, payload) for _ in range(count)]
        while wait(calls, 0.005).not_done:
            peak = max(peak, gateway.memory_info().rss)
    assert all("too large" in call.result() for call in calls)
    # Two are read at a time, in up to four copies each. Read all at once, they take over twelve.
    assert peak - before < 8.5 * len(payload)


def test_a_client_that_stalls_in_its_submissions_holds_up_only_itself(system):
    released = threading.Event()
    with own_connection(system.server) as channel:
        send = channel.stream_unary(SUBMIT).future
        stalled = [send(iter(released.wait, True)) for _ in range(20)]
        channel.unary_unary(HEALTH)(b"")
        try:
            with Client(system.server, patience=0, timeout=30) as client:
                assert client.submit(SAMPLE[:1]).ids == [SAMPLE[0].id]
                assert client.link("en-01", "zh-02").linked
            assert not any(call.done() for call in stalled)
        finally:
            released.set()
        assert {call.exception().details() for call in stalled} == {"the call has no request"}


class Linking:
    """Answers a link once the position that it asks for is reached, which none ever is."""

    def __init__(self):
        self.progress = Progress()

    async def _answer(self, request, context):
        await self.progress.reach(request.min_position)
        return linking_pb2.LinkResponse()

    Link = BatchLink = _answer


def with_server(scenario):
    """Runs it in a thread, with a function that opens another connection to a bare server."""
    ports = Ports()

    async def main():
        settings, linking = Settings(port=ports.first), Linking()
        bare = server.Server(settings, Mock(), linking.progress.reach)
        bare.expose(linking_pb2.DESCRIPTOR.services_by_name["LinkingService"], linking)
        await bare.start()
        with ExitStack() as channels:
            where = f"127.0.0.1:{settings.port}"
            try:
                await asyncio.to_thread(
                    scenario, lambda: channels.enter_context(own_connection(where))
                )
            finally:
                await bare.stop(0)

    try:
        asyncio.run(main())
    finally:
        ports.release()


def assert_small_calls_are_answered(channel):
    assert channel.unary_unary(LINK)(b"", timeout=30) == b""
    assert channel.unary_unary(HEALTH)(b"", timeout=30)


def unreachable(size):
    request = linking_pb2.LinkRequest(a={"id": "a" * size}, min_position=1)
    return request.SerializeToString()


def test_small_calls_do_not_wait_behind_stalled_ones_of_many_connections(monkeypatch):
    monkeypatch.setattr(server, "_OTHER_SENDING_SECONDS", 600)
    released = threading.Event()

    def scenario(connect):
        try:
            stalled = []
            for channel in (connect() for _ in range(6)):
                for method in (LINK, HEALTH, BATCH) * 2:
                    stalled.append(channel.stream_unary(method).future(iter(released.wait, True)))
                assert_small_calls_are_answered(channel)
            assert_small_calls_are_answered(connect())
            assert not any(call.done() for call in stalled)
        finally:
            released.set()

    with_server(scenario)


def test_nor_behind_long_ones_that_wait_for_a_position(monkeypatch):
    monkeypatch.setattr(server, "_WAITING_SECONDS", 600)

    def scenario(connect):
        channels, payload, ended = [connect() for _ in range(4)], unreachable(2_000_000), Queue()
        calls = [channel.unary_unary(LINK).future(payload) for channel in channels * 30]
        for call in calls:
            call.add_done_callback(ended.put)
        assert ended.get(timeout=60).code() is grpc.StatusCode.RESOURCE_EXHAUSTED
        for channel in (*channels, connect()):
            assert_small_calls_are_answered(channel)
        assert sum(not call.done() for call in calls) > 100

    with_server(scenario)


def test_neither_a_stalled_call_nor_a_long_one_that_waits_lasts(monkeypatch):
    monkeypatch.setattr(server, "_WAITING_SECONDS", 0.1)
    released = threading.Event()
    batch = linking_pb2.BatchLinkRequest(pairs=[{}] * 1000, min_position=1).SerializeToString()

    def scenario(connect):
        channel = connect()
        short = channel.unary_unary(LINK).future(unreachable(10))
        for method, payload in ((LINK, unreachable(100_000)), (BATCH, batch)):
            error = channel.unary_unary(method).future(payload).exception(30)
            assert error.code() is grpc.StatusCode.UNAVAILABLE
            assert "position 1 was not reached" in error.details()
        monkeypatch.setattr(server, "_OTHER_SENDING_SECONDS", 0.1)
        try:
            stalled = channel.stream_unary(LINK).future(iter(released.wait, True))
            assert "seconds to arrive" in stalled.exception(30).details()
        finally:
            released.set()
        assert not short.done()

    with_server(scenario)


def test_links_are_answered_in_the_midst_of_a_batch_with_a_preset(system):
    pairs = list(islice(combinations([story.id for story in SAMPLE], 2), 200))
    with Client(system.processes("linking")[0].grpc) as client, ThreadPoolExecutor(2) as pool:
        client.link(*pairs[0], preset="zhao2009")
        batches = [pool.submit(client.link_many, pairs, preset="zhao2009") for _ in range(2)]
        answered = 0
        while not any(batch.done() for batch in batches):
            answered += client.link("en-01", "zh-02").linked
        assert batches[0].result() == batches[1].result()
    assert answered > 10


def test_a_slow_call_that_the_gateway_sends_again_is_answered_once(system):
    request = linking_pb2.LinkRequest(
        a={"id": "en-01"}, b={"id": "zh-02"}, min_position=system.client.poll(0, 0).position + 1
    )

    async def main():
        async with await nats.connect(system.nats) as bus:
            answers = await bus.subscribe("answers.*")
            for call in ("slow", "slow", "last"):
                await bus.publish(
                    "newsloom.default.call.Link",
                    request.SerializeToString(),
                    f"answers.{call}",
                    {"Newsloom-Call": call},
                )
            await bus.flush()
            system.feed(SAMPLE[:1])
            return [(await answers.next_msg(60)).subject for _ in range(2)]

    assert asyncio.run(main()) == ["answers.slow", "answers.last"]
