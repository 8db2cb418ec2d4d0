"""Files as people save them give the same stories as clean ones."""

import csv
import gc
import gzip
import io
import json
import os
from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest

from newsloom import sample
from newsloom.errors import NewsloomError
from newsloom.formats import ordering
from newsloom.formats.pairs import read_pairs
from newsloom.formats.reading import StoryReader, read_stories
from newsloom.formats.records import to_record

CLEAN = [replace(story, metadata={}) for story in read_stories(sample.STORIES)][:8]
RECORDS = [to_record(story) for story in CLEAN]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
ARRAY = json.dumps(RECORDS, ensure_ascii=False, indent=2)


def table(delimiter=",", records=RECORDS):
    text = io.StringIO()
    rows = [records[0], *(record.values() for record in records)]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


FILES = {
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "lines.txt": LINES,
    "lines": LINES,
    "array.json": ARRAY,
    "array.jsonl": ARRAY,
    "reply.json": json.dumps({"status": "ok", "articles": RECORDS}),
    "jq.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "commas.csv": table(),
    "semicolons.csv": "sep=;\n" + table(";"),
    "titled.csv": "Headline\nExported on Monday,,\n\n" + table() + ",,,,,\n\n",
    "twice.csv": table(records=RECORDS[:3]) + table(records=RECORDS[3:]),
    "newest-first.csv": table(records=RECORDS[::-1]),
    "tabs.tsv": table("\t"),
    "tabs.txt": table("\t"),
}
SAVINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "gb18030": lambda text: text.encode("gb18030"),
    "gzip": lambda text: gzip.compress(text.encode("gb18030")),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_clean_stories(read, name, saving):
    assert read(name, SAVINGS[saving](FILES[name])) == (CLEAN, [])


@pytest.mark.parametrize("encoding", [None, "big5"])
def test_big5(read, encoding):
    content = table(records=[RECORDS[0], RECORDS[3]]).encode("big5")
    assert read("a.csv", content, encoding=encoding) == ([CLEAN[0], CLEAN[3]], [])


def test_a_workbook_with_a_title_numbers_and_a_sheet_of_notes(read):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes for the desk"])
    sheet = workbook.create_sheet("News")
    for row in (["Export"], [], ["编号", "标题", "发布时间", "Page"], [], [9, None, None, 4]):
        sheet.append(row)
    sheet.append([7.0, 1984, datetime(2020, 5, 18, 9, 30), 3])
    workbook.save(content := io.BytesIO())
    (story,), (refusal,) = read("a.xlsx", content.getvalue())
    assert (story.id, story.title, story.metadata) == ("7", "1984", {"Page": 3})
    assert story.published.isoformat() == "2020-05-18T09:30:00+00:00"
    assert refusal.startswith("a.xlsx, sheet 'News', row 5: story '9': empty")


@pytest.mark.parametrize("held", [10**9, 500])
def test_order_is_by_date_and_ties_and_undated_stories_keep_theirs(read, monkeypatch, held):
    monkeypatch.setattr(ordering, "_HELD_BYTES", held)
    assert read("a.csv", FILES["newest-first.csv"]) == (CLEAN, [])
    dates = {"a": "2020-05-03", "b": "", "c": "2020-05-01", "d": "2020-05-01", "e": ""}
    rows = "".join(f"{id},{'x' * 300},{date}\n" for id, date in dates.items())
    assert [story.id for story in read("a.csv", f"id,text,date\n{rows}")[0]] == list("cbdae")


def test_another_row_can_settle_the_order_of_day_and_month(read):
    stories, refusals = read("a.csv", "text,date\na,03/04/2020\nb,18/03/2020\n")
    assert ([f"{story.published:%d %b}" for story in stories], refusals) == (
        ["18 Mar", "03 Apr"],
        [],
    )
    stories, (refusal,) = read("a.csv", "text,date\na,03/04/2020\nb,18/03/2020\nc,03/18/2020\n")
    assert refusal.startswith("a.csv, line 2: the date '03/04/2020' is ambiguous")


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "x", "text": "cut', "malformed JSON"),
        (b"{", "malformed JSON"),
        (b"[]", "a story must be a JSON object"),
        (b'{"text": "\xff\xfe\xff"}', "not valid text"),
        (b'{"text": "' + b"a" * 9_000_000 + b'"}', "too large"),
    ],
    ids=range(5),
)
def test_a_faulty_line_costs_that_line_alone(read, place, line, cause):
    lines = LINES.encode().splitlines()
    lines.insert(place, line)
    stories, (refusal,) = read("a.jsonl", b"\n".join(lines))
    assert stories == CLEAN
    assert refusal.startswith(f"a.jsonl, line {place + 1}: {cause}")


