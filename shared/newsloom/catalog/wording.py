"""The words that describe a group: headlines, key terms and names, from a sample of its cards."""

from collections.abc import Mapping, Sequence
from math import sqrt

from newsloom.analysed import Kind
from newsloom.catalog.card import Card
from newsloom.catalog.tally import SAMPLE

# The people, the places and the organisations, in the order of `Kind`.
Names = tuple[list[str], list[str], list[str]]

_TERMS = 8
_NAMES = 5
# What the first, second, ... term or name of a story counts for.
_BY_RANK = [4 / (4 + rank) for rank in range(32)]
# A title that holds none of the group's key terms still gets this much for being typical.
_BARE_TITLE = 0.3
# Past this share of them a title is on the subject, and only being typical counts.
_ENOUGH_TERMS = 0.4
# A name with under this share of the top name's weight is a passing mention.
_MINOR_NAME = 0.15


def counted(count: int, noun: str) -> str:
    plural = noun.removesuffix("y") + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def headline_and_terms(cards: Sequence[Card]) -> tuple[str, list[str]]:
    """For stories of one language: the headline of the most typical one, and the key terms."""
    if len(cards) == 1:
        return cards[0].headline, cards[0].terms[:_TERMS]
    weights: dict[int, float] = {}
    labels: dict[int, str] = {}
    for card in reversed(cards):
        labels.update(zip(card.term_ids, card.terms, strict=True))
        for term, weight in zip(card.term_ids, _BY_RANK, strict=False):
            weights[term] = weights.get(term, 0) + weight
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:_TERMS]
    total = sum(map(weights.__getitem__, best)) or 1
    shares = [(labels[term].lower(), weights[term] / total) for term in best]

    def fitness(card: Card) -> float:
        title = card.headline.lower()
        held = sum([share for label, share in shares if label in title])
        telling = _BARE_TITLE + min(held, _ENOUGH_TERMS)
        # A long title holds more terms by chance, and a real title reads better than a lead.
        brevity = sqrt(min(1, 90 / len(title.encode() or b" "))) * (0.5 if card.lead else 1)
        return sum(map(weights.__getitem__, card.term_ids)) * telling * brevity

    return max(cards, key=fitness).headline, [labels[term] for term in best]


def main_names(cards: Sequence[Card], languages: Mapping[str, int]) -> Names:
    """For a sample of a group that has so many stories in each language."""
    return names_by_kind(cards[0].names if len(cards) == 1 else _ranked_names(cards, languages))


def names_by_kind(ranked: Sequence[tuple[int, str]]) -> Names:
    by_kind: Names = ([], [], [])
    for kind, name in ranked:
        if kind < len(by_kind) and len(names := by_kind[kind]) < _NAMES and name not in names:
            names.append(name)
    return by_kind


def _ranked_names(cards: Sequence[Card], languages: Mapping[str, int]) -> list[tuple[int, str]]:
    weights: dict[tuple[int, str], float] = {}
    for card in cards:
        stands_for = max(languages[card.language] / SAMPLE, 1)
        for name, weight in zip(card.names, _BY_RANK, strict=False):
            weights[name] = weights.get(name, 0) + weight * stands_for
    # One story's "Floyd" is another's "George Floyd", and a third may take it for a place.
    merged: dict[tuple[int, str], float] = {}
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: 4 * _NAMES]
    meanings = {name[1]: name for name in reversed(ranked)}
    for kind, text in reversed(ranked):
        if " " in text and kind == Kind.PERSON:
            meanings[text.rpartition(" ")[2]] = kind, text
    for name in ranked:
        meaning = meanings[name[1]]
        merged[meaning] = merged.get(meaning, 0) + weights[name]
    least = _MINOR_NAME * max(merged.values(), default=0)
    ranked = sorted(merged, key=merged.__getitem__, reverse=True)
    return [name for name in ranked if merged[name] >= least]
