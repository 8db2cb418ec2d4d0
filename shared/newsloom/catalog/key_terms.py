"""The key terms of a group, from a sample of its cards: in each language, and always in English."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations, zip_longest

from newsloom.catalog.card import BY_RANK, Card, remembered
from newsloom.gloss.words import shipped_glosser

# By term id: what the term counts for in an average story of its language, and less if that
# language has few.
TermWeights = dict[int, float]

_TERMS = 8
_CANDIDATES = 14
_NAME_TERMS = 3
# A group is named for those that this share of its stories have in the title, or as a key term.
_USUAL = 0.25
# From this many stories up, a term must be in more than one.
_FEW = 4
# Of more stories than this, every other one tells as much.
_MANY = 32
# A term counts for this, and for the share of the titles that have it.
_UNTITLED = 0.15
# English stories speak for a group if they are this share of it.
_ENOUGH_ENGLISH = 0.2
# Words form a phrase if this many titles have it, and most that have the rarer word.
_PHRASE_TITLES, _PHRASE_WORDS = 2, 3
_STEM_LETTERS = 5
_WORD = re.compile(r"\w+|[^\w\s-]")
_HAN = re.compile("[\u3400-\u9fff]")
# Every outlet's way of dating, quoting and crediting.
_JUNK = frozenset(
    "monday tuesday wednesday thursday friday saturday sunday yesterday today year month week day"
    " january february april june july august september october november december"
    " said say says told according report reports photo photos image images getty caption"
    " continue reading read news live latest update updates watch video".split()
)


@remembered
def term_weights(cards: Sequence[Card]) -> TermWeights:
    languages = [card.language for card in cards]
    weights: TermWeights = {}
    for card in cards:
        share = 1 / (languages.count(card.language) + _FEW)
        for term, weight in zip(card.term_ids, BY_RANK, strict=False):
            weights[term] = weights.get(term, 0) + weight * share
    return weights


def key_terms(cards: Sequence[Card], languages: Mapping[str, int]) -> dict[str, list[str]]:
    """For a sample of a group that has so many stories in each language."""
    terms: dict[str, list[str]] = {}
    english, main = None, speaker(languages)
    for language in languages:
        side = [card for card in cards if card.language == language]
        speaks = language == main != "other"
        terms[language], in_english = map(list, _terms_of(side, speaks))
        english = in_english if speaks else english
    if english is not None:
        terms["en"] = english
    return terms


@remembered
def _terms_of(cards: Sequence[Card], in_english: bool) -> tuple[list[str], list[str]]:
    """Of stories in one language: in that language and, if it is wanted, in English."""
    cards = cards[::2] if len(cards) > _MANY else cards
    ranked = _ranked(cards)
    english = _distinct(_in_english(ranked, cards), _TERMS) if in_english else []
    return list(ranked)[:_TERMS], english


def speaker(languages: Mapping[str, int]) -> str:
    """The language whose stories give a group its English terms and its name."""
    english, chinese = languages.get("en", 0), languages.get("zh", 0)
    if not (english or chinese):
        return "other"
    return "en" if english >= _ENOUGH_ENGLISH * chinese else "zh"


def short_name(cards: Sequence[Card], terms: list[str]) -> str:
    """Who or where, from the names that many of the stories have, and then what."""
    labels: set[str] = set()
    telling: dict[str, int] = {}
    for card in cards:
        for text, (_, label) in zip_longest(card.written, card.names):
            labels.add(label)
            if text is not None and (label in terms or _words(text)[-1] in card.headline):
                telling[label] = telling.get(label, 0) + 1
    ranked = sorted(telling, key=telling.__getitem__, reverse=True)
    usual = [name for name in ranked if telling[name] >= _USUAL * len(cards)]
    # A name that is also a key term is more particular than one that is only frequent.
    names = [term for term in terms if term in usual]
    names += [one for one in usual if _readable(one, True)]
    names = _distinct(names, _NAME_TERMS - 1)
    words = [one for one in terms if one not in labels]
    name = ", ".join(_distinct([*names, *words, *terms], _NAME_TERMS))
    return name if names else name[:1].upper() + name[1:]


def _ranked(cards: Sequence[Card]) -> dict[str, int]:
    """The best terms of stories in one language, and how many of the stories have each."""
    if len(cards) == 1:
        return dict.fromkeys(cards[0].terms, 1)
    weights, labels = term_weights(cards), dict[int, list[str]]()
    for card in cards:
        for term, label in zip(card.term_ids, card.terms, strict=True):
            labels.setdefault(term, []).append(label)
    titles = [card.headline.lower() for card in cards]
    scored = []
    for term in sorted(labels, key=weights.__getitem__, reverse=True)[: _CANDIDATES * 3 // 2]:
        if len(labels[term]) == 1 and len(cards) >= _FEW:
            continue
        # Some titles give every word a capital.
        label = next(filter(str.islower, labels[term]), labels[term][0])
        plain = label.lower()
        titled = sum([plain in title for title in titles]) / len(cards)
        scored.append((weights[term] * (_UNTITLED + titled), label, len(labels[term])))
    scored.sort(key=lambda one: -one[0])
    return {label: count for _, label, count in scored[:_CANDIDATES]} or _ranked(cards[:1])


def _in_english(terms: Mapping[str, int], cards: Sequence[Card]) -> Iterator[str]:
    """A word of a name gives the whole name, and any other word the phrase that it is part of."""
    wholes = _whole_names(terms, cards)
    if len(cards) >= _PHRASE_TITLES and cards[0].language == "en":
        wholes |= _phrases([term for term in terms if term not in wholes], cards)
    for term in terms:
        if english := _readable(wholes.get(term, term), term in wholes):
            yield english


def _readable(term: str, is_whole: bool) -> str:
    """Empty for junk. The dictionary would make nonsense of a name that has no English."""
    if not term.isascii() and _HAN.search(term):
        term = "" if is_whole else _glossed(term)
    return "" if len(term) < 2 or term.lower() in _JUNK else term


@lru_cache(1 << 14)
def _glossed(term: str) -> str:
    return shipped_glosser().term(term)


def _whole_names(terms: Mapping[str, int], cards: Sequence[Card]) -> dict[str, str]:
    """For each term that is mostly a word of one name, that name's label."""
    bearers: dict[str, list[str]] = {}
    for card in cards:
        for text, (_, label) in zip(card.written, card.names, strict=False):
            for word in _words(text):
                if word in terms:
                    bearers.setdefault(word, []).append(label)
    wholes = {}
    for word, labels in bearers.items():
        usual = max(labels, key=labels.count) if len(labels) > 2 else labels[0]
        if 2 * labels.count(usual) >= terms[word]:
            wholes[word] = usual
    return wholes


