"""Any output against any key that can score it, as the rows of a table."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from newsloom.decisions import Level
from newsloom.evaluation.clusters import ClusterScore, score_clusters
from newsloom.evaluation.cost import CostModel, EvaluationError
from newsloom.evaluation.files import Groups
from newsloom.evaluation.links import (
    Answer,
    LinkScore,
    Trial,
    Weighting,
    by_language_pair,
    score_links,
)

ALL = "all"


def link_scores(
    key: list[Trial],
    output: list[Answer] | Groups,
    level: Level,
    languages: Mapping[str, str],
    weighting: Weighting,
    model: CostModel,
) -> dict[str, LinkScore]:
    """For all pairs, then for each pairing of languages that has both kinds of pair.

    Clusters link the stories that they hold.
    """
    if isinstance(output, Groups):
        clusters = output.clusters(level)
        output = [
            Answer(t.a, t.b, same, same)
            for t in key
            if t.a in clusters and t.b in clusters
            for same in [clusters[t.a] == clusters[t.b]]
        ]
    scores = {ALL: score_links(key, output, weighting, model)}
    for name, part in (by_language_pair(key, languages) if languages else {}).items():
        counted = (t for t in part if t.topics or weighting != Weighting.TOPIC)
        if len({trial.linked for trial in counted}) == 2:
            scores[name] = score_links(part, output, weighting, model)
    return scores


def cluster_score(
    key: Groups, output: list[Answer] | Groups, level: Level, weighting: Weighting, model: CostModel
) -> ClusterScore:
    if not isinstance(output, Groups):
        raise EvaluationError("links are scored against a key of pairs, not of stories' labels")
    clusters = output.clusters(level)
    return score_clusters(key.labels(level, clusters), clusters, weighting, model)


def link_row(score: LinkScore) -> dict[str, Any]:
    return {
        "pairs": score.pairs,
        "linked": score.targets,
        "miss": score.actual.miss,
        "false_alarm": score.actual.false_alarm,
        "actual_cost": score.actual.cost,
        "minimum_cost": score.minimum.cost,
        "best_threshold": score.threshold if score.minimum.miss < 1 else None,
    }


def cluster_row(score: ClusterScore) -> dict[str, Any]:
    return {
        "stories": score.stories,
        "labels": len(score.matches),
        **asdict(score.errors),
        "precision": score.bcubed.precision,
        "recall": score.bcubed.recall,
        "f1": score.bcubed.f1,
        "matches": [
            {
                "label": match.label,
                "cluster": match.cluster if isinstance(match.cluster, str) else None,
                "stories": match.stories,
                **asdict(match.errors),
            }
            for match in score.matches
        ],
    }
