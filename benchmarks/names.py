"""How well the names of real stories are found, on `dense/dev`, beside BERT."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from benchmarks.report import print_table
from newsloom.analysed import Kind
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.story import Story
from newsloom.text.boilerplate import without_boilerplate
from training.corpora import Split
from training.names.labels import Labelled, labelled_stories, taught_stories, title_case
from training.names.teacher import MODEL

Names = dict[str, Kind]
_CASES: dict[str, Callable[[str], str]] = {
    "as written": str,
    "Title Case": title_case,
    "CAPITALS": str.upper,
}


def score(labels: Sequence[Names], found: Sequence[Names]) -> tuple[float, float, float]:
    """Precision, recall and F1. A name is right if its text and its kind are."""
    right = recalled = 0
    for wanted, given in zip(labels, found, strict=True):
        hits = wanted.items() & given.items()
        right += len(hits)
        # A short form is found if its full form is.
        recalled += sum(
            any(text in full and kind == its for full, its in hits) for text, kind in wanted.items()
        )
    precision, recall = right / sum(map(len, found)), recalled / sum(map(len, labels))
    return precision, recall, 2 * precision * recall / (precision + recall)


def _without_credits(example: Labelled) -> Labelled:
    story = example.story
    title, body, _ = without_boilerplate(story.title, story.text, story.source)
    names = {text: kind for text, kind in example.names.items() if text in title or text in body}
    return Labelled(story, names)


def _headline(example: Labelled, recase: Callable[[str], str]) -> Labelled:
    title = example.story.title
    names = {recase(text): kind for text, kind in example.names.items() if text in title}
    return Labelled(replace(example.story, title=recase(title), text=""), names)


def _rows(examples: list[Labelled]) -> Iterator[list[object]]:
    analyse = Analyser(Config())

    def names(story: Story, credits: bool = True) -> Names:
        return {n.text: n.kind for n in analyse(story).names if credits or not n.credit}

    def row(title: str, part: list[Labelled], credits: bool = True) -> list[object]:
        found = [names(story, credits) for story, _ in part]
        return [title, len(part), *score([labels for _, labels in part], found)]

    for language, title in {"en": "English", "zh": "Chinese"}.items():
        own = [example for example in examples if example.story.lang == language]
        yield row(title, own)
        for year in sorted({story.published.year for story, _ in own if story.published}):
            part = [e for e in own if e.story.published and e.story.published.year == year]
            yield row(f"{title}, {year}", part)
        yield row(f"{title}, without credits", list(map(_without_credits, own)), credits=False)
    english = [example for example in examples if example.story.lang == "en"]
    for case, recase in _CASES.items():
        yield row(f"English headlines alone, {case}", [_headline(e, recase) for e in english])
    if find_spec("transformers"):
        found = [names for _, names in taught_stories([story for story, _ in english])]
        yield [f"English, {MODEL}", len(english), *score([e.names for e in english], found)]


def report(corpora: Path, scale: float = 1.0) -> None:
    examples = labelled_stories(Split(corpora, "dense", "dev"))
    print_table("Names", ["Stories", "Count", "Precision", "Recall", "F1"], _rows(examples))


if __name__ == "__main__":
    report(Path(sys.argv[1]))
