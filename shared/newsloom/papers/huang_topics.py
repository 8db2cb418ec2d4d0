"""Huang's judge of topics: an event fits a topic if their relevance models diverge little."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import MAX_TERMS, Analysed, Language
from newsloom.analyser import Analyser
from newsloom.arrays.compiled import Record
from newsloom.config import Config
from newsloom.config.papers import HuangTopicSettings
from newsloom.formats.reading import read_stories
from newsloom.papers.relevance import Collection, Documents, Ids, Model, divergence, relevance_model
from newsloom.papers.terms import IN_ENGLISH, Floats, Terms
from newsloom.store.clusters import Clusters
from newsloom.store.profile import ZONES
from newsloom.store.rarity import FREQUENCIES
from newsloom.store.window import Window

# About how many distinct terms a story has: it turns a share of stories into a share of terms.
_TERMS_IN_A_STORY = 150
# The index proposes this many stories more than are wanted, in each language.
_SPARE = 4


class RelevanceScorer:
    """The score is exp(-divergence / 2), so that closer is higher, and 1 is the same model."""

    def __init__(
        self, clusters: Clusters, settings: HuangTopicSettings, background: Sequence[Analysed] = ()
    ) -> None:
        self._clusters, self._settings = clusters, settings
        self._windows = [clusters.window, *([_indexed(background)] if background else [])]

    def score(
        self, subject: Record, profile: Record, candidates: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        language = Language.CHINESE if profile["chinese"] > 0.5 else Language.ENGLISH
        collection = partial(self._collection, language)
        event = self._model(profile, collection)
        scores = np.zeros(len(candidates), np.float32)
        for index, slot in enumerate(candidates.tolist()):
            topic = self._model(self._clusters.profile_in(slot), collection)
            if len(event.ids) and len(topic.ids):
                gap = divergence(event, topic, collection, self._settings.smoothing)
                scores[index] = math.exp(-gap / 2)
        return scores

    def _collection(self, language: Language, ids: Ids) -> Floats:
        idf = self._clusters.window.rarity.idf(language, ids).astype(float)
        return np.asarray(np.exp(-idf) / _TERMS_IN_A_STORY)

    def _model(self, profile: Record, collection: Collection) -> Model:
        settings, terms = self._settings, Terms.of_profile(profile)
        query = np.sort(
            terms.ids[np.argsort(-terms.weights, kind="stable")[: settings.query_terms]]
        )
        found = [
            _retrieve(window, profile, settings.documents + _SPARE) for window in self._windows
        ]
        ids, frequencies = map(np.concatenate, zip(*found, strict=True))
        used = frequencies > 0
        documents = Documents(used.nonzero()[0], ids[used], frequencies[used].astype(float))
        return relevance_model(
            query, documents, collection, settings.smoothing, settings.documents, settings.terms
        )


def read_background(config: Config) -> list[Analysed]:
    paths = config.topics.huang.background
    stories = {story.id: story for path in paths for story in read_stories(path)}
    return list(map(Analyser(config), stories.values())) if stories else []


def _retrieve(window: Window, profile: Record, limit: int) -> tuple[Ids, NDArray[np.float32]]:
    """A row of term ids for each similar story, with the frequencies of those in English."""
    addresses = window.stories["profile"][window.nearest(profile, limit)]
    profiles = window.arrays.heap.profiles[addresses]
    terms = profiles["terms"]
    is_own = np.arange(MAX_TERMS) < profiles["length"][:, None]
    used = is_own & IN_ENGLISH[terms["cell"] * is_own // ZONES]
    return terms["id"], FREQUENCIES[terms["frequency"]] * used


def _indexed(stories: Sequence[Analysed]) -> Window:
    window = Window(len(stories) + 1)
    for analysed in stories:
        window.store(analysed, window.host(0, analysed, None))
    return window
