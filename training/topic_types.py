"""Train the shipped topic-type and routine models. `benchmarks.topic_types` measures them."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import LinearSVC

from newsloom.analysed import TOPIC_TYPES, Analysed, Kind
from newsloom.analyser import Analyser
from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.story import Story
from newsloom.topic_types import model, routine
from newsloom.topic_types.labels import NO_TYPE
from newsloom.topic_types.svms import Floats, Svms
from newsloom.topic_types.training import (
    KIND_WEIGHTS,
    Example,
    Flags,
    TermMatrix,
    Trainer,
    by_rarity,
    train,
)
from training import type_teacher
from training.corpora import SETS, Split
from training.type_labels import types_of

# The settings were chosen by cross-validation on `dense/train`, with whole outlets held out.
_LABELLED_WEIGHT, _TAUGHT_WEIGHT, _SECTION_WEIGHT = 3.0, 1.0, 0.3
_FEATURES = 6000
# One for all the types: tuned apart, their scores no longer compare.
_COST_FACTOR = 2.0
_FLOOR = -0.7

_ROUTINE_KIND_WEIGHTS = KIND_WEIGHTS | {Kind.NUMBER: 0.7, Kind.PAIR: 0.6}
_ROUTINE_FEATURES = 60_000
_ROUTINE_COST_FACTOR = 4.0


class Stream(NamedTuple):
    """`dense/train`, a few of whose stories are labelled."""

    stories: list[Analysed]
    embedded: Floats
    labelled: Flags
    # Of the labelled stories, in order.
    labels: list[dict[str, Any]]

    @classmethod
    def of(cls, split: Split, analyser: Analyser) -> "Stream":
        labels, ids = story_labels(split), [story.id for story in split.stories]
        embeddings = type_teacher.embeddings(split.folder / "stories.jsonl")
        return cls(
            list(map(analyser, split.stories)),
            np.array([embeddings[id] for id in ids]),
            np.array([id in labels for id in ids]),
            [labels[id] for id in ids if id in labels],
        )


def story_labels(split: Split) -> dict[str, dict[str, Any]]:
    """The `type` and `routine` of the labelled stories of a split of `dense`, by id."""
    lines = (split.folder / "names.jsonl").read_bytes().splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


def section_examples(corpora: Path, analyser: Analyser) -> Iterator[Example]:
    """The texts of `categories/` that a rule labels, but for any that is in a dev set."""
    seen = {_opening(story.text) for name in SETS for story in Split(corpora, name, "dev").stories}
    for path in sorted((corpora / "categories").glob("*.jsonl.gz")):
        for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            text, types = record["text"], types_of(record)
            # A repeat could be trained on and held out at once.
            if types is not None and text.strip() and _opening(text) not in seen:
                seen.add(_opening(text))
                title = record.get("title") or ""
                story = Story(id=record["id"], title=title, text=text, lang=record["lang"])
                yield Example(analyser(story), types, _SECTION_WEIGHT)


def _opening(text: str) -> str:
    return "".join(text[:160].split())


def train_types(stream: Stream, sections: list[Example]) -> model.TypeModel:
    """From the labelled stories, the rest as the teacher labels them, and the sections."""
    stories = stream.stories + [example.analysed for example in sections]
    terms = by_rarity(TermMatrix.of(stories, KIND_WEIGHTS).matrix)[0].astype(np.float32)
    own, others = terms[: len(stream.stories)], terms[len(stream.stories) :]
    svm = LinearSVC(C=0.3, dual=True, tol=0.1, random_state=0)
    svm.fit(others, [min(example.types, default=NO_TYPE) for example in sections])
    by_section = svm.decision_function(own).astype(np.float32)

    names, given = np.array([*TOPIC_TYPES, NO_TYPE]), np.array([r["type"] for r in stream.labels])
    truth = given[:, None] == names
    scores = type_teacher.type_scores(own, stream.embedded, by_section, stream.labelled, truth)
    types = names[scores.argmax(axis=1)]
    types[stream.labelled] = given
    weights = np.where(stream.labelled, _LABELLED_WEIGHT, _TAUGHT_WEIGHT)
    examples = [
        Example(story, frozenset({name} - {NO_TYPE}), weight)
        for story, name, weight in zip(stream.stories, types.tolist(), weights, strict=True)
    ]
    return train(examples + sections, _FEATURES, [_COST_FACTOR], _FLOOR)


def train_routine(stream: Stream) -> Svms:
    """One SVM for both languages. Unlabelled stories whose title has a set phrase are routine."""
    terms, labelled = TermMatrix.of(stream.stories, _ROUTINE_KIND_WEIGHTS), stream.labelled
    truth = np.array([routine.has_set_phrase(s.story.title, s.language) for s in stream.stories])
    truth[labelled] = [record["routine"] for record in stream.labels]
    weights = np.where(labelled, np.where(truth, _ROUTINE_COST_FACTOR, 1), 0.3 * truth)
    rows = by_rarity(terms.matrix)[0]
    margins = type_teacher.routine_scores(rows, stream.embedded, truth, weights)
    truth |= ~labelled & (margins > -0.1)
    # The stories that the teacher is unsure of are left out.
    weights = np.where(labelled, 7.0, truth | (margins < -0.5))
    trainer = Trainer(labelled, weights, tuning=np.zeros_like(labelled))
    return trainer.fit(terms, truth[:, None], _ROUTINE_FEATURES, [_ROUTINE_COST_FACTOR])


def main(corpora: Path) -> None:
    analyser = Analyser(Config().changed({"topic_types": {"enabled": False}}))
    stream = Stream.of(Split(corpora, "dense", "train"), analyser)
    save_table(routine.SHIPPED, **train_routine(stream)._asdict())
    sections = list(section_examples(corpora, analyser))
    train_types(stream, sections).save(model.SHIPPED)
    print(f"Trained on {len(stream.stories):,} stories and {len(sections):,} texts by section.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
