"""The signals by which a story or cluster is judged to belong with another cluster.

Size is not among them: a scorer that sees it learns to keep the parts of a big story apart.
"""

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.model.pairs import PairModel, measure_chances
from newsloom.model.signals import AGAINST, EITHER, FOR, Signals
from newsloom.model.signals.overlap import OVERLAP, measure_overlap
from newsloom.model.signals.time import GAP, log_days, measure_gap
from newsloom.store.graph import DAY, NEIGHBOURS, WindowArrays, days_apart, find
from newsloom.store.meaning import OF_STORY, cosine
from newsloom.store.members import ClusterArrays, member_rows, profile_in
from newsloom.store.profile import COMMON, cohesion

# Where the neighbours of one side's sampled stories lie: in the other, in itself, or elsewhere.
_PULL = Signals(
    closest=FOR, mean_closest=FOR, share=FOR, rival=EITHER, inside=EITHER, third=EITHER, last=EITHER
)
_TIMES = Signals(least=GAP, mean=AGAINST, of_centres=AGAINST)
_SHAPE = Signals(single=EITHER, cohesion=EITHER)
# The chance of a link between a story of the one side and a story of the other.
_CHANCES = Signals(closest=FOR, mean=FOR, least=FOR, best_other_mean=AGAINST)
AFFINITY = Signals(
    chances=_CHANCES,
    overlap=OVERLAP,
    to_candidate=_PULL,
    to_subject=_PULL,
    times=_TIMES,
    subject=_SHAPE,
    candidate=_SHAPE,
    mean_similarity=FOR,
    best_other_similarity=AGAINST,
)
_ROW, _COLUMNS = AFFINITY.row, len(AFFINITY.names)
# A third of candidates are told at a glance from their closest pair: by the root of its closeness,
# some of the cosine of its meanings, and less across languages. In training, about one in a
# thousand of the clusters that were chosen was below this.
_FAINT, _OF_MEANING, _OF_MEANING_FOR_TOPICS, _ACROSS = 0.4, 0.1, 0.3, 0.11
# Many more have not even this chance by that pair, and are measured no further.
_HOPELESS = 0.12
# From this chance, so many more pairs are drawn from the two sides' samples.
_UNLIKELY, _SAMPLED = 0.25, 4

Rows = NDArray[np.int32]
Pair = tuple[np.int64, np.int64]


@compiled
def measure_affinity(
    clusters: ClusterArrays,
    subject: Record,
    subject_profile: Record,
    candidates: NDArray[np.int64],
    model: PairModel,
) -> NDArray[np.float32]:
    """A row of `AFFINITY` for each candidate slot."""
    window, stories = clusters.window, clusters.window.stories
    signals = np.zeros((len(candidates), _COLUMNS), np.float32)
    outs, subject_rows = signals.ravel().view(_ROW), member_rows(subject)
    own_slot = np.int64(clusters.slot_of_row[subject_rows[0]])
    for index, slot in enumerate(candidates):
        out, candidate = outs[index], clusters.table[slot]
        rows = member_rows(candidate)
        closest, closeness = _closest_pair(clusters, subject_rows, rows, slot)
        if closeness and _is_faint(stories[closest[0]], stories[closest[1]], closeness, model):
            continue
        _measure_chances(window, model, closest, subject_rows, rows, out.chances)
        if out.chances.closest < _HOPELESS:
            continue
        profile = profile_in(clusters, slot)
        similarity, _ = measure_overlap(window, subject_profile, profile, out.overlap)
        _measure_pull(clusters, subject_rows, own_slot, slot, out.to_candidate)
        _measure_pull(clusters, rows, slot, own_slot, out.to_subject)
        _measure_times(stories, subject, candidate, subject_rows, rows, out.times)
        _measure_shape(subject_profile, out.subject)
        _measure_shape(profile, out.candidate)
        out.mean_similarity = np.sqrt(
            similarity * _tightness(subject_profile) * _tightness(profile)
        )
    for index, out in enumerate(outs):
        for other in range(len(outs)):
            if other != index:
                rival = outs[other].overlap.similarity
                out.best_other_similarity = max(out.best_other_similarity, rival)
                rival = outs[other].chances.mean
                out.chances.best_other_mean = max(out.chances.best_other_mean, rival)
    return signals


