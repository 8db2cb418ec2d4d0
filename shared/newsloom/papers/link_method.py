"""What the papers' link methods share: read each story of a batch once, then compare pairs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from newsloom.analysed import Analysed
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.gloss.translated import Translated
from newsloom.link import Evidence
from newsloom.model.links.lookup import Pair, Ref, StoryLookup
from newsloom.papers.terms import Overlap, evidence_of
from newsloom.story import Story

Description = TypeVar("Description")


class Reading(NamedTuple):
    translated: Translated
    analysed: Analysed


Reader = Callable[[Story], Reading]


class Comparison(NamedTuple):
    score: float
    # Works out each component's part of the similarity, and the terms behind them.
    explain: Callable[[], tuple[dict[str, float], Sequence[Overlap]]]


def reader(config: Config) -> Reader:
    analyser = Analyser(config)

    def read(story: Story) -> Reading:
        translated = analyser.translate(analyser.segment(story))
        return Reading(translated, analyser.vectorize(translated).of(story))

    return read


class PaperLinks(ABC, Generic[Description]):
    """The window keeps neither word order nor topic types, so stories are read from their text.

    That also lets a request name a preset that analyses text otherwise than the stream did.
    """

    def __init__(self, lookup: StoryLookup, read: Reader) -> None:
        self._lookup, self._read = lookup, read

    @abstractmethod
    def describe(self, reading: Reading) -> Description: ...

    @abstractmethod
    def compare(self, a: Description, b: Description) -> Comparison: ...

    def score(
        self, pairs: Sequence[Pair], level: Level, *, evidence: bool
    ) -> list[tuple[float, Evidence | None]]:
        """The papers know one level: only the threshold tells an event from a topic."""
        described: dict[str | bytes, Description] = {}

        def description(ref: Ref) -> Description:
            key = ref if isinstance(ref, str) else ref.digest
            if key not in described:
                described[key] = self.describe(self._read(self._lookup.story(ref)))
            return described[key]

        comparisons = (self.compare(description(a), description(b)) for a, b in pairs)
        return [
            (min(score, 1.0), evidence_of(*explain()) if evidence else None)
            for score, explain in comparisons
        ]
