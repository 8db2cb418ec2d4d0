"""What the tools that collect news save."""

import bz2
import gzip
import json
import lzma
import sys
from datetime import UTC, datetime

import pandas as pd
import pytest

from newsloom.formats import json_files
from newsloom.formats.reading import StoryReader, read_stories
from tests.support.saving import parquet, warc_record, zipped

TITLE, TEXT = "Ferry capsizes off Port Arlen", "A ferry sank on Monday, killing 23 people."
TIME, SITE, URL = "2025-09-15T08:30:00Z", "herald.example", "https://herald.example/ferry"
MOMENT = datetime(2025, 9, 15, 8, 30, tzinfo=UTC)
PLAIN = {"title": TITLE, "text": TEXT, "published": TIME, "source": SITE}
OTHER = PLAIN | {"title": "Dock workers strike"}
TABLE = f'title,text,published,source\n{TITLE},"{TEXT}",{TIME},{SITE}\n'
PAGE = (
    f'<html><head><title>{TITLE}</title><meta property="og:site_name" content="{SITE}">'
    f'<script type="application/ld+json">{{"@graph": [{{"datePublished": "{TIME}"}}]}}</script>'
    f"</head><body><article><h1>{TITLE}</h1><p>{TEXT}</p></article></body></html>"
)

