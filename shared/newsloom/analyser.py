"""The three stateless stages, chained."""

from collections.abc import Iterable

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.gloss.translator import Translator
from newsloom.story import Story
from newsloom.text.segmenter import Segmenter
from newsloom.vectors.vectorizer import Vectorizer


class Analyser:
    """A pure function of the story and the configuration."""

    def __init__(self, config: Config) -> None:
        self.segment = Segmenter(config)
        self.translate = Translator(config)
        self.vectorize = Vectorizer(config)

    def __call__(self, story: Story) -> Analysed:
        return self.vectorize(self.translate(self.segment(story)))

    def batch(self, stories: Iterable[Story]) -> list[Analysed]:
        """A stage at a time, which keeps its tables in the processor's cache."""
        segmented = list(map(self.segment, stories))
        translated = list(map(self.translate, segmented))
        return list(map(self.vectorize, translated))
