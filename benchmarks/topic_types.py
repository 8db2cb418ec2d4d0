"""How often the shipped models get a story's topic type right, and whether it is routine.

python -m benchmarks.topic_types CORPORA
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from newsloom.analysed import Analysed
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.story import Story
from newsloom.topic_types.labels import NO_TYPE
from newsloom.topic_types.model import LANGUAGES, load_model
from newsloom.topic_types.training import Example, f1_table
from training.corpora import Split
from training.topic_types import story_labels

Labels = dict[str, dict[str, Any]]


def main(corpora: Path) -> None:
    analyser, dense = Analyser(Config()), Split(corpora, "dense", "dev")
    labels = story_labels(dense)
    stories = [story for story in dense.stories if story.id in labels]
    whole = list(map(analyser, stories))
    parts = {
        "All": whole,
        "2026 alone": [s for s in whole if s.story.published and s.story.published.year == 2026],
        "Openings alone": [analyser(_opening(s, labels[s.id]["characters"])) for s in stories],
    }
    print("| `dense/dev` | Type, English | Type, Chinese | Routine | English | Chinese |")
    print("| --- " * 6 + "|")
    for name, part in parts.items():
        each = [[story for story in part if story.language == language] for language in LANGUAGES]
        cells = [_accuracy(own, labels) for own in each]
        cells += [_routine_f1(own, labels) for own in (part, *each)]
        print(f"| {name} | {' | '.join(cells)} |")
    examples = [Example(s, frozenset({labels[s.story.id]["type"]} - {NO_TYPE})) for s in whole]
    print(f"\nF1 on `dense/dev`:\n\n{f1_table(load_model(), examples)}")
    articles = list(_articles(Split(corpora, "bilingual", "dev"), analyser))
    print(f"\nF1 on `bilingual/dev`:\n\n{f1_table(load_model(), articles)}")


def _opening(story: Story, characters: int) -> Story:
    """As much of a story as was read to label it."""
    return replace(story, text=" ".join(story.text.split())[:characters])


def _accuracy(stories: list[Analysed], labels: Labels) -> str:
    right = [next(iter(dict(s.types)), NO_TYPE) == labels[s.story.id]["type"] for s in stories]
    return f"{np.mean(right):.2f} ({len(right)})"


def _routine_f1(stories: list[Analysed], labels: Labels) -> str:
    truth = [labels[story.story.id]["routine"] for story in stories]
    found = [story.routine for story in stories]
    return f"{f1_score(truth, found):.2f} ({sum(truth)})"


def _articles(split: Split, analyser: Analyser) -> Iterator[Example]:
    """The stories that are on a labelled topic, each with the type of that topic."""
    records = map(json.loads, (split.folder / "labels.jsonl").read_bytes().splitlines())
    types = {record["id"]: record["category"] for record in records}
    for story in split.stories:
        if name := types[story.id]:
            yield Example(analyser(story), frozenset({name}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
