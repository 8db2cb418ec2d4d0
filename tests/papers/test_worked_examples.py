"""The papers' own examples, but for those that belong with the gloss and with the costs."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.analysed import Kind
from newsloom.config.papers import (
    ComponentWeights,
    HuangLinkSettings,
    LanguageFactors,
    ZhaoSettings,
)
from newsloom.model.scorers import language_factor
from newsloom.papers.components import (
    as_row,
    pair_weights,
    type_scores,
    unit_components,
    weight_table,
    weighted_cosines,
)
from newsloom.papers.cooccurrence import cooccurrence_similarity, cooccurrences
from newsloom.papers.huang_events import time_factor
from newsloom.papers.relevance import Documents, Model, divergence, relevance_model
from newsloom.papers.terms import Terms

ENGLISH, CHINESE = 1, 0
RESTRICTIONS = {"C": "capital", "D": "distance", "L": "location"}


def test_huang_time_adjustment():
    assert time_factor(271 - 264, days=10, floor=0.5) == pytest.approx(0.65)
    assert time_factor(0, 10, 0.5) == 1
    assert time_factor(10, 10, 0.5) == 0


def test_huang_language_normalisation_of_an_event():
    factors = LanguageFactors(chinese=0.8, english=0.9, mixed=1)
    assert language_factor(ENGLISH, 2 / 3, factors) == pytest.approx(0.9333, abs=5e-5)
    assert language_factor(CHINESE, 2 / 3, factors) == pytest.approx(0.8 / 3 + 2 / 3)


def test_huang_figure_6_2():
    factors = LanguageFactors(chinese=0.6, english=0.8, mixed=1)
    first, second = [CHINESE, ENGLISH, CHINESE, ENGLISH], [CHINESE, ENGLISH, ENGLISH, CHINESE]
    final = [0.8, 0.9, 0.7, 0.6] * language_factor(first, second, factors)
    assert final == pytest.approx([0.48, 0.72, 0.7, 0.6])
    assert (final > 0.65).tolist() == [False, True, True, False]


def test_huang_sums_a_cosine_for_each_component():
    def terms(*rows):
        ids, weights, kinds = zip(*rows, strict=True)
        return unit_components(Terms(np.uint32(ids), np.float64(weights), np.uint8(kinds)))

    a = terms((1, 3, Kind.PERSON), (2, 4, Kind.PERSON), (3, 9, Kind.PLACE), (4, 2, Kind.NUMBER))
    b = terms((1, 7, Kind.PERSON), (3, 1, Kind.ORGANISATION), (4, 5, Kind.NUMBER))
    weights = as_row(ComponentWeights(people=0.5, places=0.2, organisations=0.1))
    assert weighted_cosines(a, b, weights).total == pytest.approx(0.5 * 0.6 + 0.2 * 1)


@pytest.mark.parametrize("weight_set", [1, 2])
def test_every_row_of_huangs_weights_sums_to_1(weight_set):
    assert weight_table(HuangLinkSettings(weight_set=weight_set)).sum(axis=1) == pytest.approx(1)


def test_a_pairs_weights_follow_its_topic_types():
    table, none = weight_table(HuangLinkSettings()), type_scores([])
    accident, legal = type_scores([("accident", 3.0)]), type_scores([("legal", 1.0)])
    assert pair_weights(accident, none, table) == pytest.approx([0, 0.2, 0, 0.8])
    assert pair_weights(accident, legal, table) == pytest.approx([0.05, 0.175, 0, 0.775])
    assert pair_weights(none, none, table) == pytest.approx(table.mean(axis=0))


def uniform(ids):
    return np.full(len(ids), 0.1)


def test_a_relevance_model_mixes_the_documents_that_explain_the_query():
    documents = Documents(
        np.array([0, 0, 1, 1, 2]), np.uint32([1, 2, 1, 3, 4]), np.array([1.0, 1, 1, 3, 5])
    )
    model = relevance_model(np.uint32([1, 2]), documents, uniform, 0.5, n=2, k=9)
    # Each document's geometric mean of 0.5 P(q|D) + 0.05.
    first, second = (0.3 * 0.3) ** 0.5, (0.175 * 0.05) ** 0.5
    expected = np.array([first / 2 + second / 4, first / 2, second * 3 / 4])
    assert model.ids.tolist() == [1, 2, 3]
    assert model.probabilities == pytest.approx(expected / expected.sum())
    assert relevance_model(np.uint32([1, 2]), documents, uniform, 0.5, 2, k=1).ids.tolist() == [1]


def test_divergence_is_the_sum_of_both_directions_over_the_whole_vocabulary():
    a = Model(np.uint32([1, 2]), np.array([0.5, 0.5]))
    b = Model(np.uint32([2, 3]), np.array([0.9, 0.1]))
    p, q = np.full((2, 10), 0.02)
    p[a.ids] += 0.8 * a.probabilities
    q[b.ids] += 0.8 * b.probabilities
    expected = (p * np.log(p / q)).sum() + (q * np.log(q / p)).sum()
    assert divergence(a, b, uniform, 0.2) == pytest.approx(expected)
    assert divergence(a, a, uniform, 0.2) == 0


def zhao(letters, **values):
    return ZhaoSettings(restrictions=tuple(RESTRICTIONS[letter] for letter in letters), **values)


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        (
            "C",
            "United-State United-Independence United-Day State-Independence State-Day "
            "Independence-Day",
        ),
        ("D", "well-United United-State State-celebrate celebrate-Independence Independence-Day"),
        ("L", "well-United well-State United-State"),
        ("CD", "United-State Independence-Day"),
        ("CL", "United-State"),
        ("DL", "well-United United-State"),
        ("CDL", "United-State"),
    ],
)
def test_zhao_table_1(letters, expected):
    words = ["well", "United", "State", "celebrate", "Independence", "Day"]
    capitals = np.array([word.istitle() for word in words])
    settings = zhao(letters, distance=0, location=0.5)
    found = cooccurrences(np.arange(6, dtype=np.uint32), capitals, settings)
    assert [f"{words[a]}-{words[b]}" for a, b in found.pairs()] == expected.split()


STORIES = st.lists(st.tuples(st.integers(0, 7), st.booleans()), max_size=14)


@given(STORIES, STORIES, st.sets(st.sampled_from("CDL")), st.integers(0, 4))
def test_zhao_similarity_counts_the_pairs_that_the_definition_lists(a, b, letters, distance):
    def listed(story):
        return {
            frozenset((x, y))
            for (i, (x, x_capital)), (j, (y, y_capital)) in combinations(enumerate(story), 2)
            if x != y
            and ("C" not in letters or (x_capital and y_capital))
            and ("D" not in letters or j - i - 1 <= distance)
            and ("L" not in letters or j < round(len(story) / 3))
        }

    def found(story):
        words, capitals = np.array(story, np.uint32).reshape(-1, 2).T
        return cooccurrences(words, capitals > 0, zhao(letters, distance=distance))

    expected = 2 * len(listed(a) & listed(b)) / max(len(listed(a)) + len(listed(b)), 1)
    assert cooccurrence_similarity(found(a), found(b)) == pytest.approx(expected)


@pytest.mark.parametrize("letters", ["C", "L", "CL", "CD"])
def test_zhao_keeps_no_more_than_a_few_numbers_a_word(letters):
    words = np.arange(50_000, dtype=np.uint32)
    found = cooccurrences(words, np.ones(len(words), bool), zhao(letters))
    assert len(found.codes) <= 21 * len(words)
