import json
import re
from itertools import takewhile

import pytest

from newsloom.client import Client
from newsloom.errors import NewsloomError, NotFoundError
from newsloom.story import Story
from newsloom.v1.query_pb2 import ListStoriesRequest
from newsloom.v1.query_pb2_grpc import QueryServiceStub
from newsloom.wire.status import UnauthenticatedError
from tests.support.news import SAMPLE, write_stories
from tests.support.stack import wait_until

VOLCANO = Story(
    id="volcano-1",
    title="Volcano erupts in Iceland, forcing Reykjavik airport to close",
    text="A volcano erupted near Reykjavik in Iceland, sending lava and ash over the airport. "
    "Police evacuated 4,000 residents, and flights across Europe were cancelled.",
)
VOLCANO_IN_CHINESE = Story(
    id="volcano-2",
    title="冰岛火山喷发 雷克雅未克机场关闭",
    text="冰岛雷克雅未克附近一座火山喷发，熔岩和火山灰逼近机场。警方疏散4000名居民，欧洲多个航班取消。",
)


def lines(stack, *arguments):
    return [json.loads(line) for line in stack.cli(*arguments, "--json").stdout.splitlines()]


def test_getting_and_listing(stack):
    client = stack.client
    story = client.story("zh-02")
    assert (story.text, story.published) == (SAMPLE[1].text, SAMPLE[1].published)
    assert (story.lang, story.metadata) == ("zh", {"invented": True})
    event = client.event(story.event)
    assert (event.first_story, event.topic) == ("en-01", story.topic)
    assert event.source_count < event.story_count
    assert set(event.headlines) == set(event.terms) == {"en", "zh"}
    listed = [story.id for story in client.stories(order="oldest") if story.metadata]
    assert listed == [story.id for story in SAMPLE]
    assert {story.lang for story in client.stories(query="罢工")} == {"en", "zh"}
    with pytest.raises(NotFoundError):
        client.event(10**12)
    with pytest.raises(NewsloomError, match="page token"):
        client.topics().page(token="nonsense")


def test_a_repeated_filter_means_any_of_its_values(stack):
    chile, taiwan = (
        {story.id for story in stack.client.stories(entity=name)} for name in ("Chile", "Taiwan")
    )
    assert chile and taiwan and chile != taiwan
    for arguments in (
        ["stories", "--entity", "Chile", "--entity", "Taiwan"],
        ["search", '"Chile" OR "Taiwan"'],
    ):
        assert {story["id"] for story in lines(stack, *arguments, "--all")} == chile | taiwan
    stub = QueryServiceStub(stack.client.channel)
    for wanted, expected in (
        ({"entity": "Chile"}, chile),
        ({"entities": ["Chile", "Taiwan"]}, chile | taiwan),
    ):
        response = stack.client.call(stub.ListStories, ListStoriesRequest(filter=wanted))
        assert response.total_size == len(expected)


def test_entities_and_sources_are_listed(stack):
    assert re.search(r"\d+  place +Chile \(智利", stack.cli("entities", "智利").stdout)
    source = SAMPLE[0].source
    (listed,) = [one for one in lines(stack, "sources", source.upper()) if one["name"] == source]
    assert listed["story_count"] == sum(story.source == source for story in SAMPLE)
    mistyped = stack.cli("stories", "--source", source[:-1] + "zz")
    assert (mistyped.stdout, source in mistyped.stderr) == ("Nothing matches.\n", True)


def test_tracking_flags_later_stories_in_both_languages(stack, tmp_path):
    client = stack.client
    stack.cli("track", "volcano", "--file", write_stories(tmp_path / "one.jsonl", [VOLCANO]))
    client.track("iceland", ["volcano-1"])
    changes = client.watch(tracked="volcano")
    stack.feed([Story(id="tulips", title="Tulip prices rise"), VOLCANO_IN_CHINESE])
    change = next(change for change in changes if change.kind == "story_assigned")
    assert (change.story_id, set(change.story.tracked)) == ("volcano-2", {"volcano", "iceland"})
    on_it = {story["id"] for story in lines(stack, "stories", "--tracked", "iceland")}
    assert on_it == {"volcano-1", "volcano-2"}
    assert "in use" in stack.cli("track", "iceland", "tulips", status=1).stderr
    assert "not tracked" in stack.cli("track", "icelnad", "--stop", status=1).stderr
    stack.cli("track", "iceland", "--stop")
    tracked = {topic["name"]: topic["story_count"] for topic in lines(stack, "track")}
    assert (tracked["volcano"], "iceland" in tracked) == (2, False)
    assert "absent" in stack.cli("track", "other", "absent", status=1).stderr


