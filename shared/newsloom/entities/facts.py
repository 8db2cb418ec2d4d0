"""What every source of entities is reduced to before it is stored."""

import re
from collections.abc import Iterator
from enum import IntEnum

from newsloom.analysed import MAX_NAME

# An abstract says what its subject is in its first sentences.
MAX_DESCRIPTION = 600

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_QUALIFIED = re.compile(r"(.+?)(?: ?[(（].*[)）]|, .+)")


class Says(IntEnum):
    """What a fact gives. The first three are forms, from the surest to the least sure."""

    NAME = 0
    ALIAS = 1
    DOUBTFUL_ALIAS = 2  # often means something else, as a surname does
    LABEL = 3  # what readers are shown; failing that, the first name
    DESCRIPTION = 4
    KIND = 5
    WITHIN = 6  # the labels of the places that it lies in or belongs to, a line each
    STANDING = 7  # how well known it is: for a place, the binary logarithm of its population
    REDIRECT = 8  # the subject is no entity, only another name for the one given


# The id of an entity, and something said of it.
Fact = tuple[str, Says, str | int]


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).split())


def naming(subject: str, name: str) -> Iterator[Fact]:
    """A name, and the bare form that a story would write for "Paris, Texas" or "Java (island)"."""
    yield subject, Says.NAME, name
    if len(name) <= MAX_NAME and (qualified := _QUALIFIED.fullmatch(name)):
        yield subject, Says.DOUBTFUL_ALIAS, qualified[1]
