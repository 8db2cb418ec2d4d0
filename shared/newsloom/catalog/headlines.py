"""The headline of a group, from a sample of its cards."""

import re
from collections import Counter
from collections.abc import Sequence
from math import sqrt

from newsloom.catalog.card import Card, remembered
from newsloom.catalog.key_terms import TermWeights, term_weights

# By language: the story that gives its headline.
Headlines = dict[str, Card]

_TERMS = 8
# A title that holds none of the group's key terms still gets this much for being typical.
_BARE_TITLE = 0.3
# Past this share of them a title is on the subject, and only being typical counts.
_ENOUGH_TERMS = 0.4
# In bytes. A longer title holds more terms by chance, and a shorter one says little.
_SHORT, _LONG = 50, 90
# First reports say what happened, and later ones react. The last counts for this much less.
_LATE = 0.25
# Questions, comment, live pages and round-ups do not say what happened.
_NOT_A_REPORT = re.compile(
    r"[?？|｜]|^(?:why|how|what|who|watch|read|video|analysis|explainer|photos|inside|the|it.s)\b"
    r"|\b(?:live|updates?|briefing|at a glance|key events|to know|in pictures|podcast|takeaways"
    r"|reacts?|should|must|would|i|we|you|my|our|your|here.s)\b"
    r"|社[评評论論]|评论|評論|专访|專訪|一文|综述|盘点"
)
# A report's headline drops the verb "to be", and a columnist's keeps it. One that opens with a
# quotation tells a remark.
_VERDICT = re.compile(r"^['‘\"“]|\b(?:is|are|was|too)\b")
_QUOTED = re.compile(r"['‘\"“](?<!\w.).{1,80}?['’\"”](?!\w)")
_COMMENT = re.compile(r"opinion|editorial|comment")


def typicality(card: Card, weights: TermWeights) -> float:
    return sum([weights.get(term, 0) for term in card.term_ids])


def is_report(card: Card) -> bool:
    """Whether a story seems to tell news, by its title and where it stands."""
    title = _QUOTED.sub("", card.title.lower())
    return not (_NOT_A_REPORT.search(title) or _COMMENT.search((card.source + card.url).lower()))


@remembered
def headlines(cards: Sequence[Card]) -> Headlines:
    """By language, the first card's first. Another language has one only if it is the same news."""
    if len(cards) == 1:
        return {cards[0].language: cards[0]}
    weights = term_weights(cards)
    titles = Counter([term for card in cards for term in card.title_ids])
    first, *others = (
        _ranked([card for card in cards if card.language == language], weights, titles)
        for language in dict.fromkeys(card.language for card in cards)
    )
    told = {first[0].language: first[0]}
    for side in others:
        for card in side:
            if _is_same_news(first[0], card):
                told[card.language] = card
                break
    return told


def _ranked(cards: Sequence[Card], weights: TermWeights, titles: Counter[int]) -> list[Card]:
    """Of stories in one language and in order of time, first one whose title says what most say."""
    if len(cards) == 1:
        return list(cards)
    labels: dict[int, str] = {}
    for card in cards:
        labels.update(zip(card.term_ids, card.terms, strict=True))
    best = sorted(labels, key=weights.__getitem__, reverse=True)[:_TERMS]
    total = sum(map(weights.__getitem__, best)) or 1
    shares = [(labels[term].lower(), weights[term] / total) for term in best]

    def fitness(place: int) -> float:
        card = cards[place]
        title = card.headline.lower()
        held = sum([share for label, share in shares if label in title])
        telling = _BARE_TITLE + min(held, _ENOUGH_TERMS)
        # Words that other titles have too count for it, and those of its own against it.
        others = [titles[term] - 1 for term in card.title_ids]
        echo = (2 + sum(others)) / (3 + others.count(0))
        length = len(title.encode()) or 1
        form = min(1, _LONG / length, length / _SHORT)
        if card.lead or card.routine or not is_report(card):
            form /= 3
        elif _VERDICT.search(title):
            form /= 1.5
        earliness = 1 - _LATE * place / len(cards)
        return sqrt(typicality(card, weights) * echo) * telling * form * earliness

    return [cards[place] for place in sorted(range(len(cards)), key=fitness, reverse=True)]


def _is_same_news(a: Card, b: Card) -> bool:
    """The titles share two words, or a word while the stories share a name."""
    words = len(set(a.title_ids).intersection(b.title_ids))
    # A card of format 1 does not have its title's words.
    return words + any(name in b.names for name in a.names) > 1 or not a.title_ids + b.title_ids
