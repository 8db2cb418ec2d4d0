import numpy as np
import pytest

from newsloom.store.index import InvertedIndex, insert, remove, search
from newsloom.store.profile import PROFILE, set_weights


def profile(*ids):
    record = np.zeros(1, PROFILE)[0]
    record["length"], record["ids"][: len(ids)] = len(ids), ids
    set_weights(record, np.ones(len(ids), np.float32))
    return record


@pytest.mark.parametrize("first", [1, 2**26 - 3, 2**27 - 2, 2**40 + 5])
def test_a_search_finds_its_terms_stories_however_long_the_stream(first):
    index = InvertedIndex(16)
    heads, numbers = index.heads[0], range(first, first + 6)
    for number in numbers:
        insert(heads, index.postings, profile(1, 5, 10 + number % 2), number, number)

    def found(term):
        arrays = heads, index.postings, index.totals
        return sorted(search(*arrays, profile(term), np.array([0]), numbers[-1], 10))

    assert found(10) == [number for number in numbers if number % 2 == 0]
    assert found(11) == [number for number in numbers if number % 2 == 1]
    assert found(12) == []

    for number in numbers[::2]:
        remove(heads, index.postings, profile(1, 5, 10 + number % 2), number, numbers[-1])
        insert(heads, index.postings, profile(1, 12), number, numbers[-1])
    assert found(10 + first % 2) == []
    assert found(5) == found(11 - first % 2) == list(numbers[1::2])
    assert found(12) == list(numbers[::2])
