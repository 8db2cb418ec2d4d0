"""Where a story is set, which tells one Cambridge from another, and whose ministry is meant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from newsloom.analysed import Kind, Language
from newsloom.entities.store import Candidate
from newsloom.gloss.readings import CHINA, HONG_KONG, MACAU, TAIWAN, readings
from newsloom.text.characters import plain_text
from newsloom.text.segmented import Segmented

# What a story adds to a place's standing: by naming its country, or a smaller region that it is
# in, or by naming that region straight after it, as in "Paris, Texas".
_COUNTRY, _REGION, _ADDRESS = 2, 5, 20
# A writer's own region goes without saying, so it counts for more than one that is named.
_LOCAL_VOTE = 1.25
# The log odds beyond which a story's words show it to be from Taiwan, or from Hong Kong.
_TELLING = 2.0


def jurisdiction(places: Sequence[str]) -> str:
    """The last of a place's labels, but Hong Kong and Macau have bodies and spellings apart."""
    return next((place for place in places if place in (HONG_KONG, MACAU)), places[-1])


def _places(entity: Candidate) -> tuple[str, ...]:
    return (entity.label, *entity.within) if entity.kind == Kind.PLACE else entity.within


class Regions:
    """`entities` are what the story's names usually mean, the most prominent first."""

    def __init__(self, entities: Iterable[Candidate], story: Segmented | None) -> None:
        self._entities = [
            entity for entity in entities if entity.within or entity.kind == Kind.PLACE
        ]
        self._story = story

    def choose(self, candidates: Sequence[Candidate], text: str) -> Candidate | None:
        """The one of a name's meanings that the story's other names point to, if there is one."""
        ids = {candidate.id for candidate in candidates}
        others = [_places(entity) for entity in self._entities if entity.id not in ids]
        around = {places[at:] for places in others for at in range(len(places))}
        # Among equals the story decides, and standing only breaks a tie.
        weight = _ADDRESS if all(candidate.doubtful for candidate in candidates) else 1
        scores = [
            (candidate.standing + weight * support, support, candidate)
            for candidate in candidates
            if (support := self._support(candidate, text, around)) or not candidate.doubtful
        ]
        if not scores:
            return None
        scores.sort(key=lambda score: -score[0])
        best, support, candidate = scores[0]
        return candidate if support and (len(scores) == 1 or best > scores[1][0]) else None

    @cached_property
    def home(self) -> str:
        """The country that the story is mostly about, or else is from; empty if none leads."""
        votes = self.votes.copy()
        if self.origin:
            votes[self.origin] += _LOCAL_VOTE if self.origin != CHINA else 0.25
        (first, most), (_, next_most), *_ = *votes.most_common(2), ("", 0), ("", 0)
        return first if most > next_most else ""

    @cached_property
    def votes(self) -> Counter[str]:
        """How many of the story's names belong to each country."""
        return Counter(jurisdiction(_places(entity)) for entity in self._entities)

    @cached_property
    def origin(self) -> str:
        """Whose Chinese the story is in, by its script and its words; empty if that is unclear."""
        if not self._story or self._story.language != Language.CHINESE:
            return ""
        words = self._story.words[:600]
        if len(words.encode("gb2312", "ignore")) > len(words.encode("big5hkscs", "ignore")):
            return CHINA
        odds = readings().local_words
        total = sum([odds.get(word, 0) for word in plain_text(words).split("\n")])
        return "" if abs(total) < _TELLING else TAIWAN if total > 0 else HONG_KONG

    @cached_property
    def locality(self) -> tuple[str, ...]:
        """The smallest place that all the story's places lie in or around, as its labels."""
        chains = [_places(entity) for entity in self._entities if entity.kind == Kind.PLACE]
        shared = max(chains, key=len, default=(self.home,) if self.home else ())
        for places in chains:
            while shared and places != shared[-len(places) :] and shared != places[-len(shared) :]:
                shared = shared[1:]
        return (HONG_KONG, CHINA) if shared == (HONG_KONG,) else shared

    def _support(self, candidate: Candidate, text: str, around: set[tuple[str, ...]]) -> int:
        within = candidate.within
        if candidate.kind != Kind.PLACE:
            return _ADDRESS if within and jurisdiction(within) == self.home else 0
        if within and f"{text} {within[0]} " in self._running_words:
            return _ADDRESS
        places = _places(candidate)
        if any(places[at:] in around for at in range(max(len(places) - 1, 1))):
            return _REGION
        if self.origin in (TAIWAN, HONG_KONG) and jurisdiction(places) == self.home:
            return _REGION
        return _COUNTRY if places[-1:] in around else 0

    @cached_property
    def _running_words(self) -> str:
        return self._story.words.replace("\n", " ") if self._story else ""
