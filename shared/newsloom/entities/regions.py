"""Where a story is set, which tells one Cambridge from another, and whose ministry is meant."""

from collections.abc import Sequence
from functools import cached_property

from newsloom.analysed import Kind, Language
from newsloom.entities.store import Candidate
from newsloom.gloss.readings import CHINA, HONG_KONG, MACAU, TAIWAN, readings
from newsloom.text.segmented import Segmented

# What a story adds to a place's standing by naming its country, or a smaller region around it;
# and to a body's by being set in its country.
_COUNTRY, _REGION, _DECISIVE = 2, 5, 20
# A writer's own region goes without saying, so it counts for more than one that is named.
# Simplified characters are used the world over, and say much less.
_LOCAL_VOTE, _TIE_BREAK = 1.25, 0.25
# The characters of a story's words that are read for its origin.
OPENING = 400
# The log odds beyond which a story's words show it to be from Taiwan, or from Hong Kong.
_TELLING = 2.0


def jurisdiction(places: Sequence[str]) -> str:
    """The last of a place's labels, but Hong Kong and Macau have bodies and spellings apart."""
    return HONG_KONG if HONG_KONG in places else MACAU if MACAU in places else places[-1]


def _places(entity: Candidate) -> tuple[str, ...]:
    return (entity.label, *entity.within) if entity.kind == Kind.PLACE else entity.within


def is_out_of_reach(rival: Candidate, usual: Candidate) -> bool:
    """Whether only its address could make a story mean this place, and not the usual one."""
    return rival.kind == Kind.PLACE and rival.standing + _REGION <= usual.standing


class Regions:
    """`entities` are what the story's names usually mean. The rest is worked out on demand."""

    def __init__(self, entities: list[Candidate], story: Segmented | None) -> None:
        self._entities, self._story = entities, story

    def addressed(self, places: Sequence[Candidate], text: str) -> Candidate | None:
        """The place whose region the story names straight after it, as in "Paris, Texas"."""
        words = self._story.words if self._story else ""
        last = f"{text.rpartition(' ')[2]}\n"
        start = words.find(last) + len(last)
        after = words[start : start + 30].replace("\n", " ") if start >= len(last) else ""
        for place in places:
            if place.within and after.startswith(f"{place.within[0]} "):
                return place
        return None

    def choose(self, candidates: Sequence[Candidate], usual: Candidate | None) -> Candidate | None:
        """The one of a name's meanings that the story's other names point to, if there is one."""
        others = list(self._chains)
        if usual and usual in self._entities:
            others.remove(_places(usual))
        # The countries, and the regions within them.
        around = {places[-1:] for places in others} | {places[-2:] for places in others}
        # Among equals the story decides, and standing only breaks a tie.
        weight = _DECISIVE if all(candidate.doubtful for candidate in candidates) else 1
        scores = [
            (candidate.standing + weight * support, support, candidate)
            for candidate in candidates
            if (support := self._support(candidate, around)) or not candidate.doubtful
        ]
        if not scores:
            return None
        scores.sort(key=lambda score: -score[0])
        best, support, candidate = scores[0]
        return candidate if support and (len(scores) == 1 or best > scores[1][0]) else None

    def rules_out(self, body: Candidate) -> bool:
        """Whether the story is set in one country, and names nothing of the body's own."""
        if body.kind != Kind.ORGANISATION or not body.within or not body.doubtful:
            return False
        return bool(self.home) and jurisdiction(body.within) not in self.votes

    @cached_property
    def home(self) -> str:
        """The country that the story is mostly about, or else is from; empty if none leads."""
        votes: dict[str, float] = {country: self.votes.count(country) for country in self.votes}
        if origin := self.origin:
            votes[origin] = votes.get(origin, 0) + (_LOCAL_VOTE if origin != CHINA else _TIE_BREAK)
        most = max(votes.values(), default=0)
        leaders = [country for country, count in votes.items() if count == most]
        return leaders[0] if len(leaders) == 1 else ""

    @cached_property
    def votes(self) -> list[str]:
        """The country of each of the story's names that has one."""
        return [jurisdiction(places) for places in self._chains if places]

    @cached_property
    def _chains(self) -> list[tuple[str, ...]]:
        return list(map(_places, self._entities))

    @cached_property
    def origin(self) -> str:
        """Whose Chinese the story is in, by its script and its words; empty if that is unclear."""
        if not self._story or self._story.language != Language.CHINESE:
            return ""
        words = self._story.words[:OPENING]
        if len(words.encode("gb2312", "ignore")) > len(words.encode("big5hkscs", "ignore")):
            return CHINA
        total = sum(filter(None, map(readings().local_words.get, words.split("\n"))))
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

    def _support(self, candidate: Candidate, around: set[tuple[str, ...]]) -> int:
        if not (places := _places(candidate)):
            return 0
        country = jurisdiction(places)
        if candidate.kind != Kind.PLACE:
            return _DECISIVE * (country == self.home)
        if places[-2:] in around:
            return _REGION
        if country in (TAIWAN, HONG_KONG) and country == self.origin == self.home:
            return _REGION
        return _COUNTRY * (places[-1:] in around)
