import asyncio
import hmac
import json
import re
import threading
from base64 import b64encode
from unittest.mock import AsyncMock
from urllib.parse import urlencode

import feedparser
import grpc
import msgspec
import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from newsloom.client import Client
from newsloom.story import MAX_ID_LENGTH, Story
from newsloom.v1.gateway_pb2 import Process
from newsloom.wire.status import ReadOnlyError, UnavailableError
from newsloom_services.gateway.web.access import Access, Role
from newsloom_services.gateway.web.system import Meter, feeds_for
from newsloom_services.polling import Health
from newsloom_services.settings import Settings
from tests.support.pages import fetch


def test_json_gives_what_the_client_does(stack):
    client = stack.client
    for path, expected in {
        "/api/topics?lang=zh&page_size=3": client.topics(lang="zh").page(3),
        "/api/events?entity=Chile&order=oldest": client.events(
            entity="Chile", order="oldest"
        ).page(),
        "/api/stories?query=ferry": client.stories(query="ferry").page(),
        "/api/stories/zh-02": client.story("zh-02"),
        "/api/events/1": client.event(1),
        "/api/topics/1": client.topic(1),
        "/api/stories?entity=Chile&entity=Taiwan&routine=false": client.stories(
            entity=["Chile", "Taiwan"], routine=False
        ).page(),
        "/api/entities?name=a&kind=place&lang=en": client.entities(
            "a", kind="place", lang="en"
        ).page(),
        "/api/sources?query=ferry&page_size=2": client.sources(query="ferry").page(2),
        "/api/briefing?since=2025-09-10": client.briefing(since="2025-09-10"),
        "/api/watches": client.watches().page(),
        "/api/tracked": client.tracked().page(),
    }.items():
        assert json.loads(fetch(stack.page, path).text) == json.loads(msgspec.json.encode(expected))
    link = json.loads(fetch(stack.page, "/api/link?a=en-01&b=zh-02&level=topic").text)
    assert link["score"] == client.link("en-01", "zh-02", "topic").score
    linked = json.loads(fetch(stack.page, "/api/linked?id=en-01").text)["items"]
    assert [one["story"]["id"] for one in linked] == [one for one, _ in client.linked("en-01")]
    assert len(json.loads(fetch(stack.page, "/api/system").text)["services"]) == 7


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/stories/absent", 404),
        ("/api/topics/0", 404),
        ("/api/topics/one", 400),
        ("/api/topics?page_token=abc", 400),
        ("/api/topics?page_size=-1", 400),
        ("/api/stories?order=growth", 400),
        ("/api/stories?tracked=absent", 404),
        ("/api/entities?kind=animal", 400),
        ("/api/stories?routine=seldom", 400),
        ("/api/link?a=en-01", 400),
        ("/api/link?a=en-01&b=absent", 404),
        ("/api/linked?id=en-01&level=story", 400),
        ("/api/stories/%ff%00", 404),
    ],
)
def test_a_faulty_request_gets_its_cause(stack, path, status):
    response = fetch(stack.page, path)
    assert response.status == status
    assert json.loads(response.text)["error"]


@pytest.mark.parametrize(
    "path", ["/?path=a&self=b&changes=c", "/?period=1d&anchor=999999999999999999", "/?query=%ff%00"]
)
def test_odd_addresses_do_not_break_a_view(stack, path):
    assert fetch(stack.page, path).status == 200


def test_a_page_keeps_every_value_of_a_filter(stack):
    html = fetch(stack.page, "/stories?entity=Chile&entity=Taiwan&page_size=1").text
    assert re.search(r'rel="next" href="[^"]*entity=Chile&amp;entity=Taiwan', html)
    assert '<input type="hidden" name="entity" value="Taiwan">' in html
    assert 'class="chip" href="/stories?entity=Taiwan&amp;page_size=1"' in html


def test_the_longest_ids_fit_in_an_address(stack):
    path = "/compare?" + urlencode({"a": "字" * MAX_ID_LENGTH, "b": "文" * MAX_ID_LENGTH})
    assert fetch(stack.page, path, Referer=stack.page + path).status == 404


