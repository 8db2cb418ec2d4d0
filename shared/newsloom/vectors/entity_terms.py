"""What entities add to a story's analysis: resolved names, and terms for the user's own."""

from collections import Counter

import numpy as np

from newsloom.analysed import MAX_NAME, Kind, Language, Name
from newsloom.arrays.keys import term_id
from newsloom.arrays.lines import encode, join_lines, line_spans
from newsloom.config import Config
from newsloom.entities.resolver import Resolver
from newsloom.entities.spotting import Spotter
from newsloom.text.segmented import Segmented
from newsloom.vectors.prior import rarities
from newsloom.vectors.terms import TERM, Terms, Words

# A term stands for all the words of a name, which are two or so.
_WEIGHT = 2.0
_MAX_EDITORS = 64


class EntityStage:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._resolver = Resolver(config, rarities(Language.ENGLISH))
        has_own = config.entities.has_own
        self._spot = Spotter(self._resolver.directory.own_forms()) if has_own else None

    def __call__(
        self, story: Segmented, terms: Terms, words: Words
    ) -> tuple[tuple[Name, ...], Terms, Words]:
        """The story's prominent names, one for each entity, and its terms with their labels."""
        edited = self._editors_names(story) if story.excerpt.entities else []
        if not self._spot:
            return _distinct(edited + self._resolver(story.names, terms)), terms, words
        counts = self._with_spotted(story, self._spot)
        resolved = self._resolver(list(counts), terms)
        mentions = Counter(name.entity for name in edited)
        for name, count in zip(resolved, counts.values(), strict=False):
            mentions[name.entity] += count
        names = _distinct(edited + resolved)
        own = [name for name in names if name.entity and self._is_own(name)]
        return names, *self._with_terms(own, mentions, story, terms)

    def _editors_names(self, story: Segmented) -> list[Name]:
        """An editor's entities come first, whether or not the text has them."""
        kinds = {name.text: name.kind for name in story.names}
        return [
            self._resolver.lookup(text) or Name(text, kinds.get(text, Kind.ORGANISATION))
            for text in story.excerpt.entities[:_MAX_EDITORS]
            if 0 < len(text.strip()) <= MAX_NAME
        ]

    def _with_terms(
        self, own: list[Name], mentions: Counter[str], story: Segmented, terms: Terms
    ) -> tuple[Terms, Words]:
        """A term for each of these entities, so that stories match however they write it."""
        added = np.zeros(len(own), TERM)
        for row, name in enumerate(own):
            weight = _WEIGHT * mentions[name.entity] ** self._config.vectors.saturation
            added[row] = weight, term_id(f"@{name.entity}"), len(story.keys) + row, name.kind, 0
        # Ids are hashes, and a vector's must differ.
        _, firsts = np.unique(np.concatenate([terms["id"], added["id"]]), return_index=True)
        codes = encode(story.words + join_lines(name.label for name in own))
        terms = np.concatenate([terms, added], dtype=TERM)[np.sort(firsts)]
        return terms, Words(codes, *line_spans(codes))

    def _is_own(self, name: Name) -> bool:
        return name.entity in self._resolver.directory.own_ids(name.label, name.text)

    def _with_spotted(self, story: Segmented, spot: Spotter) -> dict[Name, int]:
        """The user's own names, then the segmenter's but for pieces of those."""
        spotted = spot(f"{story.excerpt.title}\n{story.excerpt.text}")
        kinds = {name.text: name.kind for name in story.names}
        counts = {}
        for text, count in spotted.most_common():
            if known := self._resolver.lookup(text):
                counts[Name(text, kinds.get(text, known.kind))] = count
        for name, count in zip(story.names, story.name_counts.tolist(), strict=True):
            if count > sum(times for text, times in spotted.items() if name.text in text):
                counts.setdefault(name, count)
        return counts


def _distinct(names: list[Name]) -> tuple[Name, ...]:
    firsts: dict[str, Name] = {}
    for name in names:
        firsts.setdefault(name.entity or name.text, name)
    return tuple(firsts.values())
