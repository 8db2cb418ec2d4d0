"""Stories that a stage cannot process, and outages that only look like them."""

import json
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from newsloom.errors import NotFoundError
from newsloom.v1 import bus_pb2
from tests.support.exports import exported
from tests.support.nats import consume, on_nats, publish, stream_state
from tests.support.news import stream, write_stories
from tests.support.stack import Stack, wait_until

SUBMITTED = "NEWSLOOM_default_SUBMITTED"
VECTORIZED = "NEWSLOOM_default_VECTORIZED"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poison")
    environment = {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("saboteur")), *sys.path]),
        "SABOTAGE": str(folder / "sabotage"),
    }
    with Stack(folder, environment=environment) as stack:
        stack.sabotage = folder / "sabotage"
        yield stack


def with_ids(prefix, ids):
    stories = stream(2 * len(ids) + 1, prefix)
    for index, story_id in enumerate(ids):
        stories[2 * index + 1] = replace(stories[2 * index + 1], id=story_id)
    return stories


def assigned(stack):
    return {json.loads(line)["id"] for line in exported(stack)["assignments.jsonl"]}


def test_poison_is_rejected_alone_and_can_be_resubmitted(stack, tmp_path):
    poison = ["translation-raises", "translation-dies", "clustering-raises", "clustering-dies"]
    stories = with_ids("p", poison)
    stack.sabotage.touch()
    result = stack.cli("feed", write_stories(tmp_path / "in.jsonl", stories), "--wait", status=1)
    assert all(story_id in result.stderr for story_id in poison)
    assert assigned(stack) == {story.id for story in stories} - set(poison)

    rows = [json.loads(line) for line in stack.cli("rejections", "--json").stdout.splitlines()]
    assert [(row["id"], row["stage"]) for row in rows] == [(i, i.split("-")[0]) for i in poison]
    assert "ZeroDivisionError" in rows[0]["message"]
    assert "died on it 3 times" in rows[1]["message"]

    stack.sabotage.unlink()
    with pytest.raises(NotFoundError):
        stack.client.resubmit([99])
    assert stack.client.resubmit([rows[1]["number"]]).ids == [poison[1]]
    assert "Resubmitted 3" in stack.cli("rejections", "--resubmit").stdout
    stack.client.wait()
    assert assigned(stack) == {story.id for story in stories}
    assert not list(stack.client.rejections())


def test_an_outage_of_the_disk_is_not_the_story_s_fault(stack):
    stack.sabotage.touch()
    receipt = stack.client.submit(with_ids("o", ["translation-outage"]))

    def failures():
        return [one for one in stack.log("translation") if one.get("story") == "translation-outage"]

    wait_until(lambda: len(failures()) > 4)
    stack.sabotage.unlink()
    stack.client.wait(receipt.position)
    assert "translation-outage" in assigned(stack)


def test_nor_is_a_full_folder_of_temporary_files(stack):
    stack.sabotage.touch()
    receipt = stack.client.submit(with_ids("c", ["clustering-cramped"]))
    wait_until(
        lambda: (
            list(stack.client.rejections())
            or sum("TMPDIR" in one["message"] for one in stack.log("clustering")) > 4
        )
    )
    stack.sabotage.unlink()
    stack.client.wait(receipt.position)
    assert "clustering-cramped" in assigned(stack)


def test_what_is_lost_between_the_stages_is_made_again(stack):
    wait_until(lambda: not stream_state(stack.nats, VECTORIZED).messages)
    stack.sabotage.touch()
    stories = with_ids("l", ["clustering-outage"])
    stack.client.submit(stories[1:2])
    wait_until(lambda: any(one.get("story") == stories[1].id for one in stack.log("clustering")))
    position = publish(stack.nats, b'{"id": "lost", "text": "Gone astray."}')
    wait_until(lambda: stream_state(stack.nats, VECTORIZED).messages >= 2)
    on_nats(stack.nats, lambda jetstream: jetstream.purge_stream(VECTORIZED))
    stack.sabotage.unlink()
    stack.client.wait(position)
    assert "lost" in assigned(stack)


