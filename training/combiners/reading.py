"""A labelled stream as link detection reads it, which is without events or topics."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import EventDecision, Outcome, Placement
from newsloom.model.signals.links import LINK, measure_links
from newsloom.store.graph import GUESTS
from newsloom.store.stories import StoryStore
from training.combiners.streams import Stream

Signals = NDArray[np.float32]


class Reading:
    def __init__(self, stream: Stream, config: Config) -> None:
        self.stream = stream
        self._store = StoryStore(stream.whole_in_window(config), labels=False)
        self._window = self._store.window

    def read(self, until: int | None = None) -> Self:
        """Take the stories before position `until`, or all."""
        for item in self.stream.stories[self._window.latest : until]:
            placement = self._host(0, item)
            self._store.apply(
                EventDecision(Outcome.ASSIGNED, item.story.id, analysed=item, placement=placement)
            )
        return self

    def on_arrival(self, pairs: NDArray[np.intp]) -> Signals:
        """Of each pair as its later story comes, which is when clustering judges it."""
        signals = np.empty((len(pairs), len(LINK.names)), np.float32)
        earlier, later = np.sort(pairs).T
        for position in np.unique(later).tolist():
            self.read(until=position)._host(0, self.stream.stories[position])
            at = np.flatnonzero(later == position)
            signals[at] = self._measure(np.column_stack([0 * at, earlier[at] + GUESTS]))
        return signals

    def in_hindsight(self, pairs: NDArray[np.intp]) -> Signals:
        return self.read()._measure(pairs + GUESTS)

    def as_guests(self, pairs: NDArray[np.intp]) -> Signals:
        """Before anything is read, this is how two raw stories are compared."""
        signals = np.empty((len(pairs), len(LINK.names)), np.float32)
        for out, pair in zip(signals, pairs.tolist(), strict=True):
            for row, position in enumerate(pair):
                self._host(row, self.stream.stories[position])
            out[:] = self._measure([(0, 1)])
        return signals

    def neighbours(self) -> NDArray[np.intp]:
        """The pairs of positions in which the second is a neighbour of the first."""
        window = self._window
        numbers = window.stories["neighbours"][GUESTS : window.used].reshape(window.latest, -1)
        return np.column_stack([numbers.nonzero()[0], numbers[numbers != 0] - 1])

    def _host(self, row: int, item: Analysed) -> Placement:
        return self._window.host(row, item, self._store.time_of(item))

    def _measure(self, rows: ArrayLike) -> Signals:
        return measure_links(self._window.arrays, np.array(rows, np.int64).reshape(-1, 2))