def test_a_story_over_the_limit_is_refused(stack):
    for size, status in ((300_000, 400), (2_000_000, 413)):
        response = fetch(stack.page, "/compare", {"a": "en-01", "b_text": "a" * size})
        assert (response.status, "256 KiB" in response.text) == (status, True)


def test_a_token_that_ends_in_a_newline(guarded):
    with Client(guarded.server, token=f"{guarded.token}\n") as client:
        assert client.story("en-01").id == "en-01"


def test_a_foreign_host_is_refused(stack, guarded):
    for host in ("evil.example", "localhost.evil.example", "127.0.0.1@evil.example", "192.0.2.1"):
        assert fetch(stack.page, "/api/topics", Host=host).status == 403
    for host in ("localhost:8000", "[::1]:7401"):
        assert fetch(stack.page, "/", Host=host).status == 200
    bearer = {"Authorization": f"Bearer {guarded.token}"}
    assert fetch(guarded.page, "/", Host="News.Example", **bearer).status == 200
    assert fetch(guarded.page, "/", Host="evil.example", **bearer).status == 403


def test_beyond_loopback_an_address_is_a_host_and_a_foreign_name_is_not():
    access = Access(Settings(host="0.0.0.0", token="secret"), dict)
    access.check_host(make_mocked_request("GET", "/", {"Host": "192.0.2.1:7401"}))
    with pytest.raises(web.HTTPForbidden):
        access.check_host(make_mocked_request("GET", "/", {"Host": "evil.example"}))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_a_cross_site_write_is_refused(stack, headers):
    merge = {"level": "topic", "a": 1, "b": 2}
    assert fetch(stack.page, "/merge", merge, **headers).status == 403
    assert fetch(stack.page, "/merge?level=topic&a=1&b=2").status == 405
    assert stack.client.topic(2).id == 2


def test_the_token_guards_everything_but_health(guarded):
    for path in ("/", "/api/topics", "/system", "/nowhere", "/static/../api/topics"):
        response = fetch(guarded.page, path, Authorization="Bearer wrong")
        assert response.status in (401, 404)
        assert "Marisol" not in response.text
    assert fetch(guarded.page, "/move", {"id": "en-01"}).status == 401
    assert fetch(guarded.page, "/healthz").status == 200
    assert fetch(guarded.page, "/api/topics", Authorization=f"Bearer {guarded.token}").status == 200

    login = fetch(guarded.page, "/login", {"token": guarded.token, "next": "//evil.example"})
    assert login.headers["Location"] == "/"
    cookie = login.headers["Set-Cookie"].partition(";")[0]
    assert fetch(guarded.page, "/", Cookie=cookie).status == 200
    assert fetch(guarded.page, "/", Cookie=cookie.replace("=", "=9")).status == 401


def test_a_cookie_is_worthless_after_signing_out(stack, guarded):
    login = fetch(guarded.page, "/login", {"token": guarded.token})
    cookie = login.headers["Set-Cookie"].partition(";")[0]
    assert fetch(guarded.page, "/logout", {"": ""}, Cookie=cookie).status == 303
    assert fetch(guarded.page, "/", Cookie=cookie).status == 401


def test_a_cookie_of_the_first_release_is_refused(guarded):
    login = fetch(guarded.page, "/login", {"token": guarded.token})
    name, expiry = login.headers["Set-Cookie"].partition("=")[0], 2**33
    signature = hmac.new(guarded.token.encode(), b"page session until %d" % expiry, "sha256")
    assert fetch(guarded.page, "/", Cookie=f"{name}={expiry}.{signature.hexdigest()}").status == 401


def test_signing_out_can_be_tried_again_after_an_outage():
    bucket = AsyncMock(**{"get.side_effect": OSError, "put.side_effect": [TimeoutError, 1]})
    access, response = Access(Settings(token="an-invented-token"), lambda: bucket), web.Response()
    access.start_session(make_mocked_request("POST", "/login"), response, Role.WRITE)
    (cookie,) = response.cookies.values()
    request = make_mocked_request("POST", "/logout", {"Cookie": f"{cookie.key}={cookie.value}"})

    async def sign_out_twice():
        with pytest.raises(UnavailableError, match="still signed in"):
            await access.end_session(request, response)
        assert await access.role(request) is Role.WRITE
        await access.end_session(request, response)
        assert await access.role(request) is None

    asyncio.run(sign_out_twice())
    assert not response.cookies[cookie.key].value


