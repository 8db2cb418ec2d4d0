"""Accuracy on real streams, look-alikes and headlines: `python -m benchmarks.streams CORPORA`."""

import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import product
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, precision_recall_fscore_support

from benchmarks.report import print_table
from newsloom import Config, Level, Pipeline, Story
from newsloom.analyser import Analyser
from newsloom.decisions import Update
from newsloom.evaluation import bcubed
from newsloom.store import expiry
from newsloom.store.expiry import LEAST_BYTES
from training.corpora import Split

_HOUR = 3600
_LONERS_ASKED = 500
# When each of a group of twins is dated.
_HOURS = {"a1": 0, "b1": 3, "a2": 5, "b2": 8}


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.streams", description=__doc__)
    parser.add_argument("corpora", type=Path, metavar="CORPORA")
    parser.add_argument("--split", default="dev", help="a folder of each set (default: dev)")
    parser.add_argument("--no-peers", action="store_true", help="measure Newsloom alone")
    arguments = parser.parse_args()
    corpora, name = arguments.corpora, arguments.split
    dense, bilingual = Split(corpora, "dense", name), Split(corpora, "bilingual", name)
    pipeline = Pipeline()
    updates = [pipeline.add(story) for story in dense.stories]

    header = ["Decided by", "Level", "Precision", "Recall", "F1", "F1, Chinese-English"]
    print_table("Near misses", header, _near_misses(dense, pipeline, not arguments.no_peers))
    print_table(
        "Calibration", ["Level", "Scores", "Pairs", "Linked"], _calibration(dense, pipeline)
    )
    print_table("Steadiness", ["Figure", "Measured"], _steadiness(dense, pipeline, updates))
    header = ["Stream", "Window", "Stories in memory", "Event F1", "Topic F1"]
    print_table("Clusters in a crowd", header, _in_a_crowd(dense))
    twins = corpora / "twins" / f"{name}.jsonl"
    print_table("Twins", ["System", "Dates", "False links", "Misses"], _twins(twins, bilingual))
    headlines = map(_by_headlines, (Split(corpora, "headlines", name), bilingual))
    print_table("Headlines alone: B-cubed", ["Set", "Precision", "Recall", "F1"], headlines)


def _near_misses(dense: Split, pipeline: Pipeline, with_peer: bool) -> Iterator[list[object]]:
    judged = dense.judgements()
    pairs = [(one.a, one.b) for one in judged]
    languages = {story.id: story.lang for story in dense.stories}
    across = np.array([languages[a] != languages[b] for a, b in pairs])
    decisions = {
        "`linked`": {
            level: np.array([link.linked for link in pipeline.linker.link(pairs, level)])
            for level in Level
        },
        "clusters": _share_a_cluster(pipeline, pairs),
    }
    if with_peer:
        from benchmarks.peers.trained import trained_links

        decisions["the trained peer"] = trained_links(replace(dense, split="train"), dense)
    for name, by_level in decisions.items():
        for level, said in by_level.items():
            truth = np.array([one.linked(level) for one in judged])
            whole, mixed = (
                precision_recall_fscore_support(truth[part], said[part], average="binary")[:3]
                for part in (slice(None), across)
            )
            yield [name, level, *map(float, whole), float(mixed[2])]


def _share_a_cluster(
    pipeline: Pipeline, pairs: list[tuple[str, str]]
) -> dict[Level, NDArray[np.bool_]]:
    same = np.array([np.equal(pipeline.assignment(a), pipeline.assignment(b)) for a, b in pairs])
    return dict(zip(Level, same.T, strict=True))


