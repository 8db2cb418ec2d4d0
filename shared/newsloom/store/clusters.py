"""The groups of one level, events or topics, that still have a story in memory."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.decisions import Merge
from newsloom.store import members
from newsloom.store.graph import NEIGHBOURS, find
from newsloom.store.heap import Heap
from newsloom.store.index import rank_among
from newsloom.store.members import CLUSTER, MEMBERSHIP, ClusterArrays, count
from newsloom.store.pool import Pool
from newsloom.store.snapshot import State, pack_rows, unpack_rows
from newsloom.store.window import Window
from newsloom.successors import Successors

# A cluster's pull is faint below this share of the greatest, and that of one neighbour this close.
_FAINT_SHARE, _FAINT_PULL = 0.3, 0.25**3
# And below that of one neighbour this close, whatever the others'.
_LEAST_PULL = 0.07**3


class Clusters:
    """Clusters live in slots. Slot 0 is for a story that is being compared with them."""

    def __init__(self, window: Window) -> None:
        self.window = window
        rows = len(window.stories)
        self.table: Table = np.zeros(rows + 1, CLUSTER)
        # Taking a field of a table each time would cost more than reading it.
        self.ids, self._sizes, self._held = (self.table[name] for name in ("id", "size", "held"))
        self._addresses = self.table["centroid"]
        self.slot_of_row = np.zeros(rows, np.int32)
        self.arrays = ClusterArrays(
            window=window.arrays,
            table=self.table,
            centroids=Heap.empty(),
            slot_of_row=self.slot_of_row,
            memberships=np.zeros(rows, MEMBERSHIP),
        )
        self._pool = Pool(1)
        self._slot_by_id = array("i", [0])
        self._successors = Successors()

    def __len__(self) -> int:
        return len(self._pool)

    @property
    def next_id(self) -> int:
        return len(self._slot_by_id)

    def resolve(self, cluster: int) -> int:
        return self._successors.resolve(cluster)

    def slot_of(self, cluster: int) -> int:
        """0 for a cluster that is not in memory."""
        return self._slot_by_id[cluster] if cluster < len(self._slot_by_id) else 0

    def size_of(self, cluster: int) -> int:
        """0 for a cluster that is not in memory."""
        slot = self.slot_of(cluster)
        return slot and self._sizes.item(slot)

    def view(self, cluster: int) -> tuple[Record, Record]:
        """The `CLUSTER` and the `PROFILE` of a cluster that is in memory."""
        slot = self._slot_by_id[cluster]
        return self.table[slot], self.profile_in(slot)

    def profile_in(self, slot: int) -> Record:
        if address := self._addresses[slot]:
            return self.arrays.centroids.profiles[address]
        return self.window.profile(self.table[slot]["members"][0])

    def rows_of(self, cluster: int, limit: int | None = None) -> NDArray[np.int64]:
        """In the order in which they joined it; with a `limit`, the last to."""
        slot = self.slot_of(cluster)
        return members.newest_rows(self.arrays, slot, slot and (limit or self._held.item(slot)))

    def host(self, row: int, limit: int, thorough: bool) -> NDArray[np.int64]:
        """Make the story in `row` a cluster of its own in slot 0, to be compared.

        Returns the slots of the clusters that hold its closest neighbours; unless `thorough`, only
        those whose pull is not faint.
        """
        return _host(self.arrays, row, limit, thorough)

    def admit(self, cluster: int) -> None:
        """Note that an id has been given out."""
        if cluster >= (known := len(self._slot_by_id)):
            self._slot_by_id.extend([0] * (cluster + 1 - known))
            self._successors.admit(cluster)

    def add(self, cluster: int, row: int) -> None:
        self.admit(cluster)
        if slot := self._slot_by_id[cluster]:
            self._make_room()
        else:
            slot = self._slot_by_id[cluster] = self._pool.take()
            self.ids[slot] = cluster
        members.add(self.arrays, slot, row)

    def merge(self, merge: Merge) -> None:
        self.admit(max(merge.absorbed, merge.into))
        self._successors.merge(merge.absorbed, merge.into)
        slots = filter(None, (self._slot_by_id[merge.into], self._slot_by_id[merge.absorbed]))
        # The rows of the smaller move.
        slot, *smaller = sorted(slots, key=self._held.item, reverse=True) or [0]
        for other in smaller:
            self._make_room()
            members.merge(self.arrays, slot, other)
            self._release(other)
        self._slot_by_id[merge.absorbed], self._slot_by_id[merge.into] = 0, slot
        self.ids[slot] = slot and merge.into

    def expire(self) -> None:
        """Let go of the stories that are leaving memory. A cluster leaves with its last one."""
        for row in self.window.leaving:
            slot = members.let_go(self.arrays, row, True)
            if slot and not self._held[slot]:
                self._release(slot)

    def remove(self, rows: Iterable[int], clusters: Iterable[int]) -> None:
        """Take rows out of these clusters, which forget them, and all that has left memory."""
        for row in rows:
            members.let_go(self.arrays, row, False)
        for slot in filter(None, map(self.slot_of, dict.fromkeys(clusters))):
            if self._held[slot]:
                self._make_room()
                members.rebuild(self.arrays, slot)
            else:
                self._release(slot)

    def revise(self, cluster: int, row: int | None) -> None:
        """Take account of a story's new text; with no row, of the loss of its old one."""
        if row is not None:
            members.let_go(self.arrays, row, False)
            members.enrol(self.arrays, self._slot_by_id[cluster], row)
        self.remove((), [cluster])

    def _make_room(self) -> None:
        self.arrays.centroids.make_room(self._addresses[: self._pool.used])

    def _release(self, slot: int) -> None:
        members.drop_centroid(self.arrays, slot)
        self._slot_by_id[self.ids[slot]] = 0
        self.table[slot] = 0
        self._pool.give_back(slot)

    def state(self) -> State:
        self.table[0] = 0
        rows = self.window.used
        return {
            "pool": self._pool.state(),
            "slots": pack_rows(self.table[: self._pool.used]),
            "heap": self.arrays.centroids.state(),
            "slot_of_row": pack_rows(self.slot_of_row[:rows]),
            "memberships": pack_rows(self.arrays.memberships[:rows]),
            "successors": self._successors.survivors(),
        }

    def restore(self, state: State) -> None:
        self._pool.restore(state["pool"])
        unpack_rows(state["slots"], self.table)
        self.arrays.centroids.restore(state["heap"])
        unpack_rows(state["slot_of_row"], self.slot_of_row)
        unpack_rows(state["memberships"], self.arrays.memberships)
        self._successors = Successors(state["successors"])
        slot_by_id = np.zeros(len(self._successors), np.int32)
        slots = np.flatnonzero(self.ids[: self._pool.used])
        slot_by_id[self.ids[slots]] = slots
        self._slot_by_id = array("i", slot_by_id.tobytes())


