"""What entities add to a story's analysis: resolved names, and terms that stand for them."""

import re
from collections import Counter
from functools import lru_cache
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from newsloom.analysed import MAX_NAME, Kind, Language, Name
from newsloom.arrays.compiled import compiled
from newsloom.arrays.keys import term_id
from newsloom.arrays.lines import Codes, Indices, encode, join_lines
from newsloom.config import Config
from newsloom.entities.resolver import Resolver
from newsloom.entities.spotting import Spotter
from newsloom.story import Excerpt
from newsloom.text.segmented import Segmented
from newsloom.vectors.prior import rarities
from newsloom.vectors.terms import TERM, Terms

# A term stands for all the words of a name, which are two or so.
_WEIGHT = 2.0
_MAX_EDITORS = 64
_EDITION = re.compile("^The |(?: (?:Chinese|English|News|Digital|Online)| ?中文[网網]?)+$")


class EntityStage:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._resolver = Resolver(config, rarities(Language.ENGLISH))
        self._term_ids = lru_cache(1 << 15)(self._resolver.describer.term_ids)
        has_own = config.entities.has_own
        self._spot = Spotter(self._resolver.directory.own_forms()) if has_own else None

    def __call__(
        self, story: Segmented, terms: Terms, words: Codes
    ) -> tuple[tuple[Name, ...], Terms, Codes]:
        """The story's prominent names, one for each entity, and its terms with their labels."""
        edited = self._editors_names(story) if story.excerpt.entities else []
        counts = self._with_spotted(story, self._spot) if self._spot else {}
        resolved = self._resolver(list(counts) if self._spot else story.names, terms, story)
        if story.excerpt.source:
            resolved = _with_outlet_credited(resolved, story.excerpt)
        if story.language == Language.CHINESE:
            terms = self._with_english(resolved, story, terms)
        names = _distinct(edited + resolved)
        if not self._spot:
            return names, terms, words
        mentions = Counter(name.entity for name in edited)
        for name, count in zip(resolved, counts.values(), strict=False):
            mentions[name.entity] += count
        own = [name for name in names if name.entity and self._is_own(name)]
        return names, *self._with_terms(own, mentions, story, terms)

    def _with_english(self, names: list[Name], story: Segmented, terms: Terms) -> Terms:
        """The words of each Chinese name's English, so that the story meets English ones."""
        rows: list[int] = []
        for name in names:
            if name.label and not name.credit and not name.text.isascii():
                word = _word_of(name.text, story.words)
                for term in self._term_ids(name.label) if word >= 0 else ():
                    rows += term, word, name.kind
        return _with_senses(terms, np.array(rows).reshape(-1, 3)) if rows else terms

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
    ) -> tuple[Terms, Codes]:
        """A term for each of these entities, so that stories match however they write it."""
        added = np.zeros(len(own), TERM)
        for row, name in enumerate(own):
            weight = _WEIGHT * mentions[name.entity] ** self._config.vectors.saturation
            added[row] = weight, term_id(f"@{name.entity}"), len(story.keys) + row, name.kind, 0
        # Ids are hashes, and a vector's must differ.
        _, firsts = np.unique(np.concatenate([terms["id"], added["id"]]), return_index=True)
        terms = np.concatenate([terms, added], dtype=TERM)[np.sort(firsts)]
        return terms, encode(story.words + join_lines(name.label for name in own))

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


def _with_outlet_credited(names: list[Name], story: Excerpt) -> list[Name]:
    """A story is about its own outlet only if the headline names it."""
    outlet, organisation = _outlet(story.source), Kind.ORGANISATION
    return [
        replace(name, credit=True)
        if name.kind == organisation
        and outlet in f"{name.text} {name.label}".lower()
        and outlet in (_outlet(name.text), _outlet(name.label))
        and name.text not in story.title
        else name
        for name in names
    ]


@lru_cache(1 << 12)
def _outlet(name: str) -> str:
    return _EDITION.sub("", name).lower()


def _distinct(names: list[Name]) -> tuple[Name, ...]:
    """An entity keeps the place of its first name, and the wording of its fullest.

    Credits come last.
    """
    firsts: dict[str, Name] = {}
    for name in names:
        first = firsts.setdefault(key := name.entity or name.text, name)
        if first.text != name.text and first.text in name.text:
            firsts[key] = replace(first, text=name.text)
    return tuple(sorted(firsts.values(), key=attrgetter("credit")))


def _word_of(name: str, words: str) -> int:
    """The index of the word that is the name, or else of one that it ends or begins with."""
    for part in (name, name[-2:], name[:2], name[-1]):
        if (at := words.find(f"{part}\n")) >= 0 or (at := words.find(part)) >= 0:
            return words.count("\n", 0, at)
    return -1


@compiled
def _with_senses(terms: Terms, senses: Indices) -> Terms:
    """Each row of `senses` is a term's id, the word whose weight it is to have, and its kind."""
    merged: Terms = np.empty(len(terms) + len(senses), TERM)
    # Columns of their own, which the processor searches many rows at a time.
    ids, words = np.empty(len(merged), np.int32), np.empty(len(merged), np.int32)
    size = len(terms)
    for row in range(size):
        merged[row], ids[row], words[row] = terms[row], terms[row].id, terms[row].word
    for sense in senses:
        term, word = np.int32(sense[0]), np.int32(sense[1])
        source = target = size
        for row in range(size):
            target = min(target, row if ids[row] == term else size)
            source = min(source, row if (words[row] == word) & (ids[row] != term) else size)
        if source < size and (target == size or merged[target].weight < merged[source].weight):
            merged[target] = merged[source]
            merged[target].id, merged[target].kind = sense[0], sense[2]
            ids[target], words[target] = term, word
            size += target == size
    return merged[:size]
