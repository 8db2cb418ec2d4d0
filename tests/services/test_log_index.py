"""Linking's index of the event log, and the order in which it gives deletions."""

from types import SimpleNamespace

import pytest

from newsloom.decisions import Delete
from newsloom.v1 import bus_pb2
from newsloom.wire.edits import write_edit
from newsloom_services.bus.connection import Bus
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.settings import Settings


@pytest.fixture
def index(tmp_path):
    index = LogIndex(SimpleNamespace(bus=Bus(Settings()), folder=tmp_path))
    with index.opened():
        yield index


def log(index, **decision):
    record = {"decision": decision, "place": {"submit_time": 1}}
    index.offer(index.progress.sequence + 1, bus_pb2.EventBatch(records=[record]))


def test_an_expired_story_can_be_found_until_its_message_is_archived(index):
    for name in "ab":
        log(index, story_id=name, story={"id": name})
    assert index.expired(2, 10) == ["a", "b"]
    for name in "ab":
        log(index, edit=write_edit(Delete(name, expired=True)))
    assert not index.expired(2, 10)
    index.forget_expired(archived=1)
    for name in "ab":
        log(index, edit=write_edit(Delete(name)))
    assert [index.traces(one) for one in index.deletions()] == [[], [2]]


def test_a_backlog_of_deletions_can_be_taken_from_either_end(index):
    for number in range(1, 301):
        log(index, edit=write_edit(Delete(str(number))))
    assert [one.sequence for one in index.deletions()] == list(range(1, 257))
    assert [one.sequence for one in index.last_deletions(0, 299)] == list(range(44, 300))
