"""The little that the catalog keeps of a story in order to describe it and its groups."""

from datetime import datetime

import msgspec

from newsloom.analysed import Analysed, Language
from newsloom.catalog.key_terms import Terms

_NAMES = 8
_LEAD_CHARACTERS = 120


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
    # As JSON, which has no limit on the size of a number; empty if there is none.
    metadata: bytes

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


def card_of(analysed: Analysed, terms: Terms) -> Card:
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
        [(int(name.kind), name.label or name.text) for name in analysed.names[:_NAMES]],
        {name: round(score, 4) for name, score in analysed.types},
        msgspec.json.encode(dict(story.metadata)) if story.metadata else b"",
    )


def opening(text: str, length: int) -> str:
    """The start of a text on one line, cut between words where it has any."""
    start = " ".join(text.lstrip()[: 4 * length].split())
    if len(start) <= length:
        return start
    space = start.rfind(" ", length * 3 // 4, length)
    return start[: space if space > 0 else length] + "…"
