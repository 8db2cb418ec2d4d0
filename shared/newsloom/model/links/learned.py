"""The default link method."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from newsloom.decisions import Level
from newsloom.link import Evidence
from newsloom.model.links.evidence import explain
from newsloom.model.links.lookup import Pair, StoryLookup
from newsloom.model.pairs import chances
from newsloom.store.stories import Clock
from newsloom.store.window import Window
from newsloom.story import Story

Scored = tuple[float, Evidence | None]


class LearnedLinks:
    def __init__(self, lookup: StoryLookup) -> None:
        self._lookup = lookup

    def score(self, pairs: Sequence[Pair], level: Level, *, evidence: bool) -> list[Scored]:
        lookup = self._lookup

        def scored(window: Window, rows: Sequence[tuple[int, int]]) -> list[Scored]:
            scores = chances(window, np.array(rows, np.int64).reshape(-1, 2), level).tolist()
            reasons = (explain(window, *pair) if evidence else None for pair in rows)
            return list(zip(scores, reasons, strict=True))

        # Stories in memory are scored in one batch; there is room for one pair of guests at a time.
        rows = [(lookup.stored_row(a), lookup.stored_row(b)) for a, b in pairs]
        stored = [(a, b) for a, b in rows if a is not None and b is not None]
        batch, results = iter(scored(lookup.window, stored) if stored else ()), []
        for (a, b), pair in zip(pairs, rows, strict=True):
            if None not in pair:
                results.append(next(batch))
            elif isinstance(a, Story) and isinstance(b, Story):
                results += scored(self._empty, [(self._host(a, 0), self._host(b, 1))])
            else:
                results += scored(lookup.window, [(lookup.row_of(a, 0), lookup.row_of(b, 1))])
        return results

    @cached_property
    def _empty(self) -> Window:
        """Two raw stories meet here, so that nothing the stream holds can change their verdict."""
        return Window(1)

    def _host(self, story: Story, guest: int) -> int:
        analysed = self._lookup.analysed(story, guest)
        self._empty.host(guest, analysed, Clock().believed(story.published))
        return guest
