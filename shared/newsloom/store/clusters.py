"""The groups of one level, events or topics, that still have a story in the window."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, extend
from newsloom.decisions import Merge
from newsloom.store.graph import NEIGHBOURS, WindowArrays, find
from newsloom.store.index import rank_among
from newsloom.store.profile import PROFILE, absorb
from newsloom.store.snapshot import State, pack_rows, pack_values, unpack_rows, unpack_values
from newsloom.store.window import Window
from newsloom.successors import Successors

# A cluster keeps a sample of this many stories: those whose numbers have the lowest hashes, so
# that all are as likely to be in it, and two samples merge into the sample of the whole.
MEMBERS = 6
# When stories leave a cluster, its centroid is made again from this many of the rest.
_REBUILT_FROM = 32
# A cluster's pull is faint below this share of the greatest, and that of one neighbour this close.
_FAINT_SHARE, _FAINT_PULL = 0.3, 0.25**3
# And below that of one neighbour this close, whatever the others'.
_LEAST_PULL = 0.07**3

CLUSTER = record_type(
    [
        ("id", np.int64),
        ("size", np.int64),
        ("held", np.int64),  # how many of its stories are in the window
        ("chinese", np.int64),
        ("dated", np.int64),
        ("time_sum", np.float64),  # of its dated stories
        ("centroid", np.int64),  # 0 while it has one story, whose own profile serves
        ("members", np.int64, MEMBERS),  # numbers; 0 for none
    ]
)


class ClusterArrays(NamedTuple):
    """All that compiled code needs of one level's clusters."""

    # A `CLUSTER` for each slot.
    table: Table
    centroids: Table
    # For each row of the window; 0 if it is in no cluster.
    slot_of_row: NDArray[np.int32]


class _Pool:
    """Hands out the rows of a table, and takes them back."""

    def __init__(self, first: int) -> None:
        self.used = first
        self.free: list[int] = []

    def take(self) -> int:
        if self.free:
            return self.free.pop()
        self.used += 1
        return self.used - 1


