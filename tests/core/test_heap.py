import numpy as np
import pytest

from newsloom.store.heap import DRAFTS, HEAD, Heap, allocate, release


@pytest.mark.parametrize("owners", [5, 3000])
def test_profiles_stay_whole_as_the_heap_grows_and_its_gaps_close(owners):
    heap, addresses, random = Heap.empty(), np.zeros(owners, np.uint32), np.random.default_rng(0)
    expected = {}
    for step, (owner, length) in enumerate(random.integers((owners, 321), size=(9000, 2))):
        if addresses[owner]:
            release(heap, addresses[owner])
            addresses[owner] = 0
        heap.make_room(addresses)
        addresses[owner] = allocate(heap, length)
        heap.profiles[addresses[owner]]["terms"]["id"][:length] = step + 1
        expected[owner] = [step + 1] * length
    for owner, ids in expected.items():
        profile = heap.profiles[addresses[owner]]
        assert profile["terms"]["id"][: profile["length"]].tolist() == ids
    live = sum(HEAD + len(ids) for ids in expected.values())
    assert heap.usage["end"] < DRAFTS + 1.15 * live + 70_000
    # A profile's head holds only its length here, so any other word would be left over.
    assert np.count_nonzero(heap.words) == sum(len(ids) + bool(ids) for ids in expected.values())
