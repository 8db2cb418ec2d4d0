"""Getting and listing stories, events, topics, entities and sources."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.catalog.card import opening
from newsloom.catalog.columns import LANGUAGES, Ids
from newsloom.catalog.coverage import Period, coverages, period_of, rank, span
from newsloom.catalog.database import CONTENTS_OF_STORIES, listed, story_number, transaction
from newsloom.catalog.filters import Filter, InvalidQueryError, Order, Paging
from newsloom.catalog.reader import Reader
from newsloom.catalog.records import (
    Coverage,
    EntityResult,
    EventResult,
    Page,
    SourceResult,
    StoryResult,
    TopicResult,
    TrackedTopic,
    extended,
)
from newsloom.catalog.search import Search
from newsloom.catalog.sources import Sources, outlet
from newsloom.catalog.tally import main_types, mostly_routine
from newsloom.catalog.wording import names_by_kind
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.errors import NotFoundError

_EXCERPT_CHARACTERS = 240
_FORMS = 5


class Queries:
    """While a writer is at work on the catalog, ask inside `snapshot`. Not thread-safe."""

    def __init__(self, reader: Reader, config: Config | None = None) -> None:
        self.reader = reader
        self.columns = reader.columns
        self.connection: sqlite3.Connection = reader.connection
        self._search = Search(reader.connection, reader.columns, config)
        self._sources = Sources(reader.columns)
        self._span = -1, Period(np.nan, np.nan)
        self._counted: tuple[object, Ids] = None, np.zeros(0, np.int64)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with transaction(self.connection):
            self.reader.refresh()
            yield

    def span(self) -> Period:
        """The period that the stories cover, wrong dates aside."""
        if self._span[0] != self.columns.revision:
            self._span = self.columns.revision, span(self.columns.time[self.reader.everything()])
        return self._span[1]

    def story(self, story_id: str) -> StoryResult:
        if not (number := story_number(self.connection, story_id)):
            raise NotFoundError(f"there is no story {story_id[:100]!r}")
        return self.story_results([number], with_text=True)[0]

    def stories_by_id(self, ids: Sequence[str]) -> dict[str, StoryResult]:
        """Those that exist."""
        numbers = filter(None, (story_number(self.connection, story_id) for story_id in ids))
        return {story.id: story for story in self.story_results(list(numbers))}

    def event(self, event: int) -> EventResult:
        event, coverage = self._whole(Level.EVENT, event)
        return extended(EventResult, self.reader.events_by_id([event])[0], coverage)

    def topic(self, topic: int) -> TopicResult:
        topic, coverage = self._whole(Level.TOPIC, topic)
        return extended(TopicResult, self.reader.topics_by_id([topic])[0], coverage)

    def stories(self, wanted: Filter, order: Order, paging: Paging) -> Page[StoryResult]:
        if order in (Order.COVERAGE, Order.GROWTH):
            raise InvalidQueryError("stories are ordered by top, newest or oldest")
        match = self.match(wanted)
        stories = np.flatnonzero(match)
        scores = self.columns.time[stories] * (-1 if order is Order.OLDEST else 1)
        if order is Order.TOP and wanted.query:
            scores = match[stories].astype(np.float64)
        # Among equals the latest to arrive comes first, unless the oldest are asked for.
        sign = 1 if order is Order.OLDEST else -1
        page, token = paging.cut(sign * stories, scores, ("stories", wanted, order))
        return Page(self.story_results([sign * story for story in page]), len(stories), token)

    def events(self, wanted: Filter, order: Order, paging: Paging) -> Page[EventResult]:
        page, covered = self._groups(Level.EVENT, wanted, order, paging)
        found = zip(self.reader.events_by_id(page.items), covered, strict=True)
        events = [extended(EventResult, event, coverage) for event, coverage in found]
        return Page(events, page.total, page.next_page_token)

    def topics(self, wanted: Filter, order: Order, paging: Paging) -> Page[TopicResult]:
        page, covered = self._groups(Level.TOPIC, wanted, order, paging)
        found = zip(self.reader.topics_by_id(page.items), covered, strict=True)
        topics = [extended(TopicResult, topic, coverage) for topic, coverage in found]
        return Page(topics, page.total, page.next_page_token)

    def entities(
        self, wanted: Filter, paging: Paging, name: str = "", kind: Kind | None = None
    ) -> Page[EntityResult]:
        """Those of the stories that pass, with `name` in any form; the commonest first."""
        names = self._search.names
        meanings, counts = names.count(self.match(wanted) > 0, name, kind)
        ids, request = names.ids(meanings), ("entities", wanted, name, kind)
        page, token = paging.cut(ids, counts.astype(np.float64), request)
        entities = []
        for at in (np.argmax(ids == one) for one in page):
            main_kind, spellings = names.spellings_of(meanings.item(at))
            shown = next((one.label for one in spellings if one.label), spellings[0].text)
            forms = list(dict.fromkeys(one.text for one in spellings))[:_FORMS]
            entities.append(EntityResult(shown, main_kind.name.lower(), forms, counts.item(at)))
        return Page(entities, len(meanings), token)

    def sources(self, wanted: Filter, paging: Paging, name: str = "") -> Page[SourceResult]:
        """Those of the stories that pass, with `name` in their own; the commonest first."""
        columns, stories = self.columns, np.flatnonzero(self.match(wanted))
        size = len(columns.source_codes)
        cells = columns.source[stories] * len(LANGUAGES) + columns.language[stories]
        counts = np.bincount(cells, minlength=size * len(LANGUAGES)).reshape(size, -1)
        totals = counts.sum(axis=1) * self._sources.containing(name)
        totals[0] = 0
        # Codes differ between replicas, so an outlet goes by its first story that passes.
        firsts = np.full(size, len(columns.source))
        np.minimum.at(firsts, columns.source[stories], stories)
        codes, request = np.flatnonzero(totals), ("sources", wanted, name)
        page, token = paging.cut(firsts[codes], totals[codes].astype(np.float64), request)
        entries, sources = self.reader.entries(page), []
        for story in page:
            card, row = entries[story][0], counts[columns.source[story]].tolist()
            languages = {lang: count for lang, count in zip(LANGUAGES, row, strict=True) if count}
            sources.append(SourceResult(outlet(card.source, card.url), sum(row), languages))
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

    def match(self, wanted: Filter) -> NDArray[np.float32]:
        """How well each story matches, by number; 0 if it does not pass the filter."""
        columns = self.columns
        passing = columns.event > 0
        if wanted.since:
            passing &= columns.time >= wanted.since.timestamp()
        if wanted.until:
            passing &= columns.time < wanted.until.timestamp()
        if wanted.lang:
            passing &= np.isin(LANGUAGES, wanted.lang)[columns.language]
        if wanted.type:
            passing &= self._types(wanted)[columns.type]
        if wanted.routine is not None:
            passing &= columns.routine == wanted.routine
        if wanted.source:
            passing &= self._sources.meant_by(wanted.source)[columns.source]
        for level, groups in ((Level.EVENT, wanted.event), (Level.TOPIC, wanted.topic)):
            if groups:
                survivors = [self._resolve(level, group) for group in groups]
                passing &= np.isin(columns.groups(level), survivors)
        if wanted.tracked:
            flagged = np.zeros_like(passing)
            flagged[np.concatenate(list(map(self._matches, wanted.tracked)))] = True
            passing &= flagged
        if wanted.entity:
            passing &= reduce(np.maximum, map(self._search.entity, wanted.entity)) > 0
        if wanted.query:
            return passing * reduce(np.maximum, map(self._search.query, wanted.query))
        return passing.astype(np.float32)

    def counted_stories(self, level: Level, wanted: Filter) -> Ids:
        """The stories that count towards a list of groups, whose type and routine are their own."""
        columns = self.columns
        asked = columns.revision, level, wanted
        if self._counted[0] != asked:
            stories = np.flatnonzero(self.match(replace(wanted, type=(), routine=None)))
            groups, everything = columns.groups(level), self.reader.everything()
            if wanted.type and len(stories):
                types = main_types(columns, groups[everything], everything)
                stories = stories[self._types(wanted)[types[groups[stories]]]]
            if wanted.routine is not None and len(stories):
                routine = mostly_routine(columns, groups[everything], everything)
                stories = stories[routine[groups[stories]] == wanted.routine]
            self._counted = asked, stories
        return self._counted[1]

    def story_results(self, numbers: list[int], *, with_text: bool = False) -> list[StoryResult]:
        text = "text" if with_text else f"substr(text, 1, {_EXCERPT_CHARACTERS * 4})"
        query = f"SELECT number, {text} FROM {CONTENTS_OF_STORIES}"
        texts = dict(self.connection.execute(query, listed(numbers)))
        entries = self.reader.entries(numbers)
        results = []
        assignments = self.reader.assignments(np.array(numbers, np.int64))
        for number, assignment in zip(numbers, assignments, strict=True):
            body = (texts[number] or b"").decode(errors="ignore")
            results.append(
                extended(
                    StoryResult,
                    assignment,
                    *names_by_kind(entries[number][0].names),
                    opening(body, _EXCERPT_CHARACTERS),
                    body if with_text else "",
                )
            )
        return results

    def _groups(
        self, level: Level, wanted: Filter, order: Order, paging: Paging
    ) -> tuple[Page[int], list[Coverage]]:
        columns = self.columns
        stories = self.counted_stories(level, wanted)
        period = period_of(wanted, self.span())
        ids, scores = rank(columns, level, stories, order, period)
        page, token = paging.cut(ids, scores, (level, wanted, order))
        return Page(page, len(ids), token), coverages(columns, level, stories, page, period)

    def _whole(self, level: Level, group: int) -> tuple[int, Coverage]:
        survivor = self._resolve(level, group)
        stories = self.columns.members(level, [survivor])
        if not len(stories):
            raise NotFoundError(f"{level} {group} has no stories left")
        period = span(self.columns.time[stories])
        return survivor, coverages(self.columns, level, stories, [survivor], period)[0]

    def _types(self, wanted: Filter) -> NDArray[np.bool_]:
        """Whether each type is wanted, by its code."""
        return np.isin(list(self.columns.type_codes), wanted.type)

    def _resolve(self, level: Level, group: int) -> int:
        if not (survivor := self.columns.resolve(level, group)):
            raise NotFoundError(f"there is no {level} {group}")
        return survivor

    def _matches(self, name: str) -> Ids:
        if not self.connection.execute("SELECT 1 FROM tracked WHERE name = ?", (name,)).fetchone():
            raise NotFoundError(f"no topic is tracked under the name {name[:100]!r}")
        query = "SELECT json_group_array(story) FROM matches WHERE name = ?"
        (flagged,) = self.connection.execute(query, (name,)).fetchone()
        stories = np.array(msgspec.json.decode(flagged), np.int64)
        return stories[self.columns.event[stories] > 0]
