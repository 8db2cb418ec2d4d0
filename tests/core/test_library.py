"""The library as a notebook uses it."""

import signal
import sys
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, islice
from zoneinfo import ZoneInfo

import lxml.html
import msgspec
import numpy as np
import pandas as pd
import pyarrow
import pytest

from newsloom import NewsloomError, Pipeline, Story, additions, sample
from newsloom.decisions import Delete, Level, Merge, Outcome
from newsloom.errors import InvalidStoryError, TemporaryFileError
from newsloom.formats.options import ReadOptions
from newsloom.formats.records import to_record
from newsloom.store.scratch import StoryTexts
from newsloom_services.cli.main import main

FERRY, STRIKE = "A ferry capsized off Lombok.", "Dock workers strike in Rotterdam."


@pytest.fixture
def frame():
    return pd.read_json(sample.STORIES, lines=True)


def extended(stories, **options):
    pipeline = Pipeline()
    pipeline.extend(stories, **options)
    return pipeline


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes().set_index("id"),
        lambda frame: frame.assign(published=pd.to_datetime(frame.published, utc=True)),
        lambda frame: frame.drop(columns="published").set_axis(
            pd.to_datetime(list(frame.published), utc=True)
        ),
        lambda frame: frame.rename(columns={"title": "Headline", "text": "body"}),
        pyarrow.Table.from_pandas,
    ],
)
def test_a_frame_gives_what_its_file_does(form, frame, pipeline):
    assert extended(form(frame)).records() == pipeline.records()


def test_dicts_give_what_their_stories_do(stories, pipeline):
    assert extended(map(to_record, stories.values())).records() == pipeline.records()


def test_the_records_and_the_report_are_those_of_run(pipeline, tmp_path):
    assert main(["run", str(sample.STORIES), f"--out={tmp_path}"]) == 0
    for name, records in zip(("assignments", "events", "topics"), pipeline.records(), strict=True):
        written = (tmp_path / f"{name}.jsonl").read_bytes()
        assert msgspec.json.Encoder().encode_lines(records) == written
    pipeline.report().save(tmp_path / "own.html")
    assert (tmp_path / "own.html").read_bytes() == (tmp_path / "report.html").read_bytes()


def test_rows_get_their_topics_whatever_their_order(frame):
    frame = pd.concat([frame, frame[:1]]).sample(frac=1, random_state=0)
    pipeline = Pipeline()
    added = pipeline.extend(frame)
    assert repr(added) == "<Added: 58 assigned, 1 repeated>"
    assert added.ids == list(frame.id)
    assert list(zip(added.events, added.topics, strict=True)) == [
        pipeline.assignment(story_id) for story_id in frame.id
    ]
    assert pipeline.tables().stories.published.is_monotonic_increasing


def test_tables_follow_edits_and_survive_saving(pipeline, tmp_path):
    first, second = pipeline.tables().topics.id[:2].tolist()
    pipeline.edit(Merge(Level.TOPIC, first, second))
    pipeline.edit(Delete("en-01"))
    pipeline.save(tmp_path / "saved")
    loaded = Pipeline.load(tmp_path / "saved")
    assert loaded.records() == pipeline.records()
    loaded.add(STRIKE)
    stories, events, topics = loaded.tables()
    assert "en-01" not in set(stories.id)
    assert [*zip(stories.event, stories.topic, strict=True)] == [
        *map(loaded.assignment, stories.id)
    ]
    assert len(stories) == events.story_count.sum() == topics.story_count.sum() == 58
    assert topics.story_count.is_monotonic_decreasing


def test_tables_keep_their_columns_when_empty_or_undated(pipeline):
    for tables in (Pipeline().tables(), extended([FERRY]).tables()):
        for table, full in zip(tables, pipeline.tables(), strict=True):
            assert list(table.columns) == list(full.columns)
        assert tables.stories.published.dt.year.isna().all()
    assert "<html" in Pipeline().report().html


def test_a_pipeline_that_kept_no_text_says_why_it_has_no_tables(tmp_path):
    pipeline = Pipeline(keep_text=False)
    pipeline.add(FERRY)
    pipeline.save(tmp_path / "saved")
    for one in (pipeline, Pipeline.load(tmp_path / "saved")):
        with pytest.raises(NewsloomError, match="keep_text"):
            one.tables()


def test_only_tables_need_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    pipeline = extended([FERRY])
    assert len(pipeline.records().topics) == 1
    with pytest.raises(NewsloomError, match=r"newsloom\[pandas\]"):
        pipeline.tables()


def test_a_notebook_gets_the_report_in_a_frame_without_scripts():
    report = extended([{"title": '"></iframe><script>alert(1)</script> Ferry sinks'}]).report()
    frame = lxml.html.fragment_fromstring(report._repr_html_())
    assert frame.get("srcdoc").replace("about:srcdoc#", "#") == report.html
    assert "allow-scripts" not in frame.get("sandbox")


def test_linked_stories(pipeline, stories):
    pipeline.add(replace(stories["en-01"], id="copy"))
    table = pipeline.linked_table("en-01", "topic")
    found = pipeline.linked("en-01", "topic")
    assert [*zip(table.id, table.score, strict=True)] == [(id_, it.score) for id_, it in found]
    copy = table.set_index("id").loc["copy"]
    assert copy.title == stories["en-01"].title and copy.shared
    assert Pipeline().linked_table(Story(text=FERRY)).empty


