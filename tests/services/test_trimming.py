"""What has been decided on leaves the streams before clustering, and after a deletion the disk."""

import asyncio
import json

import psutil
import pytest

from tests.support.nats import consume, on_nats, publish, stream_state
from tests.support.stack import PATIENCE, wait_until

pytestmark = pytest.mark.oldest

SUBJECT = "newsloom.default.stories.submitted"
BEFORE_CLUSTERING = ("SUBMITTED", "SEGMENTED", "TRANSLATED", "VECTORIZED")


def held(system):
    names = (f"NEWSLOOM_default_{name}" for name in BEFORE_CLUSTERING)
    return sum(stream_state(system.nats, name).messages for name in names)


def streams_with(system, word, names=BEFORE_CLUSTERING):
    folders = (next(system.data.rglob(f"NEWSLOOM_default_{name}")) for name in names)
    try:
        blocks = (block for folder in folders for block in folder.rglob("*.blk"))
        return [block for block in blocks if word in block.read_bytes()]
    except FileNotFoundError:
        return streams_with(system, word, names)


def test_single_stories_are_trimmed_without_wearing_out_the_disk(system):
    payloads = [json.dumps({"text": "Soon trimmed.", "note": "x" * 1000}).encode()] * 1000
    counters = psutil.Process(system.nats_pid()).io_counters

    async def burst(jetstream):
        await asyncio.gather(*(jetstream.publish(SUBJECT, payload) for payload in payloads))

    def written():
        before = counters().write_bytes
        on_nats(system.nats, burst)
        assert system.client.wait(timeout=PATIENCE)
        wait_until(lambda: held(system) <= 1)
        return counters().write_bytes - before

    if not (first := written()):
        pytest.skip("this file system does not count the bytes that a process writes")
    # A snapshot or an earlier test's deletion may fall into one of the tries.
    most = 60 * sum(map(len, payloads))
    assert first < most or any(0 < written() < most for _ in range(2))


def test_a_deleted_story_leaves_the_files_of_a_quiet_queue(system):
    system.client.wait(publish(system.nats, b'{"id": "quiet", "text": "Quillfeather resigns."}'))
    assert streams_with(system, b"Quillfeather", ["EVENTS"])
    system.client.delete("quiet")
    wait_until(lambda: not streams_with(system, b"Quillfeather"))


def test_and_those_of_a_queue_that_is_never_empty(system):
    async def trickle(jetstream):
        # Far less than would make the server rewrite a file of its own accord.
        for _ in range(15_000):
            await jetstream.publish(SUBJECT, b'{"text": "Tick."}')
            await asyncio.sleep(0.005)

    async def delete_meanwhile(jetstream):
        flow = asyncio.create_task(trickle(jetstream))
        await jetstream.publish(SUBJECT, b'{"id": "rushed", "text": "Thistlewood resigns."}')
        await asyncio.to_thread(system.client.delete, "rushed")
        await asyncio.to_thread(wait_until, lambda: not streams_with(system, b"Thistlewood"))
        assert flow.cancel()

    on_nats(system.nats, delete_meanwhile)
    assert system.client.wait(timeout=PATIENCE)
    messages = consume(system.nats, "newsloom.default.topics.updated")
    updates = [update for message in messages for update in message["updates"]]
    start = next(index for index, update in enumerate(updates) if update.get("id") == "rushed")
    assert all(one.get("id") and one["outcome"] != "rejected" for one in updates[start:])
