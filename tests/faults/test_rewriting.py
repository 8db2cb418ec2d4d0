"""The logs' messages stay readable while they are rewritten, moved and archived."""

import asyncio
import json
import random
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from newsloom.v1 import bus_pb2
from newsloom_services.bus.archive import Archived
from newsloom_services.bus.collection import open_collection
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.follower import DamagedLogError, DecisionLogs
from newsloom_services.bus.topology import EVENTS, REDACTED, TOPICS
from newsloom_services.linking.rewriter import Rewriter
from newsloom_services.settings import Settings
from tests.support.disk import files_with
from tests.support.nats import NatsServer
from tests.support.stack import Ports


@pytest.fixture
def server(tmp_path):
    ports = Ports()
    with NatsServer(tmp_path / "nats", ports.first) as server:
        yield server
    ports.release()


@asynccontextmanager
async def connected(server):
    bus = Bus(Settings(nats=server.url))
    await bus.connect()
    try:
        yield bus, Rewriter(SimpleNamespace(bus=bus, collection=await open_collection(bus)))
    finally:
        await bus.close()


def message(text):
    return bus_pb2.EventBatch(records=[{"story_id": text}])


def becomes(text):
    return lambda batch: batch.CopyFrom(message(text))


@pytest.mark.parametrize("stream", [EVENTS, REDACTED], ids=lambda stream: stream.name)
def test_an_erasure_that_the_servers_death_cut_short_is_finished(server, tmp_path, stream):
    # Several blocks of them.
    texts = [f"{number} {'x' * 600_000}" for number in range(40)]
    texts[20] = "Zebulon"

    async def die_half_way():
        async with connected(server) as (bus, rewriter):
            if not bus.may_purge:
                pytest.skip("this server overwrites a message before it marks it as removed")
            for number, text in enumerate(texts, 1):
                original = message(text if stream is EVENTS else "")
                await bus.publish(EVENTS, original.SerializeToString())
                if stream is REDACTED:
                    await rewriter.rewrite(number, becomes(text))

            async def only_mark(stream, sequence):
                request = json.dumps({"seq": sequence, "no_erase": True}).encode()
                name = bus.topology.name(stream)
                await bus.client.request(f"$JS.API.STREAM.MSG.DELETE.{name}", request, timeout=60)
                server.kill()
                raise TimeoutError

            bus.erase = only_mark
            with pytest.raises(TimeoutError):
                await rewriter.rewrite(21, becomes("(deleted)"))

    async def resume():
        async with connected(server) as (bus, rewriter):
            await bus.persist(rewriter.resume)
            log = DecisionLogs(bus).events
            return [(await log.batch(number)).records[0].story_id for number in range(1, 41)]

    asyncio.run(die_half_way())
    server.start()
    assert files_with(tmp_path, b"Zebulon")
    assert asyncio.run(resume()) == [*texts[:20], "(deleted)", *texts[21:]]
    assert not files_with(tmp_path, b"Zebulon")


def test_archived_messages_are_found_in_any_order(server):
    def both(number):
        return Archived(b"event %d" % number, b"topic %d" % number)

    async def check():
        async with connected(server) as (bus, _):
            for number in range(1, 41):
                await bus.publish(EVENTS, both(number).events)
                await bus.publish(TOPICS, both(number).topics)
            archive = DecisionLogs(bus).archive
            for count in (1, 5, 2, 1, 9, 3, 7):
                await archive.add([both(archive.last + 1 + more) for more in range(count)])
            for stream in (EVENTS, TOPICS):
                await bus.drop(stream, archive.last)
                assert (await bus.state(stream)).messages == 12

            logs = DecisionLogs(bus)
            for number in random.Random(1).sample(range(1, 41), 40):
                assert (await logs.events.get(number), await logs.topics.get(number)) == both(
                    number
                )
            with pytest.raises(DamagedLogError):
                await logs.events.get(41)

    asyncio.run(check())
