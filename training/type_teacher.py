"""Labels for a stream's unlabelled stories, by classifiers too slow to ship.

They see each story through a multilingual sentence encoder as well as by its terms.
"""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import hstack
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from newsloom.topic_types.svms import Floats
from newsloom.topic_types.training import Flags

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS = 64
_BATCH = 32
_CACHE = Path(__file__).parents[1] / ".cache" / "training"


def embeddings(stories: Path) -> dict[str, Floats]:
    """A centred unit vector for each story of a JSON Lines file, by id. They are kept on disk."""
    content = stories.read_bytes()
    records = [json.loads(line) for line in content.splitlines()]
    key = sha256(f"{_ENCODER} {_TOKENS} ".encode() + content).hexdigest()[:12]
    if not (path := _CACHE / f"{key}-embeddings.npy").exists():
        openings = [" ".join(f"{r['title']}. {r['text'][:400]}".split()) for r in records]
        _CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, _encode(openings))
    vectors = np.load(path).astype(np.float32)
    centred = normalize(vectors - vectors.mean(axis=0))
    return {record["id"]: vector for record, vector in zip(records, centred, strict=True)}


def type_scores(
    terms: Any, embedded: Floats, by_section: Floats, labelled: Flags, truth: Flags
) -> Floats:
    """Each story's score for each column of `truth`, which has a row a labelled story.

    `by_section` holds the scores of a classifier that learned from newspapers' sections.
    """
    kernel = np.exp(2 * (embedded @ embedded[labelled].T - 1))
    kernel += (terms @ terms[labelled].T).toarray()
    kernel += 0.05 * (by_section + 1) @ (by_section[labelled] + 1).T
    ridge = KernelRidge(kernel="precomputed").fit(kernel[labelled], truth.astype(np.float32))
    return np.asarray(ridge.predict(kernel))


def routine_scores(
    terms: Any, embedded: Floats, truth: Flags, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each story's margin, by an SVM that learns from the stories that have a weight."""
    inputs, known = hstack([terms, embedded / 2], format="csr"), weights > 0
    svm = LinearSVC(dual=True, tol=0.05, random_state=0)
    svm.fit(inputs[known], truth[known], sample_weight=weights[known])
    return np.asarray(svm.decision_function(inputs))


def _encode(texts: list[str]) -> NDArray[np.float16]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(_ENCODER)
    model = AutoModel.from_pretrained(_ENCODER, dtype=torch.bfloat16).eval()
    tokens = tokeniser(texts, truncation=True, max_length=_TOKENS)["input_ids"]
    order = np.argsort([len(ids) for ids in tokens], kind="stable")
    vectors = np.empty((len(texts), model.config.hidden_size), np.float16)
    for rows in np.split(order, range(_BATCH, len(order), _BATCH)):
        batch = tokeniser.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]
        vectors[rows] = normalize(states.sum(1).numpy())
    return vectors
