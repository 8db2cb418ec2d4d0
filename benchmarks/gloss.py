"""How well each gloss lets Chinese stories meet English ones, by plain cosine and nothing else.

python -m benchmarks.gloss CORPORA
"""

import gzip
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from newsloom.analysed import TERM_IDS, Analysed, Kind, Language
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import minimum_cost
from newsloom.story import Story
from newsloom.vectors.prior import rarities
from training.corpora import Split

_LEVELS = (Level.EVENT, Level.TOPIC)
GLOSSES: dict[str, dict[str, Any]] = {
    "`aligned` (default)": {},
    "`aligned`, `context = 2`": {"context": 2},
    "`usage`": {"weights": "usage"},
    "`usage`, `context = 2`": {"weights": "usage", "context": 2},
}


def main(corpora: Path) -> None:
    splits = [Split(corpora, "bilingual", split) for split in ("train", "dev")]
    links = [f"{level.title()}, `{split.split}`" for split in splits for level in _LEVELS]
    print(f"| Gloss | {' | '.join(links)} | Translation found | Its cosine |")
    print("| --- " * (len(links) + 3) + "|")
    for name, gloss in GLOSSES.items():
        analyser = Analyser(Config().changed({"gloss": gloss}))
        figures = [cost for split in splits for cost in _link_costs(analyser, split)]
        figures += _retrieval(analyser, corpora)
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


def _english_terms(stories: Sequence[Analysed]) -> Any:
    """A row of unit length a story, weighted by the shipped prior."""
    ids = np.concatenate([story.vector.ids for story in stories])
    weights = [
        s.vector.weights * rarities(s.language)[s.vector.ids] * (s.vector.kinds < Kind.NATIVE)
        for s in stories
    ]
    offsets = np.cumsum([0, *map(len, weights)])
    return normalize(csr_array((np.concatenate(weights), ids, offsets), (len(stories), TERM_IDS)))


def _is_chinese(stories: Sequence[Analysed]) -> NDArray[np.bool_]:
    return np.array([story.language == Language.CHINESE for story in stories])


def _link_costs(analyser: Analyser, split: Split) -> list[float]:
    stories = list(map(analyser, split.stories))
    rows = {story.id: row for row, story in enumerate(split.stories)}
    terms, chinese, costs = _english_terms(stories), _is_chinese(stories), []
    for level in _LEVELS:
        pairs = split.pairs(level)
        a, b = np.array([(rows[a], rows[b]) for a, b in pairs.ids]).T
        across, scores = chinese[a] != chinese[b], (terms[a] * terms[b]).sum(axis=1)
        costs.append(minimum_cost(pairs.linked[across], scores[across]))
    return costs


def _retrieval(analyser: Analyser, corpora: Path) -> list[float]:
    """How often a Chinese article's nearest English one is its translation, and how near it is."""
    records = [
        json.loads(line)
        for path in sorted((corpora / "translations").glob("*.jsonl.gz"))
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]
    stories = [analyser(Story(title=r.get("title", ""), text=r["text"])) for r in records]
    terms, chinese = _english_terms(stories), _is_chinese(stories)
    events = np.array([record["event"] for record in records])
    cosines = (terms[chinese] @ terms[~chinese].T).toarray()
    found = events[~chinese][cosines.argmax(axis=1)] == events[chinese]
    return [found.mean(), cosines[events[chinese][:, None] == events[~chinese]].mean()]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
