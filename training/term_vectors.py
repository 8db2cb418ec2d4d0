"""Learn a short vector for each common term, so that stories in other words still look alike.

The vectors start as a sentence encoder's view of each word. They are then fitted so that a text's
sum picks out its mate: a title its lead, and a Chinese sentence its English. No labelled story is
among the texts, or the combiners would trust the vectors more than new stories bear out.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsloom.analysed import TERM_IDS, Kind, Language, Vector
from newsloom.analyser import Analyser
from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.store.meaning import DIMENSIONS, TERM_VECTORS_FILE
from newsloom.story import Story
from training.background import background, sentence_pairs
from training.encoder import MULTILINGUAL, encode

_LEAD_CHARACTERS = {Language.ENGLISH: 400, Language.CHINESE: 150}
_LEAST_TEXTS = 6
_EPOCHS, _BATCH, _RATE, _SHARPNESS = 3, 512, 0.02, 14.0
# How hard a vector is pulled back to where it started.
_ANCHOR = 1.0

Floats = NDArray[np.float32]


def mates(corpora: Path) -> Iterator[tuple[str, str]]:
    yield from sentence_pairs(corpora)
    for language, length in _LEAD_CHARACTERS.items():
        for story in background(corpora, language):
            if story.title.strip() and len(story.text) > length // 4:
                yield story.title, story.text[:length]


def vocabulary(texts: list[Vector]) -> dict[int, str]:
    """The common terms, each with the word that it most often stands for."""
    words: dict[int, Counter[str]] = {}
    for text in texts:
        for term, kind, label in zip(
            text.ids.tolist(), text.kinds.tolist(), text.labels.split("\n"), strict=False
        ):
            glossed = kind <= Kind.CONTENT and label >= "\u3400"
            if kind not in (Kind.NUMBER, Kind.PAIR) and not glossed:
                words.setdefault(term, Counter())[label] += 1
    return {
        term: words[term].most_common(1)[0][0]
        for term in sorted(words)
        if words[term].total() >= _LEAST_TEXTS
    }


def frequencies(texts: list[Vector], terms: list[int]) -> csr_array:
    starts = np.cumsum([0, *(len(text.ids) for text in texts)])
    weights = np.concatenate([text.weights * (text.kinds != Kind.PAIR) for text in texts])
    ids = np.concatenate([text.ids for text in texts])
    return csr_array((weights, ids, starts), (len(texts), TERM_IDS))[:, terms]


def first_vectors(encoded: Floats, texts: csr_array) -> Floats:
    """The encoder's main components, with a rare word's vector the longer."""
    centred = encoded - encoded.mean(0)
    spreads, axes = np.linalg.eigh(centred.T @ centred)
    vectors = centred @ axes[:, -DIMENSIONS:] / spreads[-DIMENSIONS:] ** 0.25
    rarity = np.log(texts.shape[0] / (texts > 0).sum(0)).clip(0, 7)
    return np.asarray(vectors * (rarity / 5 / np.linalg.norm(vectors, axis=1))[:, None], np.float32)


def fit(start: Floats, left: csr_array, right: csr_array) -> Floats:
    table, anchors = torch.tensor(start, requires_grad=True), torch.tensor(start)
    optimiser, random = torch.optim.SparseAdam([table], _RATE), np.random.default_rng(0)
    count = left.shape[0] // _BATCH

    def sums(texts: csr_array, vectors: torch.Tensor) -> torch.Tensor:
        ids, starts = (torch.tensor(part).long() for part in (texts.indices, texts.indptr[:-1]))
        summed = torch.nn.functional.embedding_bag(
            ids,
            vectors,
            starts,
            mode="sum",
            sparse=True,
            per_sample_weights=torch.tensor(texts.data),
        )
        return torch.nn.functional.normalize(summed)

    for step in range(_EPOCHS * count):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / (_EPOCHS * count))
        # From one stretch of the texts, so that the wrong mates are of the same language and kind.
        rows = (
            random.integers(left.shape[0]) + random.permutation(8 * _BATCH)[:_BATCH]
        ) % left.shape[0]
        sides = left[rows], right[rows]
        a, b = (sums(side, table) for side in sides)
        logits, truth = _SHARPNESS * a @ b.T, torch.arange(_BATCH)
        loss = torch.nn.functional.cross_entropy(logits, truth)
        loss = loss + torch.nn.functional.cross_entropy(logits.T, truth)
        for side, summed in zip(sides, (a, b), strict=True):
            loss = loss - _ANCHOR * (summed * sums(side, anchors)).sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return np.asarray(table.detach())


def ship(terms: list[int], vectors: Floats) -> None:
    # Few distinct steps pack small.
    steps = np.round(vectors / vectors.std() * 4).clip(-31, 31).astype(np.int8)
    save_table(TERM_VECTORS_FILE, terms=np.array(terms, np.uint32), vectors=steps)


def main(corpora: Path) -> None:
    torch.set_num_threads(1)
    analyser = Analyser(Config())
    texts = [
        analyser(Story(title=text)).vector
        for pair in mates(corpora)
        if all(map(str.strip, pair))
        for text in pair
    ]
    words = vocabulary(texts)
    table = frequencies(texts, list(words))
    start = first_vectors(encode(list(words.values()), MULTILINGUAL, tokens=8), table)
    ship(list(words), fit(start, table[0::2], table[1::2]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
