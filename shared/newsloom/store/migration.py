"""What a snapshot of format 1 lacks, made from what it has."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Table
from newsloom.arrays.keys import EMPTY, extend
from newsloom.store.expiry import tenure_of
from newsloom.store.graph import GUESTS, STORY
from newsloom.store.heap import DRAFTS, FULL, HEAD, profile_bytes
from newsloom.store.index import InvertedIndex
from newsloom.store.members import CLUSTER, MEMBERS, MEMBERSHIP
from newsloom.store.profile import PROFILE
from newsloom.store.snapshot import State, pack_rows, pack_values, unpack_values


def from_format_1(old: State) -> State:
    """The parts that are new or have another form. The others are read as they are."""
    window, stories = _window(old["events"]["window"])
    clusters = {
        level: _clusters(old[level]["grouper"]["clusters"], stories)
        for level in ("events", "topics")
    }
    for rows in _by_cluster(old["events"]["grouper"]["clusters"], stories):
        stories["tenure"][rows] = [tenure_of(ordinal + 1) for ordinal in range(len(rows))]
    return {
        "events": {
            "window": window | {"rows": pack_rows(stories)},
            "grouper": {"clusters": clusters["events"]},
            "corrections": _corrections(old),
        },
        "topics": {
            "grouper": {"clusters": clusters["topics"]},
            "watchlist": {"tracked": _tracked(old["topics"]["watchlist"])},
        },
    }


def _window(old: State) -> tuple[State, Table]:
    """Its rows were a ring. The index is left empty, and is filled as they are weighed anew."""
    capacity, latest, ids = unpack_values(old["values"])
    before = np.concatenate(list(old["stories"]))
    stories = _same_fields(before, STORY)
    heap, stories["profile"] = _heap(old["profiles"], stories["number"] > 0, before["frequencies"])
    next_row = GUESTS + latest % capacity
    leaving = [next_row] if next_row < len(ids) and ids[next_row] else []
    first = max(latest + 2 - capacity, 0)
    free = [row for row in range(GUESTS, len(ids)) if not ids[row]]
    return {
        "expiry": pack_values([leaving, [first] * 3]),
        "pool": {"values": pack_values([len(ids), free])},
        "heap": heap,
        "postings": InvertedIndex.empty(1).state(),
    }, stories


def _clusters(old: State, stories: Table) -> State:
    _, (pool, _) = unpack_values(old["values"])
    before, slot_of_row = (np.concatenate(list(old[name])) for name in ("table", "slot_of_row"))
    table = _same_fields(before, CLUSTER)
    table["members"] = table[0] = 0
    is_used = np.isin(np.arange(len(stories) + 1), before["centroid"][before["centroid"] > 0])
    heap, addresses = _heap(old["centroids"], is_used)
    table["centroid"][1:] = addresses[before["centroid"][1:]]

    memberships = _same_fields(stories, MEMBERSHIP)
    for own in _by_cluster(old, stories):
        memberships["older"][own[1:]], memberships["newer"][own[:-1]] = own[:-1], own[1:]
        sample = sorted(own, key=lambda row: extend(EMPTY, stories["number"][row]))[:MEMBERS]
        cluster = table[slot_of_row[own[0]]]
        cluster["newest"], cluster["sampled"] = own[-1], len(sample)
        cluster["members"][: len(sample)] = sample
    return {
        "pool": {"values": pack_values([pool["used"], pool["free"]])},
        "slots": pack_rows(table),
        "heap": heap,
        "memberships": pack_rows(memberships),
    }


def _by_cluster(old: State, stories: Table) -> list[NDArray[np.intp]]:
    """Each cluster's rows, the earliest first."""
    slot_of_row = np.concatenate(list(old["slot_of_row"]))
    rows = np.flatnonzero(slot_of_row)
    rows = rows[np.lexsort((stories["number"][rows], slot_of_row[rows]))]
    return np.split(rows, np.flatnonzero(np.diff(slot_of_row[rows])) + 1) if len(rows) else []


def _heap(
    pieces: Iterable[Table], is_used: NDArray[np.bool_], frequencies: Table | None = None
) -> tuple[State, NDArray[np.int64]]:
    """A heap of the profiles that are used, and each profile's address."""
    words, sizes, first = [np.zeros(DRAFTS, np.uint64)], np.zeros(len(is_used), np.int64), 0
    for piece in pieces:
        rows, profiles = slice(first, first := first + len(piece)), _profiles(piece)
        if frequencies is not None:
            profiles["terms"]["frequency"] = frequencies[rows]
        sizes[rows] = (HEAD + profiles["length"]) * is_used[rows]
        is_own = np.arange(FULL) < sizes[rows, None]
        words.append(profiles.view(np.uint64).reshape(-1, FULL)[is_own])
    addresses = (DRAFTS + sizes.cumsum() - sizes) * is_used
    return {"usage": np.array([DRAFTS + sizes.sum(), 0]), "words": iter(words)}, addresses


def _profiles(old: Table) -> Table:
    """Every profile had room for any length, with its terms' fields apart."""
    profiles = _same_fields(old, PROFILE)
    profiles["support"] = old["voices"]
    for field in ("id", "weight", "cell"):
        profiles["terms"][field] = old[f"{field}s"]
    return profiles


def _same_fields(old: Table, dtype: np.dtype[Any]) -> Table:
    table = np.zeros(len(old), dtype)
    for field in set(old.dtype.names or ()) & set(dtype.names or ()):
        table[field] = old[field]
    return table


def _tracked(old: State) -> NDArray[np.uint8]:
    """Only the centroid of a tracked topic's examples was kept. It becomes the one example."""
    tracked = []
    for (name, events, time), centroid in zip(
        unpack_values(old["values"]), _profiles(old["centroids"]), strict=True
    ):
        example = ("", time, profile_bytes(centroid))
        tracked.append((name, msgspec.msgpack.encode([example]), events))
    return pack_values(tracked)


def _corrections(old: State) -> State:
    """Which merges were editors' was not noted, so all events count as edited.

    Of corrections it kept the events that were parted, and the topics that were merged.
    """
    events, topics = old["events"]["grouper"], old["topics"]
    standing = [("event", "move", *pair) for pair in unpack_values(events["apart"])]
    standing += [("topic", "merge", one, one) for one in unpack_values(topics["pinned"])]
    return {
        "events": events["clusters"]["successors"],
        "topics": topics["grouper"]["clusters"]["successors"],
        "topic_by_event": topics["topics"],
        "edited": np.unique(events["clusters"]["successors"]),
        "standing": pack_values((0, standing)),
    }
