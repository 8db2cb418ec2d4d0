"""The places where another method can take the place of the learned one."""

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.combiner import Combiner
from newsloom.model.links.learned import LearnedLinks
from newsloom.model.links.lookup import LinkMethod, StoryLookup
from newsloom.model.scorers import LearnedScorer, Scorer
from newsloom.model.signals.clusters import AFFINITY
from newsloom.store.clusters import Clusters


class Methods:
    """The default model's. `newsloom.papers.methods` adds those that a configuration can name."""

    def scorer(self, level: Level, config: Config, clusters: Clusters) -> Scorer:
        return LearnedScorer(clusters, level, Combiner.shipped(f"{level}-fit", AFFINITY))

    def link_method(self, config: Config, lookup: StoryLookup) -> LinkMethod:
        return LearnedLinks(lookup)