@pytest.mark.parametrize("content", [*FILES.values(), "A remark\n" + LINES], ids=[*FILES, "remark"])
def test_a_pipe_takes_any_format(content):
    reading, writing = os.pipe()
    os.write(writing, content.encode())
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        stories = StoryReader(refuse=print).stream("pipe", pipe)
        assert sorted(stories, key=lambda story: story.published) == CLEAN


def test_standard_input_keeps_its_order():
    stories = StoryReader().stream("input", io.BytesIO(FILES["newest-first.csv"].encode()))
    assert list(stories) == CLEAN[::-1]


def test_a_faulty_row_costs_that_row_alone(read):
    content = 'id,text\n1,"two\nlines"\n2,"never closed\n3,fine\n4,a,b\n5.0,"also, fine"\n'
    stories, refusals = read("a.csv", content)
    assert {s.id: s.text for s in stories} == {"1": "two\nlines", "3": "fine", "5": "also, fine"}
    assert refusals[0].startswith("a.csv, line 4: a quote is not closed")
    assert refusals[1].startswith("a.csv, line 6: 3 cells under 2 headings")


def test_quotes_in_unquoted_tsv_are_text(read):
    stories, _ = read("a.tsv", 'id\ttitle\n1\t"No," she said\n2\t"Open\n3\tPlain\n')
    assert [story.title for story in stories] == ['"No," she said', '"Open', "Plain"]


def test_a_long_story_fits_in_a_cell(read):
    assert len(read("a.csv", f"id,text\n1,{'a' * 200_000}\n")[0][0].text) == 200_000


@pytest.mark.parametrize(
    ("name", "content", "kept", "cause"),
    [
        ("a.json", ARRAY[:-100], 7, "malformed JSON"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-40], 0, "damaged gzip"),
        ("a.csv", "when,what\n1,2\n", 0, "--field text=COLUMN"),
        ("a.xlsx", b"PK\3\4junk", 0, "not a readable xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0", 0, "save as xlsx"),
        ("a.xml", "<html></html>", 0, "not an RSS or Atom feed"),
        ("a.bin", bytes(range(256)) * 9, 0, "no header row"),
    ],
    ids=range(7),
)
def test_a_faulty_file_is_named_with_the_cause(read, name, content, kept, cause):
    stories, (refusal,) = read(name, content)
    assert stories == CLEAN[:kept]
    assert refusal.startswith(f"{name}: ")
    assert cause in refusal


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "content"), [("a.jsonl", "\n{}"), ("a.csv", "id,text\n1,\n2,b")])
def test_by_default_the_first_fault_is_raised(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(NewsloomError, match=rf"^[^:]*{name}, line 2: .*empty"):
        list(read_stories(tmp_path / name))
    gc.collect()


def test_a_folder_of_texts_and_pages(tmp_path):
    first, second = CLEAN[:2]
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper/b.TXT").write_text(f"{second.title}\r\n\r\n{second.text}", "gb18030")
    (tmp_path / "a.html").write_text(
        f"<html><head><title>{first.title}</title><meta property='article:published_time' "
        "content='2025-09-01T11:10:00+08:00'></head><body><nav><a href='/'>Home</a></nav>"
        f"<article><h1>{first.title}</h1><p>{first.text}</p></article></body></html>"
    )
    for ignored in ("._a.txt", "labels.csv", "assignments.jsonl", "report.html"):
        (tmp_path / ignored).write_text("x")
    page, text = read_stories(tmp_path)
    assert (page.title, page.text, page.published) == (first.title, first.text, first.published)
    assert (text.title, text.text) == (second.title, second.text)
    assert text.metadata == {"file": "deeper/b.TXT"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"a": "1", "b": 2, "linked": true}\n\n{"B": "y", "A": "x"}\n'),
        ("a.jsonl", '[1, 2]\n["x", "y"]\n'),
        ("a.json", '[["1", "2"], {"a": "x", "b": "y"}]'),
        ("a.csv", "\ufeffPairs\r\nID 1;ID 2\r\n1.0;2\r\nx;y\r\n"),
        ("a.txt", "b\ta\n2\t1\ny\tx\n"),
    ],
)
def test_pairs(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert [pair[:2] for pair in read_pairs(tmp_path / name)] == [("1", "2"), ("x", "y")]
