from pathlib import Path
from typing import Annotated

import msgspec

from newsloom.entities.facts import MAX_NAME
from newsloom.section import Count, Fraction, Section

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
    max_names: Count = 8
    # The cosine with its description that a story needs to mean a doubtful or unusual entity.
    min_similarity: Fraction = 0.04
    # Štajner's rule: an entity of another kind than the name was found to be is never chosen.
    strict_kinds: bool = False

    @property
    def has_own(self) -> bool:
        """Whether the user has names of their own, which are looked for in a story's text."""
        return bool(self.aliases or self.knowledge_bases)
