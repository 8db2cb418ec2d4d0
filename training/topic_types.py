"""Train the shipped topic-type and routine models. `benchmarks.topic_types` measures them."""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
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
from training.type_examples import ROUTINE_HEADLINES, TYPE_WORDS
from training.type_labels import types_of

# The settings were chosen by cross-validation on `dense/train`, with whole outlets held out.
_LABELLED_WEIGHT, _TAUGHT_WEIGHT, _SECTION_WEIGHT = 3.0, 1.0, 0.3
_FEATURES = 20_000
# One for all the types: tuned apart, their scores no longer compare.
_COST_FACTOR = 2.0
_FLOOR = -0.7

_ROUTINE_KIND_WEIGHTS = KIND_WEIGHTS | {Kind.NUMBER: 0.7, Kind.PAIR: 0.6}
_ROUTINE_LABELLED_WEIGHT, _ROUTINE_HEADLINE_WEIGHT = 7.0, 3.0
_ROUTINE_FEATURES = 60_000
_ROUTINE_COST_FACTOR = 4.0


class Stream(NamedTuple):
    """`dense/train`, a few of whose stories are labelled."""

    stories: list[Analysed]
    embedded: list[Floats]
    labelled: Flags
    # Of the labelled stories, in order.
    labels: list[dict[str, Any]]

    @classmethod
    def of(cls, split: Split, analyser: Analyser) -> "Stream":
        labels, ids = story_labels(split), [story.id for story in split.stories]
        encoders = type_teacher.MULTILINGUAL, type_teacher.ENGLISH
        return cls(
            list(map(analyser, split.stories)),
            [type_teacher.embeddings(split.folder / "stories.jsonl", each) for each in encoders],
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


def word_examples(analyser: Analyser) -> Iterator[Example]:
    for name, words in TYPE_WORDS.items():
        for word in words.split():
            story = Story(text=word, lang="en")
            yield Example(analyser(story), frozenset({name}), _LABELLED_WEIGHT)


def _opening(text: str) -> str:
    return "".join(text[:160].split())


def train_types(stream: Stream, sections: list[Example], words: list[Example]) -> model.TypeModel:
    """From the labelled stories, the rest as the teacher labels them, sections and words."""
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
    examples = _evened(examples, 0.3) + _evened(sections, 0.5) + words
    return train(examples, _FEATURES, [_COST_FACTOR], _FLOOR)


def _evened(examples: list[Example], power: float) -> list[Example]:
    """With more weight on the rarer types, which would otherwise seldom be given."""
    counts = Counter(example.types for example in examples)
    mean = len(examples) / len(counts)
    return [e._replace(weight=e.weight * (mean / counts[e.types]) ** power) for e in examples]


def train_routine(stream: Stream, headlines: list[Analysed]) -> Svms:
    """One SVM for both languages, from the stream and from headlines that are all routine."""
    truth, weights = _routine_labels(stream)
    truth = np.append(truth, np.ones(len(headlines), bool))
    weights = np.append(weights, np.full(len(headlines), _ROUTINE_HEADLINE_WEIGHT))
    terms = TermMatrix.of(stream.stories + headlines, _ROUTINE_KIND_WEIGHTS)
    trainer = Trainer(np.ones_like(truth), weights, tuning=np.zeros_like(truth))
    return trainer.fit(terms, truth[:, None], _ROUTINE_FEATURES, [_ROUTINE_COST_FACTOR])


def _routine_labels(stream: Stream) -> tuple[Flags, NDArray[np.float64]]:
    """Each story's label and weight. The teacher also learns from the titles with a set phrase."""
    labelled = stream.labelled
    phrased = np.array([routine.has_set_phrase(s.story.title, s.language) for s in stream.stories])
    truth = phrased.copy()
    truth[labelled] = [record["routine"] for record in stream.labels]
    weights = np.where(labelled, np.where(truth, _ROUTINE_COST_FACTOR, 1), 0.3 * truth)
    terms = by_rarity(TermMatrix.of(stream.stories, _ROUTINE_KIND_WEIGHTS).matrix)[0]
    margins = type_teacher.routine_scores(terms, stream.embedded, truth, weights)
    truth |= ~labelled & (margins > 0.1)
    # The stories that the teacher is unsure of are left out. So are those with a set phrase, from
    # which the SVM would learn that any "recipe" or "briefing" is routine.
    return truth, np.where(labelled, _ROUTINE_LABELLED_WEIGHT, truth | (margins < -0.5)) * ~phrased


def main(corpora: Path) -> None:
    analyser = Analyser(Config().changed({"topic_types": {"enabled": False}}))
    stream = Stream.of(Split(corpora, "dense", "train"), analyser)
    headlines = [analyser(Story(title=title, text="", lang="en")) for title in ROUTINE_HEADLINES]
    save_table(routine.SHIPPED, **train_routine(stream, headlines)._asdict())
    sections = list(section_examples(corpora, analyser))
    train_types(stream, sections, list(word_examples(analyser))).save(model.SHIPPED)
    print(f"Trained on {len(stream.stories):,} stories and {len(sections):,} texts by section.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