class Clusters:
    """Clusters live in slots. Slot 0 is for a story that is being compared with them."""

    def __init__(self, window: Window) -> None:
        self.window = window
        rows = len(window.stories)
        self.table: Table = np.zeros(rows + 1, CLUSTER)
        # Taking a field of a table each time would cost more than reading it.
        self.ids, self._sizes = self.table["id"], self.table["size"]
        self._centroid_rows = self.table["centroid"]
        self.centroids: Table = np.zeros(rows + 1, PROFILE)
        self.slot_of_row = np.zeros(rows, np.int32)
        self.arrays = ClusterArrays(self.table, self.centroids, self.slot_of_row)
        self.slots: dict[int, int] = {}
        self._slot_pool, self._centroid_pool = _Pool(1), _Pool(1)
        self._successors = Successors()

    @property
    def next_id(self) -> int:
        return len(self._successors)

    def resolve(self, cluster: int) -> int:
        return self._successors.resolve(cluster)

    def id_in(self, slot: int) -> int:
        return int(self.ids[slot])

    def size_of(self, cluster: int) -> int:
        return int(self._sizes[self.slots[cluster]])

    def view(self, cluster: int) -> tuple[Record, Record]:
        """The `CLUSTER` and the `PROFILE` of a cluster that is in memory."""
        slot = self.slots[cluster]
        return self.table[slot], self.profile_in(slot)

    def profile_in(self, slot: int) -> Record:
        if centroid := self._centroid_rows[slot]:
            return self.centroids[centroid]
        return self.window.profiles[find(self.window.stories, self.table["members"][slot, 0])]

    def rows_of(self, cluster: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.slot_of_row[: self.window.used] == self.slots.get(cluster, -1))

    def host(self, row: int, limit: int, thorough: bool) -> NDArray[np.int64]:
        """Make the story in `row` a cluster of its own in slot 0, to be compared.

        Returns the slots of the clusters that hold its closest neighbours; unless `thorough`, only
        those whose pull is not faint.
        """
        return _host(self.table, self.window.stories, self.slot_of_row, row, limit, thorough)

    def admit(self, cluster: int) -> None:
        """Note that an id has been given out."""
        self._successors.admit(cluster)

    def add(self, cluster: int, row: int) -> None:
        self.admit(cluster)
        slot = self.slots.get(cluster)
        if slot is None:
            slot = self.slots[cluster] = self._slot_pool.take()
            self.ids[slot] = cluster
        else:
            self._give_centroid(slot)
        self.slot_of_row[row] = slot
        _add(self.window.arrays, self.arrays, slot, row)

    def merge(self, merge: Merge) -> None:
        self._successors.merge(merge.absorbed, merge.into)
        if merge.absorbed not in self.slots:
            return
        rows = self.rows_of(merge.absorbed)
        other = self.slots.pop(merge.absorbed)
        slot = self.slots.setdefault(merge.into, other)
        self.ids[slot] = merge.into
        if slot != other:
            self._give_centroid(slot)
            absorb(self.profile_in(slot), self.profile_in(other))
            _merge(self.window.stories, self.table, slot, other)
            self.slot_of_row[rows] = slot
            self._release(other)

    def expire(self) -> None:
        """Let go of the story that the next will overwrite. A cluster leaves with its last one."""
        row = self.window.next_row
        if slot := int(self.slot_of_row[row]):
            self.slot_of_row[row] = 0
            self.table["held"][slot] -= 1
            if not self.table["held"][slot]:
                del self.slots[self.id_in(slot)]
                self._release(slot)
            elif member_rows(self.window.stories, self.table[slot]).tolist() == [row]:
                # The last of its sample is leaving.
                rows = self.rows_of(self.id_in(slot))[:MEMBERS]
                self.table["members"][slot, : len(rows)] = self.window.stories["number"][rows]

    def remove(self, rows: NDArray[np.intp]) -> None:
        """Take stories out of their clusters, which forget them."""
        slots = np.unique(self.slot_of_row[rows]).tolist()
        self.slot_of_row[rows] = 0
        for slot in filter(None, slots):
            self.rebuild(slot)

    def rebuild(self, slot: int) -> None:
        """Make a cluster anew from the stories that it holds."""
        cluster = self.id_in(slot)
        rows = self.rows_of(cluster)
        self._release(self.slots.pop(cluster))
        if len(rows):
            rows = rows[np.argsort(self.window.stories["number"][rows])]
            for row in rows[-_REBUILT_FROM:].tolist():
                self.add(cluster, row)
            self.slot_of_row[rows] = slot = self.slots[cluster]
            _count_rows(self.table, self.window.stories, slot, rows[:-_REBUILT_FROM])

    def _give_centroid(self, slot: int) -> None:
        if not self._centroid_rows[slot]:
            centroid = self._centroid_pool.take()
            self.centroids[centroid] = self.profile_in(slot)
            self._centroid_rows[slot] = centroid

    def _release(self, slot: int) -> None:
        if centroid := int(self._centroid_rows[slot]):
            self.centroids[centroid] = 0
            self._centroid_pool.free.append(centroid)
        self.table[slot] = 0
        self._slot_pool.free.append(slot)

    def state(self) -> State:
        pools = [vars(self._slot_pool), vars(self._centroid_pool)]
        return {
            "values": pack_values([self.slots, pools]),
            "table": pack_rows(self.table[: self._slot_pool.used]),
            "centroids": pack_rows(self.centroids[: self._centroid_pool.used]),
            "slot_of_row": pack_rows(self.slot_of_row[: self.window.used]),
            "successors": self._successors.survivors(),
        }

    def restore(self, state: State) -> None:
        self.slots, pools = unpack_values(state["values"])
        for pool, saved in zip((self._slot_pool, self._centroid_pool), pools, strict=True):
            vars(pool).update(saved)
        unpack_rows(state["table"], self.table)
        unpack_rows(state["centroids"], self.centroids)
        unpack_rows(state["slot_of_row"], self.slot_of_row)
        self._successors = Successors(state["successors"])


