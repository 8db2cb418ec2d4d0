"""Štajner and Grobelnik's link detection: one cosine over words, entities, keywords and topics."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

import numpy as np

from newsloom.analysed import Kind, Name
from newsloom.config.papers import StajnerSettings
from newsloom.decisions import Level
from newsloom.entities.forms import form_key
from newsloom.errors import NotFoundError
from newsloom.link import Evidence
from newsloom.model.links.lookup import Pair, StoryLookup
from newsloom.papers.link_method import Comparison, PaperLinks, Reader, Reading
from newsloom.papers.mentions import Mentions
from newsloom.papers.terms import Terms, Words, products

_VECTORS = ("words", "entities", "keywords", "topics")


class _Feature(NamedTuple):
    label: str
    kind: Kind
    frequency: int


# By a hash of the feature's identity and of the vector that it is in.
_Features = dict[int, _Feature]


class _Story(NamedTuple):
    words: Words
    # Its entities, keywords and topics.
    annotations: tuple[Terms, ...]
    # Their share of the squared length of the whole vector.
    square: float


class StajnerLinks(PaperLinks[_Story]):
    def __init__(
        self, settings: StajnerSettings, lookup: StoryLookup, read: Reader, mentions: Mentions
    ) -> None:
        super().__init__(lookup, read)
        self._settings, self._mentions = settings, mentions
        self._squares = [getattr(settings, vector) ** 2 for vector in _VECTORS]
        # The features of each of the latest stories, by its id and its terms, which a revision
        # changes; and how many of the stories have each feature.
        self._counted: dict[tuple[str, object], list[int]] = {}
        self._story_counts: Counter[int] = Counter()

    def score(
        self, pairs: Sequence[Pair], level: Level, *, evidence: bool
    ) -> list[tuple[float, Evidence | None]]:
        self._count_recent_stories()
        return super().score(pairs, level, evidence=evidence)

    def describe(self, reading: Reading) -> _Story:
        annotations = tuple(map(self._weighted, self._features(reading)))
        squares = zip(self._squares[1:], annotations, strict=True)
        square = sum(weight * terms.square for weight, terms in squares)
        return _Story(Words.of(reading.analysed, self._lookup.window.rarity), annotations, square)

    def compare(self, a: _Story, b: _Story) -> Comparison:
        words, of_words = a.words.products(b.words), self._squares[0]
        lengths = (of_words * words.a.square + a.square) * (of_words * words.b.square + b.square)
        overlaps = [
            overlap.scaled(weight / (math.sqrt(lengths) or 1))
            for weight, overlap in zip(
                self._squares, (words, *map(products, a.annotations, b.annotations)), strict=True
            )
        ]
        components = {name: part.total for name, part in zip(_VECTORS, overlaps, strict=True)}
        return Comparison(sum(components.values()), lambda: (components, overlaps))

    def _features(self, reading: Reading) -> list[_Features]:
        story = reading.analysed.story
        return [
            _gathered("entity", self._mentions(reading)),
            _gathered("keyword", ((Name(text, Kind.CONTENT), 1) for text in story.keywords)),
            _gathered("topic", ((Name(text, Kind.CONTENT), 1) for text in story.topics)),
        ]

    def _weighted(self, features: _Features) -> Terms:
        ids = sorted(features)
        rows = [features[id_] for id_ in ids]
        # With no stories counted, every feature is equally rare.
        stories = len(self._counted) + 2
        weights = [
            row.frequency * math.log(stories / max(self._story_counts[id_], 1))
            for id_, row in zip(ids, rows, strict=True)
        ]
        kinds, labels = np.array([row.kind for row in rows], np.uint8), [row.label for row in rows]
        return Terms(np.array(ids, np.uint32), np.array(weights), kinds, labels)

    def _count_recent_stories(self) -> None:
        """Catch up with the window, which counts words only."""
        window = self._lookup.window
        first = max(1, window.latest - self._settings.recent_stories + 1)
        rows = np.flatnonzero(window.stories["number"][: window.used] >= first).tolist()
        recent = {(window.ids[row], window.labels.keys.item(row)) for row in rows}
        for gone in self._counted.keys() - recent:
            self._story_counts.subtract(features := self._counted.pop(gone))
            for id_ in features:
                if not self._story_counts[id_]:
                    del self._story_counts[id_]
        # While a text is being fetched, another thread may count the same stories.
        for key in recent - self._counted.keys():
            # A pipeline that keeps no text can still compare stories that are given whole.
            with suppress(NotFoundError):
                story = key not in self._counted and self._lookup.story(key[0])
                if story and key not in self._counted:
                    vectors = self._features(self._read(story))
                    self._counted[key] = [id_ for vector in vectors for id_ in vector]
                    self._story_counts.update(self._counted[key])


def _gathered(vector: str, mentions: Iterable[tuple[Name, int]]) -> _Features:
    features: _Features = {}
    for name, frequency in mentions:
        id_ = crc32(f"{vector}\0{name.entity or form_key(name.text)}".encode())
        earlier = features.get(id_, _Feature(name.text, name.kind, 0))
        features[id_] = earlier._replace(frequency=earlier.frequency + frequency)
    return features