def _in_a_crowd(dense: Split) -> Iterator[list[object]]:
    """The noise is `train`, spread through the split under its dates."""
    judged, own, noise = dense.judgements(), dense.stories, replace(dense, split="train").stories
    places = [number * len(own) // len(noise) for number in range(len(noise))]
    restamped = [
        (at, replace(story, published=own[at].published))
        for at, story in zip(places, noise, strict=True)
    ]
    mixed = [story for _, story in sorted([*enumerate(own), *restamped], key=itemgetter(0))]
    for name, stories in (("alone", own), ("with noise", mixed)):
        analysed = list(map(Analyser(Config()), stories))
        # A small window has more than its share of bytes, which one of 250,000 has not.
        for window, least in ((len(stories), 0), *product([len(stories) // 10], (LEAST_BYTES, 0))):
            with patch.object(expiry, "LEAST_BYTES", least):
                config = Config().changed({"stream": {"window": window}})
                pipeline = Pipeline(config, keep_text=False, keep_labels=False)
            for story in analysed:
                pipeline.process(story)
            said = _share_a_cluster(pipeline, [(one.a, one.b) for one in judged])
            scores = (
                f1_score([one.linked(level) for one in judged], said[level]) for level in Level
            )
            yield [name, window, len(pipeline.events.window.rows), *map(float, scores)]


def _calibration(dense: Split, pipeline: Pipeline) -> Iterator[list[object]]:
    judged = dense.judgements()
    for level in Level:
        links = pipeline.linker.link([(one.a, one.b) for one in judged], level)
        fifths = np.minimum([int(5 * link.score) for link in links], 4)
        truth = np.array([one.linked(level) for one in judged])
        for fifth in range(5):
            part = truth[fifths == fifth]
            yield [level, f"{fifth / 5} to {(fifth + 1) / 5}", len(part), float(part.mean())]


def _steadiness(
    dense: Split, pipeline: Pipeline, updates: Iterable[Update]
) -> Iterator[list[object]]:
    arrived, split_off = {}, set()
    for events in (update.events for update in updates):
        if events.placement and (now := events.placement.time):
            arrived[events.story_id] = now
            moved = events.split.story_ids if events.split else ()
            split_off |= {story for story in moved if now - arrived.get(story, now) > _HOUR}
    yield ["Stories that a split moves after an hour", f"{len(split_off) / len(arrived):.1%}"]
    groups = {story.id: pipeline.assignment(story.id) for story in dense.stories}
    sizes = [Counter(ids) for ids in zip(*groups.values(), strict=True)]
    for level, counts in zip(Level, sizes, strict=True):
        yield [f"Stories in the largest {level}", max(counts.values())]
    alone = [story for story, (event, _) in groups.items() if sizes[0][event] == 1]
    asked = alone[:: max(len(alone) // _LONERS_ASKED, 1)]
    listing = sum(bool(pipeline.linker.similar(story)) for story in asked)
    yield ["Stories alone in their event that list a linked story", f"{listing / len(asked):.1%}"]


def _twins(path: Path, context: Split) -> Iterator[list[object]]:
    groups = [json.loads(line) for line in path.read_bytes().splitlines()]
    fed, start = Pipeline(), context.stories[-1].published
    assert start
    for story in context.stories:
        fed.add(story)
    for system, pipeline in (("empty", Pipeline()), ("fed", fed)):
        for dated in (False, True):
            dates = {
                key: start + timedelta(hours=hours) if dated else None
                for key, hours in _HOURS.items()
            }
            twins = [
                {key: Story(**group[key], published=dates[key]) for key in dates}
                for group in groups
            ]
            false, true = (
                float(
                    np.mean(
                        [pipeline.link(one[a], one[b]).linked for one in twins for a, b in pairs]
                    )
                )
                for pairs in ((("a1", "b1"), ("a2", "b2")), (("a1", "a2"), ("b1", "b2")))
            )
            yield [system, "hours apart" if dated else "none", false, 1 - true]


def _by_headlines(split: Split) -> list[object]:
    pipeline, labels = Pipeline(), split.labels(Level.EVENT)
    for story in split.stories:
        pipeline.add(replace(story, text="") if story.title.strip() else story)
    score = bcubed(labels, {story: pipeline.assignment(story).event for story in labels})
    return [split.name, score.precision, score.recall, score.f1]


if __name__ == "__main__":
    main()
