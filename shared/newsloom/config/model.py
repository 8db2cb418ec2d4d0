"""The settings of the stateful stages."""

from typing import Annotated, Literal

import msgspec

from newsloom.config.papers import (
    HuangEventSettings,
    HuangLinkSettings,
    HuangTopicSettings,
    LanguageFactors,
    StajnerSettings,
    ZhaoSettings,
)
from newsloom.config.section import Fraction, Section
from newsloom.decisions import Level


class StreamSettings(Section, frozen=True):
    # How many of the latest stories stay in memory.
    window: Annotated[int, msgspec.Meta(ge=16, le=10_000_000)] = 250_000


class EventSettings(Section, frozen=True):
    method: Literal["learned", "huang"] = "learned"
    # A story joins the event that it fits best if it scores at least this.
    threshold: Fraction = 0.45
    # Two events that both suit a story merge if they fit each other better than this; 1 is never.
    merge_threshold: Fraction = 0.45
    # An event is split if its two parts fit each other less than this; 0 is never.
    split_threshold: Fraction = 0.2
    language_factors: LanguageFactors = LanguageFactors()
    huang: HuangEventSettings = HuangEventSettings()


class TopicSettings(Section, frozen=True):
    method: Literal["learned", "huang"] = "learned"
    # An event joins the topic that it fits best if it scores at least this.
    threshold: Fraction = 0.38
    # Two topics that both suit a story merge if they fit each other better than this. At 1 they
    # never do, and an event stays in the topic that it first joined.
    merge_threshold: Fraction = 0.45
    # An event leaves a topic whose other stories it fits less than this; 0 is never.
    split_threshold: Fraction = 0.12
    # A story is flagged for a tracked topic if it scores at least this.
    tracking_threshold: Fraction = 0.5
    huang: HuangTopicSettings = HuangTopicSettings()


class LinkSettings(Section, frozen=True):
    method: Literal["learned", "huang", "zhao", "stajner"] = "learned"
    # Two stories are linked if they score at least this, at each level.
    event_threshold: Fraction = 0.45
    topic_threshold: Fraction = 0.45
    event_factors: LanguageFactors = LanguageFactors()
    topic_factors: LanguageFactors = LanguageFactors()
    huang: HuangLinkSettings = HuangLinkSettings()
    zhao: ZhaoSettings = ZhaoSettings()
    stajner: StajnerSettings = StajnerSettings()

    def factors(self, level: Level) -> LanguageFactors:
        return self.event_factors if level == Level.EVENT else self.topic_factors

    def threshold(self, level: Level) -> float:
        return self.event_threshold if level == Level.EVENT else self.topic_threshold
