"""What the three stateless stages make of a story, and all that later stages know of it."""

from enum import IntEnum, StrEnum

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.story import Story

# A term's id is a hash of its text, so that replicas agree without sharing a vocabulary.
TERM_IDS = 1 << 22
# A vector keeps a story's weightiest terms only, which bounds the cost of every later step.
MAX_TERMS = 320
# The longest name, in characters.
MAX_NAME = 200

# Each TDT topic type's name and heading, in the order of Huang's tables.
TOPIC_TYPES = {
    "elections": "Elections",
    "scandals": "Scandals and hearings",
    "legal": "Legal and criminal cases",
    "natural_disaster": "Natural disasters",
    "accident": "Accidents",
    "violence": "Violence and war",
    "science": "Science and health",
    "finance": "Finance",
    "new_laws": "New laws",
    "sports": "Sports",
    "diplomacy": "Politics and diplomacy",
    "celebrity": "Celebrity and human interest",
}


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"
    OTHER = "other"


class Kind(IntEnum):
    """What a term is. The first five are English, or glossed, and so meet across languages."""

    PERSON = 0
    PLACE = 1
    ORGANISATION = 2
    CONTENT = 3
    NUMBER = 4
    NATIVE = 5  # a Chinese word, as written
    NATIVE_NAME = 6  # a Chinese name, as written
    PAIR = 7  # two adjacent English words or Chinese characters, from the opening of the story


class Vector(msgspec.Struct, frozen=True, eq=False):
    """A story's distinct terms, in ascending order of id.

    An id does not depend on the term's kind, so "Jordan" meets "Jordan" however each was tagged.
    """

    ids: NDArray[np.uint32]
    # Position-weighted frequencies. Rarity is learned from the stream, and applied later.
    weights: NDArray[np.float32]
    kinds: NDArray[np.uint8]
    # The sentence in which each term first occurs, up to 255; a title is the first sentence.
    sentences: NDArray[np.uint8]
    # Each term as a reader would write it, a line a term; empty for a pair.
    labels: str


class Name(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A person, place or organisation that a story mentions."""

    text: str
    kind: Kind
    # The id of its knowledge-base entry, and its usual English; each is empty if it is not known.
    entity: str = ""
    label: str = ""
    # For a place, the labels of those that it lies in, the smallest first and its country last.
    within: tuple[str, ...] = ()
    # Whether it is only a credit, a byline or a cited outlet, and so not what the story is about.
    credit: bool = False


class Analysis(msgspec.Struct, frozen=True, eq=False):
    language: Language
    vector: Vector
    # The most prominent first, and credits last.
    names: tuple[Name, ...] = ()
    # The TDT topic types that the story has, with their scores, the strongest first.
    types: tuple[tuple[str, float], ...] = ()
    # Whether it is a market tick, a forecast, a listing or a digest.
    routine: bool = False
    # For a Chinese story, its headline in English words. It is not a translation.
    gloss: str = ""

    def of(self, story: Story) -> "Analysed":
        return Analysed(*msgspec.structs.astuple(self), story=story)


class Analysed(Analysis, frozen=True, eq=False, kw_only=True):
    """A story with its analysis."""

    story: Story
