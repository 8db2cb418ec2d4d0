"""A few sentences on an event, each from another source."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from newsloom.catalog.card import Card
from newsloom.catalog.headlines import is_report
from newsloom.catalog.key_terms import TermWeights, term_weights
from newsloom.catalog.records import Sentence
from newsloom.catalog.sources import outlet
from newsloom.text.boilerplate import without_boilerplate

# How much of a story's text is read, in bytes.
OPENING_BYTES = 1500

_SENTENCES = 3
# In bytes, which are about as many for a sentence in either language.
_SHORTEST, _LONGEST = 50, 400
# A sentence with this share of its pieces in an earlier one says nothing new.
_REPEATS = 0.6
_PIECE = 4
# A sentence that tells the event under this share as well as its language's best is left out.
_ON_THE_SUBJECT = 0.35
_DATELINE = re.compile(r"^(?:[A-Z][A-Z ,./]{2,40})? ?[-–—:] +")
# A full stop after an initial, or a short word with a capital such as "Gov.", ends no sentence.
_END = re.compile(
    r"[。！？][」”]?|[.!?](?<!\b[A-Za-z].)(?<!\b[A-Z][a-z].)(?<!\b[A-Z][a-z]{2}.)"
    r"[\"”’]?(?= +[A-Z\"“‘]|$)"
)
# A teaser, a caption or a quotation cannot stand alone.
_DEPENDENT = re.compile(
    r"^(?:[\"“‘「a-z]|(?:He|She|It|They|This|That|But|And|I|We)\b)|[?？…]|\.\.\."
    r"|\b(?:[Yy]ou|caption|MORE|appeared first on)\b"
)


def summary(stories: Sequence[tuple[Card, str]]) -> list[Sentence]:
    """From some stories with the openings of their text. Each language gets a sentence first."""
    weights = term_weights([card for card, _ in stories])
    leads = [_lead(card, text, weights) for card, text in stories]
    leads.sort(key=lambda lead: -lead[0])
    best = {lead.lang: score for score, lead in reversed(leads)}
    sentences: list[Sentence] = []
    for score, lead in leads:
        is_new = not any(
            (lead.source and lead.source == one.source) or _repeats(lead.text, one.text)
            for one in sentences
        )
        if is_new and score > _ON_THE_SUBJECT * best[lead.lang]:
            sentences.append(lead)
    # English goes first, and so has two of three where both languages have enough.
    sentences.sort(key=lambda one: one.lang != "en")
    firsts = list({one.lang: one for one in reversed(sentences)}.values())
    chosen = [*firsts, *(one for one in sentences if one not in firsts)][:_SENTENCES]
    return [one for one in sentences if one in chosen]


def _lead(card: Card, text: str, weights: TermWeights) -> tuple[float, Sentence]:
    """The first sentence that stands alone, and how well it tells the event; 0 if there is none."""
    lines = without_boilerplate(card.title, text, card.source).body.split("\n")[:3]
    found = (one for line in lines for one in _sentences(_DATELINE.sub("", line)))
    fitting = (one for one in found if _SHORTEST <= len(one.encode()) <= _LONGEST)
    lead = " ".join(next((one for one in fitting if not _DEPENDENT.search(one)), "").split())
    terms, plain = zip(card.term_ids, card.terms, strict=True), lead.lower()
    held = sum([weights[term] for term, label in terms if label.lower() in plain])
    sentence = Sentence(lead, card.language, outlet(card.source, card.url), card.id)
    return held * (1 if is_report(card) else 0.5), sentence


def _sentences(line: str) -> list[str]:
    """The first two that are whole."""
    ends = [end.end() for end in islice(_END.finditer(line), 2)]
    return [line[start:end].strip() for start, end in pairwise([0, *ends])]


def _repeats(sentence: str, earlier: str) -> bool:
    pieces = [sentence[at : at + _PIECE] for at in range(0, len(sentence), _PIECE)]
    return sum(piece in earlier for piece in pieces) >= _REPEATS * len(pieces)
