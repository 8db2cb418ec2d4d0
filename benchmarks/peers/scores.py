"""The peers' figures on a labelled split, each at its best settings in hindsight."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.cache import cached
from benchmarks.peers.clustering import Clusters, Cosines, batch_clusterings, online_clusterings
from newsloom.decisions import Level
from newsloom.evaluation import bcubed, minimum_cost
from training.corpora import Row, Split
from training.encoder import MULTILINGUAL, encode

PEERS = ("TF-IDF", "MiniLM", "Hybrid")
_TFIDF_SHARE = 0.7
_DAY = 86_400


class PeerScores(msgspec.Struct):
    # Minimum link cost, by peer.
    costs: dict[str, float]
    # B-cubed F1 of the single pass, by peer, and of average linkage on the hybrid.
    online: dict[str, float] = {}
    batch: float | None = None


def peer_scores(split: Split) -> dict[Row, PeerScores]:
    path = cached(
        f"peers-{split.name}-{split.split}.json",
        [*sorted(Path(__file__).parent.glob("*.py")), *sorted(split.folder.glob("*.jsonl"))],
        lambda path: path.write_bytes(msgspec.json.encode(_score(split))),
    )
    scores = msgspec.json.decode(path.read_bytes(), type=dict[Level, PeerScores])
    return {row: scores[row.level] for row in split.rows}


def _score(split: Split) -> dict[Level, PeerScores]:
    cosines = _cosines(split)
    places = {story.id: place for place, story in enumerate(split.stories)}
    scores = {}
    for row in split.rows:
        pairs = split.pairs(row.level)
        a, b = np.array([(places[a], places[b]) for a, b in pairs.ids]).T
        costs = {peer: minimum_cost(pairs.linked, cosines[peer][a, b]) for peer in PEERS}
        scores[row.level] = PeerScores(costs)
    if clustered := [row.level for row in split.rows if row.has_clusters]:
        days = np.array([s.published.timestamp() if s.published else 0 for s in split.stories])
        online = {peer: list(online_clusterings(cosines[peer], days / _DAY)) for peer in PEERS}
        batch = list(batch_clusterings(cosines["Hybrid"]))
        for level in clustered:
            scores[level].online = {peer: _best_f1(split, level, online[peer]) for peer in PEERS}
            scores[level].batch = _best_f1(split, level, batch)
    return scores


def _cosines(split: Split) -> dict[str, Cosines]:
    # A run that finds its scores in the cache is spared loading jieba and scikit-learn.
    from benchmarks.peers.gloss import glossed_words
    from benchmarks.peers.tfidf import vectorise, words

    texts = [f"{story.title}\n{story.text}".strip() for story in split.stories]
    is_bilingual = len({story.lang for story in split.stories}) > 1
    sparse = vectorise(texts, glossed_words if is_bilingual else words).astype(np.float32)
    encodings = cached(
        f"minilm-{split.name}-{split.split}.npy",
        [MULTILINGUAL, "128", *texts],
        lambda path: np.save(path, encode(texts, MULTILINGUAL, 128, int8=True)),
    )
    dense = np.load(encodings)
    lexical, neural = (sparse @ sparse.T).toarray(), dense @ dense.T
    hybrid = _TFIDF_SHARE * lexical + (1 - _TFIDF_SHARE) * neural
    return dict(zip(PEERS, (lexical, neural, hybrid), strict=True))


def _best_f1(split: Split, level: Level, clusterings: Iterable[Clusters]) -> float:
    labels, ids = split.labels(level), [story.id for story in split.stories]
    return max(
        bcubed(labels, dict(zip(ids, clusters.tolist(), strict=True))).f1
        for clusters in clusterings
    )
