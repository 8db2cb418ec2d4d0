"""Once "erased" is logged, no file holds a story's words or terms. And the results stay exact."""

import json
import os
import signal
import time
from dataclasses import replace

import pytest

from newsloom import Pipeline
from newsloom.decisions import Delete, Track
from newsloom.formats.records import to_record
from tests.faults.feeding import Feeding
from tests.support.disk import Secret, contents
from tests.support.nats import consume, publish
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


def test_every_version_goes_and_the_terms_of_an_example_and_of_a_snapshot(stack):
    first, second = Secret("first"), Secret("second")
    stack.feed([*SAMPLE[:5], first.story])
    stack.client.edit(Track("ferry", (first.id,)))
    position = stack.feed([replace(second.story, id=first.id)]).position
    wait_until(lambda: logged(stack, "topics", "saved a snapshot")[-1]["position"] >= position)
    snapshots = [content for path, content in contents(stack.data) if path.suffix == ".snapshot"]
    assert any(map(second.is_in, snapshots))
    assert not any(second.word in content.lower() for content in snapshots)

    stack.client.delete(first.id)
    assert_erased(stack, first)
    assert not second.files(stack.data, stack.up.pid)
