import csv
import json
import sqlite3
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.catalog.catalog import Catalog
from newsloom.catalog.database import DamagedCatalogError, NewerCatalogError
from newsloom.catalog.files import render, write_chunks, write_files
from newsloom.catalog.reader import Reader
from newsloom.decisions import Fit
from newsloom.errors import NewsloomError
from newsloom_services.cli.listing import largest_topics
from tests.support.decided import Script, day


def catalog_of(script):
    catalog = Catalog()
    catalog.extend(script.updates)
    return catalog


def lines(script, name):
    chunks = render(Reader(catalog_of(script).connection))
    content = b"".join(part for file, part in chunks if file == f"{name}.jsonl")
    return [json.loads(line) for line in content.splitlines()]


def places(script):
    return [(line["id"], line["event"], line["topic"]) for line in lines(script, "assignments")]


def test_chains_of_merges_are_applied():
    script = Script()
    for number in (1, 2, 3, 4):
        script.add("Ferry runs aground", number, number)
    script.merge_events(2, 3)
    script.merge_events(1, 2)
    script.merge_topics(1, 4)
    assert places(script) == [("s1", 1, 1), ("s2", 1, 1), ("s3", 1, 1), ("s4", 4, 1)]
    assert [(t["id"], t["event_count"], t["story_count"]) for t in lines(script, "topics")] == [
        (1, 2, 4)
    ]


def test_an_event_takes_its_stories_to_another_topic():
    script = Script()
    script.add("Ferry runs aground", 1, 1)
    script.add("Captain is questioned", 2, 2)
    script.add("Captain of ferry is questioned", 2, 1)
    assert places(script) == [("s1", 1, 1), ("s2", 2, 1), ("s3", 2, 1)]
    assert [topic["id"] for topic in lines(script, "topics")] == [1]


def test_revisions_moves_and_deletions():
    script = Script()
    script.add("Ferry runs aground", 1, 1)
    script.add("Bank cuts rates", 2, 2)
    script.add("Orchestra tours", 3, 3, metadata={"desk": {"名": [1, None]}})
    script.revise("s1", "Ferry is refloated")
    script.delete("s2")
    script.move("s3", 1, 1)
    assert places(script) == [("s1", 1, 1), ("s3", 1, 1)]
    first, third = lines(script, "assignments")
    assert first["title"] == "Ferry is refloated"
    assert third["metadata"] == {"desk": {"名": [1, None]}}
    assert [event["id"] for event in lines(script, "events")] == [1]


def test_a_summary_has_a_typical_headline_in_each_language():
    script = Script()
    script.add("Morning briefing: markets, weather and a ferry", published=day(2))
    script.add("Ferry runs aground near Lisbon", published=day(1), text="Portugal sent a tug.")
    script.add("Lisbon ferry aground, passengers safe", published=day(3))
    script.add("一艘渡轮在里斯本附近搁浅", published=day(4))
    (event,) = lines(script, "events")
    assert "aground" in event["headlines"]["en"]
    assert event["headlines"]["zh"] == "一艘渡轮在里斯本附近搁浅"
    assert event["headline"] == event["headlines"]["en"]
    assert event["languages"] == {"en": 3, "zh": 1}
    assert "aground" in event["terms"]["en"][:3]
    assert "搁浅" in event["terms"]["zh"]
    assert event["places"][0] == "Lisbon"
    assert event["first_story"] == "s2"
    assert (event["first_time"], event["last_time"]) == (
        "2025-09-02T00:00:00Z",
        "2025-09-05T00:00:00Z",
    )


def test_reprints_count_as_one_source():
    script = Script()
    script.add("Ferry runs aground", source="Wire")
    script.add("Ferry runs aground", source="Herald", original=1)
    script.add("Ferry runs aground", source="Post", original=1)
    script.add("Ferry stuck on sandbank", source="Times")
    script.add("Ferry still stuck", source=" times")
    script.add("Tug sent to ferry", url="https://www.gazette.example/1")
    (event,) = lines(script, "events")
    assert (event["story_count"], event["source_count"]) == (6, 3)


