"""Chinese names with their English: labelled ones from the news, and Wikipedia's titles."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from newsloom.analysed import Kind
from newsloom.story import Story
from training.background import news
from training.corpora import Split

_CAPITALISED = r"[A-ZÀ-Þ][\w'’&-]*"
_RUN = re.compile(rf"{_CAPITALISED}(?: (?:(?:of|for|and|the|de|van|von|bin) )*{_CAPITALISED})*")
_TITLE = re.compile("([\u3400-\u9fff·-]{3,})(?: \\(.*)?")


class Labelled(NamedTuple):
    text: str
    kind: Kind
    english: str


def labelled_stories(split: Split) -> Iterator[tuple[Story, list[Labelled]]]:
    """The Chinese stories of `dense` whose names are labelled, cut to the part that was read."""
    stories = {story.id: story for story in split.stories}
    for record in map(json.loads, (split.folder / "names.jsonl").read_bytes().splitlines()):
        if (story := stories[record["id"]]).lang == "zh":
            text = " ".join(story.text.split())[: record["characters"]]
            names = [
                Labelled(name["text"], Kind[name["kind"].upper()], name["english"])
                for name in record["names"]
            ]
            yield Story(title=story.title, text=text, lang="zh", source=story.source), names


def read_list(corpora: Path, name: str) -> Iterator[Any]:
    with gzip.open(corpora / "entities" / f"{name}.jsonl.gz") as lines:
        yield from map(json.loads, lines)


@cache
def english_names(corpora: Path) -> Counter[str]:
    """Runs of capitalised words in English news, and in how many stories each stands."""
    counts: Counter[str] = Counter()
    for story in news(corpora, "en"):
        counts.update(set(_RUN.findall(story.text)))
    return counts


def titles(corpora: Path) -> Iterator[tuple[str, str]]:
    """Those that English news uses. Of the rest, most are villages or are not in English."""
    in_news = english_names(corpora)
    extract = ((row["label_zh"], row["label"]) for row in read_list(corpora, "knowledge-base"))
    listed = ((row["zh"], row["en"]) for row in read_list(corpora, "titles"))
    for chinese, english in chain(extract, listed):
        english = english.split(" (")[0]
        if (title := _TITLE.fullmatch(chinese or "")) and english in in_news:
            yield title[1], english
