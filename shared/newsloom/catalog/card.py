"""The little that the catalog keeps of a story in order to describe it and its groups."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Analysed, Kind, Language, Vector
from newsloom.vectors.prior import document_frequencies

_TERMS = 12
_NAMES = 10
_LEAD_CHARACTERS = 120
# Past this frequency, a rarer word is no more telling, and is often a slip of the pen.
_RAREST = 1e-3


class Card(msgspec.Struct, array_like=True, gc=False):
    id: str
    title: str
    # The start of the text, if there is no title.
    lead: str
    published: datetime | None
    # As the story names it, and which of `Language` that is.
    lang: str
    language: str
    source: str
    url: str
    # The key terms in the story's own language, the most telling first.
    term_ids: list[int]
    terms: list[str]
    # Each name's kind and label, the most prominent first.
    names: list[tuple[int, str]]
    types: dict[str, float]
    metadata: dict[str, Any]

    @property
    def headline(self) -> str:
        return self.lead or self.title


class Fits(msgspec.Struct, array_like=True, gc=False):
    """How a story was judged on arrival. A revision replaces its card and keeps this."""

    score: float
    other_events: list[tuple[int, float]]
    other_topics: list[tuple[int, float]]
    tracked: dict[str, float]


def card_of(analysed: Analysed) -> Card:
    story, language = analysed.story, analysed.language
    term_ids, terms = _key_terms(analysed.vector, language)
    return Card(
        story.id,
        story.title,
        "" if story.title.strip() else opening(story.text, _LEAD_CHARACTERS),
        story.published and story.published.astimezone(UTC),
        story.lang if language is Language.OTHER and story.lang else language.value,
        language.value,
        story.source,
        story.url,
        term_ids,
        terms,
        [(name.kind, name.label or name.text) for name in analysed.names[:_NAMES]],
        {name: round(score, 4) for name, score in analysed.types},
        dict(story.metadata),
    )


def opening(text: str, length: int) -> str:
    """The start of a text on one line, cut between words where it has any."""
    start = " ".join(text.lstrip()[: 4 * length].split())
    if len(start) <= length:
        return start
    space = start.rfind(" ", length * 3 // 4, length)
    return start[: space if space > 0 else length] + "…"


def _key_terms(vector: Vector, language: Language) -> tuple[list[int], list[str]]:
    readable = _readable_kinds(language).take(vector.kinds).nonzero()[0]
    scores = vector.weights.take(readable) * _rarity(language).take(vector.ids.take(readable))
    best = readable.take(scores.argsort(kind="stable")[: -_TERMS - 1 : -1])
    labels = vector.labels.split("\n")
    return vector.ids.take(best).tolist(), [labels[index] for index in best.tolist()]


@cache
def _readable_kinds(language: Language) -> NDArray[np.bool_]:
    kinds = [Kind.NATIVE, Kind.NATIVE_NAME]
    if language is not Language.CHINESE:
        kinds = [Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.CONTENT]
    return np.isin(np.arange(len(Kind)), kinds)


@cache
def _rarity(language: Language) -> NDArray[np.uint8]:
    """Inverse document frequency in sixteenths, by term id."""
    ids, frequencies = document_frequencies(language)
    rarity = np.full(TERM_IDS, round(-16 * np.log(_RAREST)), np.uint8)
    rarity[ids] = -16 * np.log(frequencies.clip(_RAREST, 1))
    return rarity
