"""The unlabelled text that word statistics are drawn from."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from newsloom.story import Story
from training.corpora import Split


def background(corpora: Path, language: str) -> Iterator[Story]:
    """`bulk` and `categories`, less every story that is in a labelled set."""
    labelled = {
        json.loads(line)["id"]
        for path in corpora.glob("*/*/stories.jsonl")
        for line in path.read_bytes().splitlines()
    }
    for folder in ("bulk", "categories"):
        for path in sorted((corpora / folder).glob(f"{language}*.jsonl.gz")):
            with gzip.open(path) as lines:
                for record in map(json.loads, lines):
                    if record["id"] not in labelled:
                        yield Story(
                            title=record.get("title", ""), text=record["text"], lang=language
                        )


def news(corpora: Path, language: str) -> Iterator[Story]:
    """The background's articles, then the items of real feeds."""
    yield from background(corpora, language)
    feeds = Split(corpora, "dense", "train").stories
    yield from (story for story in feeds if story.lang == language)


def sentence_pairs(corpora: Path) -> Iterator[tuple[str, str]]:
    """The parallel corpus: a Chinese sentence and its English."""
    for path in sorted((corpora / "parallel").glob("*.tsv.gz")):
        with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
            for line in lines:
                chinese, english = line.rstrip("\n").split("\t")[:2]
                yield chinese, english