# fmt: off
SAVED = {
    "news-please.json": {"title": TITLE, "description": "Rescue.", "maintext": TEXT, "authors": [],
        "date_download": "2025-09-17", "date_publish": TIME, "source_domain": SITE},
    "trafilatura.json": {"title": TITLE, "text": TEXT, "date": TIME, "id": None, "source": URL,
        "source-hostname": SITE},
    "gdelt.jsonl": {"title": TITLE, "desc": TEXT, "seendate": "20250915T083000Z", "domain": SITE},
    "event-registry.json": {"articles": {"page": 1, "results": [{"uri": "9", "title": TITLE,
        "body": TEXT, "date": "2025-09-15", "time": "08:30:00", "dateTime": TIME,
        "source": {"title": SITE}}]}},
    "media-cloud.csv": "id,indexed_date,media_name,publish_date,title,text\n"
        f'a,2025-10-01,{SITE},{TIME},{TITLE},"{TEXT}"',
    "mongoexport.jsonl": {"_id": {"$oid": "64f2"}, "title": TITLE, "content": TEXT, "source": SITE,
        "date": {"$date": {"$numberLong": "1757925000000"}}},
    "miniflux.json": {"total": 1, "entries": [{"id": 5, "title": TITLE, "content": TEXT,
        "published_at": TIME, "feed": {"title": SITE}}]},
    "alpha-vantage.json": {"feed": [{"title": TITLE, "summary": TEXT, "source": SITE,
        "time_published": "20250915T083000"}]},
    "ninjs-1.json": {"uri": "urn:1", "headline": TITLE, "body_html": f"<p>{TEXT}</p>",
        "versioncreated": TIME, "source": SITE, "associations": {"a": {"headline": "A picture"}}},
    "ninjs-2.json": {"uri": "urn:1", "versioncreated": TIME, "bodies": [{"value": TEXT}],
        "headlines": [{"role": "short", "value": "Ferry"}, {"role": "main", "value": TITLE}],
        "source": SITE},
    "feed.json": {"version": "https://jsonfeed.org/version/1.1", "title": SITE, "description": "-",
        "items": [{"id": 1, "title": TITLE, "content_text": TEXT, "date_published": TIME}]},
    "newsdata.json": {"results": [{"title": TITLE, "content": "ONLY AVAILABLE IN PAID PLANS",
        "description": TEXT, "pubDate": TIME, "source_name": SITE}]},
    "newsapi.json": {"articles": [{"source": {"id": None, "name": SITE}, "title": TITLE,
        "description": TEXT, "content": None, "publishedAt": TIME}]},
    "scrapy.jl": PLAIN | {"title": [TITLE], "text": [TEXT]},
    "weibo.json": {"user": {"description": "-"}, "weibo": [{"title": TITLE, "text": TEXT,
        "screen_name": SITE, "source": "iPhone", "created_at": TIME}]},
    "wordpress.json": [PLAIN | {"title": {"rendered": TITLE}, "text": {"rendered": TEXT}}],
    "guardian.json": {"response": {"results": [{"webTitle": TITLE, "webPublicationDate": TIME,
        "fields": {"bodyText": TEXT, "publication": SITE}}]}},
    "elasticsearch.json": {"hits": {"hits": [{"_source": PLAIN}]}},
    "described.json": {"title": "Export", "description": "Monday's", "articles": [PLAIN]},
    "with-pictures.json": {"title": TITLE, "description": TEXT, "published": TIME, "source": SITE,
        "images": [{"title": "A picture"}], "items": []},
    "with-related.json": {"id": 1, "title": TITLE, "summary": TEXT, "date": TIME, "source": SITE,
        "related": [OTHER]},
    "own-key.json": {"title": "Export", "description": "Monday's", "clippings": [PLAIN]},
    "fundus.json": {"title": TITLE, "body": {"sections": []}, "plaintext": TEXT,
        "publishing_date": TIME, "publisher": SITE},
    "pandas.json": {name: {"0": value} for name, value in PLAIN.items()},
    "pandas-split.json": {"columns": [*PLAIN], "index": [0], "data": [[*PLAIN.values()]]},
    "table.parquet": parquet([PLAIN | {"published": MOMENT, "seen": MOMENT.date()}]),
    "table.zip": zipped({"a/news.csv": TABLE, "README.txt": "Hello", "__MACOSX/._news.csv": "x"}),
    "table.txt": TABLE,
    "table.csv.bz2": bz2.compress(TABLE.encode()),
    "table.csv.xz": lzma.compress(TABLE.encode()),
    "page.html": PAGE,
    "crawl.warc.gz": b"".join(map(gzip.compress, (
        warc_record(URL, b"\x89PNG", "image/png"),
        warc_record(URL, PAGE.encode()),
        warc_record(URL, b"<p>Not found</p>", status="404 Not Found"),
    ))),
    "reuters.sgm": f'<!DOCTYPE lewis>\n<REUTERS TOPICS="NO" NEWID="1"><DATE>15-SEP-2025 08:30:00.00'
        f"</DATE><SOURCE>{SITE}</SOURCE><TEXT>&#2;<TITLE>{TITLE}</TITLE><DATELINE>ARLEN -"
        f"</DATELINE><BODY>{TEXT}&#3;</BODY></TEXT></REUTERS>",
    "trafilatura.xml": f'<doc sitename="{SITE}" title="{TITLE}" date="{TIME}" source="{URL}">'
        f"<main><p>{TEXT}</p></main><comments><p>First!</p></comments></doc>",
    "export.xml": f"<?xml version='1.0'?><articles><article><title>{TITLE}</title><body><![CDATA["
        f"{TEXT}]]></body><date>{TIME}</date><source>{SITE}</source></article></articles>",
}
# fmt: on


@pytest.mark.parametrize("name", SAVED)
def test_one_story_as_each_tool_saves_it(read, name):
    content = SAVED[name]
    (story,), refusals = read(
        name, content if isinstance(content, str | bytes) else json.dumps(content)
    )
    assert (story.title, story.text, story.published, story.source) == (TITLE, TEXT, MOMENT, SITE)
    assert not refusals


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"world": [PLAIN], "business": [OTHER]}),
        json.dumps({"7": PLAIN, "8": OTHER}),
        json.dumps({"title": [TITLE, OTHER["title"]], "text": [TEXT, TEXT]}),
        "\n".join(json.dumps({"articles": page}) for page in ([PLAIN], [OTHER], [])),
    ],
    ids=["sections", "by id", "columns", "pages"],
)
def test_json_of_many_stories_is_never_one(read, content):
    stories, refusals = read("a.json", content)
    assert ([story.title for story in stories], refusals) == ([TITLE, OTHER["title"]], [])


