import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.evaluation import CostModel, EvaluationError, actual_cost, curve, minimum_cost
from newsloom.evaluation.links import Answer, Trial, Weighting, score_links, with_topics

# Miss, false alarm and cost, from table 3 of Zhao and Zhao.
ZHAO_TABLE_3 = [
    (0.0386, 0.0089, 0.0821),
    (0.0609, 0.0078, 0.0992),
    (0.0753, 0.0071, 0.1101),
    (0.0257, 0.0103, 0.0762),
    (0.0480, 0.0082, 0.0881),
    (0.0643, 0.0075, 0.1008),
    (0.0556, 0.0075, 0.0921),
    (0.0783, 0.0071, 0.1131),
]


@pytest.mark.parametrize(("miss", "false_alarm", "cost"), ZHAO_TABLE_3)
def test_zhao_table_3(miss, false_alarm, cost):
    assert CostModel().normalised(miss, false_alarm) == pytest.approx(cost, abs=0.0005)


def test_saying_no_costs_1_and_saying_yes_4_9():
    assert actual_cost([1, 0, 0], [0, 0, 0]) == 1
    assert actual_cost([1, 0, 0], [1, 1, 1]) == pytest.approx(4.9)


def test_no_threshold_parts_equal_scores():
    assert minimum_cost([1, 0], [0.5, 0.5]) == 1
    assert curve([1, 1, 0], [0.9, 0.7, 0.2]).best()[0] == 0.7


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6), st.integers(1, 3)), max_size=30))
def test_the_minimum_is_the_least_actual_cost_of_any_threshold(trials):
    truth, scores, weights = np.array([*trials, (1, 3, 1), (0, 3, 1)]).T
    least = min(actual_cost(truth, scores >= threshold, weights) for threshold in range(8))
    assert minimum_cost(truth, scores, weights) == pytest.approx(least)


@pytest.mark.parametrize(("truth", "scores"), [([1, 1], [0, 1]), ([], []), ([1, 0], [np.nan, 1])])
def test_what_has_no_cost_is_refused(truth, scores):
    with pytest.raises(EvaluationError):
        minimum_cost(truth, scores)


@pytest.mark.parametrize(
    ("weighting", "miss", "false_alarm"),
    [
        (Weighting.PAIR, 1 / 4, 1 / 2),
        (Weighting.STORY, 2 / 5, 1 / 2),
        (Weighting.TOPIC, 1 / 2, 3 / 4),
    ],
)
def test_weightings(weighting, miss, false_alarm):
    labels = {"a": "big", "b": "big", "c": "big", "d": "small", "e": "small"}
    said = {"ab": True, "ac": True, "bc": True, "de": False, "ad": True, "bx": False}
    key = with_topics([Trial(a, b, labels[a] == labels.get(b)) for a, b in said], labels)
    output = [Answer(b, a, linked, linked) for (a, b), linked in said.items()]
    actual = score_links(key, output, weighting).actual
    assert (actual.miss, actual.false_alarm) == pytest.approx((miss, false_alarm))


def test_a_pair_left_out_is_named():
    with pytest.raises(EvaluationError, match="lacks 1 of the key's pairs, such as 'a' and 'c'"):
        score_links([Trial("a", "b", True), Trial("a", "c", False)], [Answer("a", "b", True, 1)])
