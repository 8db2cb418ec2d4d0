"""The methods that a configuration names. A paper's code is imported only when it is named."""

from typing import TYPE_CHECKING

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.links.lookup import LinkMethod, StoryLookup
from newsloom.model.methods import Methods
from newsloom.model.scorers import Scorer
from newsloom.store.clusters import Clusters

if TYPE_CHECKING:
    from newsloom.papers.link_method import Reader


class ConfiguredMethods(Methods):
    """A paper's link method analyses stories as the configuration says, unless `read` does it."""

    def __init__(self, read: "Reader | None" = None) -> None:
        self._read = read

    def scorer(self, level: Level, config: Config, clusters: Clusters) -> Scorer:
        if level is Level.EVENT and config.events.method == "huang":
            from newsloom.papers.huang_events import CentroidScorer

            return CentroidScorer(clusters, config.events.huang)
        if level is Level.TOPIC and config.topics.method == "huang":
            from newsloom.papers.huang_topics import RelevanceScorer, read_background

            return RelevanceScorer(clusters, config.topics.huang, read_background(config))
        return super().scorer(level, config, clusters)

    def link_method(self, config: Config, lookup: StoryLookup) -> LinkMethod:
        links = config.links
        if links.method == "learned":
            return super().link_method(config, lookup)
        from newsloom.papers.link_method import reader

        read = self._read or reader(config)
        if links.method == "huang":
            from newsloom.papers.huang_links import HuangLinks

            return HuangLinks(links.huang, lookup, read)
        if links.method == "zhao":
            from newsloom.papers.zhao_links import ZhaoLinks

            return ZhaoLinks(links.zhao, lookup, read)
        from newsloom.papers.mentions import Mentions
        from newsloom.papers.stajner_links import StajnerLinks

        return StajnerLinks(links.stajner, lookup, read, Mentions(config))


METHODS = ConfiguredMethods()
