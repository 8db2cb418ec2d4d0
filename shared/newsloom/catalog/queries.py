"""Getting and listing stories, events, topics, entities and sources."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial, reduce
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.catalog.card import decode_card, opening
from newsloom.catalog.columns import LANGUAGES, by_language
from newsloom.catalog.coverage import Counted, Period, coverages, rank, span, within
from newsloom.catalog.database import integers, transaction
from newsloom.catalog.filters import Filter, InvalidQueryError, Order, Paging, parse_saved_filter
from newsloom.catalog.index import Weights
from newsloom.catalog.names import Names
from newsloom.catalog.numbering import Ids, Mask
from newsloom.catalog.reader import Reader
from newsloom.catalog.records import (
    Coverage,
    EntityResult,
    EventResult,
    Group,
    Page,
    SavedWatch,
    Sentence,
    SourceResult,
    StoryResult,
    TopicResult,
    TrackedTopic,
    extended,
)
from newsloom.catalog.search import Dictionaries, Search
from newsloom.catalog.sources import Sources, outlet
from newsloom.catalog.summaries import OPENING_BYTES, summary
from newsloom.catalog.tally import Tally, main_types, spread, tallies_by_id
from newsloom.catalog.wording import names_by_kind
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.errors import NotFoundError

Answer = TypeVar("Answer")

_ANSWERS_KEPT = 8
_EXCERPT_CHARACTERS = 240
# A summary is chosen from this many stories in each language.
_QUOTED = 6


class Queries:
    """While a writer is at work on the catalog, ask inside `snapshot`. Not thread-safe."""

    def __init__(self, reader: Reader, config: Config | None = None) -> None:
        self._open(reader, Dictionaries(config or Config()))

    def _open(self, reader: Reader, dictionaries: Dictionaries) -> None:
        self.reader = reader
        reader.keep_cards()
        self.columns = reader.columns
        self.connection: sqlite3.Connection = reader.connection
        self._search = Search(reader, dictionaries)
        self._sources = Sources(reader.columns)
        # A page asks several questions of one filter. All are of the revision in `_answered`.
        self._answers: dict[tuple[object, ...], Any] = {}
        self._answered = self.columns.revision

    def reloaded(self, connection: sqlite3.Connection) -> "Queries":
        """On another connection, and without what has been deleted. Any thread may ask for it."""
        fresh = copy(self)
        with transaction(connection):
            fresh._open(Reader(connection), self._search.dictionaries)
        if self._search.has_names:
            _ = fresh.names
        return fresh

    @property
    def names(self) -> Names:
        return self._search.names

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with transaction(self.connection):
            (forgotten,) = self.connection.execute("SELECT revision FROM forgotten").fetchone()
            if forgotten > self.columns.revision:
                self._open(Reader(self.connection), self._search.dictionaries)
            self.reader.refresh()
            yield

    def _once(self, answer: Callable[..., Answer], *question: object) -> Answer:
        if self._answered != self.columns.revision or len(self._answers) > _ANSWERS_KEPT:
            self._answers, self._answered = {}, self.columns.revision
        if (asked := (answer.__name__, *question)) not in self._answers:
            found = answer(*question)
            self._answers[asked] = found
        return cast(Answer, self._answers[asked])

    def span(self) -> Period:
        """The period that the stories cover, wrong dates aside."""
        return self._once(self._span)

    def _span(self) -> Period:
        return span(self.columns.time[self.columns.live])

    def story(self, story_id: str) -> StoryResult:
        if not (row := self.reader.row(story_id)):
            raise NotFoundError(f"there is no story {story_id[:100]!r}")
        return self.story_results([row], with_text=True)[0]

    def deletions(self, ids: Sequence[str]) -> list[tuple[str, float | None]]:
        """The id and the time of each deleted story that had one of these ids."""
        query = (
            "SELECT story_id, time FROM changes JOIN stories ON number = story"
            " WHERE kind = 'story_deleted' AND story_id = ?"
        )
        return [row for one in set(ids) for row in self.connection.execute(query, (one,))]

    def stories_by_id(self, ids: Sequence[str]) -> dict[str, StoryResult]:
        """Those that exist."""
        rows = filter(None, map(self.reader.row, ids))
        return {story.id: story for story in self.story_results(list(rows))}

    def event(self, event: int) -> EventResult:
        event, counted = self._whole(Level.EVENT, event)
        return self.event_results([event], counted)[0]

    def topic(self, topic: int) -> TopicResult:
        topic, counted = self._whole(Level.TOPIC, topic)
        return self.topic_results([topic], counted)[0]

    def stories(self, wanted: Filter, order: Order, paging: Paging) -> Page[StoryResult]:
        if order in (Order.COVERAGE, Order.GROWTH):
            raise InvalidQueryError("stories are ordered by top, newest or oldest")
        columns, stories = self.columns, np.flatnonzero(self.passing(wanted))
        if order is Order.TOP and wanted.query:
            scores = self._once(self._find, wanted.entity, wanted.query)[stories].astype(float)
        else:
            scores = columns.time.take(stories) * (-1 if order is Order.OLDEST else 1)
        # Among equals the latest to arrive comes first, unless the oldest are asked for.
        sign, request = 1 if order is Order.OLDEST else -1, ("stories", wanted, order)
        page, token = paging.cut(sign * columns.rows.ids(stories), scores, request)
        rows = columns.rows.codes([sign * number for number in page])
        return Page(self.story_results(rows.tolist()), len(stories), token)

    def events(self, wanted: Filter, order: Order, paging: Paging) -> Page[EventResult]:
        page, counted = self._groups(Level.EVENT, wanted, order, paging)
        return Page(self.event_results(page.items, counted), page.total, page.next_page_token)

    def topics(
        self, wanted: Filter, order: Order, paging: Paging, *, summaries: bool = True
    ) -> Page[TopicResult]:
        page, counted = self._groups(Level.TOPIC, wanted, order, paging)
        topics = self.topic_results(page.items, counted, summaries=summaries)
        return Page(topics, page.total, page.next_page_token)

    def entities(
        self, wanted: Filter, paging: Paging, name: str = "", kind: Kind | None = None
    ) -> Page[EntityResult]:
        """Those of the stories that pass, with `name` in any form; the commonest first."""
        names = self.names
        meanings, counts = names.count(self.passing(wanted), name, kind)
        ids, request = names.ids(meanings), ("entities", wanted, name, kind)
        page, token = paging.cut(ids, counts.astype(np.float64), request)
        places = [np.argmax(ids == one) for one in page]
        return Page(names.entities(meanings[places], counts[places]), len(meanings), token)

    def sources(self, wanted: Filter, paging: Paging, name: str = "") -> Page[SourceResult]:
        """Those of the stories that pass, with `name` in their own; the commonest first."""
        columns, stories = self.columns, np.flatnonzero(self.passing(wanted))
        size = len(columns.source_codes)
        cells = columns.source[stories] * len(LANGUAGES) + columns.language[stories]
        counts = np.bincount(cells, minlength=size * len(LANGUAGES)).reshape(size, -1)
        totals = counts.sum(axis=1) * self._sources.containing(name)
        totals[0] = 0
        # Codes differ between replicas, so an outlet goes by its first story that passes.
        firsts = np.full(size, len(columns.source))
        np.minimum.at(firsts, columns.source[stories], stories)
        codes, request = np.flatnonzero(totals), ("sources", wanted, name)
        numbers = columns.rows.ids(firsts[codes])
        page, token = paging.cut(numbers, totals[codes].astype(np.float64), request)
        shown, sources = columns.rows.codes(page), []
        for card, row in zip(
            self.reader.cards(shown), counts[columns.source[shown]].tolist(), strict=True
        ):
            sources.append(SourceResult(outlet(card.source, card.url), sum(row), by_language(row)))
        return Page(sources, len(codes), token)

    def tracked(self, paging: Paging) -> Page[TrackedTopic]:
        rows = self.connection.execute("SELECT rowid, name, example_ids FROM tracked")
        defined = {number: (name, examples) for number, name, examples in rows}
        numbers = np.array(list(defined), np.int64)
        page, token = paging.cut(numbers, np.zeros(len(numbers)), "tracked")
        topics = [
            TrackedTopic(name, msgspec.msgpack.decode(examples), len(self._matches(name)))
            for name, examples in map(defined.__getitem__, page)
        ]
        return Page(topics, len(numbers), token)

    def watches(self, paging: Paging) -> Page[SavedWatch]:
        """In the order in which they were made."""
        rows = self.connection.execute("SELECT rowid, name, filter, seen FROM watches")
        saved = {number: row for number, *row in rows}
        page, token = paging.cut(np.array(list(saved), np.int64), np.zeros(len(saved)), "watches")
        watches = []
        for name, wanted, seen in map(saved.__getitem__, page):
            found = self.columns.rows.ids(np.flatnonzero(self._watched(name)))
            watches.append(SavedWatch(name, wanted, len(found), int((found > seen).sum())))
        return Page(watches, len(saved), token)

    def saved_filter(self, name: str) -> str:
        """Empty if no watch has the name."""
        row = self.connection.execute("SELECT filter FROM watches WHERE name = ?", (name,))
        return str((row.fetchone() or [""])[0])

    def passing(self, wanted: Filter) -> Mask:
        """Which stories pass a filter, by row."""
        columns = self.columns
        passing = columns.live & within(columns.time, wanted)
        if wanted.lang:
            passing &= np.isin(LANGUAGES, wanted.lang).take(columns.language)
        if wanted.type:
            passing &= self._types(wanted).take(columns.type)
        if wanted.routine is not None:
            passing &= columns.routine == wanted.routine
        if wanted.source:
            passing &= self._sources.meant_by(wanted.source).take(columns.source)
        for level, ids in ((Level.EVENT, wanted.event), (Level.TOPIC, wanted.topic)):
            if ids:
                passing &= columns.groups(level).holding([self._resolve(level, one) for one in ids])
        if wanted.muted or (wanted.muted is not None and columns.muted):
            passing &= columns.topics.holding(list(columns.muted)) == wanted.muted
        if wanted.tracked:
            passing &= self.mask(np.concatenate(list(map(self._matches, wanted.tracked))))
        if wanted.watch:
            passing &= reduce(np.logical_or, map(self._watched, wanted.watch))
        if wanted.entity or wanted.query:
            passing &= self._once(self._find, wanted.entity, wanted.query) > 0
        return passing

    def mask(self, stories: Ids) -> Mask:
        marked = np.zeros(len(self.columns), np.bool_)
        marked[stories] = True
        return marked

    def counted(self, level: Level, wanted: Filter) -> Counted:
        """The stories that count towards a list of groups, whose type and routine are their own."""
        return self._once(self._counted, level, wanted)

    def _counted(self, level: Level, wanted: Filter) -> Counted:
        columns, groups = self.columns, self.columns.groups(level)
        passing = self.passing(replace(wanted, type=(), routine=None, since=None, until=None))
        if wanted.type and passing.any():
            types = main_types(columns, groups.of.take(columns.stories), columns.stories)
            passing &= self._types(wanted).take(types).take(groups.of)
        if wanted.routine is not None:
            routine = columns.mostly_routine(level, columns.stories, groups.sizes)
            passing &= (routine == wanted.routine).take(groups.of)
        return Counted.of(columns, passing, wanted, self.span())

    def event_results(self, ids: list[int], counted: Counted) -> list[EventResult]:
        passing = self.mask(counted.stories)
        whole, covered = self._tallied(Level.EVENT, ids, counted, passing)
        events = list(self.reader.events(whole, passing))
        summaries = self._summaries({event.id: event for event in events}, passing)
        return list(map(partial(extended, EventResult), events, covered, summaries))

    def topic_results(
        self, ids: list[int], counted: Counted, *, summaries: bool = True
    ) -> list[TopicResult]:
        passing = self.mask(counted.stories)
        whole, covered = self._tallied(Level.TOPIC, ids, counted, passing)
        topics = list(self.reader.topics(whole, passing))
        central = {topic.central_event: topic for topic in topics}
        told = self._summaries(central, passing) if summaries else ([] for _ in topics)
        return list(map(partial(extended, TopicResult), topics, covered, told))

    def _tallied(
        self, level: Level, ids: list[int], counted: Counted, passing: Mask
    ) -> tuple[list[Tally], list[Coverage]]:
        """Of each of some groups: the tally of all its stories, and the coverage of the counted."""
        columns = self.columns
        members = columns.groups(level).members(ids)
        shown = members[passing.take(members)]
        whole = tallies_by_id(columns, level, members, ids)
        part = whole if len(shown) == len(members) else tallies_by_id(columns, level, shown, ids)
        return whole, coverages(columns, level, counted, part)

    def _summaries(self, headed: Mapping[int, Group], passing: Mask) -> Iterator[list[Sentence]]:
        """Of each of some events, in the languages of the headlines that it has given a group."""
        columns = self.columns
        members = np.flatnonzero(columns.events.holding(list(headed)) & passing)
        event_of = columns.events.ids_of(members)
        for event, group in headed.items():
            sample = spread(columns, members[event_of == event], _QUOTED)
            rows = self.reader.select(f"card, substr(text, 1, {OPENING_BYTES})", sample)
            stories = [(decode_card(card), _decoded(text)) for card, text in rows]
            yield summary([story for story in stories if story[0].language in group.headlines])

    def story_results(self, rows: list[int], *, with_text: bool = False) -> list[StoryResult]:
        text = "text" if with_text else f"substr(text, 1, {_EXCERPT_CHARACTERS * 4})"
        contents = self.reader.select(f"card, {text}", rows).fetchall()
        results = []
        assignments = self.reader.assignments(np.array(rows, np.int64))
        for (card, encoded), assignment in zip(contents, assignments, strict=True):
            body = _decoded(encoded)
            results.append(
                extended(
                    StoryResult,
                    assignment,
                    *names_by_kind(decode_card(card).names),
                    opening(body, _EXCERPT_CHARACTERS),
                    body if with_text else "",
                )
            )
        return results

    def _groups(
        self, level: Level, wanted: Filter, order: Order, paging: Paging
    ) -> tuple[Page[int], Counted]:
        counted = self.counted(level, wanted)
        ids, scores = rank(self.columns, level, counted, order)
        page, token = paging.cut(ids, scores, (level, wanted, order))
        return Page(page, len(ids), token), counted

    def _whole(self, level: Level, group: int) -> tuple[int, Counted]:
        survivor = self._resolve(level, group)
        stories = self.columns.groups(level).members([survivor])
        if not len(stories):
            raise NotFoundError(f"{level} {group} has no stories left")
        return survivor, Counted.whole(self.columns, stories)

    def _find(self, entities: tuple[str, ...], searches: tuple[str, ...]) -> Weights:
        found = np.ones(len(self.columns), np.float32)
        if searches:
            found = reduce(np.maximum, map(self._search.query, searches))
        if entities:
            found *= reduce(np.maximum, map(self._search.entity, entities)) > 0
        return found

    def _watched(self, name: str) -> Mask:
        if not (saved := self.saved_filter(name)):
            raise NotFoundError(f"there is no watch {name[:100]!r}")
        try:
            return self.passing(parse_saved_filter(saved))
        except (NotFoundError, InvalidQueryError):
            # Such as a topic that is no longer tracked. The watch must stay listed, to be stopped.
            return self.mask(np.zeros(0, np.int64))

    def _types(self, wanted: Filter) -> NDArray[np.bool_]:
        """Whether each type is wanted, by its code."""
        return np.isin(list(self.columns.type_codes), wanted.type)

    def _resolve(self, level: Level, group: int) -> int:
        if not (survivor := self.columns.groups(level).resolve(group)):
            raise NotFoundError(f"there is no {level} {group}")
        return survivor

    def _matches(self, name: str) -> Ids:
        """The stories of a tracked topic: those that were flagged, and those from before."""
        database = self.connection
        if not database.execute("SELECT 1 FROM tracked WHERE name = ?", (name,)).fetchall():
            raise NotFoundError(f"no topic is tracked under the name {name[:100]!r}")
        query = "SELECT json_group_array(story) FROM matches WHERE name = ?"
        (numbers,) = database.execute(query, (name,)).fetchone()
        stories = self.columns.rows.codes(integers(numbers))
        return stories[self.columns.live[stories]]


def _decoded(text: bytes | None) -> str:
    """A text that was cut short may end in part of a character."""
    return (text or b"").decode(errors="ignore")
