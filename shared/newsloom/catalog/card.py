"""The little that the catalog keeps of a story in order to describe it and its groups."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache, wraps
from itertools import pairwise
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS, Analysed, Kind, Language, Vector
from newsloom.vectors.prior import document_frequencies

# Term ids, and their labels.
Terms = tuple[tuple[int, ...], tuple[str, ...]]

# What the first, second, ... term or name of a story counts for.
BY_RANK = [4 / (4 + rank) for rank in range(32)]

_TERMS = 10
# Past this frequency, a rarer word is no more telling, and is often a slip of the pen.
_RAREST = 1e-3
_SCORE_BITS, _PLACE_BITS = 31, 16
_NAMES = 8
_LEAD_CHARACTERS = 120
_SAMPLES_KEPT, _WORTH_KEEPING = 256, 8

More = ParamSpec("More")
Words = TypeVar("Words")


class Card(msgspec.Struct, array_like=True, gc=False, eq=False):
    """Stored by position. A new field goes last, with a default, and older cards still read.

    A page decodes thousands. Lists would keep the garbage collector busy, and tuples do not.
    """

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
    term_ids: tuple[int, ...]
    terms: tuple[str, ...]
    # Each name's kind and label, the most prominent first.
    names: tuple[tuple[int, str], ...]
    types: dict[str, float]
    # As JSON, which has no limit on the size of a number; empty if there is none.
    metadata: bytes
    routine: bool = False
    gloss: str = ""
    # Each of `names` as the story writes it.
    written: tuple[str, ...] = ()
    # The ids of the English words of its title, or of their glosses, names aside.
    title_ids: tuple[int, ...] = ()

    @property
    def headline(self) -> str:
        return self.lead or self.title


class Fits(msgspec.Struct, array_like=True, gc=False):
    """How a story was judged on arrival. A revision replaces its card and keeps this."""

    score: float
    other_events: list[tuple[int, float]]
    other_topics: list[tuple[int, float]]
    tracked: dict[str, float]


decode_card = msgspec.msgpack.Decoder(Card).decode
decode_fits = msgspec.msgpack.Decoder(Fits).decode


def remembered(
    describe: Callable[Concatenate[Sequence[Card], More], Words],
) -> Callable[Concatenate[Sequence[Card], More], Words]:
    """A large group's sample seldom changes, and page after page describes it.

    Cards count as the same only if they are the same objects, so a revision is never missed.
    """
    recall: Any = lru_cache(_SAMPLES_KEPT)(describe)

    @wraps(describe)
    def described(cards: Sequence[Card], /, *more: More.args, **named: More.kwargs) -> Words:
        if len(cards) < _WORTH_KEEPING:
            return describe(cards, *more, **named)
        return cast(Words, recall(tuple(cards), *more, **named))

    return described


def cards_of(stories: Sequence[Analysed]) -> list[Card]:
    """Many stories at once cost least."""
    terms: dict[Language, Iterator[Terms]] = {}
    for language in {story.language for story in stories}:
        vectors = [story.vector for story in stories if story.language is language]
        terms[language] = iter(_key_terms(vectors, language))
    return [
        _card(story, next(terms[story.language]), title)
        for story, title in zip(stories, _title_ids(stories), strict=True)
    ]


def _card(analysed: Analysed, terms: Terms, title_ids: tuple[int, ...]) -> Card:
    names = [name for name in analysed.names if not name.credit][:_NAMES]
    story, language = analysed.story, str(analysed.language)
    return Card(
        story.id,
        story.title,
        "" if story.title.strip() else opening(story.text, _LEAD_CHARACTERS),
        story.published,
        story.lang if story.lang and language == Language.OTHER else language,
        language,
        story.source,
        story.url,
        *terms,
        tuple([(int(name.kind), name.label or name.text) for name in names]),
        {name: round(score, 4) for name, score in analysed.types},
        msgspec.json.encode(dict(story.metadata)) if story.metadata else b"",
        analysed.routine,
        analysed.gloss,
        tuple([name.text for name in names]),
        title_ids,
    )


def _title_ids(stories: Sequence[Analysed]) -> list[tuple[int, ...]]:
    vectors = [story.vector for story in stories]
    if not vectors:
        return []
    in_title = np.concatenate([vector.sentences for vector in vectors]) == 0
    in_title &= np.concatenate([vector.kinds for vector in vectors]) == Kind.CONTENT.value
    at = np.flatnonzero(in_title)
    ids = tuple(np.concatenate([vector.ids for vector in vectors])[at].tolist())
    bounds = at.searchsorted(np.cumsum([0, *(len(vector.ids) for vector in vectors)]))
    return [ids[start:end] for start, end in pairwise(bounds.tolist())]


def opening(text: str, length: int) -> str:
    """The start of a text on one line, cut between words where it has any."""
    start = " ".join(text.lstrip()[: 4 * length].split())
    if len(start) <= length:
        return start
    space = start.rfind(" ", length * 3 // 4, length)
    return start[: space if space > 0 else length] + "…"


def _key_terms(vectors: list[Vector], language: Language) -> list[Terms]:
    """The most telling words of stories in one language."""
    starts = np.cumsum([0, *(len(vector.ids) for vector in vectors)])
    ids = np.concatenate([vector.ids for vector in vectors])
    kinds = np.concatenate([vector.kinds for vector in vectors])
    weights = np.concatenate([vector.weights for vector in vectors])
    labels = "".join([f"{vector.labels}\n" for vector in vectors if len(vector.ids)])
    # Where each label starts, and where one more would.
    breaks = np.flatnonzero(np.frombuffer(f"\n{labels}".encode("utf-32-le"), np.uint32) == 10)

    if language is Language.CHINESE:
        # A lone character is seldom a word to a reader.
        readable = (kinds >= Kind.NATIVE.value) & (np.diff(breaks) > 2)
    else:
        readable = kinds <= Kind.CONTENT.value
    at = np.flatnonzero(readable)
    bounds = np.searchsorted(at, starts)
    story = np.arange(len(vectors)).repeat(np.diff(bounds))
    # Positive floats order as their bits do, so one sort of integers ranks every story's terms.
    scores = (weights[at] * _rarity(language).take(ids[at])).view(np.int32)
    order = (story << _SCORE_BITS | (2**_SCORE_BITS - 1 - scores)) << _PLACE_BITS
    order |= at - starts[story]
    order.sort()
    kept = np.arange(len(at)) - bounds[story] < _TERMS
    best = starts[story[kept]] + (order[kept] & 2**_PLACE_BITS - 1)

    best_ids = tuple(ids[best].tolist())
    spans = zip(breaks[best].tolist(), (breaks[best + 1] - 1).tolist(), strict=True)
    words = tuple([labels[start:end] for start, end in spans])
    ends = np.cumsum(np.minimum(np.diff(bounds), _TERMS)).tolist()
    return [(best_ids[start:end], words[start:end]) for start, end in pairwise([0, *ends])]


@cache
def _rarity(language: Language) -> NDArray[np.uint8]:
    """Inverse document frequency in sixteenths, by term id."""
    ids, frequencies = document_frequencies(language)
    rarity = np.full(TERM_IDS, round(-16 * np.log(_RAREST)), np.uint8)
    rarity[ids] = -16 * np.log(frequencies.clip(_RAREST, 1))
    return rarity
