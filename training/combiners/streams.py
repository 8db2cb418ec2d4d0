"""Labelled streams of analysed stories, and what their labels say of any two stories."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.store.graph import DAY
from training.corpora import Pairs, Split

# Sets whose events have nothing to do with each other, so that each is also a topic.
_UNRELATED_EVENTS = {"incidents", "lookalikes", "zh-events"}
# A label that is inferred from the other level counts for this much.
_INFERRED = 0.2


@dataclass(frozen=True)
class Stream:
    name: str
    stories: list[Analysed]
    labels: dict[Level, dict[str, str | None]] = field(default_factory=dict)
    pairs: dict[Level, Pairs] = field(default_factory=dict)

    @classmethod
    def read(cls, split: Split, analyser: Analyser) -> Self:
        return cls(
            split.name,
            [analyser(story) for story in split.stories],
            {row.level: split.labels(row.level) for row in split.rows if row.has_clusters},
            {row.level: split.pairs(row.level) for row in split.rows},
        )

    def halves(self) -> tuple[Self, Self]:
        """An earlier and a later stream, with no labelled group in both."""
        codes = self.broadest_codes
        places = np.arange(len(codes), dtype=np.float64)
        means = np.bincount(codes.clip(0), places) / np.bincount(codes.clip(0)).clip(1)
        places = np.where(codes > 0, means[codes], places)
        late = places > np.median(places)
        return self._only(np.flatnonzero(~late)), self._only(np.flatnonzero(late))

    def _only(self, positions: NDArray[np.intp]) -> Self:
        stories = [self.stories[position] for position in positions]
        kept = {item.story.id for item in stories}
        labels = {
            level: {id_: label for id_, label in labels.items() if id_ in kept}
            for level, labels in self.labels.items()
        }
        pairs = {}
        for level, (ids, linked) in self.pairs.items():
            inside = [index for index, pair in enumerate(ids) if kept.issuperset(pair)]
            pairs[level] = Pairs([ids[index] for index in inside], linked[inside])
        return replace(self, stories=stories, labels=labels, pairs=pairs)

    def whole_in_window(self, config: Config) -> Config:
        """With this, a story's row is its position plus `GUESTS`."""
        return config.changed({"stream": {"window": len(self.stories) + 16}})

    def say(self, level: Level) -> float:
        """How much this stream counts in fitting a level, beside the others."""
        # A small set counts for less, though far from in proportion.
        evidence = float((np.count_nonzero(self.broadest_codes > 0) / 2000) ** 0.2)
        return evidence * (1.0 if level in self.labels else _INFERRED)

    def truth(
        self, level: Level, a: NDArray[np.intp], b: NDArray[np.intp]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Whether stories `a` and `b`, by position, belong together, and how sure that is."""
        codes = self._codes[level if level in self.labels else max(self.labels)]
        same = (codes[a] == codes[b]) * 1.0
        # A story with no label is only known to lie outside the labelled groups.
        sure = ((codes[a] > 0) / 2 + (codes[b] > 0) / 2) * (codes[a] >= 0) * (codes[b] >= 0)
        if level in self.labels or self.name in _UNRELATED_EVENTS:
            return same, sure
        if level == Level.TOPIC:
            return same, sure * same
        # Stories of a topic are mostly of one event on the same day, and rarely days apart.
        days = abs(self.times[a] - self.times[b]) / DAY
        return same * np.where(days <= 1, 0.8, 0.1), sure * ~((same > 0) & (days > 1) & (days < 3))

    def groups(self, level: Level) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """For each story, how large its group becomes, and whether it is the first of it."""
        codes = self._codes.get(level, np.zeros(len(self.stories), np.int64))
        _, firsts, group, sizes = np.unique(
            codes, return_index=True, return_inverse=True, return_counts=True
        )
        return np.where(codes > 0, sizes[group], 1), firsts[group] == np.arange(len(codes))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {item.story.id: position for position, item in enumerate(self.stories)}

    @property
    def broadest_codes(self) -> NDArray[np.int64]:
        return self._codes[max(self.labels)]

    @cached_property
    def _codes(self) -> dict[Level, NDArray[np.int64]]:
        """A number from 1 for each story's label; 0 if it has none, and -1 if it was not judged."""
        codes = {}
        for level, labels in self.labels.items():
            numbers = {label: n for n, label in enumerate(dict.fromkeys([None, *labels.values()]))}
            codes[level] = np.array(
                [numbers[labels[id_]] if id_ in labels else -1 for id_ in self.positions]
            )
        return codes

    @cached_property
    def times(self) -> NDArray[np.float64]:
        dates = [item.story.published for item in self.stories]
        return np.array([date.timestamp() if date else np.nan for date in dates])
