from typing import Annotated, Literal

import msgspec

from newsloom.analysed import MAX_TERMS
from newsloom.section import Fraction, Positive, Section


class VectorSettings(Section, frozen=True):
    # "linear" is Huang's equation 3.3: an occurrence in sentence K of L counts 1 - alpha K / L.
    # "decay" loses alpha too, but half of it within `half_life` words, however long the story.
    position: Literal["decay", "linear"] = "decay"
    alpha: Fraction = 0.95
    half_life: Positive = 30
    # Multiplies an occurrence in the first sentence, which is the title if there is one.
    title_boost: Positive = 1.5
    # The power to which a word's weighted frequency is raised; 1 leaves it linear.
    saturation: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.7
    # How many words from the start of the story form pairs.
    pair_words: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 40
    max_terms: Annotated[int, msgspec.Meta(ge=1, le=MAX_TERMS)] = MAX_TERMS
