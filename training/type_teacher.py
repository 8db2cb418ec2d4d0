"""Labels for a stream's unlabelled stories, by classifiers too slow to ship.

They see each story through sentence encoders as well as by its terms.
"""

import json
from hashlib import sha256
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import hstack
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from newsloom.topic_types.svms import Floats
from newsloom.topic_types.training import Flags
from training.encoder import encode

_CACHE = Path(__file__).parents[1] / ".cache" / "training"


class Encoder(NamedTuple):
    name: str
    tokens: int
    languages: tuple[str, ...]


MULTILINGUAL = Encoder("paraphrase-multilingual-MiniLM-L12-v2", 64, ("en", "zh"))
ENGLISH = Encoder("all-MiniLM-L6-v2", 44, ("en",))


def embeddings(stories: Path, encoder: Encoder) -> Floats:
    """A centred unit vector for each line of a JSON Lines file, or zeros in another language."""
    content, name = stories.read_bytes(), f"sentence-transformers/{encoder.name}"
    records = [json.loads(line) for line in content.splitlines()]
    known = np.array([record["lang"] in encoder.languages for record in records])
    key = sha256(f"{name} {encoder.tokens} ".encode() + content).hexdigest()[:12]
    if not (path := _CACHE / f"{key}-embeddings.npy").exists():
        openings = [f"{r['title']}. {r['text'][:400]}" for r in compress(records, known)]
        _CACHE.mkdir(parents=True, exist_ok=True)
        np.save(
            path,
            encode(
                [" ".join(text.split()) for text in openings], encoder.name, encoder.tokens
            ).astype(np.float16),
        )
    vectors = np.load(path).astype(np.float32)
    rows = np.zeros((len(records), vectors.shape[1]), np.float32)
    rows[known] = normalize(vectors - vectors.mean(axis=0))
    return rows


def type_scores(
    terms: Any, embedded: list[Floats], by_section: Floats, labelled: Flags, truth: Flags
) -> Floats:
    """Each story's score for each column of `truth`, which has a row a labelled story.

    `by_section` holds the scores of a classifier that learned from newspapers' sections.
    """
    kernel = (terms @ terms[labelled].T).toarray()
    for vectors in embedded:
        kernel += np.exp(2 * (vectors @ vectors[labelled].T - 1))
    kernel += 0.05 * (by_section + 1) @ (by_section[labelled] + 1).T
    ridge = KernelRidge(kernel="precomputed").fit(kernel[labelled], truth.astype(np.float32))
    return np.asarray(ridge.predict(kernel))


def routine_scores(
    terms: Any, embedded: list[Floats], truth: Flags, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each story's margin, by an SVM that learns from the stories that have a weight."""
    inputs, known = hstack([terms, np.hstack(embedded) * 0.4], format="csr"), weights > 0
    svm = LinearSVC(dual=True, tol=0.05, random_state=0)
    svm.fit(inputs[known], truth[known], sample_weight=weights[known])
    return np.asarray(svm.decision_function(inputs))
