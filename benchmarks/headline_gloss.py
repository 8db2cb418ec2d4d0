"""How close glossed headlines come to model-made translations, on `dense/dev`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.report import print_table
from newsloom.gloss.words import Glosser, shipped_glosser
from training.corpora import Split
from training.headline_words import Headline, stems, table_senses, translated_headlines


def _row(headlines: list[Headline], gloss: Callable[[Headline], str]) -> list[float]:
    start = time.process_time()
    glosses = list(map(gloss, headlines))
    microseconds = (time.process_time() - start) / len(headlines) * 1e6
    counts = []
    for text, headline in zip(glosses, headlines, strict=True):
        ours, theirs = (stems(one, ENGLISH_STOP_WORDS) for one in (text, headline.english))
        counts.append((2 * len(ours & theirs), len(ours) + len(theirs)))
    shared, sizes = np.array(counts).T
    return [float(np.mean(shared / sizes)), shared.sum() / sizes.sum(), round(microseconds)]


def report(corpora: Path, scale: float = 1.0) -> None:
    headlines = list(translated_headlines(Split(corpora, "dense", "dev")))
    senses, shipped = table_senses().items(), shipped_glosser()
    top = Glosser({word: max(found, key=found.__getitem__) for word, found in senses if found})
    glosses: dict[str, Callable[[Headline], str]] = {
        "Each word's top sense": lambda one: top.headline(one.title, ()),
        "Phrases": lambda one: shipped.headline(one.title, ()),
        "Phrases and names": lambda one: shipped.headline(one.title, one.names),
    }
    rows = ([name, *_row(headlines, gloss)] for name, gloss in glosses.items())
    print_table("Glossed headlines", ["Gloss", "Mean F1", "Pooled F1", "Microseconds"], rows)


if __name__ == "__main__":
    report(Path(sys.argv[1]))
