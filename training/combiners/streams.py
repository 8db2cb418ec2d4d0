"""Labelled streams of analysed stories, and what their labels say of any two stories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsloom.analysed import Analysed
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.store.graph import DAY
from training.corpora import Judgement, Pairs, Split

# Sets whose events have nothing to do with each other, so that each is also a topic.
_UNRELATED_EVENTS = {"incidents", "lookalikes", "zh-events"}
# A label that is inferred from the other level counts for this much.
_INFERRED = 0.2
_GRADES = {"none": 1, "topic": 2, "event": 3}


class Trials(NamedTuple):
    """Pairs of positions in a stream. The other two have a column for each `Level`."""

    positions: NDArray[np.intp]
    same: NDArray[np.float64]
    # What each pair counts for; 0 where nothing is known.
    weights: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> Self:
        return type(self)(self.positions[rows], self.same[rows], self.weights[rows])

    def sample(self, count: int, random: np.random.Generator) -> Self:
        return self.only(random.permutation(len(self.positions))[:count])


@dataclass(frozen=True)
class Stream:
    name: str
    stories: list[Analysed]
    labels: dict[Level, dict[str, str | None]] = field(default_factory=dict)
    pairs: dict[Level, Pairs] = field(default_factory=dict)
    # In place of labels, for a real stream of which only some pairs are known.
    judgements: Sequence[Judgement] = ()

    @classmethod
    def read(cls, split: Split, analyser: Analyser) -> Self:
        return cls(
            split.name,
            [analyser(story) for story in split.stories],
            {row.level: split.labels(row.level) for row in split.rows if row.has_clusters},
            {row.level: split.pairs(row.level) for row in split.rows},
        )

    def as_headlines(self, analyser: Analyser) -> Self:
        stories = (item.story for item in self.stories)
        titles = (replace(story, text="") if story.title.strip() else story for story in stories)
        return replace(self, stories=list(map(analyser, titles)))

    @cached_property
    def judged(self) -> Trials:
        at = self.positions
        both = (one for one in self.judgements if one.a in at and one.b in at)
        known = {frozenset((one.a, one.b)): one for one in both}.values()
        same = np.array([[one.linked(level) for level in Level] for one in known], np.float64)
        return Trials(np.array([(at[one.a], at[one.b]) for one in known]), same, np.ones_like(same))

    def trials(self, positions: NDArray[np.intp]) -> Trials:
        """What the labels say of these pairs, less those of which they say nothing."""
        truths = [self.truth(level, *positions.T) for level in Level]
        same, sure = (np.column_stack(part) for part in zip(*truths, strict=True))
        sure *= [1 if level in self.labels else _INFERRED for level in Level]
        return Trials(positions, same, sure).only(sure.any(1) & (np.ptp(positions, axis=1) > 0))

    def whole_in_window(self, config: Config) -> Config:
        """With this, a story's row is its position plus `GUESTS`."""
        return config.changed({"stream": {"window": len(self.stories) + 16}})

    def share(self, level: Level) -> float:
        """How much this stream counts in fitting a level, beside the others."""
        # A small set counts for less, though far from in proportion.
        evidence = float((np.count_nonzero(self.broadest_codes > 0) / 2000) ** 0.2)
        return evidence * (1.0 if level in self.labels else _INFERRED)

    def truth(
        self, level: Level, a: NDArray[np.intp], b: NDArray[np.intp]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Whether stories `a` and `b`, by position, belong together, and how sure that is."""
        if self.judgements:
            grades = self._grades[a.ravel()].toarray()[:, b]
            return (grades >= _GRADES[level]) * 1.0, (grades > 0) * 1.0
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

    @cached_property
    def is_known(self) -> NDArray[np.bool_]:
        """For each story, whether anything is known of where it belongs."""
        return np.diff(self._grades.indptr) > 0 if self.judgements else self.broadest_codes >= 0

    @cached_property
    def _grades(self) -> csr_array:
        """For each judged pair, in both orders: one of `_GRADES`."""
        (a, b), size = self.judged.positions.T, len(self.stories)
        grades = csr_array((1 + self.judged.same.sum(1).astype(np.int8), (a, b)), (size, size))
        return grades.maximum(grades.T).tocsr()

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
