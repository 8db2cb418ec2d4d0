from typing import Literal

from newsloom.decisions import Level
from newsloom.papers.settings import (
    HuangLinkSettings,
    LanguageFactors,
    StajnerSettings,
    ZhaoSettings,
)
from newsloom.section import Fraction, Section


class LinkSettings(Section, frozen=True):
    method: Literal["learned", "huang", "zhao", "stajner"] = "learned"
    # Two stories are linked if they score at least this, at each level.
    event_threshold: Fraction = 0.5
    topic_threshold: Fraction = 0.5
    event_factors: LanguageFactors = LanguageFactors()
    topic_factors: LanguageFactors = LanguageFactors()
    huang: HuangLinkSettings = HuangLinkSettings()
    zhao: ZhaoSettings = ZhaoSettings()
    stajner: StajnerSettings = StajnerSettings()

    def factors(self, level: Level) -> LanguageFactors:
        return self.event_factors if level == Level.EVENT else self.topic_factors

    def threshold(self, level: Level) -> float:
        return self.event_threshold if level == Level.EVENT else self.topic_threshold
