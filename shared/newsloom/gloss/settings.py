from pathlib import Path
from typing import Literal

from newsloom.section import Section

Weights = Literal["aligned", "usage"]


class GlossSettings(Section, frozen=True):
    # "usage" is Huang's equation 3.1, over dictionary senses; "aligned" comes from word alignment.
    weights: Weights = "aligned"
    # A table made by `newsloom train-gloss`. Its words take the place of the shipped ones.
    table: Path | None = None
