"""An analyst's morning, in a browser and on the command line."""

import json
import os
import re
import signal
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from newsloom.errors import InvalidStoryError
from newsloom.story import Story
from newsloom.v1.gateway_pb2 import SubmitRequest
from newsloom.v1.gateway_pb2_grpc import GatewayServiceStub


@contextmanager
def paused(stack, service):
    (process,) = stack.processes(service)
    os.kill(process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(process.pid, signal.SIGCONT)
    stack.wait_ready()


def test_the_briefing_reads_in_english(page, stack):
    page.goto("/briefing?since=2025-09-01&until=2025-09-15")
    expect(page.locator(".brief .summary:has([lang=en]) cite").first).to_be_visible()
    expect(page.get_by_role("heading", name="New topics")).to_be_visible()
    page.goto("/?until=2025-09-15&page_size=50")
    row = page.locator(".topic").filter(has_text="洛阳").first
    expect(row.locator(".kicker")).to_contain_text("Luoyang")
    assert row.locator(".terms").inner_text().replace("·", "").isascii()


def test_the_command_briefs_from_a_server_and_from_results(stack, tmp_path):
    period = "--since", "2025-09-01", "--until", "2025-09-15"
    stack.cli("export", "--out", tmp_path)
    for source in ((), (tmp_path,)):
        assert re.search(r"### \d+\. .*Marisol", stack.cli("brief", *source, *period).stdout)
    mail = stack.cli("brief", *period, "--format", "html", "--timezone", "Asia/Taipei").stdout
    assert "1 Sep 2025, 00:00 to 15 Sep 2025, 00:00 (Asia/Taipei)" in mail
    assert "The latest story is of" in stack.cli("brief", "--since", "yesterday").stdout


def test_the_reader_chooses_the_language_and_the_zone(page, stack):
    page.goto("/events/1")
    expect(page.locator("h1")).to_have_attribute("lang", "en")
    page.locator("footer summary").click()
    page.get_by_label("Leading language").select_option("zh")
    page.get_by_label("Time zone").fill("Asia/Taipei")
    page.get_by_role("button", name="Keep").click()
    expect(page.locator("h1")).to_have_attribute("lang", "zh")
    first = stack.client.story("en-01")
    hour = (first.published.hour + 8) % 24
    expect(page.locator(".outlets li").first).to_contain_text(f"2025, {hour:02}:")
    page.locator(".outlets").get_by_role("link", name=first.source, exact=True).first.click()
    expect(page.locator("h1")).to_have_text(first.source)


def test_a_timeline_is_in_order_and_keeps_the_search(page, stack):
    days = {"Walrus naps on a boat": 3, "Bakers set a record": 5, "Glacier gets a road": 4}
    stack.feed(Story(id=one, title=one, published=datetime(2025, 9, days[one])) for one in days)
    walrus, *others = (stack.client.story(one) for one in days)
    stack.feed([Story(id="late", title="Walrus leaves", published=datetime(2025, 9, 9))])
    stack.client.move("late", walrus.event)
    for other in others:
        stack.client.merge("topic", walrus.topic, other.topic)
    page.goto(f"/topics/{walrus.topic}?order=newest")
    expect(page.locator(".when").last).to_contain_text(re.compile("3 Sep 2025.*to 9 Sep 2025"))
    times = [one.get_attribute("datetime") for one in page.locator(".when time").all()]
    assert len(times) == 3 and times == sorted(times, reverse=True)
    page.goto("/?query=Marisol")
    page.locator(".topic h2 a").first.click()
    expect(page.locator(".notice")).to_contain_text("match “Marisol”")


def test_back_undoes_a_filter_and_a_faulty_one_keeps_the_form(page, stack):
    page.goto("/stories?query=typhoon")
    page.get_by_text("Filters", exact=True).click()
    page.locator("[name=lang]").select_option("zh")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url(re.compile("lang=zh"))
    page.go_back()
    page.get_by_role("searchbox").fill("ferry")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("query=ferry.*lang=&"))

    assert page.goto("/?query=ferry&since=2025-09-09&until=2025-09-01").status == 400
    expect(page.get_by_role("searchbox")).to_have_value("ferry")
    expect(page.get_by_label("From")).to_have_value("2025-09-09")


def test_counts_and_pages_lead_where_they_say(page, stack):
    page.goto("/?query=Marisol&type=natural_disaster")
    promise = page.get_by_role("link", name="matching stor")
    count = re.search(r"\d+", promise.inner_text())[0]
    promise.click()
    expect(page.locator(".list .story")).to_have_count(int(count))

    page.goto("/stories?page_size=3&period=all")
    titles = []
    for name in ("Next page", "Next page", "Previous page", "Previous page", ""):
        titles.append(page.locator(".title").all_inner_texts())
        if name:
            page.goto(page.get_by_role("link", name=name).get_attribute("href"))
    assert titles[0] != titles[1] != titles[2] and titles == titles[::-1]


