from pathlib import Path

from newsloom.section import Count, Section


class EntitySettings(Section, frozen=True):
    # Off, names stay as they were written.
    resolve: bool = True
    # Files made by `newsloom import-entities`. The first that knows a name answers for it.
    knowledge_bases: tuple[Path, ...] = ()
    # Whether the shipped knowledge base answers for the names that those do not know.
    builtin: bool = True
    # A name, and the other ways of writing it, in either language.
    aliases: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (msgspec copies it)
    # How many of a story's names are resolved, the most prominent first.
    max_names: Count = 12
