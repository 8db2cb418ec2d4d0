import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newsloom.successors import Successors

IDS = st.integers(1, 12)


@given(st.lists(st.tuples(IDS, IDS)))
def test_every_id_resolves_to_its_survivor(merges):
    successors, expected = Successors(), list(range(15))
    for absorbed, into in merges:
        successors.merge(absorbed, into)
        expected = [expected[into] if one == expected[absorbed] else one for one in expected]
    successors.admit(14)
    successors.admit(3)
    for copy in (successors, Successors(successors.survivors())):
        assert [copy.resolve(group) for group in range(len(copy))] == expected
        assert copy.resolve_all(np.arange(15)[::-1]).tolist() == expected[::-1]