def _words(name: str) -> list[str]:
    return name.replace("·", " ").replace("-", " ").split(" ")


def _phrases(words: Sequence[str], cards: Sequence[Card]) -> dict[str, str]:
    """For some of the words, the run of them that titles usually have it in."""
    titles = " | ".join({card.title.lower() for card in cards})
    words = [word for word in words if titles.count(word.lower()) >= _PHRASE_TITLES]
    if len(words) < 2:
        return {}
    titles = f" {' '.join(_WORD.findall(titles))} "

    def count(*run: str) -> int:
        return titles.count(f" {' '.join(run).lower()} ")

    counts = {word: count(word) for word in words}
    frequent = [word for word in words if counts[word] >= _PHRASE_TITLES]
    phrases: dict[str, list[str]] = {}
    for a, b in permutations(frequent, 2):
        if f"{a} {b}".lower() not in titles:
            continue
        left, right = phrases.get(a, [a]), phrases.get(b, [b])
        run = left + right
        fits = left[-1] == a and right[0] == b and left != right and len(run) <= _PHRASE_WORDS
        if fits and count(*run) >= max(_PHRASE_TITLES, min(counts[a], counts[b]) // 2 + 1):
            phrases |= dict.fromkeys(run, run)
    return {word: " ".join(run) for word, run in phrases.items()}


def _distinct(phrases: Iterable[str], count: int) -> list[str]:
    """A phrase that holds an earlier one takes its place, and one that adds nothing is left out."""
    kept: dict[frozenset[str], str] = {}
    seen: set[str] = set()
    for phrase in phrases:
        if seen.isdisjoint(stems := _stems(phrase)):
            kept[stems] = phrase
        elif any(map(stems.issubset, kept)):
            continue
        else:
            kept = {stems if one < stems else one: kept[one] for one in kept} | {stems: phrase}
        if len(kept) == count:
            break
        seen |= stems
    return list(kept.values())


def _stems(text: str) -> frozenset[str]:
    if text.isalpha():
        return frozenset([text.lower().removesuffix("s")[:_STEM_LETTERS]])
    return frozenset([word.removesuffix("s")[:_STEM_LETTERS] for word in text.lower().split()])
