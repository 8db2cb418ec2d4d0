from newsloom.section import Fraction, Section


class EventSettings(Section, frozen=True):
    threshold: Fraction = 0.5
