from pathlib import Path
from typing import Annotated, Literal

import msgspec

from newsloom.section import Section

Weights = Literal["aligned", "usage"]


class GlossSettings(Section, frozen=True):
    # "usage" is Huang's equation 3.1, over dictionary senses; "aligned" comes from word alignment.
    weights: Weights = "aligned"
    # How strongly a sense is preferred for being one that other words of the story have too.
    context: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0
    # A table made by `newsloom train-gloss`. Its words take the place of the shipped ones.
    table: Path | None = None
