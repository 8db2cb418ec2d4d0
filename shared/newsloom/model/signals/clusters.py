"""The signals by which a story or cluster is judged to belong with another cluster.

Size is not among them: a scorer that sees it learns to keep the parts of a big story apart.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled, lean, prefetch
from newsloom.model.signals.overlap import OVERLAP, OVERLAP_SIGNALS, measure_overlap
from newsloom.model.signals.time import DAY_SIGNALS, add_day_signals
from newsloom.store.clusters import member_rows, profile_of
from newsloom.store.graph import DAY, NEIGHBOURS, days_apart, find, same_source
from newsloom.store.profile import COMMON, cohesion, new_matches

_PULL_SIGNALS = ("closest", "mean closest", "share", "rival", "inside", "crowding", "floor")
_CIRCUMSTANCES = (
    "time: known",
    "time: least gap",
    "time: mean gap",
    "time: gap of centres",
    "time: same day",
    "same source",
    *DAY_SIGNALS,
)
AFFINITY_SIGNALS = (
    *OVERLAP_SIGNALS,
    *(f"pull of the candidate: {name}" for name in _PULL_SIGNALS),
    *(f"pull of the subject: {name}" for name in _PULL_SIGNALS),
    *_CIRCUMSTANCES,
    "subject: single",
    "subject: cohesion",
    "candidate: single",
    "candidate: cohesion",
    "mean similarity",
    "similarity of the best other candidate",
)
_AFFINITY = len(AFFINITY_SIGNALS)
_PULL = len(_PULL_SIGNALS)
_AT_CIRCUMSTANCES = AFFINITY_SIGNALS.index(_CIRCUMSTANCES[0])
_AT_DAYS = _CIRCUMSTANCES.index(DAY_SIGNALS[0])
_AT_REST = _AT_CIRCUMSTANCES + len(_CIRCUMSTANCES)


@compiled
def measure_affinity(
    stories: Table,
    profiles: Table,
    counts: NDArray[np.int32],
    table: Table,
    centroids: Table,
    slot_of_row: NDArray[np.int32],
    subject: Record,
    subject_profile: Record,
    candidates: NDArray[np.int64],
) -> NDArray[np.float32]:
    """A row of `AFFINITY_SIGNALS` for each candidate slot."""
    signals = np.zeros((len(candidates), _AFFINITY), np.float32)
    matches = new_matches()
    first_row = find(stories, subject.members[0])
    own_slot = slot_of_row[first_row] if first_row >= 0 else 0
    guests = int(subject.members[0] < 0)
    subject_rows = member_rows(stories, subject)
    for slot in candidates:
        prefetch(profile_of(table[slot], centroids, stories, profiles))
    for index, slot in enumerate(candidates):
        out, candidate = signals[index], table[slot]
        profile = profile_of(candidate, centroids, stories, profiles)
        rows = member_rows(stories, candidate)
        both = subject.held + candidate.held
        similarity = measure_overlap(
            subject_profile, profile, counts, both, guests, matches, out, index > 0
        )
        _measure_pull(stories, slot_of_row, subject_rows, own_slot, slot, out[OVERLAP:])
        _measure_pull(stories, slot_of_row, rows, slot, own_slot, out[OVERLAP + _PULL :])
        _measure_circumstances(
            stories, subject, candidate, subject_rows, rows, out[_AT_CIRCUMSTANCES:]
        )
        rest = out[_AT_REST:]
        rest[0], rest[1] = subject_profile.voices == 1, np.sqrt(max(cohesion(subject_profile), 0))
        rest[2], rest[3] = profile.voices == 1, np.sqrt(max(cohesion(profile), 0))
        rest[4] = np.sqrt(similarity * _tightness(subject_profile) * _tightness(profile))
    for index in range(len(candidates)):
        for other in range(len(candidates)):
            if other != index:
                signals[index, -1] = max(signals[index, -1], signals[other, 0])
    return signals


@lean
def _measure_pull(
    stories: Table,
    slot_of_row: NDArray[np.int32],
    rows: NDArray[np.int64],
    own_slot: int,
    other_slot: int,
    out: NDArray[np.float32],
) -> None:
    """Where the neighbours of a cluster's latest stories lie: in it, in the other, or elsewhere."""
    closest = mean_closest = toward = outward = rival = inside = crowding = floor = 0.0
    for row in rows:
        story = stories[row]
        to_other = to_rival = to_own = 0.0
        for side in range(2):
            for rank in range(NEIGHBOURS):
                neighbour = find(stories, story.neighbours[side, rank])
                if neighbour < 0:
                    continue
                closeness, slot = story.closeness[side, rank], slot_of_row[neighbour]
                if slot == other_slot:
                    to_other = max(to_other, closeness)
                    toward += closeness**3
                elif slot == own_slot:
                    to_own = max(to_own, closeness)
                else:
                    to_rival = max(to_rival, closeness)
                    outward += closeness**3
        closest = max(closest, to_other)
        mean_closest += to_other
        rival += to_rival
        inside += to_own
        crowding += story.closeness[story.side, 2]
        floor += story.closeness[story.side, NEIGHBOURS - 1]
    members = max(len(rows), 1)
    out[0], out[1] = np.sqrt(closest), np.sqrt(mean_closest / members)
    out[2] = np.sqrt(toward / (toward + outward + 1e-6))
    out[3], out[4] = np.sqrt(rival / members), np.sqrt(inside / members)
    out[5], out[6] = np.sqrt(crowding / members), np.sqrt(floor / members)


@lean
def _measure_circumstances(
    stories: Table,
    a: Record,
    b: Record,
    rows_a: NDArray[np.int64],
    rows_b: NDArray[np.int64],
    out: NDArray[np.float32],
) -> None:
    least, total, pairs = np.inf, 0.0, 0
    of_days = out[_AT_DAYS:]
    for row_a in rows_a:
        for row_b in rows_b:
            one, other, share = stories[row_a], stories[row_b], 1 / (len(rows_a) * len(rows_b))
            out[5] += share * same_source(one, other)
            add_day_signals(one, other, share, of_days)
            days = days_apart(one, other)
            if not np.isnan(days):
                least, total, pairs = min(least, days), total + days, pairs + 1
    if pairs:
        out[0], out[1], out[2] = 1, remoteness(least), remoteness(total / pairs)
        out[3] = remoteness(abs(a.time_sum / a.dated - b.time_sum / b.dated) / DAY)
        out[4] = np.exp(-least)


@compiled
def _tightness(profile: Record) -> float:
    return float(profile.magnitudes[COMMON] / profile.voices)


@compiled
def remoteness(days: float) -> float:
    """A gap in time on a log scale, which ends at a few years."""
    return float(np.log1p(min(days, 1500.0)))
