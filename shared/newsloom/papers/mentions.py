"""A story's entities and how often it mentions each: its editor's, and those found in its text."""

from collections.abc import Iterator, Sequence

from newsloom.analysed import Kind, Language, Name
from newsloom.config import Config
from newsloom.entities.resolver import Resolver
from newsloom.papers.link_method import Reading
from newsloom.vectors.prior import rarities
from newsloom.vectors.vectorizer import Vectorizer


class Mentions:
    def __init__(self, config: Config) -> None:
        self._settings = config.links.stajner
        self._resolver = (
            Resolver(config, rarities(Language.ENGLISH)) if config.entities.resolve else None
        )
        self._vectorizer = Vectorizer(config)

    def __call__(self, reading: Reading) -> Iterator[tuple[Name, int]]:
        """An entity may come more than once, in different words."""
        edited = [self._lookup(text) for text in reading.analysed.story.entities if text.strip()]
        yield from ((name, 1) for name in edited)
        if not self._settings.extract:
            return
        found = self._found(reading)
        counts = reading.translated.segmented.name_counts.tolist()
        for name, count in zip(found, counts, strict=False):
            if name.entity or self._settings.unresolved:
                yield name, count
        # The user's own aliases are spotted where segmentation saw no name.
        seen = {"", *(name.entity for name in (*edited, *found))}
        if self._resolver:
            yield from ((name, 1) for name in reading.analysed.names if name.entity not in seen)

    def _lookup(self, text: str) -> Name:
        return (self._resolver and self._resolver.lookup(text)) or Name(text, Kind.CONTENT)

    def _found(self, reading: Reading) -> Sequence[Name]:
        names = reading.translated.segmented.names
        if not self._resolver:
            return names
        return self._resolver(names, self._vectorizer.all_terms(reading.translated)[0])
