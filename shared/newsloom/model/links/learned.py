"""The default link method: a combiner over the signals of a pair and its context."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.decisions import Level
from newsloom.link import Evidence
from newsloom.model.combiner import Combiner
from newsloom.model.links.evidence import explain
from newsloom.model.links.lookup import Pair, StoryLookup
from newsloom.model.signals.links import LINK, measure_links

# Among so few stories, a look-alike is as much a story's closest neighbour as its true mate is.
_FEW_STORIES = 10
# Two stories that are like nothing else are each other's best match by default, which training
# seldom shows. So a score fades out unless they are this close, or both are to a third story.
_LEAST_GROUNDS = 0.05
_SIMILARITY, _BRIDGE = map(LINK.names.index, ("overlap.similarity", "graph.best_bridge"))


class LearnedLinks:
    def __init__(self, lookup: StoryLookup) -> None:
        self._lookup = lookup

    def score(
        self, pairs: Sequence[Pair], level: Level, *, evidence: bool
    ) -> list[tuple[float, Evidence | None]]:
        lookup = self._lookup
        rows = [(lookup.stored_row(a), lookup.stored_row(b)) for a, b in pairs]
        stored = [(a, b) for a, b in rows if a is not None and b is not None]
        # Stories in memory are scored in one batch; there is room for one pair of guests at a time.
        name = f"{level}-link-few" if lookup.window.latest <= _FEW_STORIES else f"{level}-link"
        batch = iter(self._scores(name, stored))
        results = []
        for (a, b), (row_a, row_b) in zip(pairs, rows, strict=True):
            if row_a is None or row_b is None:
                row_a, row_b = lookup.row_of(a, 0), lookup.row_of(b, 1)
                (score,) = self._scores(f"{level}-link-guests", [(row_a, row_b)])
            else:
                score = next(batch)
            results.append((score, explain(lookup.window, row_a, row_b) if evidence else None))
        return results

    def _scores(self, combiner: str, rows: list[tuple[int, int]]) -> list[float]:
        if not rows:
            return []
        signals = self.signals(rows)
        grounds = np.maximum(signals[:, _SIMILARITY], signals[:, _BRIDGE]) ** 2
        scores = Combiner.shipped(combiner, LINK)(signals) * np.minimum(grounds / _LEAST_GROUNDS, 1)
        return list(scores.tolist())

    def signals(self, rows: ArrayLike) -> NDArray[np.float32]:
        """For pairs of rows of the window."""
        window = self._lookup.window
        pairs = np.array(rows, np.int64).reshape(-1, 2)
        return measure_links(window.arrays, pairs)
