"""Stories that share an id are all kept, and a revision stays a revision."""

import json
from datetime import UTC, datetime

import pytest

from newsloom.formats.entries import IdKind
from newsloom.formats.identity import Found, Version, was_deleted
from newsloom.formats.reading import StoryReader, read_stories
from newsloom.story import Story
from tests.support.saving import rss

FERRY = {"title": "Ferry capsizes, 12 dead", "description": "A ferry sank near Port Arlen."}
FERRY_AGAIN = {"title": "Ferry capsizes, 23 dead", "description": "A ferry sank near Arlen today."}
STRIKE = {"title": "Dock workers strike", "description": "Crane drivers walked out over pay."}
SLIDE = {"title": "云岭县发生山体滑坡5人失踪"}
SLIDE_AGAIN = {"title": "云岭县发生山体滑坡8人失踪"}
LIVE = {"link": "https://herald.example/live"}


def lines(*records):
    return "\n".join(map(json.dumps, records))


def row(id, story):
    return lines({"id": id, **story})


def guid(story, **more):
    return {"guid": "post-17", **story, **more}


def day(number):
    return {"pubDate": f"2025-09-{number:02}"}


@pytest.fixture
def save(tmp_path):
    def save(*contents):
        paths = [tmp_path / f"file-{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, "utf-8")
        return paths

    return save


DIFFERENT = {
    "row numbers": (row(1, FERRY), row(1, STRIKE)),
    "short ids": (row("n1", FERRY), row("n1", SLIDE)),
    "joined files": (row(1, FERRY) + "\n" + row(1, STRIKE),),
    "two outlets": (row(1, FERRY | {"source": "A"}), row(1, FERRY_AGAIN | {"source": "B"})),
    "guids": (rss(guid(FERRY)), rss(guid(STRIKE), channel="<title>Post</title>")),
    "relative links": (
        rss(FERRY | {"link": "/1"}, channel="<link>https://a.example/</link>"),
        rss(FERRY_AGAIN | {"link": "/1"}, channel="<link>https://b.example/</link>"),
    ),
    "one link in a feed": (rss(FERRY | LIVE, FERRY_AGAIN | LIVE),),
    "one guid in a feed": (rss(guid(FERRY), guid(FERRY, description="Quite another.")),),
    "one link, poll after poll": (rss(FERRY | LIVE | day(1)), rss(STRIKE | LIVE | day(2))),
}
REVISED = {
    "in one file": (row("a", FERRY) + "\n" + row("a", STRIKE),),
    "in the next file": (row(1, FERRY), row(1, FERRY_AGAIN)),
    "in Chinese": (row(1, SLIDE), row(1, SLIDE_AGAIN)),
    "rewritten at its address": (row(1, FERRY | LIVE), row(1, STRIKE | LIVE)),
    "rewritten under a long id": (row("x" * 32, FERRY), row("x" * 32, STRIKE)),
    "a guid": (rss(guid(FERRY | LIVE | day(1))), rss(guid(STRIKE | LIVE | day(2)))),
    "a link": (rss(FERRY | LIVE | day(1)), rss(FERRY_AGAIN | LIVE | day(2))),
    "in two sections": (rss(guid(FERRY)), rss(guid(FERRY), channel="<title>World</title>")),
}


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_stories_are_both_kept(save, case):
    first, second = read_stories(save(*DIFFERENT[case]))
    assert second.id.startswith(f"{first.id}~")


@pytest.mark.parametrize("case", REVISED)
def test_a_revision_keeps_its_id(save, case):
    first, second = read_stories(save(*REVISED[case]))
    assert first.id == second.id


def test_look_alikes_stay_apart_once_two_files_have_shown_their_own_numbering(save):
    a = lines({"id": 1, **STRIKE}, {"id": 2, **FERRY})
    b = lines({"id": 1, **SLIDE}, {"id": 2, **FERRY_AGAIN})
    assert len({story.id for story in read_stories(save(a, b))}) == 4


def test_a_guid_that_a_feed_once_shared_is_not_trusted_again(save):
    polls = (
        rss(guid(FERRY | LIVE), guid(STRIKE | LIVE)),
        rss(guid(STRIKE | LIVE)),
        rss(guid(SLIDE | LIVE)),
    )
    ferry, strike, again, slide = (story.id for story in read_stories(save(*polls)))
    assert (strike, len({ferry, strike, slide})) == (again, 3)


def test_both_places_are_named(save):
    a, b = save(row(1, FERRY), "\n" + row(1, STRIKE))
    reader = StoryReader()
    list(reader.merge(map(reader.scan, (a, b))))
    assert reader.summary.take()[-1].startswith(
        f"{b}, item 1 (line 2): another story ({a}, item 1 (line 1)) has the id '1'"
    )


@pytest.mark.parametrize("case", [name for name in DIFFERENT if name != "short ids"])
def test_ids_hold_from_one_command_to_the_next_in_any_order(save, case):
    stored, paths = {}, save(*DIFFERENT[case])
    for path in (*paths, *reversed(paths)):
        reader = StoryReader()
        reader.beware_of(stored.get)
        for one in list(reader.merge([reader.scan(path)])):
            version = Version(one.title, one.text, one.source, one.url, one.published)
            assert stored.setdefault(one.id, version) == version
    assert len(stored) == 2


def test_an_entry_that_was_stored_with_its_relative_link_keeps_its_id(save):
    (path,) = save(rss(FERRY | {"link": "/1"}, channel="<link>https://a.example/</link>"))
    reader = StoryReader()
    reader.beware_of({"/1": Version(*FERRY.values(), "", "/1", None)}.get)
    (story,) = reader.merge([reader.scan(path)])
    assert (story.id, story.url) == ("/1", "https://a.example/1")


def test_files_are_merged_by_time_and_undated_stories_stay_with_their_neighbours(save):
    def file(**days):
        return lines(*({"id": id, "text": id} | (day(n) if n else {}) for id, n in days.items()))

    paths = save(file(a=5, b=0, c=1), file(d=0, e=3, f=5), file(g=0))
    assert "".join(story.id for story in read_stories(paths)) == "cbdeafg"


@pytest.mark.parametrize(
    ("kind", "date", "expected"),
    [
        (IdKind.GUID, 10, True),
        (IdKind.GUID, 11, True),
        (IdKind.GUID, None, True),
        (IdKind.GUID, 13, False),
        (IdKind.LINK, 10, True),
        (IdKind.LINK, 11, False),
        (IdKind.SHARED, 10, False),
    ],
)
def test_a_deletion_does_not_block_later_stories_under_its_id(kind, date, expected):
    times = {LIVE["link"]: [None, datetime(2025, 9, 10, tzinfo=UTC).timestamp()]}
    published = date and datetime(2025, 9, date, tzinfo=UTC)
    entry = Found(Story(id=LIVE["link"], title="Ferry", published=published), "", "", 1, kind)
    assert was_deleted(entry, lambda id: times.get(id, [])) is expected
    assert not was_deleted(entry, lambda id: [])
