"""Stories, events and topics as users read them, with every merge applied."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import islice
from math import isnan
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import astuple

from newsloom.catalog.card import Card, Fits, decode_card, decode_fits
from newsloom.catalog.columns import DAY, LANGUAGES, Columns
from newsloom.catalog.database import CONTENTS_OF_STORIES, listed, story_number
from newsloom.catalog.groups import Groups
from newsloom.catalog.headlines import Headlines, headlines, is_report, typicality
from newsloom.catalog.key_terms import key_terms, short_name, speaker, term_weights
from newsloom.catalog.numbering import Ids, Mask
from newsloom.catalog.records import Alternative, Assignment, Development, Event, Group, Topic
from newsloom.catalog.sources import outlet
from newsloom.catalog.tally import (
    SAMPLE,
    Tally,
    attention,
    spread,
    steady_size,
    tallies,
    tallies_by_id,
)
from newsloom.catalog.wording import main_names
from newsloom.decisions import Level

_BATCH = 128
# Those of a few pages.
_CARDS_KEPT = 1 << 14
# Topics come in nearly the order of their first events, so few need to wait for their turn.
_TOPICS_HELD = 512
_ALTERNATIVES = 3
# A topic's central event is one of its most prominent, judged by a few stories of each.
_CONTENDERS, _FEW = 3, 4
# Its latest development is an event of several stories, if one began this near its end.
_RECENT = 2 * DAY
_score = itemgetter(1)
_EPOCH = datetime.fromtimestamp(0, UTC)

Entry = tuple[Card, Fits]


class _Told(NamedTuple):
    """An event of a topic, when it began, and how it is told."""

    event: int
    time: float
    headlines: Headlines


class Reader:
    """Reads a catalog as it stood at the last `refresh`, and summarises groups on demand."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.columns = Columns(connection)
        self._decode: Callable[[bytes], Card] = decode_card

    def keep_cards(self) -> None:
        """Give the same object for a card that is read again, as `remembered` needs."""
        self._decode = lru_cache(_CARDS_KEPT)(decode_card)

    def refresh(self) -> None:
        self.columns.refresh(self.connection)

    def everything(self) -> Ids:
        """The rows of all stories, in order of arrival."""
        return self.columns.stories

    def row(self, story_id: str) -> int:
        """0 if there is no such story."""
        return self.columns.rows.code(story_number(self.connection, story_id))

    def select(self, fields: str, stories: Ids | list[int]) -> sqlite3.Cursor:
        """Of each of these stories, in their order. None may have been deleted."""
        numbers = self.columns.rows.ids(stories).tolist()
        return self.connection.execute(
            f"SELECT {fields} FROM {CONTENTS_OF_STORIES}", listed(numbers)
        )

    def entries(self, stories: Ids | list[int]) -> list[Entry]:
        rows = self.select("card, fits", stories)
        return [(self._decode(card), decode_fits(fits)) for card, fits in rows]

    def cards(self, stories: Ids | list[int]) -> list[Card]:
        return [self._decode(card) for (card,) in self.select("card", stories)]

    def assignments(self, stories: Ids) -> Iterator[Assignment]:
        columns = self.columns
        for start in range(0, len(stories), _BATCH):
            batch = stories[start : start + _BATCH]
            for (card, fits), event, topic, reprint in zip(
                self.entries(batch),
                columns.events.ids_of(batch).tolist(),
                columns.topics.ids_of(batch).tolist(),
                columns.reprint[batch].tolist(),
                strict=True,
            ):
                yield Assignment(
                    card.id,
                    event,
                    topic,
                    fits.score,
                    card.title,
                    card.published,
                    card.lang,
                    card.source,
                    card.url,
                    next(iter(card.types), ""),
                    card.types,
                    reprint,
                    _others(columns.events, event, fits.other_events),
                    _others(columns.topics, topic, fits.other_topics),
                    fits.tracked,
                    msgspec.json.decode(card.metadata) if card.metadata else {},
                    card.routine,
                    card.gloss,
                )

    def events(self, tallied: Iterable[Tally], passing: Mask | None = None) -> Iterator[Event]:
        """Each is headed by those of its stories that pass."""
        return (self._event(tally, entries, passing) for tally, entries in self._sampled(tallied))

    def topics(self, tallied: Iterable[Tally], passing: Mask | None = None) -> Iterator[Topic]:
        """Each is headed by those of its stories that pass."""
        return (self._topic(tally, entries, passing) for tally, entries in self._sampled(tallied))

    def groups(self) -> Iterator[Event | Topic]:
        """Every event and every topic, mingled, and each kind in order of id.

        Most topics are one event, and are then described once for both.
        """
        stories, size = self.everything(), self.columns.topics.size
        topics = tallies(self.columns, Level.TOPIC, stories)
        ready: dict[int, Topic] = {}
        given = 0

        def described(tally: Tally) -> Topic:
            if topic := ready.pop(tally.id, None):
                return topic
            return self._topic(tally, self.entries(tally.sample))

        for tally, entries in self._sampled(tallies(self.columns, Level.EVENT, stories)):
            yield (event := self._event(tally, entries))
            if event.topic > given and event.story_count == size(event.topic):
                ready[event.topic] = self._as_topic(event, tally, entries, event.first_time)
            while len(ready) > _TOPICS_HELD:
                yield (topic := described(next(topics)))
                given = topic.id
        yield from map(described, topics)

    def events_by_id(self, ids: list[int]) -> list[Event]:
        members = self.columns.events.members(ids)
        return list(self.events(tallies_by_id(self.columns, Level.EVENT, members, ids)))

    def topics_by_id(self, ids: list[int]) -> list[Topic]:
        members = self.columns.topics.members(ids)
        return list(self.topics(tallies_by_id(self.columns, Level.TOPIC, members, ids)))

    def _sampled(self, tallied: Iterable[Tally]) -> Iterator[tuple[Tally, list[Entry]]]:
        remaining = iter(tallied)
        while batch := list(islice(remaining, _BATCH)):
            entries = iter(self.entries([row for tally in batch for row in tally.sample]))
            for tally in batch:
                yield tally, list(islice(entries, len(tally.sample)))

    def _event(self, tally: Tally, entries: list[Entry], passing: Mask | None = None) -> Event:
        cards = [card for card, _ in entries]
        told = self._headlines(_among(tally.stories, passing), tally, cards)
        others = [other for _, fits in entries for other in fits.other_events]
        more = (
            tally.topic,
            _others(self.columns.events, tally.event, others),
            tally.routine,
            _outlet(cards[0]),
            _gloss(told),
        )
        return Event(*self._group(tally.event, tally, entries, cards, told) + more)

    def _topic(self, tally: Tally, entries: list[Entry], passing: Mask | None = None) -> Topic:
        columns, shown = self.columns, _among(tally.stories, passing)
        if tally.events == 1:
            event = self._event(tally, entries, passing)
            return self._as_topic(event, tally, entries, moment(columns.time.item(shown[0])))
        cards = [card for card, _ in entries]
        central, latest = self._developments(shown, dict(zip(tally.sample, cards, strict=True)))
        group = self._group(tally.id, tally, entries, cards, central.headlines)
        told = latest.headlines
        more = (
            tally.events,
            tally.routine,
            _outlet(cards[0]),
            _steady_name(tally, cards, Group(*group).terms),
            central.event,
            Development(latest.event, moment(latest.time), _texts(told), _gloss(told)),
            tally.id in columns.muted,
            _gloss(central.headlines),
        )
        return Topic(*group + more)

    def _as_topic(
        self, event: Event, tally: Tally, entries: list[Entry], began: datetime | None
    ) -> Topic:
        """The topic that has this event and no other."""
        more = (
            1,
            event.routine,
            event.first_source,
            _steady_name(tally, [card for card, _ in entries], event.terms),
            event.id,
            Development(event.id, began, dict(event.headlines), event.gloss),
            event.topic in self.columns.muted,
            event.gloss,
        )
        return Topic(event.topic, *astuple(event)[1 : len(Group.__struct_fields__)] + more)

    def _headlines(self, shown: Ids, tally: Tally, sample: list[Card]) -> Headlines:
        """Of some or all of the stories of an event."""
        if len(shown) < len(tally.stories):
            return headlines(self.cards(spread(self.columns, shown, SAMPLE)))
        if len(tally.languages) > 1:
            sample = sorted(sample, key=lambda card: -tally.languages[card.language])
        return headlines(sample)

    def _developments(self, stories: Ids, sampled: dict[int, Card]) -> tuple[_Told, _Told]:
        """The central and the latest event among a topic's stories, which are in order of time."""
        columns, topic = self.columns, term_weights(list(sampled.values()))
        events, group = np.unique_inverse(columns.events.ids_of(stories))
        starts = np.full(len(events), np.nan)
        np.fmin.at(starts, group, columns.time[stories])
        # By roots, so that an event that both languages tell beats a larger one in either alone.
        roots = np.sqrt(
            attention(columns, group * len(LANGUAGES) + columns.language[stories], stories)
        )
        prominence = np.add.reduceat(roots, np.arange(len(events)) * len(LANGUAGES))
        # An event that lacks the topic's main language is seldom its centre.
        languages = columns.language[stories]
        prominence[np.bincount(group, languages == np.bincount(languages).argmax()) == 0] /= 2
        recent = starts >= np.fmax.reduce(starts) - _RECENT
        noted = recent & (np.bincount(group, ~columns.reprint[stories]) > 1)
        by_start = np.lexsort((np.nan_to_num(starts), noted))[::-1]
        newest = by_start[: 1 if noted.any() else recent.sum().clip(1, _CONTENDERS)].tolist()
        contenders = (-prominence).argsort(kind="stable")[:_CONTENDERS].tolist()

        def sample(at: int, size: int) -> list[Card]:
            rows = spread(columns, stories[group == at], size)
            if unread := [row for row in rows if row not in sampled]:
                sampled.update(zip(unread, self.cards(unread), strict=True))
            return [sampled[row] for row in rows]

        def centrality(at: int) -> float:
            fits = [typicality(card, topic) * (1 + is_report(card)) for card in sample(at, _FEW)]
            return float(prominence[at] ** 3 * fmean(fits))

        def development(at: int, size: int) -> _Told:
            return _Told(events.item(at), starts.item(at), headlines(sample(at, size)))

        central = max(contenders, key=centrality)
        latest = max(newest, key=centrality) if len(newest) > 1 else newest[0]
        told = development(central, 2 * SAMPLE)
        return told, told if latest == central else development(latest, _FEW)

    def _group(
        self, id_: int, tally: Tally, entries: list[Entry], cards: list[Card], told: Headlines
    ) -> tuple[Any, ...]:
        """The fields of a `Group`."""
        others = [other for _, fits in entries for other in fits.other_topics]
        first_time = moment(tally.first_time)
        return (
            id_,
            next(iter(told.values())).headline,
            _texts(told),
            key_terms(cards, tally.languages),
            tally.languages,
            *main_names(cards, tally.languages),
            tally.type,
            first_time,
            first_time if tally.last_time == tally.first_time else moment(tally.last_time),
            cards[0].id,
            len(tally.stories),
            tally.sources,
            _others(self.columns.topics, tally.topic, others),
        )


