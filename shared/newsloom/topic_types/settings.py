from pathlib import Path

from newsloom.section import Section


class TopicTypeSettings(Section, frozen=True):
    enabled: bool = True
    # A model made by `newsloom train-types`, in place of the shipped one.
    model: Path | None = None
