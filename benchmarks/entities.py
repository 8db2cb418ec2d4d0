"""How well names are found, and linked to a knowledge base, on `entities/`."""

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.report import print_table
from newsloom.analysed import Kind, Language
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.entities.forms import form_key
from newsloom.entities.importing import read_facts
from newsloom.entities.resolver import Resolver
from newsloom.entities.store import write
from newsloom.story import Story
from newsloom.vectors.prior import rarities

_ENGLISH = {"News-Fair": "en-news-fair.jsonl", "Reuters-128": "en-reuters-128.jsonl"}
# Wikidata's classes. A country is both of the last two.
_CLASSES = {"Q215627": Kind.PERSON, "Q27096213": Kind.PLACE, "Q43229": Kind.ORGANISATION}
_WHOLE_TEXT: dict[str, Any] = {
    "text": {"max_characters": 100_000, "remove_boilerplate": False},
    "entities": {"max_names": 1000},
}
_METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "without descriptions": {"min_similarity": 1.0},
    "without the shipped names": {"builtin": False},
    "strict kinds": {"strict_kinds": True},
}


class Mention(NamedTuple):
    text: str
    # Those that would be right; empty if the labels do not say.
    kinds: frozenset[Kind]
    entity: str = ""


class Labelled(NamedTuple):
    # The labelled part of the text, and all of it.
    text: str
    context: str
    mentions: list[Mention]
    # Labelled, but as something else: a product, a title, a part of a longer name.
    unscored: frozenset[str] = frozenset()


def read_linked(path: Path) -> Iterator[Labelled]:
    for record in map(json.loads, path.read_bytes().splitlines()):
        text, mentions, unscored = record["text"], [], set()
        for label in record["labels"]:
            written, entity = text[slice(*label["span"])], label["entity_id"]
            kinds = frozenset(_CLASSES[c] for c in label["type"].split("|") if c in _CLASSES)
            unknown = not re.fullmatch(r"Q\d+|QUANTITY|DATETIME", entity)
            secondary = label.get("coref") or label.get("optional") or "parent" in label
            if written[:1].isupper() and (kinds or unknown) and not secondary:
                mentions.append(Mention(written, kinds, entity))
            else:
                unscored.add(form_key(written))
        yield Labelled(text[slice(*record["evaluation_span"])], text, mentions, frozenset(unscored))


def finding(analyser: Analyser, texts: list[Labelled]) -> list[object]:
    """Over each text's distinct names: their number, precision, recall, F1, and kind accuracy."""
    count: Counter[str] = Counter()
    for text in texts:
        gold = {form_key(mention.text): mention.kinds for mention in text.mentions}
        names = analyser.segment(Story(text=text.text)).names if text.text.strip() else ()
        found = {form_key(name.text): name.kind for name in names}
        hits = [key for key in found if key in gold]
        count["gold"] += len(gold)
        count["found"] += sum(key in gold or key not in text.unscored for key in found)
        count["hits"] += len(hits)
        count["classed"] += sum(bool(gold[key]) for key in hits)
        count["agreed"] += sum(found[key] in gold[key] for key in hits)
    gold_count, found_count, hit_count = count["gold"], count["found"], count["hits"]
    f1 = 2 * hit_count / (gold_count + found_count)
    agreement = count["agreed"] / count["classed"]
    return [gold_count, hit_count / found_count, hit_count / gold_count, f1, agreement]


def linking(config: Config, texts: list[Labelled], covered: set[str]) -> list[object]:
    """Covered mentions; the share right of those found and of all; "none" for the uncovered."""
    analyser, resolver = Analyser(config), Resolver(config, rarities(Language.ENGLISH))
    count: Counter[str] = Counter()
    for text in (text for text in texts if text.mentions):
        story = analyser.segment(Story(text=text.context))
        terms, _ = analyser.vectorize.all_terms(analyser.translate(story))
        resolved = zip(story.names, resolver(story.names, terms, story), strict=True)
        answers = {form_key(name.text): answer.entity for name, answer in resolved}
        for mention in text.mentions:
            answer = answers.get(form_key(mention.text))
            if mention.entity in covered:
                count.update(covered=1, found=answer is not None, right=answer == mention.entity)
            elif answer is not None:
                count.update(uncovered=1, none=answer not in covered)
    return [
        count["covered"],
        count["right"] / count["found"],
        count["right"] / count["covered"],
        count["none"] / count["uncovered"],
    ]


def report(corpora: Path, scale: float = 1.0) -> None:
    folder, config = corpora / "entities", Config().changed(_WHOLE_TEXT)
    english = {name: list(read_linked(folder / file)) for name, file in _ENGLISH.items()}
    analyser = Analyser(config)
    print_table(
        "Finding names",
        ["Set", "Names", "Precision", "Recall", "F1", "Right kind"],
        ([name, *finding(analyser, texts)] for name, texts in english.items()),
    )
    extract = folder / "knowledge-base.jsonl.gz"
    lines = gzip.decompress(extract.read_bytes()).splitlines()
    covered = {json.loads(line)["wikidata"] for line in lines}
    with TemporaryDirectory() as scratch:
        write(base := Path(scratch, "extract.kb"), read_facts([extract]))
        config = config.changed({"entities": {"knowledge_bases": [base]}})
        print_table(
            "Linking",
            ["Set", "Method", "Covered", "Right, of found", "Right, of all", "None, if uncovered"],
            (
                [name, method, *linking(config.changed({"entities": changes}), texts, covered)]
                for name, texts in english.items()
                for method, changes in _METHODS.items()
            ),
        )


if __name__ == "__main__":
    report(Path(sys.argv[1]))
