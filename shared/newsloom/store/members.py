"""What a cluster knows of its stories: counts, a list of their rows, a sample and a centroid."""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, extend
from newsloom.store.graph import WindowArrays, profile_of
from newsloom.store.heap import Heap, allocate, release
from newsloom.store.profile import absorb, copy_profile

# A cluster keeps a sample of this many stories: those whose numbers have the lowest hashes, so
# that all are as likely to be in it, and two samples merge into the sample of the whole.
MEMBERS = 6
# When stories leave a cluster, its centroid and sample are made up from this many of the rest.
_REBUILT_FROM = 32

CLUSTER = record_type(
    [
        ("id", np.int64),
        # These counts keep a story that has left memory, even if it is then moved or deleted.
        ("time_sum", np.float64),  # of its dated stories
        ("size", np.int32),
        ("chinese", np.int32),
        ("dated", np.int32),
        ("held", np.int32),  # how many of its stories are in memory
        ("centroid", np.uint32),  # an address; 0 while a story's own profile serves
        ("newest", np.int32),  # the row that joined it last
        ("sampled", np.int32),
        ("members", np.int32, MEMBERS),  # the sample's rows
    ]
)
# A row's place in its cluster's list, and what it was counted as, which a revision may change.
MEMBERSHIP = record_type(
    [("older", np.int32), ("newer", np.int32), ("time", np.float64), ("side", np.uint8)],
    align=False,
)


class ClusterArrays(Bundle):
    """All that compiled code needs of one level's clusters."""

    window: WindowArrays
    # A `CLUSTER` for each slot.
    table: Table
    centroids: Heap
    # For each row: its slot, or 0 if it is in no cluster, and its `MEMBERSHIP`.
    slot_of_row: NDArray[np.int32]
    memberships: Table


@compiled
def profile_in(clusters: ClusterArrays, slot: int) -> Record:
    cluster = clusters.table[slot]
    if cluster.centroid:
        return clusters.centroids.profiles[cluster.centroid]
    return profile_of(clusters.window, cluster.members[0])


@compiled
def member_rows(cluster: Record) -> NDArray[np.int32]:
    return cluster.members[: cluster.sampled]  # type: ignore[no-any-return]


@compiled
def newest_rows(clusters: ClusterArrays, slot: int, limit: int) -> NDArray[np.int64]:
    """Those that joined last, in the order in which they did."""
    cluster = clusters.table[slot]
    rows, row = np.empty(min(cluster.held, limit), np.int64), cluster.newest
    for place in range(len(rows) - 1, -1, -1):
        rows[place], row = row, clusters.memberships[row].older
    return rows


@compiled
def count(cluster: Record, story: Record, change: int) -> None:
    """`story` is a `STORY` or a `MEMBERSHIP`."""
    cluster.size += change
    cluster.chinese += change * int(story.side)
    if not np.isnan(story.time):
        cluster.dated += change
        cluster.time_sum += change * story.time


@compiled
def add(clusters: ClusterArrays, slot: int, row: int) -> None:
    cluster, story = clusters.table[slot], clusters.window.stories[row]
    # A reprint adds nothing to the centroid.
    if cluster.held and story.original == story.number:
        _absorb(clusters, slot, profile_of(clusters.window, row))
    enrol(clusters, slot, row)


@compiled
def enrol(clusters: ClusterArrays, slot: int, row: int) -> None:
    cluster, story = clusters.table[slot], clusters.window.stories[row]
    membership = clusters.memberships[row]
    membership.time, membership.side = story.time, story.side
    count(cluster, membership, 1)
    _link(clusters, slot, row)
    _offer(clusters, cluster, row)


@compiled
def merge(clusters: ClusterArrays, slot: int, other_slot: int) -> None:
    cluster, other = clusters.table[slot], clusters.table[other_slot]
    _absorb(clusters, slot, profile_in(clusters, other_slot))
    cluster.size += other.size
    cluster.chinese += other.chinese
    cluster.dated += other.dated
    cluster.time_sum += other.time_sum
    for row in newest_rows(clusters, other_slot, other.held):
        _link(clusters, slot, row)
    for row in member_rows(other).astype(np.int64):
        _offer(clusters, cluster, row)


