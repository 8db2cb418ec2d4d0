from collections import defaultdict

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.store.index import InvertedIndex, insert, remove, search
from tests.support.profiles import profile

ROWS, DEPTH = 90, 40


def of(*terms):
    return profile(dict.fromkeys(terms, 1))


def found(index, term, side=0):
    return search(index, side, of(term), np.array([0]), ROWS).tolist()


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(2, ROWS - 1), st.sets(st.integers(1, 4))), min_size=120))
def test_a_term_leads_to_its_latest_stories_however_rows_are_reused(steps):
    index, held, lists = InvertedIndex.empty(ROWS), {}, defaultdict(list)
    for row, terms in steps:
        remove(index, 0, of(*held.get(row, ())), row)
        insert(index, 0, of(0, *terms), row)
        held[row] = {0, *terms}
        for term in range(5):
            others = [other for other in lists[term] if other != row]
            lists[term] = [*others, row][-DEPTH:] if term in held[row] else others
    for term in range(5):
        assert sorted(found(index, term)) == sorted(lists[term])
        assert found(index, term, side=1) == []
    for row, terms in held.items():
        remove(index, 0, of(*terms), row)
    assert not index.heads.any()


def test_the_story_that_weighs_a_term_most_comes_first():
    index = InvertedIndex.empty(ROWS)
    for row, weight in enumerate((2, 9, 0.5), 2):
        insert(index, 0, profile({7: weight, 100 + row: 3}), row)
    assert found(index, 7) == [3, 2, 4]


def test_blocks_are_used_again():
    index = InvertedIndex.empty(3)
    for term in range(2000):
        insert(index, 0, of(term), 2)
        assert found(index, term) == [2]
        remove(index, 0, of(term), 2)