@compiled
def _closest_pair(
    clusters: ClusterArrays, own_rows: Rows, rows: Rows, slot: int
) -> tuple[Pair, float]:
    """One of the subject's stories and its neighbour in the candidate, with their closeness.

    Failing that, any pair and 0.
    """
    pair, greatest = (np.int64(own_rows[0]), np.int64(rows[0])), 0.0
    for row in own_rows:
        story = clusters.window.stories[row]
        for side in range(2):
            for rank in range(NEIGHBOURS):
                if story.closeness[side, rank] <= greatest:
                    break
                other = find(clusters.window, story.neighbours[side, rank])
                if other >= 0 and clusters.slot_of_row[other] == slot:
                    pair, greatest = (np.int64(row), np.int64(other)), story.closeness[side, rank]
    return pair, greatest


@compiled
def _is_faint(a: Record, b: Record, closeness: float, model: PairModel) -> bool:
    meaning = cosine(a.meanings[OF_STORY], b.meanings[OF_STORY])
    weight = _OF_MEANING_FOR_TOPICS if model.of_topics else _OF_MEANING
    return bool(np.sqrt(closeness) + weight * meaning - _ACROSS * (a.side != b.side) < _FAINT)


@compiled
def _measure_chances(
    window: WindowArrays,
    model: PairModel,
    closest: Pair,
    rows_a: Rows,
    rows_b: Rows,
    out: Record,
) -> None:
    out.closest = out.mean = out.least = _chance(window, model, closest)
    if out.closest >= _UNLIKELY:
        # Each story of the larger sample once, which says more than all pairs of a few would.
        count, total, least = min(max(len(rows_a), len(rows_b)), _SAMPLED), 0.0, 1.0
        for at in range(count):
            pair = np.int64(rows_a[at % len(rows_a)]), np.int64(rows_b[at % len(rows_b)])
            chance = out.closest if pair == closest else _chance(window, model, pair)
            total, least = total + chance, min(least, chance)
        out.mean, out.least = total / count, least


@compiled
def _chance(window: WindowArrays, model: PairModel, pair: Pair) -> float:
    rows = np.empty((1, 2), np.int64)
    rows[0, 0], rows[0, 1] = pair
    return float(measure_chances(window, rows, model)[0])


@compiled
def _measure_shape(profile: Record, out: Record) -> None:
    out.single, out.cohesion = profile.support == 1, np.sqrt(max(cohesion(profile), 0))


@compiled
def _measure_pull(
    clusters: ClusterArrays, rows: Rows, own_slot: np.int64, other_slot: np.int64, out: Record
) -> None:
    window, slot_of_row = clusters.window, clusters.slot_of_row
    closest = mean_closest = toward = outward = rival = inside = third = last = 0.0
    for row in rows:
        story = window.stories[row]
        to_other = to_rival = to_own = 0.0
        for side in range(2):
            for rank in range(NEIGHBOURS):
                neighbour = find(window, story.neighbours[side, rank])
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
        third += story.closeness[story.side, 2]
        last += story.closeness[story.side, NEIGHBOURS - 1]
    members = max(len(rows), 1)
    out.closest, out.mean_closest = np.sqrt(closest), np.sqrt(mean_closest / members)
    out.share = np.sqrt(toward / (toward + outward + 1e-6))
    out.rival, out.inside = np.sqrt(rival / members), np.sqrt(inside / members)
    out.third, out.last = np.sqrt(third / members), np.sqrt(last / members)


@compiled
def _measure_times(
    stories: Table,
    a: Record,
    b: Record,
    rows_a: Rows,
    rows_b: Rows,
    out: Record,
) -> None:
    least, total, pairs = np.inf, 0.0, 0
    for row_a in rows_a:
        for row_b in rows_b:
            days = days_apart(stories[row_a], stories[row_b])
            if not np.isnan(days):
                least, total, pairs = min(least, days), total + days, pairs + 1
    if pairs:
        measure_gap(least, out.least)
        out.mean = log_days(total / pairs)
        out.of_centres = log_days(abs(a.time_sum / a.dated - b.time_sum / b.dated) / DAY)


@compiled
def _tightness(profile: Record) -> float:
    return float(profile.magnitudes[COMMON] / profile.support)
