"""What a way of detecting links must offer."""

from collections.abc import Sequence
from typing import Protocol

from newsloom.decisions import Level
from newsloom.links.link import Evidence
from newsloom.story import Story

# The id of a stored story, or a story that is compared without being stored.
Ref = str | Story
Pair = tuple[Ref, Ref]


class LinkMethod(Protocol):
    def score(
        self, pairs: Sequence[Pair], level: Level, *, evidence: bool
    ) -> list[tuple[float, Evidence | None]]:
        """For each pair, a score from 0 to 1, with its evidence if that is wanted."""
        ...