@compiled
def let_go(clusters: ClusterArrays, row: int, still_counts: bool) -> int:
    """Take a row out of its cluster, whose centroid keeps its terms. Returns the slot, or 0."""
    slot = clusters.slot_of_row[row]
    if not slot:
        return 0
    cluster, memberships = clusters.table[slot], clusters.memberships
    own = memberships[row]
    if not still_counts:
        count(cluster, own, -1)
    if own.older:
        memberships[own.older].newer = own.newer
    if own.newer:
        memberships[own.newer].older = own.older
    else:
        cluster.newest = own.older
    cluster.held -= 1
    clusters.slot_of_row[row] = own.older = own.newer = own.time = own.side = 0
    _unsample(cluster, row)
    if still_counts:
        _fill_sample(clusters, slot)
    return int(slot)


@compiled
def rebuild(clusters: ClusterArrays, slot: int) -> None:
    """Make the centroid anew, from stories that are in the cluster and in memory now."""
    window, draft, blended = clusters.window, clusters.centroids.profiles[0], 0
    _fill_sample(clusters, slot)
    drop_centroid(clusters, slot)
    for row in newest_rows(clusters, slot, _REBUILT_FROM):
        if not blended:
            copy_profile(profile_of(window, row), draft)
            blended = 1
        elif window.stories[row].original == window.stories[row].number:
            absorb(draft, profile_of(window, row))
            blended += 1
    if blended > 1:
        _keep_draft(clusters, slot)


@compiled
def drop_centroid(clusters: ClusterArrays, slot: int) -> None:
    cluster = clusters.table[slot]
    if cluster.centroid:
        release(clusters.centroids, cluster.centroid)
        cluster.centroid = 0


@compiled
def _absorb(clusters: ClusterArrays, slot: int, other: Record) -> None:
    draft = clusters.centroids.profiles[0]
    copy_profile(profile_in(clusters, slot), draft)
    absorb(draft, other)
    _keep_draft(clusters, slot)


@compiled
def _keep_draft(clusters: ClusterArrays, slot: int) -> None:
    cluster, heap = clusters.table[slot], clusters.centroids
    draft = heap.profiles[0]
    if not (cluster.centroid and heap.profiles[cluster.centroid].length == draft.length):
        drop_centroid(clusters, slot)
        cluster.centroid = allocate(heap, draft.length)
    copy_profile(draft, heap.profiles[cluster.centroid])


@compiled
def _link(clusters: ClusterArrays, slot: int, row: int) -> None:
    cluster, memberships = clusters.table[slot], clusters.memberships
    memberships[row].older, memberships[row].newer = cluster.newest, 0
    if cluster.newest:
        memberships[cluster.newest].newer = row
    cluster.newest, clusters.slot_of_row[row] = row, slot
    cluster.held += 1


@compiled
def _fill_sample(clusters: ClusterArrays, slot: int) -> None:
    cluster = clusters.table[slot]
    if cluster.sampled < min(cluster.held, MEMBERS):
        for row in newest_rows(clusters, slot, _REBUILT_FROM):
            _offer(clusters, cluster, row)


@compiled
def _offer(clusters: ClusterArrays, cluster: Record, row: int) -> None:
    """Put a story in the sample, if it belongs there and is not there yet."""
    stories, members = clusters.window.stories, cluster.members
    rank, place = extend(EMPTY, stories[row].number), cluster.sampled
    while place and rank < extend(EMPTY, stories[members[place - 1]].number):
        place -= 1
    if place < MEMBERS and not (place and members[place - 1] == row):
        cluster.sampled = min(cluster.sampled + 1, MEMBERS)
        for later in range(cluster.sampled - 1, place, -1):
            members[later] = members[later - 1]
        members[place] = row


@compiled
def _unsample(cluster: Record, row: int) -> None:
    kept = 0
    for member in member_rows(cluster):
        cluster.members[kept] = member
        kept += member != row
    cluster.members[kept:] = 0
    cluster.sampled = kept
