import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from newsloom import Pipeline
from newsloom.story import Story
from tests.support.nats import publish
from tests.support.news import SAMPLE
from tests.support.pages import page_of
from tests.support.stack import wait_until

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)>\"'{{7*7}}</textarea></title>"


def test_an_empty_collection_says_what_to_do(page, stack):
    gateway = stack.serve("gateway", "--collection", "empty")
    with stack.connect(gateway.address) as client:
        wait_until(lambda: client.topics().page().total == 0)
    for path in ("/", "/stories", "/?period=7d", "/briefing"):
        page.goto(page_of(gateway) + path)
        expect(page.get_by_role("heading", name="No stories yet")).to_be_visible()
        expect(page.locator("main")).to_contain_text("newsloom feed")
    page.goto(page_of(gateway) + "/system")
    expect(page.locator(".tiles")).to_contain_text("6 not ready")
    gateway.terminate()
    expect(page.get_by_role("alert")).to_contain_text("out of date")


def test_what_happened(page, stack):
    page.goto("/?until=2025-09-15&page_size=50")
    rows = page.locator(".topic")
    expect(rows.filter(has_text="Marisol").first).to_be_visible()
    expect(rows.first).to_contain_text(re.compile(r"\d+% English\s+\d+% Chinese"))
    expect(rows.first.locator(".chart rect.en").first).to_be_visible()
    expect(rows.first.locator(".chart rect.zh").first).to_be_visible()
    expect(rows.filter(has_text="洛阳").first).to_contain_text("Chinese only")
    expect(rows.filter(has_text="Cleveland").first).to_contain_text("English only")
    page.get_by_role("link", name="24 hours").click()
    expect(rows.first).to_be_visible()
    expect(rows.filter(has_text="Marisol")).to_have_count(0)


def test_searching_and_opening_a_topic_by_keyboard(page, stack):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.insert_text("恐龙")
    page.keyboard.press("Enter")
    expect(page.locator(".topic")).to_have_count(1)
    page.wait_for_load_state()
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator(".topic a:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text(re.compile("[Dd]inosaur"))


def test_a_topic_shows_the_languages_side_by_side(page, stack):
    page.goto(f"/topics/{stack.client.story('en-01').topic}")
    event = page.locator(".event").first
    english, chinese = event.locator(".side.en"), event.locator(".side.zh")
    expect(english).to_contain_text("Typhoon Marisol kills 14")
    expect(chinese).to_contain_text("登陆菲律宾北部")
    left, right = english.bounding_box(), chinese.bounding_box()
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]
    page.get_by_role("link", name="Typhoon Marisol kills 14").first.click()
    expect(page.locator("article")).to_contain_text("slammed into the northern Philippines")
    expect(page.locator("aside .list")).to_contain_text("登陆菲律宾北部")


def test_comparing_a_picked_story_with_a_pasted_one(page, stack):
    page.goto("/compare")
    page.get_by_role("combobox").first.fill("Manila forecasters kills")
    page.get_by_role("option", name="Typhoon Marisol kills 14").wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_label("Or paste one").last.fill(f"{SAMPLE[1].title}\n{SAMPLE[1].text}")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".verdict strong")).to_have_text(["Same event", "Same topic"])
    first, second = page.locator("article").all()
    expect(second).to_contain_text("Pasted, and not stored")
    expect(second.locator("mark", has_text="台风").first).to_be_visible()
    first.locator("mark.name", has_text="Philippines").first.hover()
    expect(second.locator("mark.lit").first).to_have_text("菲律宾")

    page.goto("/compare?a=en-01&b=zh-26")
    expect(page.locator(".verdict strong")).to_have_text(["Different events", "Different topics"])


def test_a_faulty_comparison_keeps_what_was_pasted(page, stack):
    page.goto("/compare")
    page.get_by_label("Or paste one").first.fill("A ferry ran aground.")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("alert")).to_have_text("Pick or paste the second story.")
    expect(page.get_by_label("Or paste one").first).to_have_value("A ferry ran aground.")


def test_the_system_view_is_live(page, stack):
    page.goto("/system")
    expect(page.locator("tbody tr")).to_have_count(7)
    expect(page.locator(".tiles")).to_contain_text("All ready")
    row = page.get_by_role("row", name="Segmentation").get_by_role("cell")
    expect(row.nth(1)).to_have_text("0.0")
    rejected = int(row.last.inner_text())
    with ThreadPoolExecutor() as thread:
        thread.submit(publish, stack.nats, b'{"id": "blank-one", "text": ""}').result()
    expect(page.locator(".list")).to_contain_text("no title and no text")
    expect(row.last).to_have_text(str(rejected + 1))