@compiled
def profile_in(window: WindowArrays, clusters: ClusterArrays, slot: int) -> Record:
    cluster = clusters.table[slot]
    if cluster.centroid:
        return clusters.centroids[cluster.centroid]
    return window.profiles[find(window.stories, cluster.members[0])]


@compiled
def member_rows(stories: Table, cluster: Record) -> NDArray[np.int64]:
    """The rows of those of a cluster's sample that are still in the window."""
    rows, count = np.empty(MEMBERS, np.int64), 0
    for place in range(MEMBERS):
        rows[count] = find(stories, cluster.members[place])
        count += rows[count] >= 0
    return rows[:count]


@compiled
def _host(
    table: Table,
    stories: Table,
    slot_of_row: NDArray[np.int32],
    row: int,
    limit: int,
    thorough: bool,
) -> NDArray[np.int64]:
    cluster, story = table[0], stories[row]
    cluster.size = cluster.held = cluster.chinese = cluster.dated = cluster.time_sum = 0
    cluster.members[0] = story.number
    _count(cluster, story)

    met, pulls = np.zeros(2 * NEIGHBOURS, np.int64), np.zeros(2 * NEIGHBOURS, np.float32)
    for side in range(2):
        for rank in range(NEIGHBOURS):
            other = find(stories, story.neighbours[side, rank])
            if other >= 0 and slot_of_row[other]:
                place = 0
                while met[place] and met[place] != slot_of_row[other]:
                    place += 1
                met[place] = slot_of_row[other]
                pulls[place] += story.closeness[side, rank] ** 3
    slots, scores = np.zeros(limit, np.int64), np.zeros(limit, np.float32)
    for place in range(len(met)):
        rank_among(slots, scores, met[place], pulls[place])
    count, faint = (
        0,
        0 if thorough else max(min(_FAINT_SHARE * scores[0], _FAINT_PULL), _LEAST_PULL),
    )
    for score in scores:
        count += int(score > faint)
    return slots[:count]


@compiled
def _count(cluster: Record, story: Record) -> None:
    cluster.size += 1
    cluster.held += 1
    cluster.chinese += story.side
    if not np.isnan(story.time):
        cluster.dated += 1
        cluster.time_sum += story.time


@compiled
def _count_rows(table: Table, stories: Table, slot: int, rows: NDArray[np.intp]) -> None:
    for row in rows:
        _count(table[slot], stories[row])
        _offer(stories, table[slot], stories[row].number)


@compiled
def _add(window: WindowArrays, clusters: ClusterArrays, slot: int, row: int) -> None:
    cluster, story = clusters.table[slot], window.stories[row]
    _count(cluster, story)
    _offer(window.stories, cluster, story.number)
    # A reprint adds nothing to the centroid.
    if cluster.centroid and story.original == story.number:
        absorb(clusters.centroids[cluster.centroid], window.profiles[row])


@compiled
def _merge(stories: Table, table: Table, slot: int, other_slot: int) -> None:
    cluster, other = table[slot], table[other_slot]
    cluster.size += other.size
    cluster.held += other.held
    cluster.chinese += other.chinese
    cluster.dated += other.dated
    cluster.time_sum += other.time_sum
    for place in range(MEMBERS):
        _offer(stories, cluster, other.members[place])


@compiled
def _offer(stories: Table, cluster: Record, number: int) -> None:
    """Put a story in the sample, if it belongs there."""
    for place in range(MEMBERS):
        if _sample_rank(stories, number) < _sample_rank(stories, cluster.members[place]):
            cluster.members[place], number = number, cluster.members[place]


@compiled
def _sample_rank(stories: Table, number: int) -> np.uint64:
    """The worst there is, for a story that has left the window."""
    return extend(EMPTY, number) if find(stories, number) >= 0 else ~np.uint64(0)