@pytest.mark.parametrize("block", range(1, 9))
def test_an_array_is_read_in_pieces_wherever_they_end(read, monkeypatch, block):
    records = [{"text": f"港口 {n} 😀", "x": [True, None, -1.5e10, "\\"]} for n in range(9)]
    content = json.dumps(records, indent=block % 3 or None, ensure_ascii=block % 2)
    whole = read("a.json", content)
    monkeypatch.setattr(json_files, "_BLOCK", block)
    assert read("a.json", content) == whole
    assert len(whole[0]) == 9


def test_ldc_sgml(read):
    content = """<DOC id="XIN_CMN_20040115.0001" type="story" >
<HEADLINE>港口关闭</HEADLINE><DATELINE>新华社</DATELINE>
<TEXT>\n<P>\n港口因\n台风关闭。\n</P>\n<P>\nAT&T said\nso.\n</P>\n</TEXT></DOC>
<DOC><DOCNO> APW19980102.0880 </DOCNO><DATE_TIME> 01/02/1998 10:11:00 </DATE_TIME>
<BODY><SLUG> BC-Ferry </SLUG><TEXT>A ferry sank.</TEXT></BODY></DOC>
<DOC><DOCNO> APW19980102.0881 </DOCNO><TEXT>Cut"""
    (early, late), (refusal,) = read("wire", content.encode("gb18030"))
    assert (early.id, early.text, early.source) == ("APW19980102.0880", "A ferry sank.", "APW")
    assert early.published == datetime(1998, 1, 2, 10, 11, tzinfo=UTC)
    assert (late.title, late.text) == ("港口关闭", "港口因台风关闭。\n\nAT&T said so.")
    assert "cut off" in refusal


def test_sogou(read):
    content = "<doc><docno>d0</docno><contenttitle>云岭县发生山体滑坡</contenttitle><content>"
    (story,), _ = read("a.dat", f"{content}造成五人失踪。</content></doc>".encode("gbk"))
    assert (story.id, story.title, story.text) == ("d0", "云岭县发生山体滑坡", "造成五人失踪。")


def test_wet(read):
    text = f"{TITLE}\n{TEXT}"
    head = f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {URL}\r\n"
    (story,), _ = read("a.wet", f"{head}Content-Length: {len(text)}\r\n\r\n{text}\r\n\r\n")
    assert (story.title, story.text, story.url) == (TITLE, TEXT, URL)


def test_a_crawl_uses_the_servers_encoding_and_says_where_it_is_cut(read):
    page = "<html><title>Порт закрыт</title><body><p>Шторм.</p></body></html>".encode("koi8-r")
    record = warc_record(URL, page, "text/html; charset=koi8-r")
    (story,), (refusal,) = read("a.warc", record + record[:-20])
    assert (story.title, story.url) == ("Порт закрыт", URL)
    assert refusal == "a.warc, record 2: the WARC is cut off here"
    assert "damaged gzip" in read("a.warc.gz", gzip.compress(record * 2)[:-12])[1][-1]


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("heading", ["", "label|headline|body\n"])
def test_columns_by_number(read, separator, heading):
    rows = f'{heading}2|Ferry sinks|"Many; very many, died."\n3|Strike|Docks shut.\n'
    fields = (("title", "2"), ("text", "3"))
    stories, refusals = read("a.txt", rows.replace("|", separator), fields=fields)
    assert [story.title for story in stories] == ["Ferry sinks", "Strike"]
    assert (stories[1].text, stories[1].metadata, refusals) == ("Docks shut.", {"1": "3"}, [])


