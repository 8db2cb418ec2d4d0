"""`up --feeds`, against a server of the test's own."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

import pytest

from newsloom.story import Story
from tests.support.saving import rss
from tests.support.stack import Stack, wait_until

DAYS = {"herald": "2025-09-01", "post": "2025-09-02"}


@pytest.fixture
def site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def get(url):
    with urlopen(url) as response:
        return response.read().decode()


def test_feeds_are_polled_and_their_health_is_shown(tmp_path, site):
    def publish(name, title):
        entry = {"guid": "post-17", "title": title, "link": f"https://{name}.example/17"}
        (tmp_path / name).write_text(rss(entry))

    def titles():
        return {story.id: story.title for story in stack.client.stories()}

    (tmp_path / "list").write_text(f"{site}/post?key=secret\n{site}/herald\n{site}/<b>gone\n")
    with Stack(tmp_path, "--feeds", tmp_path / "list", "--feed-interval", "1s") as stack:
        # As a feed that was followed earlier left it.
        stack.feed([Story(id="post-17", title="Ferry sinks", url="https://herald.example/17")])
        publish("post", "Dock workers strike")
        wait_until(lambda: len(titles()) == 2)
        publish("herald", "Ferry sinks, 23 dead")
        wait_until(lambda: titles()["post-17"] == "Ferry sinks, 23 dead")
        assert sorted(titles().values()) == ["Dock workers strike", "Ferry sinks, 23 dead"]

        gone, post, _ = json.loads(get(f"{stack.page}/api/system"))["feeds"]
        assert (gone["last_success"], gone["error"][:8]) == (None, "HTTP 404")
        assert (post["name"], post["stories"], post["failures"]) == (f"{site}/post", 1, 0)
        page, metrics = (
            get(f"{stack.page}/system"),
            get(f"http://127.0.0.1:{stack.port + 2}/metrics"),
        )
        assert "2 of 3 without a fault" in page
        assert "/&lt;b&gt;gone" in page
        assert "secret" not in page + metrics
        failures = [line for line in metrics.splitlines() if line.startswith("newsloom_feed_fail")]
        assert [float(line.split()[-1]) > 0 for line in failures] == [False, False, True]

        # From outside, the same entries are repeats.
        stack.cli("feed", f"{site}/post", f"{site}/herald", "--wait")
        assert len(titles()) == 2


def test_deleted_stories_stay_deleted_through_edits_and_a_restart(tmp_path, site):
    def publish(name, title, *more):
        entry = {"guid": "post-17", "title": title, "link": f"https://{name}.example/17"}
        (tmp_path / name).write_text(rss(entry | {"pubDate": DAYS[name]}, *more))

    def ids():
        return {story.title: story.id for story in stack.client.stories()}

    undated = {"guid": "tag:post.example,2025:storm", "title": "Storm nears"}
    publish("herald", "Ferry sinks")
    publish("post", "Dock workers strike", undated)
    (tmp_path / "list").write_text(f"{site}/post\n{site}/herald\n")
    options = "--feeds", tmp_path / "list", "--feed-interval", "1s"
    with Stack(tmp_path, *options) as stack:
        wait_until(lambda: len(ids()) == 3)
        before = ids()
        assert before["Ferry sinks"] == "post-17"
        stack.client.delete("post-17")
        stack.client.delete(undated["guid"])
    # The gateway must then learn of the deletions from the log.
    shutil.rmtree(next(tmp_path.rglob("replicas")))
    publish("herald", "Ferry sinks, 23 dead")
    publish("post", "Dock workers strike", undated | {"title": "Storm hits"}, {"title": "New"})
    with Stack(tmp_path, *options) as stack:
        wait_until(lambda: "New" in ids())
        assert "were deleted" in stack.cli("feed", f"{site}/post", f"{site}/herald").stderr
        stack.client.wait()
        after = ids()
    assert after.keys() == {"Dock workers strike", "New"}
    assert after["Dock workers strike"] == before["Dock workers strike"]
