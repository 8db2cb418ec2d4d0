import io

from newsloom.formats.reading import StoryReader, read_stories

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


def test_rss_is_taken_as_it_comes(tmp_path):
    (tmp_path / "feed").write_bytes(RSS)
    late, early = read_stories(tmp_path / "feed")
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


def test_a_feed_cannot_read_local_files(tmp_path):
    (tmp_path / "private").write_text("confidential")
    entity = f'<!DOCTYPE feed [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>\n'
    content = entity.encode() + ATOM.replace(b"1 &lt; 2", b"&x;")
    (story,) = StoryReader().stream("feed", io.BytesIO(content))
    assert "confidential" not in story.text
