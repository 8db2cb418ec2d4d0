import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.v1 import bus_pb2, story_pb2
from newsloom_services.bus.batches import as_payloads, in_batches, unpack_submission


def unpacked(payload, sequence, submit_time):
    batch = bus_pb2.Batch()
    unpack_submission(payload, sequence, submit_time, batch)
    return batch.items


@given(st.lists(st.integers(0, 30)))
def test_batches_keep_the_order_and_the_limit(sizes):
    batches = list(in_batches(sizes, int, 20))
    assert [size for batch in batches for size in batch] == sizes
    assert all(sum(batch) <= 20 or len(batch) == 1 for batch in batches)


@given(st.binary() | st.binary().map(b"\n".__add__))
def test_any_payload_leaves_no_gap(payload):
    items = unpacked(payload, 7, 0.0)
    places = [(item.place.sequence, item.place.index, item.place.count) for item in items]
    assert places == [(7, index, len(items)) for index in range(max(len(items), 1))]
    for item in items:
        assert bool(item.digest) + item.HasField("edit") + item.HasField("failure") == 1


@given(st.sampled_from(["", "\n", "\n\n", "\n  ", "\r\n", "\ufeff"]), st.integers(1, 300))
def test_json_is_never_taken_for_protobuf(lead, length):
    payload = (lead + json.dumps({"id": "a", "text": "x" * length})).encode()
    (item,) = unpacked(payload, 1, 0.0)
    assert (item.story.id, item.story.text) == ("a", "x" * length)


def test_json_whose_length_makes_it_look_like_protobuf():
    # "\n{" announces a story of 123 bytes, and "\"x" its text, of 120.
    for length in range(100, 130):
        payload = b'\n{"x":1,"text":"' + b"a" * length + b'"}'
        assert unpacked(payload, 1, 0.0)[0].story.text == "a" * length


def test_a_deletion_cannot_travel_with_text():
    mixed = bus_pb2.Submission(stories=[{"text": "A word."}], edits=[{"delete": {"story_id": "a"}}])
    story, edit = unpacked(mixed.SerializeToString(), 1, 0.0)
    assert story.digest
    assert "cannot share" in edit.failure.message


def test_a_faulty_story_is_marked_and_its_text_dropped():
    stories = [{"id": "big", "text": "x" * 300_000}, {"id": "fine", "text": "A word."}]
    big, fine = unpacked(bus_pb2.Submission(stories=stories).SerializeToString(), 1, 0.0)
    assert (big.story.id, big.story.text, big.failure.cause) == ("big", "", "invalid")
    assert fine.digest


def test_what_the_size_limit_does_not_count_is_not_passed_on():
    plain = story_pb2.Story(id="a", text="A word.")
    padded = story_pb2.Story(id="a", text="A word.", metadata_json="{" + " " * 500_000 + "}")
    # Field 100, which a story does not have.
    padded.MergeFromString(b"\xa2\x06\x03abc")
    (item,) = unpacked(bus_pb2.Submission(stories=[padded]).SerializeToString(), 1, 0.0)
    assert item.story.SerializeToString() == plain.SerializeToString()


@pytest.mark.parametrize(
    ("story", "same"),
    [
        (story_pb2.Story(id="a", text="A word.", published={"seconds": 5}), True),
        (story_pb2.Story(text="It has no id."), False),
        (story_pb2.Story(id="a", text="A\0NUL."), False),
        (story_pb2.Story(id="a", text="A word.", metadata_json='{"n":   1}'), False),
        (story_pb2.Story.FromString(b"\n\x01a\x1a\x01b\xa2\x06\x03abc"), False),
    ],
)
def test_only_a_story_that_needed_no_mending_is_taken_from_its_submission_again(story, same):
    (item,) = unpacked(bus_pb2.Submission(stories=[story]).SerializeToString(), 1, 0.0)
    assert (bool(item.digest), item.as_submitted) == (True, same)


def test_a_batch_is_split_to_fit_and_an_item_that_cannot_is_rejected():
    lengths = [400_000, 400_000, 1_100_000, 400_000, 10]
    items = [
        {"place": {"index": n}, "analysis": {"labels": "x" * k}} for n, k in enumerate(lengths)
    ]
    payloads = as_payloads(bus_pb2.Batch(items=items), "vectorization")
    assert max(map(len, payloads)) < 1 << 20
    passed = bus_pb2.Batch.FromString(b"".join(payloads)).items
    assert [item.place.index for item in passed] == [0, 1, 2, 3, 4]
    assert [item.failure.cause for item in passed] == ["", "", "invalid", "", ""]


def test_a_producer_is_told_to_publish_utf_8():
    (item,) = unpacked('{"text": "渡轮沉没"}'.encode("gb18030"), 1, 0.0)
    assert item.failure.message == "not UTF-8 at byte 10: publish JSON in UTF-8"


def test_a_tracked_topic_with_no_name_is_rejected():
    nameless = bus_pb2.Submission(edits=[{"track": {"name": " ", "example_ids": ["a"]}}])
    (item,) = unpacked(nameless.SerializeToString(), 1, 0.0)
    assert "needs a name" in item.failure.message


@pytest.mark.parametrize(
    ("track", "cause"),
    [
        ({"name": "渡" * 342, "example_ids": ["a"]}, "over 1,024 bytes"),
        ({"name": "ferry", "example_ids": ["a" * 1025]}, "too long"),
        ({"name": "ferry", "example_ids": ["\x01"]}, "control character"),
    ],
)
def test_tracking_that_could_overfill_a_notice_is_rejected(track, cause):
    (item,) = unpacked(bus_pb2.Submission(edits=[{"track": track}]).SerializeToString(), 1, 0.0)
    assert cause in item.failure.message
