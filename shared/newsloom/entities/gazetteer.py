"""The shipped knowledge base as a list of names, for finding and glossing them."""

from newsloom.analysed import Kind
from newsloom.entities.store import KnowledgeBase


def known_names() -> dict[str, tuple[Kind, str]]:
    """The kind and English label of every form that is not doubtful, by its `form_key`."""
    names: dict[str, tuple[Kind, str]] = {}
    for key, kind, label, doubtful in KnowledgeBase().forms():
        if kind is not None and not doubtful:
            names.setdefault(key, (kind, label))
    return names
