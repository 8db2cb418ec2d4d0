"""The methods that a configuration can name, for each of the stages that has a choice."""

from __future__ import annotations

from typing import TYPE_CHECKING

from newsloom.combiner import Combiner
from newsloom.links.learned import LearnedLinks
from newsloom.stream.judge import Judge, LearnedJudge

if TYPE_CHECKING:
    from newsloom.config import Config
    from newsloom.links.method import LinkMethod
    from newsloom.links.room import Room
    from newsloom.stream.clusters import Clusters


def event_judge(config: Config, clusters: Clusters) -> Judge:
    return LearnedJudge(clusters, Combiner.shipped("event-fit"))


def topic_judge(config: Config, clusters: Clusters) -> Judge:
    return LearnedJudge(clusters, Combiner.shipped("topic-fit"))


def link_method(config: Config, room: Room) -> LinkMethod:
    return LearnedLinks(room)
