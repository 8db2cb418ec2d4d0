"""The trained peer on real streams: boosted trees over two cosines, time, languages and source."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.cache import cached
from benchmarks.peers.gloss import glossed_words
from benchmarks.peers.tfidf import vectorise
from newsloom.decisions import Level
from training.corpora import Split
from training.encoder import MULTILINGUAL, encode

_TOKENS = 64


def trained_links(train: Split, test: Split) -> dict[Level, NDArray[np.bool_]]:
    """The peer's decision on each of `test`'s judged pairs."""
    seen, unseen = _signals(train), _signals(test)
    return {
        level: HistGradientBoostingClassifier(max_depth=4, random_state=0)
        .fit(seen, [one.linked(level) for one in train.judgements()])
        .predict(unseen)
        for level in Level
    }


def _signals(split: Split) -> NDArray[np.float64]:
    inputs: list[Path | str] = [Path(__file__), *sorted(split.folder.glob("*.jsonl"))]
    path = cached(f"trained-{split.split}.npy", inputs, lambda path: np.save(path, _measure(split)))
    return np.asarray(np.load(path))


def _measure(split: Split) -> NDArray[np.float64]:
    stories = split.stories
    places = {story.id: place for place, story in enumerate(stories)}
    pairs = np.array([(places[one.a], places[one.b]) for one in split.judgements()])
    texts = [f"{story.title}\n{story.text}".strip() for story in stories]
    sparse = vectorise(texts, glossed_words)
    judged, rows = np.unique(pairs, return_inverse=True)
    dense = encode([texts[at] for at in judged], MULTILINGUAL, _TOKENS)[rows.reshape(-1, 2)]
    times = np.array(
        [story.published.timestamp() if story.published else np.nan for story in stories]
    )
    chinese = np.array([story.lang == "zh" for story in stories])
    sources = np.array([story.source for story in stories])
    a, b = pairs.T
    return np.column_stack(
        [
            np.asarray(sparse[a].multiply(sparse[b]).sum(1)).ravel(),
            (dense[:, 0] * dense[:, 1]).sum(1),
            abs(times[a] - times[b]),
            chinese[pairs].sum(1),
            sources[a] == sources[b],
        ]
    )
