"""An earlier release's data folder and backup start after `pin`, whole, and go on."""

import pytest

from newsloom.errors import NotFoundError
from tests.support import upgrades
from tests.support.news import SAMPLE
from tests.support.stack import Stack
from tests.support.tools import run
from tests.support.upgrades import LATER, LINKED, NOT_LINKED, RETOLD


def ids(listing):
    return {one.id for one in listing}


def places(client):
    return {one.id: (one.event, one.topic) for one in client.stories()}


def check_whole(client, expected):
    upgrades.check_unchanged(expected, places(client))
    texts = {story.id: story.text for story in SAMPLE}
    texts[expected.revised["id"]] = expected.revised["text"]
    for key, one in expected.stories.items():
        story = client.story(key)
        assert (story.title, story.text) == (one["title"], texts[key])
    for level, absorbed, into in expected.merges:
        assert getattr(client, level)(absorbed).id == into
    changes = {(change.kind, change.story_id) for change in client.watch("0", follow=False)}
    assert ("story_moved", expected.moved["id"]) in changes
    assert ("story_deleted", expected.deleted) in changes

    (tracked,) = client.tracked()
    assert tracked.name == expected.tracked["name"]
    assert list(tracked.example_ids) == expected.tracked["examples"]
    flagged = [story for story in client.stories(tracked=tracked.name) if story.tracked]
    assert ids(flagged) == set(expected.tracked["flagged"])

    with pytest.raises(NotFoundError):
        client.story(expected.deleted)
    with pytest.raises(NotFoundError):
        client.link(expected.deleted, "en-01")
    assert not ids(client.stories(query="humpback"))

    assert ids(client.stories(query=expected.revised["new_word"])) == {expected.revised["id"]}
    assert ids(client.stories(query="dinosaur")) >= {"en-39", "zh-40", "en-41"}
    assert "zh-40" in ids(client.stories(query="恐龙"))
    assert "en-17" in ids(client.stories(entity="Rotterdam"))
    link = client.link(*LINKED, evidence=True)
    assert link.linked
    assert link.evidence.terms
    assert not client.link(*NOT_LINKED).linked
    assert LINKED[1] in dict(client.linked(LINKED[0]))


@pytest.mark.parametrize("kind", ["data", "backup"])
def test_a_collection_keeps_everything_and_goes_on(kind, unpack, expected, tmp_path):
    stored, data = unpack(kind), tmp_path / "data"
    if kind == "backup":
        run("newsloom", "restore", stored, "--data", data)
    run("newsloom", "pin", "--data", data)
    with Stack(tmp_path) as stack:
        client = stack.client
        assert client.wait()
        check_whole(client, expected)

        stack.feed([SAMPLE[0], *LATER])
        upgrades.check_continued(expected, places(client))
        assert RETOLD.id in ids(client.stories(tracked=expected.tracked["name"]))
        assert client.link(RETOLD.id, LINKED[1]).linked
        assert not list(client.rejections())
        assert "a process ended" not in stack.output.read_text()