@pytest.mark.parametrize("kind", [list, iter, np.array, pd.Series])
def test_strings(kind):
    assert [story.title for story in extended(kind([FERRY, STRIKE])).records().stories] == [
        story.title for story in extended([Story(text=FERRY), Story(text=STRIKE)]).records().stories
    ]


def test_what_cells_hold():
    row = {
        "id": [np.int64(7)],
        "title": [1984],
        "text": [pd.NA],
        "Filed": [pd.Timestamp("2025-09-02 08:00:00.000000001")],
        "keywords": [np.array(["a", "b"])],
        "seen": [pd.NaT],
        "more": [{"at": np.datetime64("2025-09-02", "ns"), "sizes": np.float32([0.5])}],
    }
    options = ReadOptions(timezone=ZoneInfo("Asia/Shanghai"))
    (update,) = Pipeline().extend(pd.DataFrame(row), fields={"published": "Filed"}, options=options)
    assert update.events.analysed.story == Story(
        id="7",
        title="1984",
        published=datetime(2025, 9, 2, tzinfo=UTC),
        keywords=("a", "b"),
        metadata={"seen": None, "more": {"at": "2025-09-02T00:00:00", "sizes": [0.5]}},
    )


def test_a_story_takes_the_types_of_pandas_and_numpy():
    when = pd.Timestamp("2025-09-02 08:00", tz="Asia/Shanghai")
    texts = np.array(["a", FERRY])
    story = Story(id=texts[0], text=texts[1], published=when, keywords=list(texts))
    plain = Story(id="a", text=FERRY, published=when.to_pydatetime(), keywords=("a", FERRY))
    assert story.digest == plain.digest
    assert extended([story]).records() == extended([plain]).records()
    assert Story(text=FERRY, published=pd.NaT) == Story(text=FERRY)


def test_frames_that_both_count_from_one_lose_nothing():
    pipeline = extended(pd.DataFrame({"id": [1], "text": [FERRY]}))
    with pytest.warns(UserWarning, match="has the id '1'"):
        pipeline.extend(pd.DataFrame({"id": [1], "text": [STRIKE]}))
    assert len(pipeline.records().stories) == 2


def test_a_column_that_looks_like_a_field_is_named():
    with pytest.warns(UserWarning, match="fields={'published': 'Filing date'}"):
        extended(pd.DataFrame({"text": [FERRY], "Filing date": ["2025-09-02"]}))


@pytest.mark.parametrize("kind", [list, lambda texts: pd.DataFrame({"text": texts})])
def test_a_faulty_row_adds_nothing_unless_it_is_let_go(kind):
    pipeline, refused = Pipeline(), []
    with pytest.raises(InvalidStoryError, match="1: empty"):
        pipeline.extend(kind([FERRY, None, STRIKE]))
    assert not pipeline.records().stories
    added = pipeline.extend(kind([FERRY, None, STRIKE]), refuse=refused.append)
    assert [topic is None for topic in added.topics] == [False, True, False]
    assert len(refused) == 1


@pytest.mark.parametrize(
    ("given", "fields", "message"),
    [
        ("stories.jsonl", None, "read_stories"),
        ({"text": [FERRY]}, None, "many stories"),
        ([3], None, "not int"),
        (pd.DataFrame({"words": [FERRY]}), None, "'words'"),
        (pd.DataFrame({"text": [FERRY]}), {"title": "Head"}, "no column 'Head'"),
        (pd.DataFrame({"words": [FERRY]}), {"words": "text"}, "no field 'words'"),
        (pd.DataFrame([[FERRY, STRIKE]], columns=["text", "text"]), None, "two columns"),
    ],
)
def test_mistakes_are_named(given, fields, message):
    with pytest.raises((TypeError, NewsloomError), match=message):
        Pipeline().extend(given, fields=fields)


def test_a_failed_add_changes_nothing(stories, pipeline, monkeypatch):
    def full(*_):
        raise TemporaryFileError(None, "full")

    *earlier, last = stories.values()
    failing = extended(earlier)
    with monkeypatch.context() as patch, pytest.raises(TemporaryFileError):
        patch.setattr(StoryTexts, "put", full)
        failing.add(last)
    with pytest.raises(InvalidStoryError):
        failing.add({"id": last.id, "text": last.text, "published": "soon"})
    assert failing.add(last).events.outcome is Outcome.ASSIGNED
    assert failing.records() == pipeline.records()


def test_an_interrupt_waits_for_the_story_in_hand(stories, pipeline, monkeypatch, request):
    # A shell starts a background job with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    stopped = Pipeline()
    decide = stopped.topics.decide
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            stopped.topics, "decide", lambda one: signal.raise_signal(signal.SIGINT) or decide(one)
        )
        stopped.extend(stories.values())
    assert len(stopped.records().stories) == 1
    stopped.extend(stories.values())
    assert stopped.records() == pipeline.records()


def test_a_long_extend_gives_every_update_back(stories, monkeypatch):
    monkeypatch.setattr(additions, "_HELD_UPDATES", 7)
    updates = Pipeline().extend(stories.values())
    assert next(updates).events.story_id == next(iter(stories))
    assert [update.events.analysed.story for update in updates] == list(stories.values())[1:]


def test_stream_takes_only_what_is_asked_for():
    pipeline = Pipeline()
    list(islice(pipeline.stream(Story(id=str(n), text=FERRY) for n in count()), 3))
    assert len(pipeline.records().stories) == 3
