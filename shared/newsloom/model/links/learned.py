"""The default link method."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from newsloom.decisions import Level
from newsloom.link import Evidence
from newsloom.model.combiner import Combiner
from newsloom.model.links.evidence import explain
from newsloom.model.links.lookup import Pair, StoryLookup
from newsloom.model.pairs import chances
from newsloom.model.signals.membership import MEMBERSHIP, membership_signals
from newsloom.store.stories import Clock
from newsloom.store.window import Window
from newsloom.story import Story

Scored = tuple[float, Evidence | None]


class LearnedLinks:
    def __init__(self, lookup: StoryLookup) -> None:
        self._lookup = lookup

    def score(self, pairs: Sequence[Pair], level: Level, *, evidence: bool) -> list[Scored]:
        lookup = self._lookup
        # Stories in memory are scored in one batch; there is room for one pair of guests at a time.
        rows = [(lookup.stored_row(a), lookup.stored_row(b)) for a, b in pairs]
        stored = [(a, b) for a, b in rows if a is not None and b is not None]
        batch, results = iter(self._of_stored(stored, level).tolist() if stored else ()), []
        for (a, b), (row_a, row_b) in zip(pairs, rows, strict=True):
            window = lookup.window
            if row_a is not None and row_b is not None:
                score = next(batch)
            else:
                if isinstance(a, Story) and isinstance(b, Story):
                    window, row_a, row_b = self._empty, self._host(a, 0), self._host(b, 1)
                else:
                    row_a, row_b = lookup.row_of(a, 0), lookup.row_of(b, 1)
                score = chances(window, np.array([(row_a, row_b)]), level).item()
            results.append((score, explain(window, row_a, row_b) if evidence else None))
        return results

    def _of_stored(self, rows: list[tuple[int, int]], level: Level) -> NDArray[np.float32]:
        store, window = self._lookup.events, self._lookup.window
        ids = [(window.ids[a], window.ids[b]) for a, b in rows]
        signals = membership_signals(store, ids, chances(window, np.array(rows), level))
        scores = Combiner.shipped(f"{level}-membership", MEMBERSHIP)(signals)
        # One event implies one topic.
        return (
            scores
            if level is Level.EVENT
            else np.maximum(scores, self._of_stored(rows, Level.EVENT))
        )

    @cached_property
    def _empty(self) -> Window:
        """Two raw stories meet here, so that nothing the stream holds can change their verdict."""
        return Window(1)

    def _host(self, story: Story, guest: int) -> int:
        analysed = self._lookup.analysed(story, guest)
        self._empty.host(guest, analysed, Clock().believed(story.published))
        return guest
