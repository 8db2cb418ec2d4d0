"""Once "erased" is logged, no file holds a story's words or terms. And the results stay exact."""

import asyncio
import json
import os
import signal
import time
from dataclasses import replace
from functools import partial

import pytest

from newsloom import Pipeline
from newsloom.decisions import Delete, Track
from newsloom.errors import NotFoundError
from newsloom.formats.records import to_record
from newsloom.v1 import bus_pb2
from newsloom.wire.edits import write_edit
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.snapshots import SnapshotStore
from newsloom_services.settings import Settings
from tests.faults.feeding import Feeding
from tests.support.disk import Secret, contents
from tests.support.nats import consume, on_nats, publish
from tests.support.news import SAMPLE
from tests.support.stack import PATIENCE, Stack, wait_until

KILLED = ("translation", "topics", "linking")


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("deletion"), "--replicas", "clustering=2") as stack:
        yield stack


def as_json(story):
    """JSON stories carry their text through every stage."""
    return json.dumps(to_record(story)).encode()


def logged(stack, service, message):
    return [entry for entry in stack.log(service) if entry["message"] == message]


def assert_erased(stack, secret):
    wait_until(lambda: secret.id in [one["story"] for one in logged(stack, "linking", "erased")])
    assert not secret.files(stack.data, stack.up.pid)


def test_kills_leave_nothing_behind_and_change_no_result(stack):
    secrets = {victim: Secret(victim) for victim in ("nats", "services", "standby")}
    with Feeding(stack) as feeding:
        for victim, secret in secrets.items():
            stack.wait_ready()
            if victim == "standby":
                # It will find the story's terms gone from the log.
                (standby,) = (one.pid for one in stack.processes("clustering") if not one.leader)
                os.kill(standby, signal.SIGSTOP)
            stack.client.wait(publish(stack.nats, as_json(secret.story)), PATIENCE)
            feeding.wait_for_progress()
            assert secret.files(stack.data)
            pids = [one.pid for one in stack.processes() if one.service in KILLED]
            stack.client.delete(secret.id)
            time.sleep(0.2)
            for pid in {"nats": [stack.nats_pid()], "services": pids}.get(victim, ()):
                os.kill(pid, signal.SIGKILL)
            assert_erased(stack, secret)

        (leader,) = {one.pid for one in stack.processes("clustering")} - {standby}
        os.kill(standby, signal.SIGCONT)
        os.kill(leader, signal.SIGSTOP)
        for _ in range(5):
            feeding.wait_for_progress()
        os.kill(leader, signal.SIGCONT)
    assert stack.client.wait(timeout=PATIENCE)
    loads = logged(stack, "clustering", "reading the logs")
    assert any(one["pid"] == standby and one["after"] for one in loads)

    pipeline = Pipeline()
    stories = {one.id: one for one in (*feeding.stories, *(it.story for it in secrets.values()))}
    for message in consume(stack.nats, "newsloom.default.topics.updated"):
        for notice in message["updates"]:
            if notice["outcome"] == "assigned":
                topics = pipeline.process(pipeline.analyser(stories[notice["id"]])).topics
                assert (notice["event"], notice["topic"]) == (topics.event, topics.topic)
                assert notice["topics"]["score"] == topics.score
            elif notice["outcome"] == "edited":
                pipeline.edit(Delete(notice["id"]))
    last = feeding.stories[-1].id
    for story in feeding.stories[:: len(feeding.stories) // 12]:
        assert stack.client.link(story.id, last, evidence=True) == pipeline.link(story.id, last)


@pytest.mark.oldest
def test_every_version_goes_and_the_terms_of_an_example_and_of_a_snapshot(stack):
    first, second = Secret("first"), Secret("second")
    stack.feed([*SAMPLE[:5], first.story])
    stack.client.edit(Track("ferry", (first.id,)))
    position = stack.feed([replace(second.story, id=first.id)]).position
    saved = partial(logged, stack, "topics", "saved a snapshot")
    wait_until(lambda: any(one["position"] >= position for one in saved()))
    snapshots = [content for path, content in contents(stack.data) if path.suffix == ".snapshot"]
    assert any(map(second.is_in, snapshots))
    assert not any(second.word in content.lower() for content in snapshots)

    stack.client.delete(first.id)
    assert_erased(stack, first)
    assert not second.files(stack.data, stack.up.pid)


def test_a_caller_cannot_call_a_story_expired_nor_bring_its_text_back(stack):
    secret = Secret("again")
    stack.feed([secret.story])
    stack.client.edit(Delete(secret.id, expired=True))
    assert_erased(stack, secret)

    stack.client.wait(publish(stack.nats, as_json(secret.story)), PATIENCE)
    wait_until(lambda: not secret.files(stack.data, stack.up.pid))


def test_a_story_that_expired_in_the_log_is_overwritten_but_not_called_erased(stack):
    secret = Secret("expired")
    stack.feed([secret.story])
    expiry = bus_pb2.Submission(edits=[write_edit(Delete(secret.id, expired=True))])
    stack.client.wait(publish(stack.nats, expiry.SerializeToString()), PATIENCE)
    with pytest.raises(NotFoundError):
        stack.client.delete(secret.id)
    wait_until(lambda: logged(stack, "linking", "deleted, but an expired copy may remain"))
    assert secret.id not in [one["story"] for one in logged(stack, "linking", "erased")]
    assert not secret.files(stack.data, stack.up.pid)


def test_a_cutoff_from_before_the_start_deletes_nothing(stack):
    async def leave_cutoff(jetstream):
        facts = await jetstream.key_value("NEWSLOOM_default_FACTS")
        await facts.put("cutoff", b"%d" % (time.time() * 1000))

    kept, later = Secret("kept"), Secret("later")
    stack.feed([kept.story])
    (linking,) = stack.processes("linking")
    os.kill(linking.pid, signal.SIGSTOP)
    on_nats(stack.nats, leave_cutoff)
    os.kill(linking.pid, signal.SIGKILL)
    # Once this is erased, a new leader has been at work for a while.
    stack.feed([later.story])
    stack.client.delete(later.id)
    assert_erased(stack, later)
    assert stack.client.story(kept.id).id == kept.id


def test_a_snapshot_covers_the_log_only_for_its_own_configuration(stack):
    async def covered():
        bus = Bus(Settings(nats=stack.nats))
        await bus.connect()
        store = SnapshotStore(bus)
        own = (await store.latest()).fingerprint
        found = await store.covered(own), await store.covered("other")
        await bus.close()
        return found

    stack.feed(SAMPLE[:5])
    wait_until(lambda: logged(stack, "topics", "saved a snapshot"))
    own, other = asyncio.run(covered())
    assert own > other == 0
