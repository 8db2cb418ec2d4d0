"""Count the document frequencies that ship. It needs the lexicon, the gloss and the names."""

import sys
from pathlib import Path

import numpy as np

from newsloom.analysed import TERM_IDS, Language
from newsloom.analyser import Analyser
from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.vectors.prior import STEPS, prior_file
from training.background import news

_LEAST_STORIES = 3
# A one-sentence item counts for part of a story, or the many of them would make all words rare.
_FULL_STORY_WORDS = 100


def main(corpora: Path) -> None:
    analyser = Analyser(Config().changed({"vectors": {"alpha": 0, "saturation": 1}}))
    for language in (Language.ENGLISH, Language.CHINESE):
        stories, weight, total = np.zeros(TERM_IDS, np.int32), np.zeros(TERM_IDS), 0.0
        for story in news(corpora, language):
            segmented = analyser.segment(story)
            _, terms, _ = analyser.vectorize.names_and_terms(analyser.translate(segmented))
            stories[terms["id"]] += 1
            # A doubtful sense is only part of an occurrence.
            weight[terms["id"]] += np.minimum(1, terms["weight"] / 0.4)
            total += min(1, len(segmented.order) / _FULL_STORY_WORDS)
        ids = np.flatnonzero(stories >= _LEAST_STORIES)
        fractions = np.maximum(weight[ids], _LEAST_STORIES - 1) / total
        levels = np.round(-STEPS * np.log2(fractions)).clip(1).astype(np.uint8)
        gaps = np.diff(ids, prepend=0).astype(np.uint16)
        save_table(prior_file(language), gaps=gaps, levels=levels)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
