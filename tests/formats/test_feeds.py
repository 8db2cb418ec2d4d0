import io
import json
from datetime import UTC, datetime

import pytest

from newsloom.formats.options import ReadOptions
from newsloom.formats.reading import StoryReader, read_stories
from newsloom.formats.source import Source
from tests.support.saving import rss

RSS = """<?xml version="1.0" encoding="gb2312"?><rss version="2.0"
xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>示例</title>
<item><guid isPermaLink="false">7</guid><link>https://news.example/7</link>
<title>台风 &amp; 洪水</title>
<description>摘要</description><content:encoded><![CDATA[<p>全文</p>]]></content:encoded>
<pubDate>Tue, 19 May 2020 08:00:00 +0800</pubDate><category>天气</category></item>
<item><link>https://news.example/6</link><title>早前</title><pubDate>2020年5月18日</pubDate></item>
</channel></rss>""".encode("gb2312")

ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Wire</title><entry><id>tag:a</id>
<title type="html">A &lt;b&gt;storm&lt;/b&gt;</title><updated>2020-05-18T10:00:00Z</updated>
<summary>1 &lt; 2</summary><author><name>Desk</name></author></entry></feed>"""


def test_rss_is_put_in_order(tmp_path):
    (tmp_path / "feed").write_bytes(RSS)
    early, late = read_stories(tmp_path / "feed")
    assert (late.id, late.title, late.text) == ("news.example/7", "台风 & 洪水", "全文")
    assert (late.source, late.keywords) == ("示例", ("天气",))
    assert late.published.isoformat() == "2020-05-19T00:00:00+00:00"
    assert (early.id, early.published.day) == ("https://news.example/6", 18)


def test_atom():
    (story,) = StoryReader().stream("feed", io.BytesIO(ATOM))
    assert (story.id, story.title, story.text) == ("tag:a", "A storm", "1 < 2")
    assert (story.published.hour, story.metadata) == (10, {"author": "Desk"})


def test_a_feed_that_is_cut_off_says_so():
    refusals = []
    cut = io.BytesIO(RSS[: RSS.rindex(b"<item>")])
    assert len(list(StoryReader(refuse=refusals.append).stream("feed", cut))) == 1
    assert "cut off" in str(*refusals)


@pytest.mark.parametrize(
    ("title", "channel", "written", "hour"),
    [
        ("港口关闭", "", "Mon, 15 Sep 2025 16:30:00 CST", 8),
        ("Port shut", "<language>zh-CN</language>", "Mon, 15 Sep 2025 16:30:00 CST", 8),
        ("Port shut", "", "Mon, 15 Sep 2025 16:30:00 CST", 22),
        ("Port shut", "", "Mon, 15 Sep 2025 14:00:00 IST", 8),
        ("Port shut", "", "Mon, 15 Sep 2025 14:00:00 XYZ", None),
        ("Port shut", "", "Lun, 15 Sep 2025 10:30:00 +0200", 8),
        ("Port shut", "", "Invalid Date", None),
        ("Port shut", "", "0001-01-01T00:00:00+08:00", None),
        ("Port shut", "", "03/04/2025", None),
    ],
)
def test_no_date_costs_an_entry(read, title, channel, written, hour):
    (story,), refusals = read("a.rss", rss({"title": title, "pubDate": written}, channel=channel))
    assert (story.published, refusals) == (hour and datetime(2025, 9, 15, hour, 30, tzinfo=UTC), [])


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        *[(None, "gbk"), (None, "big5"), ("utf-8", "gbk"), ("gbk", "utf-8"), ("big5", "big5")],
        *[("iso-8859-1", "utf-8"), ("utf-16", "utf-16"), ("utf-8", "utf-16"), ("no", "gbk")],
    ],
)
def test_a_feed_is_decoded_whatever_it_declares(read, declared, encoding):
    title = "南江港吊車司機因薪資問題停工，港口已經關閉三天"
    prolog = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    assert read("a.rss", (prolog + rss({"title": title})).encode(encoding))[0][0].title == title


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_bad_byte_costs_that_character_alone(read, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?>' + rss({"title": "渡轮倾覆 @ 央行加息"})
    (story,), _ = read("a.rss", content.encode(encoding).replace(b"@", b"\xff"))
    assert (story.title[:5], story.title[-5:]) == ("渡轮倾覆 ", " 央行加息")


@pytest.mark.parametrize("start", ["<!-- a <b>note</b> -->", "<br /><b>Warning</b>: PHP\n", "\n "])
def test_what_comes_before_a_feed_is_passed_over(read, start):
    assert read("a.xml", start + rss({"title": "Port shut"}))[0][0].title == "Port shut"


def test_a_feed_cannot_read_local_files(tmp_path):
    (tmp_path / "private").write_text("confidential")
    entity = f'<!DOCTYPE feed [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>\n'
    content = entity.encode() + ATOM.replace(b"1 &lt; 2", b"&x;")
    (story,) = StoryReader().stream("feed", io.BytesIO(content))
    assert "confidential" not in story.text


@pytest.mark.parametrize(
    ("site", "link", "url"),
    [
        ("", "17.html", "https://feeds.example/17.html"),
        ("", "?id=17", "https://feeds.example/?id=17"),
        ("", "#17", "https://feeds.example/#17"),
        ("", "../17", "https://feeds.example/17"),
        ("https://feeds.example/u/secret/rss", "17.html", "https://feeds.example/17.html"),
        ("rss", "17.html", "https://feeds.example/17.html"),
        ("https://post.example/news/", "17.html", "https://post.example/news/17.html"),
        ("https://post.example/news/", "/17", "https://feeds.example/17"),
    ],
)
def test_a_relative_link_does_not_give_a_private_feed_away(site, link, url):
    entry = {"id": "tag:17", "content_text": "Ferry sinks", "url": link}
    as_json = {"version": "https://jsonfeed.org/version/1", "home_page_url": site, "items": [entry]}
    as_rss = rss(
        {"title": "Ferry sinks", "link": link, "guid": "a"}, channel=f"<link>{site}</link>"
    )
    for content in (as_rss, json.dumps(as_json)):
        address = "https://feeds.example/u/secret/rss?key=secret"
        source = Source(
            "feed", io.BytesIO(content.encode()), ReadOptions(format="feed"), url=address
        )
        (found,) = StoryReader().scan_feed(source)
        assert found.story.url == url
