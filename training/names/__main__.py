"""Train the tagger that finds names. It needs the lexicon and the knowledge base."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.keys import Keys
from newsloom.arrays.tables import save_table
from newsloom.text.gazetteer import Gazetteer
from newsloom.text.tagger import TAGGER_FILE
from training.names.crf import Examples, fit
from training.names.examples import Reader, training_texts
from training.names.gazetteer import gazetteer_columns

# How often each column of features is hidden: those that know the word itself, most.
_DROPOUT = np.array([0.15, 0.4, 0.3, 0.15, 0.2, 0.05, 0.05, 0.1, 0.15])
_FEWEST = 3
_EPOCHS = 6
# Weights are stored in steps of this size, and a feature with none above the least is left out.
_STEP = 1 / 32
_LEAST = 7


def main(corpora: Path) -> None:
    columns = gazetteer_columns(corpora)
    own, others = training_texts(corpora)
    features, examples = numbered(map(Reader(Gazetteer.of(**columns)), own + others))
    save_table(TAGGER_FILE, **columns, **trained(features, examples, len(own)))


def numbered(texts: Iterable[tuple[Keys, NDArray[np.int8]]]) -> tuple[Keys, Examples]:
    """The features that occur often enough to learn from, and the texts by their numbers."""
    keys, tags = zip(*texts, strict=True)
    features, rows, counts = np.unique(
        np.concatenate(keys), return_inverse=True, return_counts=True
    )
    kept = counts >= _FEWEST
    numbers = np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)
    starts = np.cumsum([0, *map(len, tags)])
    return features[kept], Examples(numbers[rows], np.concatenate(tags), starts)


def trained(features: Keys, examples: Examples, own: int) -> dict[str, Any]:
    """The first `own` texts are labelled by our own definitions, and count double."""
    texts = np.concatenate([np.arange(own), np.arange(len(examples.starts) - 1)])
    fitted = fit(examples, texts, _EPOCHS, _DROPOUT)
    weights = np.clip(np.rint(fitted / _STEP), -127, 127).astype(np.int8)
    counts = np.bincount(examples.features[examples.features >= 0])
    # Common features lie together, where they stay in the processor's cache.
    order = np.argsort(-counts, kind="stable")
    order = order[np.abs(weights[order]).max(axis=1) >= _LEAST]
    return {"features": features[order], "weights": weights[order]}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