def test_a_writer_that_is_replaced_in_mid_batch_takes_back_its_decisions(stack):
    wait_until(lambda: not stream_state(stack.nats, VECTORIZED).messages)
    stack.sabotage.touch()
    held = replace(stream(1, "held")[0], id="clustering-outage-2")
    stack.client.submit([held])
    wait_until(lambda: any(one.get("story") == held.id for one in stack.log("clustering")))
    (writer,) = stack.processes("clustering")
    os.kill(writer.pid, signal.SIGSTOP)
    try:
        # Its successor finds both stories waiting, and so writes another batch than it would.
        position = stack.client.submit(stream(1, "behind")).position
        wait_until(lambda: stream_state(stack.nats, VECTORIZED).messages >= 2)
        successor = stack.serve("clustering")
        stack.client.wait(position)
        wait_until(lambda: not stream_state(stack.nats, VECTORIZED).messages)
    finally:
        stack.sabotage.unlink()
        os.kill(writer.pid, signal.SIGCONT)
    wait_until(lambda: any("wrote first" in one["message"] for one in stack.log("clustering")))
    successor.terminate()
    successor.wait()

    stack.feed(stream(2, "next"))
    messages = consume(stack.nats, "newsloom.default.topics.updated")
    ids = [update["id"] for message in messages for update in message["updates"]]
    assert ids[-4:] == [held.id, "behind0", "next0", "next1"]


def test_a_story_that_topics_fails_on_holds_nothing_up(stack):
    stack.sabotage.touch()
    lone = replace(stream(1)[0], id="topics-raises", title="Tubas", text="Marmalade and knitting.")
    stories = [lone, replace(lone, id="its-twin"), *stream(5, "after")]
    stack.feed(stories)
    assert [(one.id, one.stage) for one in stack.client.rejections()] == [(lone.id, "topics")]
    assert assigned(stack) >= {story.id for story in stories}


def test_a_submission_that_is_removed_before_its_turn_leaves_no_gap(stack):
    stack.sabotage.touch()
    held = replace(stream(1, "held")[0], id="translation-outage-3")
    removed = stack.client.submit([held]).position
    wait_until(lambda: any(one.get("story") == held.id for one in stack.log("translation")))
    receipt = stack.client.submit(stream(1, "later"))
    on_nats(stack.nats, lambda jetstream: jetstream.delete_msg(SUBMITTED, removed))
    stack.sabotage.unlink()
    stack.client.wait(receipt.position)
    assert receipt.ids[0] in assigned(stack)
    (rejection,) = (one for one in stack.client.rejections() if one.position == removed)
    assert "removed from the bus" in rejection.message


def test_stories_on_their_way_get_the_configuration_of_a_new_pin(stack, tmp_path):
    config = tmp_path / "aliases.toml"
    config.write_text('[entities.aliases]\n"Verrow Holdings" = ["the blue shed"]\n')
    ids, processes = [], stack.processes()
    for service, queue in (("clustering", "VECTORIZED"), ("vectorization", "TRANSLATED")):
        name = f"NEWSLOOM_default_{queue}"
        wait_until(lambda name=name: not stream_state(stack.nats, name).messages)
        paused = [process.pid for process in processes if process.service == service]
        for pid in paused:
            os.kill(pid, signal.SIGSTOP)
        ids.append(f"before-{service}")
        story = {"id": ids[-1], "text": f"Regulators fined the blue shed for {service}."}
        publish(stack.nats, bus_pb2.Submission(stories=[story]).SerializeToString())
        wait_until(lambda name=name: stream_state(stack.nats, name).messages)
    stack.stop(signal.SIGKILL)
    wait_until(lambda: not any(Path(f"/proc/{one.pid}/fd/0").exists() for one in processes))
    stack.cli("pin", "--data", stack.data, "--config", config)
    stack.options = ["--config", config]
    stack.start().client.wait()
    assert {story.id for story in stack.client.stories(entity="Verrow Holdings")} == set(ids)
