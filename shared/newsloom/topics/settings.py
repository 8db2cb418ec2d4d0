from typing import Literal

from newsloom.papers.settings import HuangTopicSettings
from newsloom.section import Fraction, Section


class TopicSettings(Section, frozen=True):
    method: Literal["learned", "huang"] = "learned"
    # An event joins the topic that it fits best if it scores at least this.
    threshold: Fraction = 0.45
    # Two topics that both suit a story merge if they fit each other better than this. At 1 they
    # never do, and an event stays in the topic that it first joined.
    merge_threshold: Fraction = 0.3
    # A story is flagged for a tracked topic if it scores at least this.
    tracking_threshold: Fraction = 0.5
    huang: HuangTopicSettings = HuangTopicSettings()
