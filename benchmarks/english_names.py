"""How many Chinese names get their usual English, on `dense/dev`."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import print_table
from newsloom.analysed import Name
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.story import Story
from training.corpora import Split
from training.name_pairs import Labelled, labelled_stories


def agrees(label: str, english: str) -> bool:
    """Whether the words of one hold those of the other."""
    ours, usual = _words(label), _words(english)
    return bool(ours) and (ours <= usual or usual <= ours)


def _words(name: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    return set(re.findall(r"\w+", letters))


def labels_given(names: tuple[Name, ...], labelled: list[Labelled]) -> Iterator[str | None]:
    """For each labelled name; None if it was not found. A short form goes with its full form."""
    found = {name.text: name.label for name in names}
    for name in labelled:
        full = (other.text for other in labelled if name.text in other.text)
        yield next((found[text] for text in (name.text, *full) if text in found), None)


def outcomes(
    stories: list[tuple[Story, list[Labelled]]], *, given_spans: bool
) -> Iterator[tuple[Story, Labelled, str | None]]:
    spans: list[Name] = []
    analyser = Analyser(Config(), (lambda _: spans) if given_spans else None)
    for story, labelled in stories:
        spans[:] = [Name(name.text, name.kind) for name in labelled]
        labels = labels_given(analyser(story).names, labelled)
        yield from ((story, name, label) for name, label in zip(labelled, labels, strict=True))


def _rows(stories: list[tuple[Story, list[Labelled]]]) -> Iterator[list[object]]:
    for spans in ("found", "labelled"):
        counts: dict[str, Counter[str]] = {}
        for _, name, label in outcomes(stories, given_spans=spans == "labelled"):
            for group in ("all", name.kind.name.lower()):
                count = counts.setdefault(group, Counter())
                count.update(names=1, given=bool(label), right=agrees(label or "", name.english))
        for group, count in sorted(counts.items()):
            right = count["right"]
            yield [spans, group, count["names"], right / count["names"], right / count["given"]]


def report(corpora: Path, scale: float = 1.0) -> None:
    stories = list(labelled_stories(Split(corpora, "dense", "dev")))
    columns = ["Spans", "Kind", "Names", "Usual English", "Precision of labels"]
    print_table("The English of Chinese names", columns, _rows(stories))


if __name__ == "__main__":
    report(Path(sys.argv[1]))
