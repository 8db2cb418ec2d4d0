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
        """A stage and a script at a time, which keeps their tables in the processor's cache."""
        stories = list(stories)
        order = sorted(range(len(stories)), key=lambda at: _seems_chinese(stories[at]))
        segmented = [self.segment(stories[at]) for at in order]
        translated = list(map(self.translate, segmented))
        analysed = dict(zip(order, map(self.vectorize, translated), strict=True))
        return [analysed[at] for at in range(len(stories))]


def _seems_chinese(story: Story) -> bool:
    return max((story.title or story.text)[:12], default="") >= "\u3400"
