"""The default link method: a combiner over the signals of a pair and its context."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsloom.combiner import Combiner
from newsloom.decisions import Level
from newsloom.links.evidence import explain
from newsloom.links.link import Evidence
from newsloom.links.method import Pair
from newsloom.links.room import Room
from newsloom.links.signals import EVENT, ROW, TOPIC, measure_links
from newsloom.stream.graph import GUESTS

# Among so few stories, a look-alike is as much a story's closest neighbour as its true mate is.
_FEW_STORIES = 10


class LearnedLinks:
    def __init__(self, room: Room) -> None:
        self._room = room

    def score(
        self, pairs: Sequence[Pair], level: Level, *, evidence: bool
    ) -> list[tuple[float, Evidence | None]]:
        room = self._room
        rows = [(room.stored_row(a), room.stored_row(b)) for a, b in pairs]
        stored = [(a, b) for a, b in rows if a is not None and b is not None]
        # Stories in memory are scored in one batch; there is room for one pair of guests at a time.
        name = f"{level}-link-few" if room.window.latest <= _FEW_STORIES else f"{level}-link"
        batch = iter(Combiner.shipped(name)(self.signals(stored)).tolist())
        results = []
        for (a, b), (row_a, row_b) in zip(pairs, rows, strict=True):
            if row_a is None or row_b is None:
                row_a, row_b = room.seat(a, 0), room.seat(b, 1)
                signals = self.guest_signals(row_a, row_b)
                score = float(Combiner.shipped(f"{level}-link-guests")(signals)[0])
            else:
                score = next(batch)
            results.append((score, explain(room.window, row_a, row_b) if evidence else None))
        return results

    def signals(self, rows: ArrayLike) -> NDArray[np.float32]:
        """For pairs of stored rows."""
        return self._measure(self._seats(rows))

    def guest_signals(self, row_a: int, row_b: int) -> NDArray[np.float32]:
        """A guest counts as part of the event and the topic that it would join."""
        seats = self._seats([(row_a, row_b)])
        for seat in seats[0]:
            if (guest := int(seat[ROW])) < GUESTS:
                for column, tracker in (EVENT, self._room.events), (TOPIC, self._room.topics):
                    home = tracker.grouper.best(tracker.grouper.rank(guest, guest))
                    seat[column] = tracker.clusters.slots.get(home.id, guest)
        return self._measure(seats)

    def _seats(self, pairs: ArrayLike) -> NDArray[np.int64]:
        rows = np.array(pairs, np.int64).reshape(-1, 2)
        seats = np.empty((len(rows), 2, 3), np.int64)
        seats[..., ROW] = rows
        seats[..., EVENT] = self._room.events.clusters.slot_of_row[rows]
        seats[..., TOPIC] = self._room.topics.clusters.slot_of_row[rows]
        return seats

    def _measure(self, seats: NDArray[np.int64]) -> NDArray[np.float32]:
        room = self._room
        events, topics = room.events.clusters, room.topics.clusters
        return measure_links(
            room.window.stories,
            room.window.profiles,
            events.table,
            events.centroids,
            topics.table,
            topics.centroids,
            seats,
        )
