"""What is kept: snapshots, backups, deletion, retention, the format and the pin."""

import json
import shutil
from dataclasses import replace

import pytest

from newsloom import Pipeline, Story
from newsloom.config import Config
from newsloom.errors import NotFoundError
from tests.support.disk import files_with
from tests.support.exports import exported
from tests.support.nats import NatsServer, on_nats, stream_state
from tests.support.news import stream
from tests.support.stack import Stack, wait_until

STORIES = stream(150)
SNAPSHOTS = "OBJ_NEWSLOOM_default_SNAPSHOTS"


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "small.toml"
    path.write_text("[stream]\nwindow = 64\n")
    return path


@pytest.fixture(scope="module")
def stack(tmp_path_factory, config):
    with Stack(tmp_path_factory.mktemp("storage"), "--config", config) as stack:
        for start in range(0, len(STORIES), 30):
            stack.feed(STORIES[start : start + 30])
        yield stack


def wait_for_snapshot(stack):
    position = stack.client.poll(0, 0).position
    wait_until(lambda: any(one.get("position") == position for one in saved(stack)))


def saved(stack):
    return [entry for entry in stack.log("topics") if entry["message"] == "saved a snapshot"]


def new_replica(stack, config):
    """Start one more of linking; return its log's entries, and its scores for some pairs."""
    replica = stack.serve("linking", "--config", config)
    wait_until(lambda: any(p.ready and p.pid == replica.pid for p in stack.processes("linking")))
    with stack.connect(replica.address) as client:
        scores = some_links(client)
    replica.terminate()
    replica.wait()
    return [json.loads(line) for line in replica.log.read_text().splitlines()], scores


def some_links(client):
    """With evidence, for which a replica that started from a snapshot must find the labels."""
    pairs = [(a.id, b.id) for a in STORIES[::25] for b in STORIES[-12:]]
    return client.link_many(pairs, evidence=True)


def test_stories_that_left_memory_stay_linkable(stack, config):
    pipeline = Pipeline(Config.load(config))
    list(pipeline.extend(STORIES))
    gone = next(story.id for story in STORIES if pipeline.events.row_of(story.id) is None)
    assert stack.client.link(gone, "s149", evidence=True) == pipeline.link(gone, "s149")


def test_a_start_reads_the_snapshot_or_else_the_whole_log(stack, config):
    wait_for_snapshot(stack)
    expected = some_links(stack.client)
    head = stream_state(stack.nats, "NEWSLOOM_default_TOPICS").last_seq
    log, links = new_replica(stack, config)
    assert ([entry["after"] for entry in log if "after" in entry], links) == ([head], expected)

    wait_until(lambda: len(list(stack.data.rglob("*.snapshot"))) == 1)
    (local_copy,) = stack.data.rglob("*.snapshot")
    local_copy.write_bytes(local_copy.read_bytes()[:-100])
    log, links = new_replica(stack, config)
    assert ([entry["after"] for entry in log if "after" in entry], links) == ([head], expected)

    async def damage(jetstream):
        chunk = await jetstream.get_msg(SNAPSHOTS, stream_state_now.first_seq)
        data = [bytes(255 - byte for byte in chunk.data)]
        for number in range(chunk.seq, stream_state_now.last_seq):
            data.append((await jetstream.get_msg(SNAPSHOTS, number)).data)
            await jetstream.delete_msg(SNAPSHOTS, number)
        for part in (data[0], *data[2:]):
            await jetstream.publish(chunk.subject, part)

    stream_state_now = stream_state(stack.nats, SNAPSHOTS)
    on_nats(stack.nats, damage)
    log, links = new_replica(stack, config)
    assert any("damaged" in entry["message"] for entry in log)
    assert ([entry["after"] for entry in log if "after" in entry], links) == ([0], expected)


