"""Fit what the papers leave unstated, on samples of `train`, and write it into the presets.

Only the lines of a preset that end in "# tuned" are changed.
"""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np

import newsloom
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import minimum_cost
from newsloom.evaluation.tuning import PAIRINGS, Trials, climb, fit_links, threshold_step
from training.corpora import Split, splits
from training.study import Study

PRESETS = Path(newsloom.__file__).parent / "config" / "presets"
_STORIES, _PAIRS = 2000, 5000
# Clustering into topics is slow, and is repeated most.
_TOPIC_STORIES = 1000

Merit = Callable[[Config], float]


def main(corpora: Path) -> None:
    train = splits(corpora, "train")
    write("huang2003", fit_huang(Config.load(preset="huang2003"), train))
    stajner = Config.load(preset="stajner2009")
    # These two presets give a story the same vector.
    studies = sampled(train, stajner)
    write("stajner2009", fit_stajner(stajner, studies))
    write("zhao2009", fit_thresholds(Config.load(preset="zhao2009"), studies))


def fit_huang(config: Config, train: Sequence[Split]) -> Config:
    # Starting afresh keeps a second run from scaling the factors of the first.
    neutral = dict.fromkeys(PAIRINGS, 1)
    config = changed(config, "links", {f"{level}_factors": neutral for level in Level})
    alphas = [changed(config, "vectors.alpha", alpha) for alpha in (0.5, 0.75, 1.0)]
    config = max(alphas, key=lambda tried: link_merit(sampled(train, tried), tried))
    studies = sampled(train, config)
    config = fit_thresholds(config, studies, by_language=True)

    weights = [
        {"people": share, "places": share, "organisations": share / 2}
        for share in (0.05, 0.1, 0.2, 0.3)
    ]
    of_events = partial(cluster_merit, studies, Level.EVENT)
    config = max((changed(config, "events.huang.weights", row) for row in weights), key=of_events)

    of_topics = partial(cluster_merit, sampled(train, config, Level.TOPIC), Level.TOPIC)
    config = changed(config, "topics.threshold", 0.4)
    # Each of n and k shifts the scale of the divergence, and so needs a threshold of its own.
    fits = [
        climb(tried, [partial(threshold_step, Level.TOPIC)], of_topics)
        for n, k in ((2, 300), (5, 100), (5, 300), (15, 300))
        for tried in [changed(config, "topics.huang", {"documents": n, "terms": k})]
    ]
    return max(fits, key=lambda fit: fit[2])[0]


def fit_stajner(config: Config, studies: Sequence[Study]) -> Config:
    """No set has editors' annotations, so keywords and topics take the weight of entities."""
    weights = [dict.fromkeys(("entities", "keywords", "topics"), w) for w in (0.25, 0.5, 1.0, 2.0)]
    tried = (changed(config, "links.stajner", row) for row in weights)
    return fit_thresholds(max(tried, key=partial(link_merit, studies)), studies)


def fit_thresholds(config: Config, studies: Sequence[Study], by_language: bool = False) -> Config:
    """For the least mean cost over the sets of each level."""
    for level in Level:
        parts = [study.trials(config, level, _PAIRS) for study in at_level(studies, level)]
        pooled = Trials(*map(np.concatenate, zip(*parts, strict=True)))
        if not by_language:
            pooled = pooled._replace(pairings=np.full_like(pooled.pairings, -1))
        config = fit_links(config, level, pooled)
    return config


def link_merit(studies: Sequence[Study], config: Config) -> float:
    trials = (s.trials(config, row.level, _PAIRS) for s in studies for row in s.split.rows)
    return -geometric_mean(max(minimum_cost(t.linked, t.scores), 0.01) for t in trials)


def cluster_merit(studies: Sequence[Study], level: Level, config: Config) -> float:
    labelled = (study for study in at_level(studies, level) if study.split.rows[0].has_clusters)
    return fmean(study.clusters(config, level).bcubed.f1 for study in labelled)


def at_level(studies: Sequence[Study], level: Level) -> list[Study]:
    return [study for study in studies if any(row.level == level for row in study.split.rows)]


def sampled(train: Sequence[Split], config: Config, level: Level | None = None) -> list[Study]:
    """The start of each stream, thinned to its labelled stories where most have no label."""
    studies = []
    for split in train:
        first = split.rows[0]
        if level and all(row.level != level for row in split.rows):
            continue
        if first.has_clusters:
            labels = split.labels(first.level)
            ids = [id_ for at, (id_, label) in enumerate(labels.items()) if label or at % 4 == 0]
        else:
            ids = [id_ for pair in split.pairs(first.level).ids for id_ in pair]
        kept = set(ids[: _TOPIC_STORIES if level else _STORIES])
        studies.append(Study(split, config, [s for s in split.stories if s.id in kept]))
    return studies


def changed(config: Config, key: str, value: Any) -> Config:
    return config.changed(reduce(lambda inner, name: {name: inner}, key.split(".")[::-1], value))


def write(preset: str, config: Config) -> None:
    path, table, lines = PRESETS / f"{preset}.toml", "", []
    for line in path.read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"\[(.+)\]", line):
            table = heading[1]
        elif tuned := re.fullmatch(r"(\S+) = .* # tuned", line):
            value = reduce(getattr, f"{table}.{tuned[1]}".split("."), config)
            line = f"{tuned[1]} = {value} # tuned"
        lines.append(f"{line}\n")
    path.write_text("".join(lines), "utf-8")
    print(f"wrote {path.name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
