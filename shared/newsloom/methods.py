"""The methods that a configuration can name, for each of the stages that has a choice.

The papers' methods are imported only when they are named.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from newsloom.combiner import Combiner
from newsloom.links.learned import LearnedLinks
from newsloom.papers.languages import LanguageNormalised
from newsloom.stream.judge import Judge, LearnedJudge

if TYPE_CHECKING:
    from newsloom.config import Config
    from newsloom.links.method import LinkMethod
    from newsloom.links.room import Room
    from newsloom.papers.link_method import Reader
    from newsloom.stream.clusters import Clusters


def event_judge(config: Config, clusters: Clusters) -> Judge:
    judge: Judge
    if config.events.method == "huang":
        from newsloom.papers.huang_events import CentroidJudge

        judge = CentroidJudge(clusters, config.events.huang)
    else:
        judge = LearnedJudge(clusters, Combiner.shipped("event-fit"))
    factors = config.events.language_factors
    return judge if factors.neutral else LanguageNormalised(judge, clusters, factors)


def topic_judge(config: Config, clusters: Clusters) -> Judge:
    if config.topics.method == "huang":
        from newsloom.papers.huang_topics import RelevanceJudge, read_background

        return RelevanceJudge(clusters, config.topics.huang, read_background(config))
    return LearnedJudge(clusters, Combiner.shipped("topic-fit"))


def link_method(config: Config, room: Room, read: Reader | None = None) -> LinkMethod:
    """A paper's method analyses stories as `config` says, unless `read` does that for it."""
    links = config.links
    if links.method == "learned":
        return LearnedLinks(room)
    from newsloom.papers.link_method import reader

    read = read or reader(config)
    if links.method == "huang":
        from newsloom.papers.huang_links import HuangLinks

        return HuangLinks(links.huang, room, read)
    if links.method == "zhao":
        from newsloom.papers.zhao_links import ZhaoLinks

        return ZhaoLinks(links.zhao, room, read)
    from newsloom.papers.mentions import Mentions
    from newsloom.papers.stajner_links import StajnerLinks

    return StajnerLinks(links.stajner, room, read, Mentions(config))
