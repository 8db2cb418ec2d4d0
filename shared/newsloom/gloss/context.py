"""Choose among a word's senses by the rest of the story, which Huang left as an open problem."""

import numpy as np
from numpy.typing import NDArray


def in_context(
    sources: NDArray[np.uint32],
    terms: NDArray[np.uint32],
    weights: NDArray[np.float32],
    strength: float,
) -> NDArray[np.float32]:
    """Shift each word's weight to the senses that other words have too. Its total is unchanged."""
    _, numbers = np.unique(terms, return_inverse=True)
    support = np.bincount(numbers, weights)[numbers] - weights
    raised = weights * (1 + strength * support.clip(0, 1))
    scale = np.bincount(sources, weights)[sources] / np.bincount(sources, raised)[sources]
    return np.asarray(raised * scale, np.float32)
