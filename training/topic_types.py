"""Train the shipped topic-type model, and print its F1 on text that it never saw."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.story import Story
from newsloom.topic_types.model import SHIPPED
from newsloom.topic_types.training import Example, f1_table, in_share, train
from training.corpora import SETS, Split
from training.type_labels import types_of

# Whole articles are what users feed, and the one-sentence digest items outnumber them.
_ARTICLE_WEIGHT = 2.0
_ARTICLE_LENGTH = 600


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
                weight = _ARTICLE_WEIGHT if len(text) > _ARTICLE_LENGTH else 1.0
                yield Example(analyser(story), types, weight)


def bilingual_examples(corpora: Path, split: str, analyser: Analyser) -> Iterator[Example]:
    """The stories of `bilingual` that have a model-labelled type."""
    stories = Split(corpora, "bilingual", split)
    records = map(json.loads, (stories.folder / "labels.jsonl").read_bytes().splitlines())
    types = {record["id"]: record["category"] for record in records}
    for story in stories.stories:
        if name := types[story.id]:
            yield Example(analyser(story), frozenset({name}), _ARTICLE_WEIGHT)


def _opening(text: str) -> str:
    return "".join(text[:160].split())


def main(corpora: Path) -> None:
    vectors_only = {"entities": {"resolve": False}, "topic_types": {"enabled": False}}
    analyser = Analyser(Config().changed(vectors_only))
    fitting = list(bilingual_examples(corpora, "train", analyser))
    held_out: list[Example] = []
    for example in section_examples(corpora, analyser):
        (held_out if in_share(example.analysed.story.id, "test") else fitting).append(example)
    model = train(fitting)
    model.save(SHIPPED)
    print(f"Trained on {len(fitting):,} texts.\n\nHeld-out sections, labelled by rule:\n")
    print(f1_table(model, held_out))
    print("\nbilingual/dev, model-labelled:\n")
    print(f1_table(model, list(bilingual_examples(corpora, "dev", analyser))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