def test_a_token_that_may_only_read(guarded):
    with Client(guarded.server, token=guarded.read_token) as client:
        assert client.story("en-01").id == "en-01"
        assert client.link("en-01", "zh-02").linked
        for write in (lambda: client.delete("en-01"), lambda: client.submit([Story(title="No")])):
            with pytest.raises(ReadOnlyError):
                write()
    login = fetch(guarded.page, "/login", {"token": guarded.read_token})
    cookie = login.headers["Set-Cookie"].partition(";")[0]
    for headers in ({"Cookie": cookie}, {"Authorization": f"Bearer {guarded.read_token}"}):
        response = fetch(guarded.page, "/topics/1", **headers)
        assert (response.status, "/merge" in response.text) == (200, False)
        assert fetch(guarded.page, "/mute", {"topic": 1}, **headers).status == 403
        assert (
            fetch(guarded.page, "/compare", {"a": "en-01", "b_text": "A"}, **headers).status == 200
        )


def test_a_reader_sees_only_the_host_of_a_feed():
    feed = Health("https://post.example/secret", failures=2, error="/secret is no feed")
    assert feeds_for(Role.READ, [feed]) == [Health("post.example", failures=2)]
    assert feeds_for(Role.WRITE, [feed]) == [feed]


def test_a_watch_is_an_atom_feed(stack, guarded):
    stack.client.save_watch("<tapirs>", query="tapir")
    position = stack.feed([Story(id="tapir", title="Tapir <b>born</b> & named \x0b")]).position
    guarded.client.story("tapir", min_position=position)
    path = "/watches/feed?name=%3Ctapirs%3E"
    assert fetch(guarded.page, path).headers["WWW-Authenticate"].startswith("Basic")
    password = "Basic " + b64encode(f"reader:{guarded.read_token}".encode()).decode()
    feed = feedparser.parse(fetch(guarded.page, path, Authorization=password).text)
    assert (feed.bozo, feed.version, feed.feed.title) == (False, "atom10", "<tapirs> · Newsloom")
    assert [entry.title for entry in feed.entries] == [stack.client.story("tapir").title.strip()]
    assert fetch(guarded.page, "/", Authorization=password).status == 401
    # The story has no date, and must not look new at every poll.
    assert feed.entries[0].updated_parsed.tm_year < feed.feed.updated_parsed.tm_year


def test_a_search_that_replaces_a_tracked_topic_ends_the_tracking(stack):
    def state():
        tracked = "wreck" in [topic.name for topic in client.tracked()]
        return tracked, {watch.name: watch.filter for watch in client.watches()}.get("wreck")

    client = stack.client
    client.track("wreck", "en-08")
    assert fetch(stack.page, "/watches/update", {"name": "wreck"}).status == 303
    assert state() == (True, "tracked=wreck")
    client.save_watch("wreck", query="wreck")
    assert state() == (False, "query=wreck")
    client.untrack("wreck")
    assert state() == (False, "query=wreck")
    client.stop_watch("wreck")
    assert state() == (False, None)


def test_rates_add_up_over_replicas_and_survive_a_restart():
    def rate(now, *counts):
        processes = [
            Process(service="translation", pid=pid, handled=count, ready=True)
            for pid, count in counts
        ]
        return meter.services(processes, now)[0].rates

    meter = Meter()
    assert rate(0, (1, 100), (2, 100)) == []
    assert rate(2, (1, 110), (2, 130)) == [20]
    assert rate(4, (1, 120), (3, 9000)) == [20, 5]
    assert rate(400, (1, 9000), (3, 9000)) == []


def test_a_request_past_a_limit_is_refused_before_it_is_read(stack, guarded):
    assert fetch(stack.page, "/?" + "back=&" * 1001).status == 400
    # Neither of these ever sends what it announces.
    assert fetch(stack.page, "/compare", "", Content_Length=str(1 << 30)).status == 413
    released = threading.Event()
    submit = guarded.client.channel.stream_unary("/newsloom.v1.GatewayService/Submit")
    call = submit.future(iter(released.wait, True), timeout=30)
    assert call.code() is grpc.StatusCode.UNAUTHENTICATED
    released.set()