def _others(groups: Groups, own: int, fits: list[tuple[int, float]]) -> list[Alternative]:
    if not fits:
        return []
    best: dict[int, Alternative] = {}
    for group, score in sorted(fits, key=_score, reverse=True):
        group = groups.resolve(group)
        if group != own and group not in best and groups.size(group):
            best[group] = Alternative(group, score)
            if len(best) == _ALTERNATIVES:
                break
    return list(best.values())


def _texts(told: Headlines) -> dict[str, str]:
    return {language: told[language].headline for language in LANGUAGES if language in told}


def _gloss(told: Headlines) -> str:
    return told["zh"].gloss if "zh" in told else ""


def _outlet(card: Card) -> str:
    return outlet(card.source, card.url)


def _among(stories: Ids, passing: Mask | None) -> Ids:
    return stories if passing is None else stories[passing[stories]]


def _steady_name(tally: Tally, cards: list[Card], terms: dict[str, list[str]]) -> str:
    """From the part of the sample that stays as it is while the topic grows."""
    language = speaker(tally.languages)
    side = [card for card in cards if card.language == language]
    if len(side) > (size := steady_size(tally.languages[language])):
        side = side[:size]
        terms = key_terms(side, {language: size})
    return short_name(side, terms.get("en") or terms[language])


def moment(seconds: float) -> datetime | None:
    if isnan(seconds):
        return None
    try:
        return _EPOCH + timedelta(0, seconds)
    except OverflowError:
        # The last microseconds of the year 9999 round up, as a float, to the year after.
        return (datetime.max if seconds > 0 else datetime.min).replace(tzinfo=UTC)
