"""Counts in words, and the main names of a group from a sample of its cards."""

from collections.abc import Mapping, Sequence

from newsloom.analysed import Kind
from newsloom.catalog.card import BY_RANK, Card

# The people, the places and the organisations, in the order of `Kind`.
Names = tuple[list[str], list[str], list[str]]

# Plain numbers, since an enum's member takes long to look up.
_PERSON, _PLACE, _ORGANISATION = map(int, (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION))
_NAMES = 5
# A name with under this share of the top name's weight is a passing mention.
_MINOR_NAME = 0.15


def counted(count: int, noun: str) -> str:
    plural = noun.removesuffix("y") + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def main_names(cards: Sequence[Card], languages: Mapping[str, int]) -> Names:
    """For a sample of a group that has so many stories in each language."""
    return names_by_kind(cards[0].names if len(cards) == 1 else _ranked_names(cards, languages))


def names_by_kind(ranked: Sequence[tuple[int, str]]) -> Names:
    """Without stray initials, as in "R-Fla.", or parts of a person's name that is there whole."""
    people: list[str] = []
    places: list[str] = []
    organisations: list[str] = []
    for kind, name in dict.fromkeys(ranked):
        if kind == _PERSON:
            people.append(name)
        elif kind == _PLACE and len(name) > 1:
            places.append(name)
        elif kind == _ORGANISATION:
            organisations.append(name)
    if len(people) > 1:
        parts = {part for one in people if " " in one for part in one.replace("-", " ").split()}
        people = [name for name in people if name not in parts]
    return people[:_NAMES], places[:_NAMES], organisations[:_NAMES]


def _ranked_names(cards: Sequence[Card], languages: Mapping[str, int]) -> list[tuple[int, str]]:
    weights: dict[tuple[int, str], float] = {}
    sampled = [card.language for card in cards]
    for card in cards:
        stands_for = languages[card.language] / sampled.count(card.language)
        for name, weight in zip(card.names, BY_RANK, strict=False):
            weights[name] = weights.get(name, 0) + weight * stands_for
    # One story's "Floyd" is another's "George Floyd", and a third may take it for a place.
    merged: dict[tuple[int, str], float] = {}
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: 4 * _NAMES]
    meanings = {name[1]: name for name in reversed(ranked)}
    for kind, text in reversed(ranked):
        if " " in text and kind == _PERSON:
            meanings[text.rpartition(" ")[2]] = kind, text
    for name in ranked:
        meaning = meanings[name[1]]
        merged[meaning] = merged.get(meaning, 0) + weights[name]
    least = _MINOR_NAME * max(merged.values(), default=0)
    ranked = sorted(merged, key=merged.__getitem__, reverse=True)
    return [name for name in ranked if merged[name] >= least]
