"""Other streams that a labelled one might have been, so that the model meets more than it holds."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec
import numpy as np

from newsloom.analysed import Analysed, Vector
from training.combiners.streams import Stream

_MISSING = 0.07
# An excerpt has a story with no mates for this many others.
_STORIES_A_LONER = 4
_LEAST_HEADLINE_TERMS = 4


def varied(stream: Stream, random: np.random.Generator) -> Stream:
    """With a few stories missing, and ties in a new order."""
    order = np.lexsort((random.random(len(stream.stories)), np.nan_to_num(stream.times)))
    return _of(stream, (position for position in order if random.random() > _MISSING))


def excerpt(stream: Stream, random: np.random.Generator, *, loners: bool = False) -> Stream:
    """Like a user's first file: a few whole groups, from one stretch of time.

    In the labelled sets nearly every story has a mate, so that its closest neighbour is one.
    `loners` are stories without any, half of them cut down to the headline.
    """
    codes = stream.broadest_codes
    labelled = np.flatnonzero(codes > 0)
    groups = 2 ** random.integers(1, 6)
    start = random.integers(len(labelled))
    seeds = random.choice(labelled[max(0, start - 100) : start + 100], groups)
    chosen = np.flatnonzero(np.isin(codes, codes[seeds]))
    chosen = chosen[np.argsort(abs(chosen - labelled[start]), kind="stable")[: 6 * groups]]
    stories = {position: stream.stories[position] for position in chosen}
    if loners:
        nearby = random.permutation(labelled[max(0, start - 300) : start + 300])
        others = {codes[at]: at for at in nearby[~np.isin(codes[nearby], codes[seeds])]}
        for position in list(others.values())[: 1 + len(chosen) // _STORIES_A_LONER]:
            story = stream.stories[position]
            stories[position] = _headline(story) if random.random() < 0.5 else story
    return replace(stream, stories=[stories[position] for position in sorted(stories)])


def _of(stream: Stream, positions: Iterable[int]) -> Stream:
    return replace(stream, stories=[stream.stories[position] for position in positions])


def _headline(story: Analysed) -> Analysed:
    vector = story.vector
    kept = vector.sentences == 0
    if kept.sum() < _LEAST_HEADLINE_TERMS:
        return story
    ids, weights, kinds = vector.ids[kept], vector.weights[kept], vector.kinds[kept]
    return msgspec.structs.replace(
        story, vector=Vector(ids, weights, kinds, vector.sentences[kept], "")
    )
