from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.errors import InvalidStoryError
from newsloom.story import MAX_STORY_BYTES, Story

DAY = datetime(2020, 5, 18, tzinfo=UTC)
any_text = st.text(st.characters(exclude_categories=()))


@pytest.mark.parametrize(
    "extra",
    [
        {"title": "ab"},
        {"source": "ab"},
        {"url": "ab"},
        {"lang": "en"},
        {"keywords": ("ab",)},
        {"metadata": {"a": 1}},
    ],
)
def test_the_limit_counts_every_field_in_utf8(extra):
    story = Story(id="a", text="新" * ((MAX_STORY_BYTES - 1) // 3))
    with pytest.raises(InvalidStoryError, match=r"story 'a': too large.*256 KiB"):
        replace(story, **extra)


def test_a_story_that_fits_still_fits_with_its_derived_id():
    story = Story(text="a" * (MAX_STORY_BYTES - 24))
    assert replace(story) == story
    with pytest.raises(InvalidStoryError):
        Story(text="a" * (MAX_STORY_BYTES - 23))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " \n\0\u3000"}, "empty"),
        ({"text": "\u200b\ufeff"}, "empty"),
        ({"text": 7}, "text must be text, not int"),
        ({"title": ["a"]}, "title must be text"),
        ({"published": "2020-05-18"}, "published must be a datetime"),
        ({"published": datetime.min.replace(tzinfo=timezone.max)}, "out of range"),
        ({"topics": "politics"}, "topics must be a list"),
        ({"metadata": [1]}, "metadata must be an object"),
        ({"metadata": {"a": object()}}, "metadata is not JSON"),
        ({"id": "a\nb"}, "control character"),
        ({"id": "a" * 2000}, "over 1,024 characters"),
    ],
)
def test_a_faulty_story_is_refused_with_the_cause(fields, cause):
    with pytest.raises(InvalidStoryError, match=cause):
        Story(**{"text": "News."} | fields)


def test_what_cannot_be_stored_is_mended():
    story = Story(text="a\0b\ud83d", keywords=["\udc00"], metadata={"k": ["\ud83d", float("nan")]})
    assert (story.text, story.keywords) == ("a b\ufffd", ("\ufffd",))
    assert story.metadata == {"k": ["\ufffd", None]}


def test_a_derived_id_tells_days_apart_but_not_zones_or_metadata():
    story = Story(text="Markets closed higher.", published=DAY)
    assert replace(story, id="", published=DAY + timedelta(days=1)).id != story.id
    assert replace(story, id="", published=DAY.astimezone(timezone.max)).id == story.id
    assert replace(story, id="", metadata={"fetched": 2}).id == story.id


@pytest.mark.parametrize(
    "change",
    [{"text": "b"}, {"published": DAY}, {"lang": "en"}, {"topics": ("t",)}, {"metadata": {"a": 1}}],
)
def test_any_change_is_a_revision(change):
    story = Story(id="1", text="a")
    assert replace(story, **change).digest != story.digest


def test_the_order_of_metadata_is_no_revision():
    one, two = (Story(text="a", metadata=dict.fromkeys(keys, 1)) for keys in ("xy", "yx"))
    assert one.digest == two.digest


@given(any_text, st.dictionaries(st.text(), any_text | st.floats() | st.integers()))
def test_a_rebuilt_story_is_the_same(text, metadata):
    story = Story(title="Title", text=text, metadata=metadata)
    again = replace(story)
    assert (again, again.digest) == (story, story.digest)
