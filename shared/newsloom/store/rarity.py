"""Inverse document frequency: a shipped prior, blended with what the window holds.

Words that one source keeps repeating, such as a paywall notice, are discounted besides.
"""

from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Kind, Language
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.arrays.keys import keys_of, term_ids
from newsloom.arrays.lines import join_lines
from newsloom.store.profile import (
    CELLS,
    CHANNEL,
    CHANNELS,
    TERM,
    TITLE,
    WEIGHT_UNIT,
    ZONES,
    set_weights,
)
from newsloom.store.snapshot import State, pack_sparse, unpack_sparse
from newsloom.vectors.prior import document_frequencies

# Each language is counted apart, so that words which glosses overuse are discounted there.
LANGUAGES = {language: index for index, language in enumerate(Language)}

# The stream's counts start as if this many stories had followed the prior exactly.
_PRIOR_STORIES = 30.0
# The prior keeps this say for good: a word that is everywhere in a burst of news is still rare.
_PRIOR_SHARE = 0.3
# A prior frequency is kept in a byte, as steps on a log scale above that of an unknown term.
_UNKNOWN_FREQUENCY, _DATE_FREQUENCY = 2e-5, 0.15
_STEP = -np.log(_UNKNOWN_FREQUENCY) / 255
_PRIOR_LOG = np.log(_UNKNOWN_FREQUENCY) + _STEP * np.arange(256)
_PRIOR_COUNT = _PRIOR_STORIES * np.exp(_PRIOR_LOG)
# A story's term frequencies are kept in a byte each too, as one of these.
_LEAST_OCTAVE, _STEPS_AN_OCTAVE = -9, 12
FREQUENCIES = np.exp2(_LEAST_OCTAVE + np.arange(256) / _STEPS_AN_OCTAVE).astype(np.float32)
# Where a thing happened tells more than the rarity of the place's name suggests.
_EMPHASIS = np.repeat([1.3 if kind == Kind.PLACE else 1.0 for kind in Kind], ZONES)
# A source's habits count as if it had begun with this many stories of no habits. A run of
# headlines on one happening must not look like a template.
_FRESH_STORIES = np.where(np.arange(CELLS) % ZONES == TITLE, 60.0, 8.0)
_SOURCE_PLACES = 1 << 23


@cache
def _prior() -> NDArray[np.uint8]:
    prior = np.zeros((len(LANGUAGES), TERM_IDS), np.uint8)
    for language, index in LANGUAGES.items():
        ids, frequencies = document_frequencies(language)
        prior[index, ids] = (np.log(frequencies / _UNKNOWN_FREQUENCY) / _STEP).round().clip(0, 255)
    # A date is in all the news of its own time, however seldom the prior's texts had it.
    years, days = map(str, range(2000, 2100)), (f"{m}/{d}" for m in range(1, 13) for d in range(32))
    dates = term_ids(keys_of(join_lines([*years, *days])))
    prior[:, dates] = np.log(_DATE_FREQUENCY / _UNKNOWN_FREQUENCY) / _STEP
    return prior


class Rarity(Bundle):
    # By language and term. The last column of `counts` counts the stories themselves.
    prior: NDArray[np.uint8]
    counts: NDArray[np.int32]
    # By `_place`: how many of a source's stories have a term.
    by_source: NDArray[np.int32]

    @classmethod
    def empty(cls) -> Self:
        counts = np.zeros((len(LANGUAGES), TERM_IDS + 1), np.int32)
        return cls(prior=_prior(), counts=counts, by_source=np.zeros(_SOURCE_PLACES, np.int32))

    def idf(self, language: Language, ids: NDArray[np.uint32]) -> NDArray[np.float32]:
        terms = np.zeros(len(ids), TERM)
        terms["id"] = ids
        return _idf(self, LANGUAGES[language], terms, 0)

    def state(self) -> State:
        return pack_sparse(self.counts)

    def restore(self, state: State) -> None:
        unpack_sparse(state, self.counts)


@compiled
def stories_counted(rarity: Rarity) -> int:
    total = 0
    for language in range(len(rarity.counts)):
        total += rarity.counts[language, TERM_IDS]
    return total


@compiled
def tally(rarity: Rarity, story: Record, profile: Record, change: int) -> None:
    counts = rarity.counts[story.language]
    counts[TERM_IDS] += change
    for term in range(profile.length):
        counts[profile.terms[term].id] += change
    tally_source(rarity, story, profile, change)


@compiled
def tally_source(rarity: Rarity, story: Record, profile: Record, change: int) -> None:
    if story.source:
        rarity.by_source[_place(story.source, TERM_IDS)] += change
        for term in range(profile.length):
            rarity.by_source[_place(story.source, profile.terms[term].id)] += change


@compiled
def _place(source: int, term: int) -> int:
    return (int(source) + int(term)) % _SOURCE_PLACES


@compiled
def frequency_step(frequency: np.float32) -> int:
    """The place of the nearest of `FREQUENCIES`."""
    return int(min(max((np.log2(frequency) - _LEAST_OCTAVE) * _STEPS_AN_OCTAVE + 0.5, 0), 255))


@compiled
def weigh(rarity: Rarity, story: Record, profile: Record) -> None:
    """Set a story's weights from its term frequencies."""
    terms, by_source = profile.terms[: profile.length], rarity.by_source
    # A stored story is among the counts, and is no evidence of its own source's habits.
    own = int(story.number > 0)
    weights = _idf(rarity, story.language, terms, 1 - own)
    for place, term in enumerate(terms):
        weights[place] *= FREQUENCIES[term.frequency] * _EMPHASIS[term.cell]
    if story.source:
        of_source = by_source[_place(story.source, TERM_IDS)] - own
        for place, term in enumerate(terms):
            repeats = min(by_source[_place(story.source, term.id)] - own, of_source)
            weights[place] *= 1 - repeats / (of_source + _FRESH_STORIES[term.cell])
    set_weights(profile, weights)
    for channel in range(CHANNELS):
        story.scales[channel] = profile.magnitudes[channel]
        profile.magnitudes[channel] = profile.magnitudes[channel] > 0


@compiled
def rarity_of(story: Record, term: Record) -> float:
    """What a term's frequency was multiplied by when the story was last weighed."""
    weight = np.float32(term.weight) * WEIGHT_UNIT * story.scales[CHANNEL[term.cell]]
    return float(weight / FREQUENCIES[term.frequency])


@compiled
def _idf(rarity: Rarity, language: int, terms: Table, uncounted: int) -> NDArray[np.float32]:
    """As it will be once so many more stories with these terms are counted."""
    prior, counts = rarity.prior[language], rarity.counts[language]
    # Gathering first lets the processor overlap the cache misses.
    idf, steps = np.empty(len(terms), np.float32), np.empty(len(terms), np.uint8)
    for place, term in enumerate(terms):
        idf[place], steps[place] = max(counts[term.id] + uncounted, 1), prior[term.id]
    stories = counts[TERM_IDS] + uncounted + _PRIOR_STORIES + 2
    for place, step in enumerate(steps):
        in_stream = np.log(np.float32((idf[place] + _PRIOR_COUNT[step]) / stories))
        idf[place] = -_PRIOR_SHARE * _PRIOR_LOG[step] - (1 - _PRIOR_SHARE) * in_stream
    return idf
