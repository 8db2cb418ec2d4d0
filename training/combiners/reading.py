"""A labelled stream as link detection reads it, which is without events or topics."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import EventDecision, Outcome
from newsloom.model.links.learned import LearnedLinks
from newsloom.model.links.lookup import StoryLookup
from newsloom.store.graph import GUESTS
from newsloom.store.stories import StoryStore
from newsloom.story import Story
from training.combiners.streams import Stream


class Reading:
    def __init__(self, stream: Stream, config: Config) -> None:
        self.stream = stream
        self._keeper = StoryStore(stream.whole_in_window(config), labels=False)
        self._lookup = StoryLookup(self._keeper, self._analysed, lambda _: None)
        self._links = LearnedLinks(self._lookup)

    def read(self, until: int | None = None) -> Self:
        """Take the stories before position `until`, or all."""
        keeper, window = self._keeper, self._keeper.window
        for item in self.stream.stories[window.latest : until]:
            placement = window.host(0, item, keeper.time_of(item))
            keeper.apply(
                EventDecision(Outcome.ASSIGNED, item.story.id, analysed=item, placement=placement)
            )
        return self

    def signals(self, pairs: ArrayLike) -> NDArray[np.float32]:
        """For pairs of positions that have been read."""
        return self._links.signals(np.add(pairs, GUESTS))

    def neighbours(self) -> NDArray[np.intp]:
        """The pairs of positions in which the second is a neighbour of the first."""
        window = self._keeper.window
        numbers = window.stories["neighbours"][GUESTS : window.used].reshape(window.latest, -1)
        return np.column_stack([numbers.nonzero()[0], numbers[numbers != 0] - 1])

    def guest_signals(self, a: Story | str, b: Story) -> NDArray[np.float32]:
        return self._links.signals([(self._lookup.row_of(a, 0), self._lookup.row_of(b, 1))])

    def _analysed(self, story: Story) -> Analysed:
        return self.stream.stories[self.stream.positions[story.id]]