def test_corrections_and_deletion(stack):
    client = stack.client
    titles = {"otter": "Otter adopts a quokkaburra chick", "opera": "Opera house mends its roof"}
    stack.feed(Story(id=name, title=title) for name, title in titles.items())
    otter, opera = (client.story(name).event for name in titles)
    changes = client.watch()
    assert f"now event {otter}, with 2" in stack.cli("merge", "event", opera, otter).stdout
    assert client.event(opera).id == otter
    stack.cli("move", "opera", "new")
    assert client.story("opera").event > opera
    client.delete("otter")
    heard = takewhile(lambda change: change.kind != "story_deleted", changes)
    assert {"events_merged", "story_moved"} <= {change.kind for change in heard}
    assert client.stories(query="quokkaburra").page().total == 0
    for file in stack.data.glob("replicas/*/gateway-*/catalog.sqlite*"):
        assert b"quokkaburra" not in file.read_bytes()
    assert "no stories left" in stack.cli("show", "event", otter, status=1).stderr


def test_splitting_moving_and_undoing_on_the_command_line(stack):
    client, titles = stack.client, {"yak": "Yak herd crosses a glacier", "tuba": "Tuba sold abroad"}
    stack.feed(Story(id=name, title=title) for name, title in titles.items())
    yak, tuba = map(client.story, titles)
    moved = stack.cli("move-events", tuba.event, "--to", yak.topic)
    assert f"from topic {tuba.topic} to topic {yak.topic}." in moved.stdout
    assert "Split event" in stack.cli("split", "topic", tuba.event).stdout
    split, move = client.corrections().page(2).items
    assert moved.stderr.endswith(f"newsloom undo {move.number}\n")
    assert client.story("tuba").topic == split.target > tuba.topic
    for correction in (split, move):
        assert "Undone" in stack.cli("undo", correction.number).stdout
    assert client.story("tuba").topic == tuba.topic
    assert "no correction" in stack.cli("undo", move.number, status=1).stderr
    assert stack.cli("corrections", "--limit", 2).stdout.count("Undone") == 2


def test_replicas_agree_and_share_cursors(stack, guarded):
    stack.client.wait()
    history = list(stack.client.watch("0", follow=False))
    assert len(history) > len(SAMPLE)
    assert list(guarded.client.watch(history[40].cursor, follow=False)) == history[41:]
    token = stack.client.topics().page(2).next_page_token
    assert guarded.client.topics().page(2, token) == stack.client.topics().page(2, token)
    with Client(guarded.server, token="") as stranger:
        for call in (lambda: stranger.story("en-01"), stranger.watch):
            with pytest.raises(UnauthenticatedError):
                call()


def test_a_damaged_read_model_is_rebuilt_and_a_watcher_resumes(stack, tmp_path):
    options = "--data", tmp_path / "replica"
    gateway = stack.serve("gateway", *options)
    with stack.connect(gateway.address) as client:
        wait_until(lambda: client.story("en-01"))
        changes = client.watch(query="lighthouse")
        gateway.terminate()
        gateway.wait()
        (file,) = (tmp_path / "replica").rglob("catalog.sqlite")
        for part in file.parent.iterdir():
            part.write_bytes(b"damaged" * 1000)
        stack.feed([Story(id="lighthouse", title="Lighthouse is sold")])
        again = stack.serve("gateway", *options, "--port", gateway.address.rpartition(":")[2])
        assert next(changes).story_id == "lighthouse"
        client.export(tmp_path / "rebuilt", csv=True)
    again.terminate()
    again.wait()
    stack.cli("export", "--out", tmp_path / "first", "--csv")
    first, rebuilt = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("first", "rebuilt")
    )
    assert len(first) == 7
    assert rebuilt == first


def test_the_commands_page_and_keep_text_as_text(stack):
    title, text = "Marmot wakes early \x1b]\x07\x9b", "Marmots left their burrows.\x1b[2J"
    stack.feed([Story(id="marmot", title=title, text=text)])
    topic = stack.client.story("marmot").topic
    for arguments in (
        ["search", "marmot"],
        ["search", "marmot", "--json"],
        ["events", "--query", "marmot"],
        ["show", "story", "marmot"],
        ["show", "topic", topic],
        ["watch", "--cursor", "0", "--no-follow", "--topic", topic],
    ):
        output = stack.cli(*arguments).stdout
        assert "Marmot" in output
        assert not set(output) & set("\x1b\x07\x9b")
    token = stack.cli("topics", "--limit", "2").stderr.split()[-1]
    everything = lines(stack, "topics", "--all")
    assert lines(stack, "topics", "--limit", "3", "--page-token", token) == everything[2:5]
    linked = lines(stack, "linked", "--text", SAMPLE[0].text)
    assert "zh-02" in [story["id"] for story in linked]
    assert all(story["evidence"]["terms"] for story in linked)
