import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.errors import InvalidStoryError
from newsloom.formats.fields import STORY_FIELDS
from newsloom.formats.options import ReadOptions
from newsloom.formats.records import StoryParser, parse_json, to_record


def parse(**record):
    return parse_json(json.dumps(record).encode())


@pytest.mark.parametrize(
    "names",
    [
        ("Headline", "Body", "Date"),
        (" TITLE ", "content", "pubDate"),
        ("标题", "正文", "发布时间"),
        ("標題", "內容", "Published At (UTC)"),
    ],
)
def test_fields_go_by_their_usual_names(names):
    values = ("Title", "Text.", "2020-05-18")
    clean = parse(title="Title", text="Text.", published="2020-05-18T00:00:00Z")
    assert parse(**dict(zip(names, values, strict=True))) == clean


def test_unknown_and_outranked_fields_are_metadata():
    extra = {"summary": "Short.", "Desk": {"n": [1, None]}, "entities": [{"type": "place"}]}
    story = parse(body="Long.", **extra)
    assert (story.text, story.metadata) == ("Long.", extra)
    assert parse_json(json.dumps(to_record(story)).encode()) == story


def test_a_summary_stands_in_for_an_empty_body():
    assert parse(content=None, description="Short.").text == "Short."


def test_any_empty_field_but_the_id_gives_way_to_another_of_its_names():
    story = parse(title="", headline="Title", published=float("nan"), date="2020-05-18")
    assert (story.title, story.published.day) == ("Title", 18)


@pytest.mark.parametrize(
    ("day", "time", "published"),
    [
        ("2020-05-18", "13:30", "2020-05-18 13:30:00+00:00"),
        ("2020-05-18T00:00:00", "13:30:00", "2020-05-18 13:30:00+00:00"),
        ("2020年5月18日", "1:30 PM", "2020-05-18 13:30:00+00:00"),
        ("2020-05-18T09:00:00Z", "13:30", "2020-05-18 09:00:00+00:00"),
        ("", "13:30", "None"),
    ],
)
def test_the_day_and_the_time_may_have_a_column_each(day, time, published):
    assert str(parse(title="Title", Date=day, Time=time).published) == published


def test_another_systems_structures_do_not_cost_the_story():
    extra = {"source": {"id": 3}, "link": {"href": "a"}, "language": ["en"], "topics": [1, 2]}
    assert parse(title="Title", **extra).metadata == extra
    for source in 17, {"uri": "wire.example", "title": "17"}:
        assert parse(title="Title", source=source).source == "17"


def test_a_user_can_name_the_column():
    parser = StoryParser(ReadOptions(fields=(("text", "Copy"),)))
    story = parser({"text": "draft", "copy": "Final."})
    assert (story.text, story.metadata) == ("Final.", {"text": "draft"})


@pytest.mark.parametrize("given", [17, 17.0, "17", " 17 "])
def test_ids_may_be_numbers(given):
    assert parse(id=given, text="a").id == "17"


def test_empty_cells_from_pandas_are_missing_values():
    story = parse(id=0, text="a", title=float("nan"), date="NaT", lang=None)
    assert (story.id, story.title, story.published, story.lang) == ("0", "", None, "")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>One &amp; <b>t</b>wo.</p>\n<p>三<br>四</p>", "One & two.\n\n三\n四"),
        ("Lead.<script>alert(1)</script><style>p{}</style><!-- ad --> End.", "Lead. End."),
        ("<div>" * 3000 + "Deep." + "</div>" * 3000, "Deep."),
        ("<html><head><title>x</title></head><body>Page.</body></html>", "Page."),
        ("Apple <AAPL.O> rose, as 1 < 2.\r\nIt did.", "Apple <AAPL.O> rose, as 1 < 2.\nIt did."),
        ("They added a <script> tag to pages.", "They added a <script> tag to pages."),
        ("It&#8217;s at ?a=1&copy=2", "It’s at ?a=1&copy=2"),
    ],
    ids=range(7),
)
def test_html_in_the_body_becomes_its_text(body, text):
    assert parse(text=body).text == text


def test_annotations_may_be_one_cell():
    story = parse(text="a", keywords="storm; flood", topics="['weather', 'Asia']", lang="中文")
    assert (story.keywords, story.topics) == (("storm", "flood"), ("weather", "Asia"))
    assert story.lang == "zh"


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "malformed JSON"),
        (b'{"text": "a"', "malformed JSON"),
        (b"[" * 100_000, "too deep"),
        (b'{"text": "\xff"}', "encoding"),
        (b"[1]", "must be a JSON object, not list"),
        (b'{"id": 5}', "story '5': empty"),
        (b'{"id": 5, "text": "<p> </p>"}', "story '5': empty"),
        (b'{"id": 5, "text": "a", "date": "soon"}', "story '5': cannot read the date 'soon'"),
        (b'{"id": true, "text": "a"}', "id must be text or a number"),
        (b'{"id": "1.23457E+17", "text": "a"}', "a spreadsheet rounded the id"),
        (b'{"text": "a", "x": ' + b"[" * 99 + b"]" * 99 + b"}", "nested over 32 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_record_is_refused_with_the_cause(payload, cause):
    with pytest.raises(InvalidStoryError, match=cause):
        parse_json(payload)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("name"), inner),
)


@given(st.dictionaries(st.sampled_from([*STORY_FIELDS, "metadata", "x"]), values, max_size=3))
def test_any_record_is_refused_or_can_be_written_out(record):
    with suppress(InvalidStoryError):
        story = parse(**{"title": "Title"} | record)
        assert json.dumps(to_record(story), ensure_ascii=False, allow_nan=False).encode()
