from typing import Literal

from newsloom.decisions import Level
from newsloom.section import Fraction, Section


class LinkSettings(Section, frozen=True):
    method: Literal["learned"] = "learned"
    # Two stories are linked if they score at least this, at each level.
    event_threshold: Fraction = 0.5
    topic_threshold: Fraction = 0.5

    def threshold(self, level: Level) -> float:
        return self.event_threshold if level == Level.EVENT else self.topic_threshold