def test_alternatives_follow_merges_and_never_name_the_own_event():
    script = Script()
    for number in (1, 2, 3):
        script.add("Ferry runs aground", number)
    script.add("Ferry is towed", 4, others=(Fit(3, 0.4), Fit(2, 0.3), Fit(1, 0.2)))
    script.merge_events(2, 3)
    script.merge_events(1, 4)
    assert lines(script, "assignments")[3]["other_events"] == [{"id": 2, "score": 0.4}]
    assert lines(script, "events")[0]["other_events"] == [{"id": 2, "score": 0.4}]


@pytest.mark.parametrize("published", [None, datetime.max.replace(tzinfo=UTC)])
def test_a_story_with_no_title_and_an_odd_date(published):
    script = Script()
    script.add("", text="The ferry\nran aground. " * 20, published=published)
    (topic,) = lines(script, "topics")
    assert topic["headline"].startswith("The ferry ran aground.")
    assert topic["headline"].endswith("…")
    assert (topic["first_time"] is None) == (published is None)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 6), st.booleans()), min_size=1, max_size=40), st.data())
def test_a_reader_that_follows_sees_what_a_fresh_one_does(steps, data):
    script, alive = Script(), []
    for event, merging in steps:
        if merging and len(alive) > 1:
            absorbed = alive.pop(event % (len(alive) - 1) + 1)
            script.merge_events(alive[0], absorbed)
            continue
        if event > len(alive):
            alive.append(len(script.updates) + 1)
        chosen = alive[min(event, len(alive)) - 1]
        script.add(f"Ferry {event} runs aground", chosen, event % 3 + 1, source=str(event))
    catalog = Catalog()
    reader = Reader(catalog.connection)
    remaining = script.updates
    while remaining:
        size = data.draw(st.integers(1, 5))
        catalog.extend(remaining[:size])
        reader.refresh()
        remaining = remaining[size:]
    assert list(render(reader)) == list(render(Reader(catalog_of(script).connection)))


def test_a_saved_catalog_continues(tmp_path):
    script = Script()
    script.add("Ferry runs aground", 1, 1)
    catalog_of(script).save(tmp_path / "catalog")
    script.add("Ferry is towed", 2, 2)
    script.merge_events(1, 2)
    catalog = Catalog.load(tmp_path / "catalog")
    catalog.extend(script.updates[1:])
    whole = catalog_of(script)
    assert list(render(Reader(catalog.connection))) == list(render(Reader(whole.connection)))


def test_a_damaged_or_newer_file_is_refused(tmp_path):
    path = tmp_path / "catalog"
    Catalog().save(path)
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(NewerCatalogError, match="format 99"):
        Catalog.load(path)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(DamagedCatalogError):
        Catalog.load(path)


def test_no_stories_give_empty_files(tmp_path):
    write_files(Reader(Catalog().connection), tmp_path)
    for name in ("assignments", "events", "topics"):
        assert (tmp_path / f"{name}.jsonl").read_bytes() == b""
    assert largest_topics(Reader(Catalog().connection)) == "0 stories in 0 events and 0 topics"


def test_a_broken_export_leaves_the_earlier_files(tmp_path):
    def broken():
        yield "events.jsonl", b"new"
        raise NewsloomError("the connection was lost")

    (tmp_path / "events.jsonl").write_text("old")
    with pytest.raises(NewsloomError):
        write_chunks(broken(), tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("events.jsonl", "old")
    ]


def test_text_stays_text_in_spreadsheets_and_terminals(tmp_path):
    script = Script()
    script.add('=SUM(1,"2")\x1b[2J 渡轮', id="-1", source=" @desk")
    write_files(Reader(catalog_of(script).connection), tmp_path, csv=True)
    with (tmp_path / "assignments.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["id"], row["source"]) == ("'-1", "' @desk")
    assert row["title"] == '\'=SUM(1,"2")\x1b[2J 渡轮'
    summary = largest_topics(Reader(catalog_of(script).connection))
    assert "渡轮" in summary
    assert "\x1b" not in summary
