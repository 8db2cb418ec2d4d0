from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.evaluation import EvaluationError, bcubed, errors
from newsloom.evaluation.clusters import score_clusters
from newsloom.evaluation.links import Weighting

LABELS = dict(zip("abcdefgh", ["x", "x", "x", "x", "y", None, None, None], strict=True))
CLUSTERS = dict(zip("abcdefghz", [1, 1, 1, 2, 3, 3, 4, 4, 1], strict=True))


def test_an_unlabelled_story_lowers_precision_and_an_unjudged_one_does_not():
    score = bcubed(LABELS, CLUSTERS)
    assert score.precision == pytest.approx((4 + 1 / 2) / 5)
    assert score.recall == pytest.approx((3 * 3 / 4 + 1 / 4 + 1) / 5)
    assert score.f1 == pytest.approx(2 * 0.9 * 0.7 / 1.6)


@pytest.mark.parametrize(
    ("weighting", "miss", "false_alarm"),
    [(Weighting.TOPIC, 1 / 8, 1 / 14), (Weighting.STORY, 1 / 5, 1 / 11)],
)
def test_each_label_is_scored_against_its_best_cluster(weighting, miss, false_alarm):
    score = score_clusters(LABELS, CLUSTERS, weighting)
    assert [(match.label, match.cluster) for match in score.matches] == [("x", 1), ("y", 3)]
    assert (score.errors.miss, score.errors.false_alarm) == pytest.approx((miss, false_alarm))


def test_a_label_matches_nothing_rather_than_one_giant_cluster():
    score = score_clusters(LABELS, dict.fromkeys(LABELS, 1))
    assert [match.cluster for match in score.matches] == [None, None]
    assert score.errors.cost == 1


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["x", "y", None]), st.integers(0, 3)), max_size=12))
def test_weighting_by_pair_counts_every_pair_with_a_label(stories):
    stories = [*stories, ("x", 0), ("x", 1), ("y", 1)]
    trials = [(a[0] == b[0], a[1] == b[1]) for a, b in combinations(stories, 2) if a[0] or b[0]]
    labels, clusters = (dict(enumerate(column)) for column in zip(*stories, strict=True))
    expected = errors(*zip(*trials, strict=True)).cost
    assert score_clusters(labels, clusters, Weighting.PAIR).errors.cost == pytest.approx(expected)


def test_a_story_left_out_is_named():
    with pytest.raises(EvaluationError, match="such as 'b'"):
        bcubed({"a": "x", "b": "x"}, {"a": 1})
