from newsloom.section import Fraction, Section


class LinkSettings(Section, frozen=True):
    threshold: Fraction = 0.5
