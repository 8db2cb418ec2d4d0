"""Chinese words with their weighted English senses."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.arrays.lines import join_lines
from newsloom.arrays.tables import load_table, save_table
from newsloom.errors import InvalidConfigError

# Weights are stored in these parts, which hold a half or a quarter exactly.
PARTS = 200


class Sense(NamedTuple):
    """An English term: its id, and a word that has it."""

    term: int
    word: str


Glosses = dict[str, dict[Sense, float]]


@dataclass(frozen=True, slots=True)
class GlossTable:
    # The Chinese words in plain form, a line each, and how many senses each has. A word
    # with none, such as 从未, translates to stop words, and must not be glossed by its parts.
    chinese: str
    counts: NDArray[np.uint8]
    # Every word's senses in turn: a row of the vocabulary, and a weight in `PARTS`.
    senses: NDArray[np.uint32]
    weights: NDArray[np.uint8]
    # The vocabulary: English words, a line each, and their term ids.
    english: str
    terms: NDArray[np.uint32]

    @classmethod
    def of(cls, glosses: Mapping[str, Mapping[Sense, float]]) -> Self:
        vocabulary: dict[Sense, int] = {}
        words, counts, senses, weights = [], [], [], []
        for word in sorted(glosses):
            ranked = sorted(glosses[word].items(), key=lambda item: (-item[1], item[0]))[:255]
            kept = [(sense, weight) for sense, weight in ranked if round(weight * PARTS)]
            words.append(word)
            counts.append(len(kept))
            senses += [vocabulary.setdefault(sense, len(vocabulary)) for sense, _ in kept]
            weights += [round(min(weight, 1) * PARTS) for _, weight in kept]
        return cls(
            join_lines(words),
            np.array(counts, np.uint8),
            np.array(senses, np.uint32),
            np.array(weights, np.uint8),
            join_lines(sense.word for sense in vocabulary),
            np.array([sense.term for sense in vocabulary], np.uint32),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            table = cls(**load_table(path))
        except TypeError as error:
            raise InvalidConfigError(f"{path}: not a gloss table") from error
        # Compiled code follows these indices unchecked.
        if not (
            table.chinese.count("\n") == len(table.counts)
            and table.counts.sum() == len(table.senses) == len(table.weights)
            and table.english.count("\n") == len(table.terms) > table.senses.max(initial=0)
        ):
            raise InvalidConfigError(f"{path}: the gloss table is damaged")
        return table

    def save(self, path: Path) -> None:
        save_table(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    def over(self, other: Self) -> Self:
        """Both tables. A word that is in both has its senses from this one."""
        return type(self)(
            self.chinese + other.chinese,
            np.concatenate([self.counts, other.counts]),
            np.concatenate([self.senses, other.senses + np.uint32(len(self.terms))]),
            np.concatenate([self.weights, other.weights]),
            self.english + other.english,
            np.concatenate([self.terms, other.terms]),
        )
