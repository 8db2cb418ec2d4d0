"""A row of the lexicon while it is being built."""

import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from newsloom.analysed import Kind
from newsloom.text.lexicon import RAREST, Role


@dataclass(slots=True)
class Entry:
    """The traits are those of `newsloom.text.lexicon`."""

    normal_form: str
    role: Role = Role.WORD
    kind: Kind = Kind.CONTENT
    capitalised: int = 0
    rarity: int = RAREST
    abbreviation: bool = False
    compound: bool = False
    unit: bool = False
    value: float = 0


def rarity(probability: float, limit: int = RAREST) -> int:
    return min(limit, max(1, round(-10 * math.log(probability)))) if probability else limit


def word_lists(language: str) -> dict[str, Any]:
    path = Path(__file__).with_name("word_lists") / f"{language}.toml"
    return tomllib.loads(path.read_text("utf-8"))
