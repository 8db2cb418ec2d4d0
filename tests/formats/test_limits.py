"""Small files that stand for huge ones are refused, in little memory."""

import gzip
import io
import tracemalloc
import zipfile

import openpyxl
import pytest

from tests.support.saving import parquet, rss, zipped


def swollen(head, unit):
    return gzip.compress(head) + gzip.compress(unit * (4_000_000 // len(unit))) * 250


def workbook(old, new):
    book = openpyxl.Workbook()
    for row in (["title"], ["Ferry sinks"]):
        book.active.append(row)
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as parts:
        return zipped({name: parts.read(name).replace(old, new) for name in parts.namelist()})


FILES = {
    "array.json.gz": lambda: swollen(b"[", b"{},"),
    "text.json.gz": lambda: swollen('{"text": "港'.encode(), b"a"),
    "lines.jsonl.gz": lambda: swollen(b"", b"\n"),
    "row.csv.gz": lambda: swollen(b"title\n", b","),
    "gbk.csv.gz": lambda: swollen(
        "标题\n".encode("gbk"), "南江港吊车司机因薪资问题停工。\n".encode("gbk")
    ),
    "feed.xml.gz": lambda: swollen(b"<rss><channel>", b"<item/>"),
    "entities.xml": lambda: f'<!DOCTYPE rss [<!ENTITY a "{"a" * 9999}">]>' + rss({"title": "&a;"}),
    "items.xml.gz": lambda: gzip.compress(b"<rss><channel>" + b"<item/>" * 1_000_000),
    "table.zip": lambda: zipped({"a.csv": "title\n" + "a\n" * 9_000_000}),
    "table.parquet": lambda: parquet([{"title": "a"}] * 200_000),
    "row.xlsx": lambda: workbook(b'<row r="2"', b'<row r="2000000000"'),
    "cell.xlsx": lambda: workbook(b"Ferry", b"a" * 20_000_000),
}


@pytest.mark.parametrize("name", FILES)
def test_a_small_file_cannot_stand_for_a_huge_one(read, name):
    content = FILES[name]()
    tracemalloc.start()
    try:
        stories, refusals = read(name, content)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (stories, "too large" in refusals[-1]) == ([], True)
    assert peak < 200_000_000


def test_the_last_row_of_a_sheet_is_read(read):
    stories, _ = read("a.xlsx", workbook(b'<row r="2"', b'<row r="1048576"'))
    assert [story.title for story in stories] == ["Ferry sinks"]


def test_rows_that_cost_a_file_nothing_are_not_read_for_long(read):
    stories, (refusal,) = read("a.csv.gz", gzip.compress(b"title\n" + b"a\n" * 3_000_000))
    assert (len(stories) < 60_000, "too large" in refusal) == (True, True)


def test_a_file_of_nothing_but_faults_is_given_up(read):
    _, refusals = read("a.jsonl", "{}\n" * 50_000)
    assert (len(refusals), "read no further" in refusals[-1]) == (10_001, True)
