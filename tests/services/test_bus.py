"""Any NATS client can feed the system, and read what it decides."""

import json

import pytest

from newsloom import Story
from newsloom.v1 import bus_pb2
from tests.support.nats import consume, publish
from tests.support.stack import PATIENCE


def notices(system, prefix):
    messages = consume(system.nats, "newsloom.default.topics.updated")
    updates = [update for message in messages for update in message["updates"]]
    return [update for update in updates if update.get("id", "").startswith(prefix)]


def test_json_and_protobuf_are_taken_in_order(system):
    story = {"id": "bus1", "title": "渡轮沉没", "published": "2025-09-03", "desk": {"n": 1}}
    batch = bus_pb2.Submission(stories=[{"id": "bus2", "text": "A ferry sank."}, {"id": "bus3"}])
    edit = bus_pb2.Submission(edits=[{"delete": {"story_id": "bus2"}}])
    first, revised = json.dumps(story).encode(), json.dumps(story | {"text": "更正"}).encode()
    payloads = (first, first, batch.SerializeToString(), edit.SerializeToString(), revised)
    system.client.wait(publish(system.nats, *payloads))
    found = notices(system, "bus")
    assert [(notice["id"], notice["outcome"]) for notice in found] == [
        ("bus1", "assigned"),
        ("bus1", "repeated"),
        ("bus2", "assigned"),
        ("bus3", "rejected"),
        ("bus2", "edited"),
        ("bus1", "revised"),
    ]
    assert found[0]["event"] == found[-1]["event"]
    assert found[0]["topic"]


def test_faulty_payloads_are_rejected_with_their_causes(system):
    faults = {
        b"": "malformed",
        b"{not json": "malformed",
        b"[1, 2]": "JSON object",
        b"\xff\xfe\x00\x80": "not UTF-8",
        b'{"id": "bad-empty", "text": " "}': "empty",
        b'{"id": "bad-date", "text": "a", "published": "whenever"}': "whenever",
        b'{"id": "bad-size", "text": "%s"}' % (b"x" * 1_000_000): "too large",
    }
    last = publish(system.nats, *faults, b'{"id": "after-faults", "text": "Still going."}')
    system.client.wait(last)
    rejected = consume(system.nats, "newsloom.default.stories.rejected")[-len(faults) :]
    assert [one["position"] for one in rejected] == list(range(last - len(faults), last))
    assert all(
        cause in one["message"] for cause, one in zip(faults.values(), rejected, strict=True)
    )
    assert [one["id"] for one in rejected[-3:]] == ["bad-empty", "bad-date", "bad-size"]
    assert notices(system, "after-faults")[0]["outcome"] == "assigned"
    assert "bad-date  segmentation  invalid" in system.cli("rejections").stdout


def test_a_burst_on_many_tracked_topics_goes_through(system):
    title = "Volcano erupts on Sakurajima, and ash covers Kagoshima"
    system.feed([Story(id="ash", title=title)])
    names = [letter * 1000 for letter in "abcde"]
    for name in names:
        system.client.track(name, ["ash"])
    burst = bus_pb2.Submission(stories=[{"id": f"ash{n}", "title": title} for n in range(256)])
    position = publish(system.nats, burst.SerializeToString())
    assert system.client.wait(position, PATIENCE)
    assert set(system.client.story("ash255").tracked) == set(names[:2])
    for name in names:
        system.client.untrack(name)


@pytest.mark.parametrize(("prefix", "filler"), [("wide", "\U000e0041"), ("escaped", "\\")])
def test_bursts_with_the_longest_ids_go_through(system, prefix, filler):
    title = "Glacier collapses above Blatten, and buries the village"
    system.feed([Story(id=f"glacier-{prefix}", title=title)])
    names = ['"' * 1024, "g" * 540]
    for name in names:
        system.client.track(name, [f"glacier-{prefix}"])
    ids = [f"{prefix}{n}".ljust(1024, filler) for n in range(240)]
    stories = [{"id": one, "title": title} for one in ids]
    bursts = {
        "assigned": bus_pb2.Submission(stories=stories),
        "repeated": bus_pb2.Submission(stories=stories),
        "rejected": bus_pb2.Submission(stories=[{"id": one} for one in ids]),
        "edited": bus_pb2.Submission(edits=[{"delete": {"story_id": one}} for one in ids]),
        "refused": bus_pb2.Submission(edits=[{"delete": {"story_id": one}} for one in ids]),
    }
    last = publish(system.nats, *(burst.SerializeToString() for burst in bursts.values()))
    assert system.client.wait(last, PATIENCE)
    found = [one for one in notices(system, "") if one["position"] > last - len(bursts)]
    assert [one["outcome"] for one in found] == [outcome for outcome in bursts for _ in ids]
    assert {name for name, _ in found[0]["topics"]["tracked"]} == set(names)
    for name in names:
        system.client.untrack(name)
