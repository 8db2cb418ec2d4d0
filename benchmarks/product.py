"""Newsloom's figures on a labelled split, through the public pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmarks.tracking import Tracking, track
from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import BCubed, bcubed, minimum_cost
from newsloom.model.links.linker import Linker
from newsloom.papers.methods import METHODS
from newsloom.pipeline import Pipeline
from training.corpora import Pairs, Row, Split


class Languages(NamedTuple):
    """Minimum link cost over the pairs in one language, and over those in two."""

    same: float
    across: float


@dataclass
class Scores:
    minimum: float
    # Minimum cost when each pair is sent as two raw stories to an empty system.
    no_context: float
    languages: Languages | None
    clusters: BCubed | None
    tracking: list[Tracking]


def product_scores(split: Split, config: Config) -> dict[Row, Scores]:
    pipeline = Pipeline(config)
    analysed = {story.id: pipeline.analyser(story) for story in split.stories}
    for item in analysed.values():
        pipeline.process(item)
    return {row: _score(pipeline, analysed, split, row) for row in split.rows}


def _score(pipeline: Pipeline, analysed: Mapping[str, Analysed], split: Split, row: Row) -> Scores:
    pairs = split.pairs(row.level)
    links = pipeline.linker.link(pairs.ids, row.level)
    scores = np.array([link.score for link in links])
    languages, clusters, tracking = None, None, []
    across = np.array([analysed[a].story.lang != analysed[b].story.lang for a, b in pairs.ids])
    if across.any():
        costs = (minimum_cost(pairs.linked[part], scores[part]) for part in (~across, across))
        languages = Languages(*costs)
    if row.has_clusters:
        labels = split.labels(row.level)
        found = {story: getattr(pipeline.assignment(story), row.level) for story in labels}
        clusters = bcubed(labels, found)
        if row.level == Level.TOPIC:
            tracking = track(pipeline.config, analysed.values(), labels)
    return Scores(
        minimum_cost(pairs.linked, scores),
        _no_context_cost(pipeline.config, analysed, pairs, row.level),
        languages,
        clusters,
        tracking,
    )


def _no_context_cost(
    config: Config, analysed: Mapping[str, Analysed], pairs: Pairs, level: Level
) -> float:
    # Analysis is a pure function of the story, so each story's is reused for all of its pairs.
    empty = Linker(
        config, METHODS, Pipeline(config).events, lambda story: analysed[story.id], lambda _: None
    )
    links = empty.link([(analysed[a].story, analysed[b].story) for a, b in pairs.ids], level)
    return minimum_cost(pairs.linked, [link.score for link in links])