@pytest.mark.oldest
def test_a_deleted_story_leaves_the_disk(stack, config):
    first = Story(id="secret", title="Zebulon Quarrington", text="Zebulon sold xylographs.")
    second = Story(id="other", title="Ignatius Wolfenden", text="Mr Wolfenden bought them.")
    stack.feed([*stream(3, "before"), first, second, *stream(3, "after")])
    stack.feed([replace(first, text="Zebulon denies it.", metadata={"by": "Quarrington"})])
    wait_for_snapshot(stack)
    before = exported(stack)["assignments.jsonl"]

    for story, words in ((first, [b"zebulon", b"quarring", b"xylograph"]), (second, [b"wolfend"])):
        assert all(files_with(stack.data, word) for word in words)
        assert "Deleted" in stack.cli("delete", story.id).stdout
        with pytest.raises(NotFoundError):
            stack.client.link(story.id, "s0")
        for word in words:
            try:
                wait_until(lambda word=word: not files_with(stack.data, word), 60)
            except AssertionError:
                pytest.fail(f"{word} is still in {files_with(stack.data, word)}")

    assert len(exported(stack)["assignments.jsonl"]) == len(before) - 2
    assert "secret" in stack.cli("delete", "secret", status=1).stderr


@pytest.mark.parametrize("name", ["1-1-earlier", "9999-9999-later"])
def test_a_snapshot_that_a_crash_or_a_restore_left_behind_is_removed(stack, name):
    left = next(stack.data.glob("replicas/*")) / f"{name}.snapshot"
    left.write_bytes(b"Zebulon")
    wait_until(lambda: not left.exists())


def test_a_restore_gives_the_same_system(stack, config, tmp_path):
    stack.client.delete("s7")
    backup = tmp_path / "backup.gz"
    stack.cli("backup", backup, "--data", stack.data)
    assert (
        "stop the services" in stack.cli("restore", backup, "--nats", stack.nats, status=1).stderr
    )

    copy = Stack(tmp_path / "copy", "--config", config)
    damaged = tmp_path / "damaged.gz"
    damaged.write_bytes(backup.read_bytes()[:-20])
    assert "as a backup" in copy.cli("restore", damaged, "--data", copy.data, status=1).stderr
    copy.cli("restore", backup, "--data", copy.data)
    assert "not empty" in copy.cli("restore", backup, "--data", copy.data, status=1).stderr
    with copy:
        assert exported(copy) == exported(stack)
        more = stream(40, "more")
        assert copy.feed(more) == stack.feed(more)
        assert exported(copy) == exported(stack)
        assert some_links(copy.client) == some_links(stack.client)


def test_a_new_pin_keeps_the_ids_and_retention_ends_the_stories(stack):
    before = exported(stack)
    stack.stop()
    for database in stack.data.glob("replicas/*/*/*.sqlite"):
        database.write_bytes(b"damaged" * 1000)
    stack.options = []
    arguments = ("--data", stack.data, "--port", stack.port)
    assert "newsloom pin" in stack.cli("up", *arguments, status=1).stderr
    stack.cli("pin", "--data", stack.data)
    stack.start()
    assert exported(stack) == before
    assert some_links(stack.client)

    stack.serve("linking", "--retention", "1s")
    stack.feed([Story(id="fleeting", text="Ephemeroptera live for a day.")])
    wait_until(lambda: not exported(stack)["assignments.jsonl"])
    for word in (b"ephemeropt", STORIES[0].title.encode()):
        wait_until(lambda word=word: not files_with(stack.data, word))

    # The logs are cut, and a replay of their archive goes on with the next ids.
    wait_until(lambda: not stream_state(stack.nats, "NEWSLOOM_default_EVENTS").messages)
    assert stream_state(stack.nats, "NEWSLOOM_default_TOPICS").messages == 1
    assert not stream_state(stack.nats, "NEWSLOOM_default_REDACTED").messages
    on_nats(stack.nats, lambda jetstream: jetstream.purge_stream(SNAPSHOTS))
    stack.stop()
    shutil.rmtree(stack.data / "replicas")
    stack.start()
    stack.feed([*STORIES, Story(id="new", text="Mayflies are back.")])
    (new,) = map(json.loads, exported(stack)["assignments.jsonl"])
    assert new["event"] > max(json.loads(line)["event"] for line in before["assignments.jsonl"])


def test_a_newer_format_is_refused(tmp_path):
    async def from_the_future(jetstream):
        facts = await jetstream.create_key_value(bucket="NEWSLOOM_default_FACTS")
        await facts.put("format", b"99")

    stack = Stack(tmp_path)
    with NatsServer(tmp_path / "nats", stack.port + 3) as server:
        on_nats(server.url, from_the_future)
        gateway = stack.serve("gateway")
        assert gateway.wait() == 78
        assert "format 99" in gateway.log.read_text()
    stack.close()
