"""The papers' parameters. Those that a paper does not state come from `training.presets`."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from newsloom.analysed import TOPIC_TYPES
from newsloom.config.section import Fraction, Section

Weight = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Restriction = Literal["capital", "distance", "location"]


class LanguageFactors(Section, frozen=True):
    """What a score is multiplied by, for each pairing of languages."""

    chinese: Fraction = 1.0
    english: Fraction = 1.0
    mixed: Fraction = 1.0

    @property
    def neutral(self) -> bool:
        return self.chinese == self.english == self.mixed == 1


class ComponentWeights(Section, frozen=True):
    """The names' shares of a similarity. Content words have the rest."""

    people: Fraction = 0.0
    places: Fraction = 0.0
    organisations: Fraction = 0.0

    def __post_init__(self) -> None:
        if self.people + self.places + self.organisations > 1 + 1e-9:
            raise ValueError("`people`, `places` and `organisations` sum to more than 1")


class HuangEventSettings(Section, frozen=True):
    weights: ComponentWeights = ComponentWeights(people=0.1, places=0.1, organisations=0.05)
    time_adjustment: bool = True
    # t: a story this far from an event's mean date cannot join it.
    days: Annotated[float, msgspec.Meta(gt=0, le=100_000)] = 10.0
    # L_p: the share of a similarity that is left just short of that gap.
    time_floor: Fraction = 0.2


class HuangTopicSettings(Section, frozen=True):
    # How many of a centroid's weightiest terms form its query.
    query_terms: Annotated[int, msgspec.Meta(ge=1, le=320)] = 30
    # n and k: a relevance model is the likeliest `terms` of the likeliest `documents`.
    documents: Annotated[int, msgspec.Meta(ge=1, le=200)] = 5
    terms: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 100
    # The collection's share of every smoothed model.
    smoothing: Annotated[float, msgspec.Meta(ge=0.001, le=0.999)] = 0.5
    # Files or folders of stories that are retrieved from, besides the stream's own history.
    background: tuple[Path, ...] = ()


class HuangLinkSettings(Section, frozen=True):
    # Off, every pair has the mean of the twelve types' weights.
    topic_types: bool = True
    # Table 7.3 or table 7.4.
    weight_set: Literal[1, 2] = 1
    # Rows that replace the set's, by topic type.
    weights: dict[str, ComponentWeights] = {}  # noqa: RUF012 (msgspec copies it)

    def __post_init__(self) -> None:
        if unknown := sorted(self.weights.keys() - TOPIC_TYPES.keys()):
            raise ValueError(
                f"`weights` has no topic type `{unknown[0]}`; choose from {', '.join(TOPIC_TYPES)}"
            )


class ZhaoSettings(Section, frozen=True):
    # Off, the score is the paper's baseline: the cosine alone.
    cooccurrence: bool = True
    restrictions: tuple[Restriction, ...] = ("capital", "distance")
    # D: at most this many words lie between the two of a pair.
    distance: Annotated[int, msgspec.Meta(ge=0, le=100)] = 20
    # L: both lie in this opening share of the story.
    location: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.3333


class StajnerSettings(Section, frozen=True):
    # Alpha, beta, gamma and delta.
    words: Weight = 1.0
    entities: Weight = 1.0
    keywords: Weight = 1.0
    topics: Weight = 1.0
    # Off, a story's entities are only those that its editor gave.
    extract: bool = True
    # Whether a name that no knowledge base knows counts as an entity of its own.
    unresolved: bool = True
    # Entities, keywords and topics are as rare as they are in this many of the latest stories.
    recent_stories: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] = 2000

    def __post_init__(self) -> None:
        if not (self.words or self.entities or self.keywords or self.topics):
            raise ValueError("`words`, `entities`, `keywords` and `topics` are all 0")