HEADLINES = "".join(f"Ferry number {n} sinks\n" for n in range(6))
REFUSED = {
    "nexis.txt": (f"   1 of 2 DOCUMENTS\n{TEXT}\n   2 of 2 DOCUMENTS\n{TEXT}", "LexisNexis export"),
    "factiva.html": (f"<p>{TEXT}</p><p>Document HERALD0020250915el9f00001</p>" * 2, "Factiva"),
    "headlines.txt": (HEADLINES, "--format lines"),
    "labelled.txt": (f"sea\t{TEXT}\nland\t{TEXT}\n", "a table with no header"),
    "feeds.txt": (f"{URL}\n{URL}2\n", "--format feed-list"),
    "feeds.opml": ("<opml></opml>", "OPML is a list of feeds"),
    "sitemap.xml": ("<urlset><url/></urlset>", "XML of the kind <urlset>"),
    "a.docx": (zipped({"word/document.xml": ""}), "a Word document"),
    "a.ods": (zipped({"mimetype": "", "content.xml": ""}), "OpenDocument"),
    "a.doc": (r"{\rtf1 Hello}", "RTF"),
    "a.tar.gz": (gzip.compress(b"a" * 257 + b"ustar\0"), "a tar archive"),
    "a.jsonl.zst": (b"\x28\xb5\x2f\xfd", "Zstandard"),
    "nested.zip": (zipped({"a.zip": zipped({"a.csv": TABLE})}), "a zip inside a zip"),
    "cut.zip": (zipped({"a.csv": TABLE})[:-30], "not a readable zip"),
    "cut.parquet": (parquet([PLAIN])[:-30], "not a readable Parquet"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_anything_else_is_refused_by_its_name(read, name):
    content, cause = REFUSED[name]
    stories, (refusal,) = read(name, content)
    assert (stories, cause in refusal) == ([], True)


def test_a_story_a_line(read):
    assert len(read("a.txt", HEADLINES, format="lines")[0]) == 6


def test_a_missing_extra_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "newsloom[parquet]" in read("a.parquet", SAVED["table.parquet"])[1][0]


def test_a_folder_without_documents_gives_its_other_files(tmp_path):
    for name, record in (("a.json", PLAIN), ("b.json", OTHER)):
        (tmp_path / name).write_text(json.dumps(record))
    assert [story.metadata["file"] for story in read_stories(tmp_path)] == ["a.json", "b.json"]


def test_a_column_that_only_resembles_a_field_costs_no_story(read):
    record = {"title": TITLE, "updated": True, "excerpt": {"words": 9}, "domain": "shipping"}
    (story,), _ = read("a.jsonl", json.dumps(record))
    assert (story.published, story.text, story.source) == (None, "", "")


def test_the_summary_names_columns_and_counts_what_is_missing(tmp_path):
    (tmp_path / "a.csv").write_text("Headline,Body,Filing date\nA,B,2025-09-15\n,C,2025-09-16\n")
    reader = StoryReader()
    reader.merge([reader.scan(tmp_path / "a.csv")])
    assert reader.summary.take() == [
        "took title from 'Headline', text from 'Body'",
        "the column 'Filing date' was not used; to use it, give --field published='Filing date'",
        "of 2 read, 2 had no date, 1 had no title, 2 had no source",
    ]
    assert reader.summary.take() == []


def test_ids_that_pandas_keeps_as_a_range(read):
    frame = pd.DataFrame([PLAIN, OTHER], pd.RangeIndex(10, 14, 2, name="id"))
    stories, _ = read("frame.parquet", frame.to_parquet())
    assert [story.id for story in stories] == ["10", "12"]


def test_bare_ampersands_in_a_feed(read):
    titles = "AT&T and M&S", "AT&amp;T and M&#38;S", "<![CDATA[AT&T and M&S]]>"
    items = "".join(f"<item><title>{one}</title><link>/?a=1&b=2</link></item>" for one in titles)
    stories, _ = read("feed.rss", f'<rss version="2.0"><channel>{items}</channel></rss>')
    assert [(story.title, story.url) for story in stories] == [("AT&T and M&S", "/?a=1&b=2")] * 3