def test_corrections_and_tracking_on_the_page(page, stack):
    texts = {"kite": "Kite festival fills a beach", "chess": "Robot wins a chess tournament"}
    stack.feed(Story(id=name, title=title) for name, title in texts.items())
    kite, chess = (stack.client.story(name).topic for name in texts)
    page.goto(f"/topics/{chess}")
    page.get_by_role("link", name="Correct this topic").click()
    page.get_by_label("The other topic").fill("kite festival")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("link", name=texts["kite"]).click()
    expect(page.locator(".pair h2")).to_have_text([texts["chess"], texts["kite"]])
    page.get_by_role("button", name="Merge these two topics").click()
    expect(page.get_by_role("status")).to_contain_text(f"Merged topic {chess} into topic {kite}.")
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_role("status")).to_contain_text(f"what was topic {chess} is now topic")
    page.get_by_role("status").get_by_role("link").click()
    page.get_by_role("link", name="Correct this topic").click()
    page.get_by_label("The other topic").fill(str(kite))
    page.get_by_role("button", name="Find").click()
    page.get_by_role("link", name=texts["kite"]).click()
    page.get_by_role("checkbox", name=texts["chess"]).check()
    page.get_by_role("button", name=f"Move them to topic {kite}").click()
    expect(page.get_by_role("status")).to_contain_text("Moved event")
    assert stack.client.story("chess").topic == kite

    page.goto(f"/topics/{chess}")
    expect(page).to_have_url(f"/topics/{kite}")
    page.get_by_text("Track this topic").click()
    page.get_by_label("Name").fill("pastimes")
    page.get_by_role("button", name="Track", exact=True).click()
    expect(page.locator(".watched", has_text="pastimes")).to_contain_text("2 stories")

    page.goto("/story?id=chess")
    page.get_by_text("Move this story").click()
    page.get_by_role("spinbutton").fill(str(event := stack.client.story("kite").event))
    page.get_by_role("button", name="Move").click()
    expect(page.get_by_role("status")).to_contain_text(f"to event {event}.")
    page.goto("/story?id=chess")
    page.get_by_role("link", name="Correct it").click()
    page.get_by_role("checkbox", name=texts["chess"]).check()
    page.get_by_role("button", name="Split them off").click()
    expect(page.get_by_role("status")).to_contain_text(f"Split story chess off event {event}")


def test_a_chinese_story_is_glossed(page, stack):
    story = Story(id="glossed", text="蔡英文參觀博物館。<b>門票</b>3萬張。")
    stack.feed([story])
    gloss = stack.client.story(story.id).gloss
    assert gloss == Pipeline().analyser(story).gloss == "Tsai Ing-wen visit museum."
    page.goto("/story?id=glossed")
    expect(page.locator(".lede .gloss")).to_have_text(f"Gloss {gloss}")
    page.get_by_role("link", name="Gloss each word").click()
    expect(page.locator("rt")).to_contain_text(["Tsai Ing-wen", "museum", "ticket", "30,000"])
    expect(page.locator(".glossed")).to_contain_text("<b>")


def test_hostile_text_stays_text(page, stack, tmp_path):
    story = Story(
        id=f"../{HOSTILE}",
        title=f"Zeppelin {HOSTILE}",
        text=f"A zeppelin landed in Oslo. {HOSTILE}",
        source=HOSTILE,
        url="javascript:alert(3)",
        lang='"><script>',
        entities=(HOSTILE,),
    )
    twins = [replace(story, id=f"twin{n}", url=f'https://news.example/"{n}') for n in range(3)]
    stack.feed([story, *twins])
    stack.client.export(tmp_path)
    for address in (
        "/?query=zeppelin",
        "/stories?query=zeppelin",
        "/briefing?query=zeppelin&period=all",
        f"/events/{stack.client.story(story.id).event}",
        "/source?" + urlencode({"name": HOSTILE}),
        f"/topics/{stack.client.story(story.id).topic}",
        "/story?" + urlencode({"id": story.id}),
        "/compare?" + urlencode({"a": story.id, "b": "twin0"}),
        "/story?" + urlencode({"id": HOSTILE}),
        (tmp_path / "report.html").as_uri(),
    ):
        page.goto(address)
        expect(page.locator("main")).to_contain_text("<script>alert(1)</script>")
        expect(page.locator("main :is(script, img), a[href^=javascript]")).to_have_count(0)
    page.goto("/story?id=twin0")
    original = page.locator(".lede").get_by_role("link", name="original")
    expect(original).to_have_attribute("href", 'https://news.example/"0')
    page.goto("/?" + urlencode({"query": HOSTILE}))
    expect(page.get_by_role("searchbox")).to_have_value(HOSTILE)
    page.goto("/compare")
    page.get_by_role("combobox").first.fill("zeppelin")
    expect(page.get_by_role("option").first).to_have_text(story.title)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_fits_a_phone(page, stack, scheme):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme=scheme)
    views = "/briefing?period=all", "/events/1", "/name?name=Chile", "/watches", "/story?id=en-01"
    for path in ("/", "/topics/1", "/compare?a=en-01&b=zh-02", "/system", *views):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    red = int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).color"))[0])
    assert (red > 128) == (scheme == "dark")


def test_errors_say_what_is_wrong(page, stack):
    for path, status, words in (
        ("/topics/99999", 404, "There is no topic 99999."),
        ("/nowhere", 404, "There is nothing at this address."),
        ("/?since=lately", 400, "is a date such as"),
    ):
        assert page.goto(path).status == status
        expect(page.get_by_role("alert")).to_contain_text(words)
    page.goto("/?query=xylophone")
    page.get_by_role("link", name="Clear everything").click()
    expect(page.locator(".topic").first).to_be_visible()


def test_the_report_stands_alone(page, stack, tmp_path):
    stack.client.export(tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "report.html").as_uri())
    expect(page.locator(".topic").first).to_have_css("display", "grid")
    page.get_by_role("link", name="Marisol").first.click()
    expect(page.locator(".chapter:target h2")).to_contain_text("Marisol")
    expect(page.locator(".chapter:target .side.zh").first).to_contain_text(
        re.compile("[台颱][风風]")
    )
    assert requests == [address]


def test_signing_in(page, guarded):
    assert page.goto(f"{guarded.page}/story?id=en-01").status == 401
    page.get_by_label("Token").fill("a guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill(guarded.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Typhoon Marisol kills 14")
    (cookie,) = page.context.cookies()
    assert cookie["httpOnly"]
    assert guarded.token not in cookie["value"]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.goto(guarded.page).status == 401
