"""Texts with their names, for training and for benchmarks."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from newsloom.analysed import Kind
from newsloom.story import Story
from training.corpora import Split
from training.names.teacher import KINDS, taught

# The file, and the columns of the word and of its tag.
TAGGED = {
    "People's Daily": ("zh-peoples-daily.bio.gz", 0, 1),
    "Universal NER (Traditional)": ("zh-traditional-pud.iob2.gz", 1, 2),
}


class Labelled(NamedTuple):
    story: Story
    names: dict[str, Kind]


def labelled_stories(split: Split) -> list[Labelled]:
    """The stories of `dense` whose names are labelled, cut to the part that is."""
    stories = {story.id: story for story in split.stories}
    labelled = []
    for record in map(json.loads, (split.folder / "names.jsonl").read_bytes().splitlines()):
        story = stories[record["id"]]
        # A run of white space counts as one character.
        text = "".join(re.findall(r"\s+|.", story.text.strip())[: record["characters"]])
        names = {name["text"]: Kind[name["kind"].upper()] for name in record["names"]}
        labelled.append(Labelled(replace(story, text=text), names))
    return labelled


def taught_stories(stories: list[Story]) -> list[Labelled]:
    """With the names that the teacher finds."""
    texts = [f"{story.title}\n{story.text}" for story in stories]
    return [
        Labelled(story, {text[start:end]: Kind(kind) for start, end, kind in spans})
        for story, text, spans in zip(stories, texts, taught(texts), strict=True)
    ]


def tagged_sentences(corpora: Path, name: str) -> Iterator[Labelled]:
    file, word_column, tag_column = TAGGED[name]
    for block in gzip.decompress((corpora / "entities" / file).read_bytes()).decode().split("\n\n"):
        rows = [line.split() for line in block.splitlines() if not line.startswith("# ")]
        text, names = "", list[tuple[str, Kind]]()
        for word, tag in ((row[word_column], row[tag_column]) for row in rows):
            text += word
            if tag[2:] in KINDS:
                names.append((names.pop()[0] + word if tag[0] == "I" else word, KINDS[tag[2:]]))
        if text:
            yield Labelled(Story(text=text, lang="zh"), dict(names))


def title_case(text: str) -> str:
    """As a headline in the American style has it."""
    small = r"(?:a|an|and|as|at|by|for|in|of|on|or|the|to)\b"
    return re.sub(rf"(?<![\w'’])(?!{small})[a-z](?![A-Z])", lambda letter: letter[0].upper(), text)
