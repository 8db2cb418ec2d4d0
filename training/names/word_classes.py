"""Classes of words that are used alike, so that what is learned of one holds for the others."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sklearn.cluster import KMeans

from newsloom.arrays.lines import split_lines
from training.names.teacher import MODEL

_CLASSES = 200


def english_classes() -> dict[str, int]:
    """Clusters of the teacher's word vectors, from 1. A word goes by its commonest case."""
    vocabulary = split_lines(Path(hf_hub_download(MODEL, "vocab.txt")).read_text("utf-8"))
    with safe_open(hf_hub_download(MODEL, "model.safetensors"), "numpy") as weights:
        vectors = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    rows: dict[str, int] = {}
    for row, word in enumerate(vocabulary):
        if word.isascii() and word.isalpha():
            rows.setdefault(word.lower(), row)
    vectors = vectors[list(rows.values())]
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    clusters = KMeans(_CLASSES, init="random", n_init=1, max_iter=25, random_state=0)
    return dict(zip(rows, (clusters.fit_predict(vectors) + 1).tolist(), strict=True))
