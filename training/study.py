"""A labelled set, analysed once, on which any number of the papers' variants can be tried."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation.clusters import ClusterScore, score_clusters
from newsloom.evaluation.tuning import Trials, cluster
from newsloom.model.events import EventTracker
from newsloom.model.links.lookup import StoryLookup
from newsloom.model.scorers import language_factor
from newsloom.papers.link_method import reader
from newsloom.papers.methods import METHODS, ConfiguredMethods
from newsloom.story import Story
from training.corpora import Split


class Study:
    """Variants must analyse text as `config` does. Given `stories`, the rest are left out."""

    def __init__(self, split: Split, config: Config, stories: Sequence[Story] = ()) -> None:
        self.split = split
        self._stories = {story.id: story for story in stories or split.stories}
        read = reader(config)
        self._readings = {id_: read(story) for id_, story in self._stories.items()}

    @property
    def analysed(self) -> list[Analysed]:
        return [reading.analysed for reading in self._readings.values()]

    def trials(self, config: Config, level: Level, limit: int | None = None) -> Trials:
        """The set's pairs, or an even sample of them, as `newsloom link` would score them."""
        pairs = self.split.pairs(level)
        kept = [at for at, pair in enumerate(pairs.ids) if self._stories.keys() >= set(pair)]
        kept = kept[:: -(-len(kept) // limit) if limit else 1]
        ids, linked = [pairs.ids[at] for at in kept], pairs.linked[kept]
        method = ConfiguredMethods(lambda story: self._readings[story.id]).link_method(
            config, self._lookup
        )
        first, second = self._lookup.in_english(ids).T
        scores = np.array([score for score, _ in method.score(ids, level, evidence=False)])
        scores *= language_factor(first, second, config.links.factors(level))
        # Each kind of pair weighs 1 in all, so that sets can be pooled.
        weights = np.where(linked, 1 / linked.sum(), 1 / (~linked).sum())
        return Trials(linked, scores, first.astype(np.intp) + second, weights)

    def clusters(self, config: Config, level: Level) -> ClusterScore:
        labels = self.split.labels(level)
        judged = {id_: label for id_, label in labels.items() if id_ in self._stories}
        return score_clusters(judged, cluster(config, level, self.analysed))

    @cached_property
    def _lookup(self) -> StoryLookup:
        """The papers' link methods take only counts from the stream, so any clustering will do."""
        events = EventTracker(Config(), METHODS)
        for item in self.analysed:
            events.apply(events.decide(item))
        return StoryLookup(
            events,
            lambda story: self._readings[story.id].analysed,
            self._stories.get,
        )
