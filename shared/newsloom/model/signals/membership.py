"""What clustering made of two stored stories, which has weighed them with all of their mates."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from newsloom.model.signals import FOR, Signals
from newsloom.store.stories import StoryStore

MEMBERSHIP = Signals(logit=FOR, same_event=FOR, same_topic=FOR)
_SUREST = 1e-6


def membership_signals(
    store: StoryStore, pairs: Sequence[tuple[str, str]], chances: NDArray[np.float32]
) -> NDArray[np.float32]:
    """A row of `MEMBERSHIP` for each pair of ids, given the pair model's chances."""
    groups = {story: store.groups_of(story) for story in set(chain(*pairs))}
    same = np.equal([groups[a] for a, _ in pairs], [groups[b] for _, b in pairs])
    odds = (chances + _SUREST) / (1 - chances + _SUREST)
    return np.column_stack([np.log(odds), same]).astype(np.float32)
