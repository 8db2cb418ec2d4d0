"""The settings of the stateless stages."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from newsloom.analysed import MAX_NAME, MAX_TERMS
from newsloom.config.section import Count, Fraction, Positive, Section

Word = Annotated[str, msgspec.Meta(pattern=r"[^\W_]", max_length=32)]


def jieba_dictionary() -> Path:
    """Lines of "word count tag". Importing jieba would take longer than reading them."""
    package = find_spec("jieba")
    assert package and package.origin
    return Path(package.origin).with_name("dict.txt")


class TextSettings(Section, frozen=True):
    # How much of a story's body is read, since news says what happened first. Chinese says more
    # in fewer characters, and half as many are read.
    max_characters: Count = 4000
    # Whether bylines, datelines, captions, addresses and footers are left out.
    remove_boilerplate: bool = True
    # The user's own words and names, each kept in one piece, and what each is.
    words: dict[Word, Literal["person", "place", "organisation", "content"]] = {}  # noqa: RUF012


Weights = Literal["aligned", "usage"]


class GlossSettings(Section, frozen=True):
    # "usage" is Huang's equation 3.1, over dictionary senses; "aligned" comes from word alignment.
    weights: Weights = "aligned"
    # How strongly a sense is preferred for being one that other words of the story have too.
    context: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0
    # A table made by `newsloom train-gloss`. Its words take the place of the shipped ones.
    table: Path | None = None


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


Form = Annotated[str, msgspec.Meta(pattern=r"\w", max_length=MAX_NAME)]


class EntitySettings(Section, frozen=True):
    # Off, names stay as they were written.
    resolve: bool = True
    # Files made by `newsloom import-entities`. The first that knows a name answers for it.
    knowledge_bases: tuple[Path, ...] = ()
    # Whether the shipped knowledge base answers for the names that those do not know.
    builtin: bool = True
    # A name, and the other ways of writing it, in either language.
    aliases: dict[Form, Form | tuple[Form, ...]] = {}  # noqa: RUF012 (msgspec copies it)
    # How many of a story's names are resolved and kept, the most prominent first.
    max_names: Count = 20
    # The cosine with its description that a story needs to mean a doubtful or unusual entity.
    min_similarity: Fraction = 0.04
    # Štajner's rule: an entity of another kind than the name was found to be is never chosen.
    strict_kinds: bool = False

    @property
    def has_own(self) -> bool:
        """Whether the user has names of their own, which are looked for in a story's text."""
        return bool(self.aliases or self.knowledge_bases)


class TopicTypeSettings(Section, frozen=True):
    enabled: bool = True
    # A model made by `newsloom train-types`, in place of the shipped one.
    model: Path | None = None
