"""Stories, events and topics as users read them, with every merge applied."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from math import isnan
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np

from newsloom.catalog.card import Card, Fits, decode_card, decode_fits
from newsloom.catalog.columns import LANGUAGES, Columns, Ids
from newsloom.catalog.database import CONTENTS_OF_STORIES, listed
from newsloom.catalog.records import Alternative, Assignment, Event, Topic
from newsloom.catalog.tally import Tally, tallies
from newsloom.catalog.wording import headline_and_terms, main_names
from newsloom.decisions import Level

_BATCH = 64
_ALTERNATIVES = 3
_score = itemgetter(1)
_EPOCH = datetime.fromtimestamp(0, UTC)

Entry = tuple[Card, Fits]


class Reader:
    """Reads a catalog as it stood at the last `refresh`, and summarises groups on demand."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.columns = Columns()
        self.refresh()

    def refresh(self) -> None:
        self.columns.refresh(self.connection)

    def everything(self) -> Ids:
        """The numbers of all stories, in order of arrival."""
        return np.flatnonzero(self.columns.event)

    def entries(self, numbers: Sequence[int]) -> dict[int, Entry]:
        rows = self.connection.execute(
            f"SELECT number, card, fits FROM {CONTENTS_OF_STORIES}", listed(numbers)
        )
        return {number: (decode_card(card), decode_fits(fits)) for number, card, fits in rows}

    def assignments(self, stories: Ids) -> Iterator[Assignment]:
        columns = self.columns
        for start in range(0, len(stories), _BATCH):
            batch = stories[start : start + _BATCH]
            entries = self.entries(batch.tolist())
            for number, event, topic, original in zip(
                batch.tolist(),
                columns.event[batch].tolist(),
                columns.topic[batch].tolist(),
                columns.original[batch].tolist(),
                strict=True,
            ):
                card, fits = entries[number]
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
                    original != number,
                    self._others(Level.EVENT, event, fits.other_events),
                    self._others(Level.TOPIC, topic, fits.other_topics),
                    fits.tracked,
                    msgspec.json.decode(card.metadata) if card.metadata else {},
                    card.routine,
                    card.gloss,
                )

    def events(self, stories: Ids) -> Iterator[Event]:
        """The events that these stories make up, in order of id."""
        for tally, entries in self._sampled(Level.EVENT, stories):
            topic = self.columns.topic_of(tally.id)
            others = [other for _, fits in entries for other in fits.other_events]
            other_events = self._others(Level.EVENT, tally.id, others)
            yield Event(*self._summary(tally, entries, topic, topic, other_events, tally.routine))

    def topics(self, stories: Ids) -> Iterator[Topic]:
        """The topics that these stories make up, in order of id."""
        for tally, entries in self._sampled(Level.TOPIC, stories):
            yield Topic(*self._summary(tally, entries, tally.id, tally.events, tally.routine))

    def events_by_id(self, ids: list[int]) -> list[Event]:
        found = {event.id: event for event in self.events(self.columns.members(Level.EVENT, ids))}
        return [found[event] for event in ids if event in found]

    def topics_by_id(self, ids: list[int]) -> list[Topic]:
        found = {topic.id: topic for topic in self.topics(self.columns.members(Level.TOPIC, ids))}
        return [found[topic] for topic in ids if topic in found]

    def _sampled(self, level: Level, stories: Ids) -> Iterator[tuple[Tally, list[Entry]]]:
        remaining = tallies(self.columns, level, stories)
        while batch := list(islice(remaining, _BATCH)):
            entries = self.entries([number for tally in batch for number in tally.sample])
            for tally in batch:
                yield tally, [entries[number] for number in tally.sample]

    def _summary(
        self, tally: Tally, entries: list[Entry], topic: int, *more: object
    ) -> tuple[Any, ...]:
        """The fields of a `Group`, followed by those of its subclass."""
        cards = [card for card, _ in entries]
        headlines, terms, languages = {}, {}, {}
        for language, count in zip(LANGUAGES, tally.languages, strict=True):
            if count:
                languages[language] = count
                headlines[language], terms[language] = headline_and_terms(
                    [card for card in cards if card.language == language]
                )
        others = [other for _, fits in entries for other in fits.other_topics]
        return (
            tally.id,
            headlines[max(languages, key=languages.__getitem__)],
            headlines,
            terms,
            languages,
            *main_names(cards, languages),
            tally.type,
            moment(tally.first_time),
            moment(tally.last_time),
            cards[0].id,
            sum(tally.languages),
            tally.sources,
            self._others(Level.TOPIC, topic, others),
            *more,
        )

    def _others(self, level: Level, own: int, fits: list[tuple[int, float]]) -> list[Alternative]:
        if not fits:
            return []
        best: dict[int, Alternative] = {}
        living = self.columns.living(level)
        for group, score in sorted(fits, key=_score, reverse=True):
            group = living.item(group)
            if group and group != own and group not in best:
                best[group] = Alternative(group, score)
                if len(best) == _ALTERNATIVES:
                    break
        return list(best.values())


def moment(seconds: float) -> datetime | None:
    if isnan(seconds):
        return None
    try:
        return _EPOCH + timedelta(0, seconds)
    except OverflowError:
        # The last microseconds of the year 9999 round up, as a float, to the year after.
        return (datetime.max if seconds > 0 else datetime.min).replace(tzinfo=UTC)
