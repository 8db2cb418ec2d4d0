import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.analysed import MAX_TERMS, TERM_IDS
from newsloom.model.signals.overlap import OVERLAP, measure_overlap
from newsloom.store.profile import (
    absorb,
    cohesion,
    match,
    new_matches,
    similarity,
)
from newsloom.store.window import Window
from tests.support.profiles import profile

# Crowded at both ends, so that many ids share an entry in the table of `match`.
ids = st.one_of(st.integers(0, 700), st.integers(TERM_IDS - 300, TERM_IDS - 1))
terms = st.dictionaries(ids, st.floats(0.125, 8, width=32), max_size=MAX_TERMS // 2)
# Shared between examples, as it is between comparisons.
MATCHES = new_matches()
WINDOW = Window(1).arrays


def unit(weights):
    length = np.linalg.norm(list(weights.values()))
    return {term: weight / length for term, weight in weights.items()}


def cosine(a, b):
    return sum(weight * unit(b).get(term, 0) for term, weight in unit(a).items())


@given(terms, terms)
def test_match_finds_exactly_the_shared_terms(a, b):
    count = match(profile(a), profile(b), MATCHES)
    found = [(sorted(a)[i], sorted(b)[j]) for i, j in MATCHES[:2, :count].T]
    assert found == [(term, term) for term in sorted(a.keys() & b.keys())]


@given(terms, terms, terms)
def test_a_profile_that_is_matched_again_finds_the_same(a, b, c):
    fresh = similarity(profile(a), profile(c), new_matches())
    similarity(profile(a), profile(b), MATCHES)
    assert similarity(profile(a), profile(c), MATCHES, True) == fresh


@given(terms, terms)
def test_similarity_in_one_channel_is_the_cosine(a, b):
    assert similarity(profile(a), profile(b), MATCHES) == pytest.approx(cosine(a, b), abs=1e-4)


@given(terms, terms)
def test_overlap_is_finite_and_the_same_in_either_order(a, b):
    forth, back = np.zeros((2, len(OVERLAP.names)), np.float32)
    measure_overlap(WINDOW, profile(a), profile(b), forth.view(OVERLAP.row)[0])
    measure_overlap(WINDOW, profile(b), profile(a), back.view(OVERLAP.row)[0])
    assert np.isfinite(forth).all()
    assert forth == pytest.approx(back, abs=1e-5)


@given(terms.filter(bool), terms.filter(bool))
def test_a_centroid_is_the_direction_of_the_sum(a, b):
    centroid = profile(a)
    absorb(centroid, profile(b))
    total = {term: unit(a).get(term, 0) + unit(b).get(term, 0) for term in a | b}
    assert similarity(centroid, profile(total), MATCHES) == pytest.approx(1, abs=1e-4)
    assert cohesion(centroid) == pytest.approx(cosine(a, b), abs=1e-4)


def test_a_full_centroid_keeps_its_weightiest_terms():
    centroid = profile({term: 1 + term for term in range(MAX_TERMS)})
    absorb(centroid, profile({5000: 1}))
    assert centroid["terms"]["id"].tolist() == [*range(1, MAX_TERMS), 5000]


def test_a_full_centroid_of_equal_weights_is_not_emptied():
    centroid = profile(dict.fromkeys(range(MAX_TERMS), 1))
    absorb(centroid, profile(dict.fromkeys(range(1000, 1000 + MAX_TERMS), 1)))
    assert centroid["length"] == MAX_TERMS
