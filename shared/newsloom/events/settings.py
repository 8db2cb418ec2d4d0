from typing import Literal

from newsloom.papers.settings import HuangEventSettings, LanguageFactors
from newsloom.section import Fraction, Section


class EventSettings(Section, frozen=True):
    method: Literal["learned", "huang"] = "learned"
    # A story joins the event that it fits best if it scores at least this.
    threshold: Fraction = 0.45
    # Two events that both suit a story merge if they fit each other better than this; 1 is never.
    merge_threshold: Fraction = 0.45
    language_factors: LanguageFactors = LanguageFactors()
    huang: HuangEventSettings = HuangEventSettings()
