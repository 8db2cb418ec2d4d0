"""The three stateless stages, chained."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from newsloom.analysed import Analysed, Analysis, Name
from newsloom.config import Config
from newsloom.gloss.translator import Translator
from newsloom.story import Excerpt, Story
from newsloom.text.segmented import Segmented
from newsloom.text.segmenter import Segmenter
from newsloom.vectors.vectorizer import Vectorizer

# Gives the names in a text, the most prominent first.
NameFinder = Callable[[str], Iterable[Name]]


class Analyser:
    """A pure function of the story and the configuration.

    The names from a `name_finder` take the place of the segmenter's, and are resolved as those are.
    """

    def __init__(self, config: Config, name_finder: NameFinder | None = None) -> None:
        self._segmenter, self._name_finder = Segmenter(config), name_finder
        self.translate = Translator(config)
        self.vectorize = Vectorizer(config)

    def __call__(self, story: Story) -> Analysed:
        return self.vectorize(self.translate(self.segment(story), in_words=False)).of(story)

    def segment(self, story: Story | Excerpt) -> Segmented:
        return self._with_own_names(self._segmenter(story))

    def batch(self, excerpts: Sequence[Excerpt]) -> list[Analysis]:
        """A stage and a script at a time, which keeps their tables in the processor's cache."""
        order = sorted(range(len(excerpts)), key=lambda at: _seems_chinese(excerpts[at]))
        segmented = map(self._with_own_names, self._segmenter.batch([excerpts[at] for at in order]))
        translated = [self.translate(story, in_words=False) for story in segmented]
        analyses = dict(zip(order, self.vectorize.batch(translated), strict=True))
        return [analyses[at] for at in range(len(excerpts))]

    def _with_own_names(self, segmented: Segmented) -> Segmented:
        if not self._name_finder:
            return segmented
        text = f"{segmented.excerpt.title}\n{segmented.excerpt.text}"
        names = tuple(dict.fromkeys(self._name_finder(text)))
        counts = np.clip([text.count(name.text) for name in names], 1, 65535).astype(np.uint16)
        return replace(segmented, names=names, name_counts=counts)


def _seems_chinese(excerpt: Excerpt) -> bool:
    return max((excerpt.title or excerpt.text)[:12], default="") >= "\u3400"
