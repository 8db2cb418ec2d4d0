from newsloom.section import Fraction, Section


class TopicSettings(Section, frozen=True):
    threshold: Fraction = 0.5