@compiled
def _host(clusters: ClusterArrays, row: int, limit: int, thorough: bool) -> NDArray[np.int64]:
    window, slot_of_row = clusters.window, clusters.slot_of_row
    cluster, story = clusters.table[0], window.stories[row]
    cluster.size = cluster.chinese = cluster.dated = cluster.time_sum = 0
    cluster.members[0], cluster.sampled = row, 1
    count(cluster, story, 1)

    met, pulls = np.zeros(2 * NEIGHBOURS, np.int64), np.zeros(2 * NEIGHBOURS, np.float32)
    for side in range(2):
        for rank in range(NEIGHBOURS):
            other = find(window, story.neighbours[side, rank])
            if other >= 0 and slot_of_row[other]:
                place = 0
                while met[place] and met[place] != slot_of_row[other]:
                    place += 1
                met[place] = slot_of_row[other]
                pulls[place] += story.closeness[side, rank] ** 3
    slots, scores = np.zeros(limit, np.int64), np.zeros(limit, np.float32)
    for place in range(len(met)):
        rank_among(slots, scores, met[place], pulls[place])
    faint = 0 if thorough else max(min(_FAINT_SHARE * scores[0], _FAINT_PULL), _LEAST_PULL)
    wanted = 0
    for score in scores:
        wanted += int(score > faint)
    return slots[:wanted]