def test_older_news_and_muted_topics_are_not_hidden_in_silence(page, stack):
    stack.feed([Story(id="old", title="Airship crosses the pole", published=datetime(2025, 8, 27))])
    page.goto("/?period=7d")
    page.get_by_role("link", name="outside this period").click()
    page.goto(f"/topics/{stack.client.story('old').topic}")
    page.get_by_role("button", name="Mute").click()
    expect(page.locator(".badge", has_text="Muted")).to_be_visible()
    page.goto("/?until=2025-08-28")
    expect(page.locator(".topic")).to_have_count(0)
    page.get_by_role("link", name="1 routine or muted topic folded away").click()
    expect(page.locator(".topic")).to_contain_text("Airship")


def test_watching_names(page, stack):
    for names in ("Nauru", "Tuvalu\nPalau"):
        page.goto("/watches")
        page.get_by_label("Name", exact=True).fill("islands")
        page.get_by_label("one a line").fill(names)
        page.get_by_role("button", name="Watch").click()
        page.locator(".notice, [role=alert]").wait_for()
    expect(page.get_by_role("alert")).to_contain_text("is in use")
    page.get_by_role("button", name="Replace it").click()
    row = page.locator(".watched", has_text="islands")
    expect(row).to_contain_text("Palau")
    stack.feed([Story(id="palau", title="Palau opens a marine park")])
    page.reload()
    expect(row).to_contain_text("1 new")
    assert "islands: 1 new of 1 story" in stack.cli("watches").stdout
    row.get_by_role("button", name="Mark as read").click()
    expect(row).to_contain_text("0 new")
    row.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_have_text("The watch is stopped.")
    expect(row).to_have_count(0)


def test_a_webhook_gets_each_match_through_failures_and_restarts(stack, tmp_path):
    statuses, heard = [503, 200, 404, 200], []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["cursor"])
            self.send_response(statuses.pop(0) if statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        stack.cli("watches", "narwhals", "--query", "narwhal")
        command = ["watch", "--watch", "narwhals", "--no-follow", "--cursor-file", tmp_path / "c"]
        command += ["--webhook", f"http://127.0.0.1:{server.server_port}/secret"]
        start = stack.client.cursor()
        stack.cli(*command)
        stack.feed([Story(id="narwhal", title="Narwhal swims up a river")])
        assert "secret" not in stack.cli(*command, status=1).stderr
        stack.cli(*command)
        stack.cli(*command)
        server.shutdown()
    a, b, *rest = (one.cursor for one in stack.client.watch(start, follow=False, query="narwhal"))
    assert heard == [a, a, b, b, *rest]


def test_a_paused_service_is_seen_and_nothing_hangs(page, stack):
    stack.feed([Story(id="yak", title="Yak wins a race"), Story(id="gnu", title="Gnu is painted")])
    yak, gnu = (stack.client.story(name).topic for name in ("yak", "gnu"))
    with paused(stack, "linking"):
        assert page.goto("/compare?a=yak&b=gnu").status == 503
        expect(page.get_by_role("alert")).to_contain_text("Nothing is pending")
    page.goto(f"/correct?level=topic&id={yak}&other={gnu}")
    with paused(stack, "clustering"):
        page.get_by_role("button", name="Merge these two topics").click()
        expect(page.get_by_role("status")).to_contain_text("pending")
        stack.client.submit(Story(id=f"emu{n}", title=f"Emu {n} escapes") for n in range(7))
        page.goto("/system")
        lag = page.get_by_role("row", name="Clustering").get_by_role("cell").nth(3)
        expect(lag).to_have_text("8")
    expect(lag).to_have_text("0")
    stack.client.wait()
    assert stack.client.topic(gnu).id == yak


def test_a_refusal_over_grpc_is_listed_with_its_cause(page, stack):
    request = SubmitRequest(stories=[{"id": "hollow"}])
    with pytest.raises(InvalidStoryError):
        stack.client.call(GatewayServiceStub(stack.client.channel).Submit, request)
    page.goto("/system")
    expect(page.locator(".list li", has_text="hollow")).to_contain_text("no title and no text")


def test_signing_in_again_keeps_a_comparison(page, guarded):
    def sign_in():
        page.get_by_label("Token").fill(guarded.read_token)
        page.keyboard.press("Enter")

    page.goto(f"{guarded.page}/compare")
    sign_in()
    for box in page.get_by_label("Or paste one").first, page.get_by_label("Or paste one").last:
        box.fill("A ferry ran aground near Lisbon.")
    page.context.clear_cookies()
    page.get_by_role("button", name="Compare").click()
    sign_in()
    expect(page.locator("article").first).to_contain_text("aground near Lisbon")
    page.goto(f"{guarded.page}/system")
    page.context.clear_cookies()
    expect(page.get_by_label("Token")).to_be_visible()


def test_large_text_on_a_phone_does_not_overlap(page, stack):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/")
    page.evaluate("document.body.style.fontSize = '30px'")
    overflows = "links => links.filter(link => link.scrollWidth > link.clientWidth).length"
    assert page.eval_on_selector_all(".masthead nav a", overflows) == 0
    assert page.evaluate("document.querySelector('.masthead').scrollWidth") == 320
