"""Choose the English phrase that a reader is shown for each Chinese word.

The gloss table says how often each English word translates it in running text. Aligning the
model-translated headlines of `dense/train` corrects that for headlines, and adds their own
shorthand. The phrase is then the one whose words are likeliest to be in a translation.
"""

import json
import math
import re
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Stemmer import Stemmer

from newsloom.analysed import Name
from newsloom.analyser import Analyser
from newsloom.arrays.gloss_table import PARTS, GlossTable
from newsloom.arrays.lines import split_lines
from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.entities.store import known_names
from newsloom.gloss.dictionary import Dictionary, cedict_entries, read_dictionary
from newsloom.gloss.readings import has_chinese
from newsloom.gloss.translator import shipped_table
from newsloom.gloss.words import AFTER_NOUN, AFTER_NUMBER, OPENING, RAREST, WORDS_FILE, Glosser
from newsloom.text.character_table import plain_text
from training.chinese_words import jieba_dictionary
from training.corpora import Split

# For each Chinese word, English words with how often each translates it.
Senses = dict[str, dict[str, float]]

_LISTS = tomllib.loads((Path(__file__).parent / "word_lists/common-words.toml").read_text("utf-8"))
_PLAIN, _AMBIGUOUS, _SUFFIXES, _MEASURES = (
    dict(re.findall(r"(\S+)=(.*?),", _LISTS[name]))
    for name in ("plain", "ambiguous", "suffixes", "measures")
)
_COMMON = _PLAIN | _AMBIGUOUS

_ROUNDS = 5
# The gloss table counts as this many headlines.
_PRIOR_WEIGHT = 1.5
# Taken off the count of a sense that the table lacks: one meeting may be chance.
_DOUBT = 0.35
_UNALIGNED = 0.01
_FIRST_FLOOR = 0.02
# A word is worth a place in a phrase from this likelihood.
_WORTH_A_WORD = 0.3
_MOST_WORDS = 5
# What the gloss table lacks gets an entry if headlines have it this often.
_OFTEN = 3
# An occurrence in a headline counts as this many in jieba's dictionary.
_HEADLINE_WORTH = 200
# A lone character is the least sure of its English, so none counts as commoner than this.
_LONE_RARITY = 14
# Undoes the softening of the table's weights.
_SHARPEN = 4 / 3

# These would be aligned with anything, and a stray "not" would turn the news around.
_GRAMMAR = frozenset(
    {"a", "an", "the", "it", "its", "that", "is", "are", "be", "s", "and", "as", "not", "no"}
    | {"of", "to", "in", "on", "at", "for", "by", "with", "from", "after", "amid"}
)
_NEGATIONS = set("不无未非没")
# jieba's tags for verbs, prepositions, conjunctions, adverbs, pronouns, times and places.
_NON_NOUN_TAGS = {"v", "p", "c", "d", "ad", "r", "t", "ns"}

_stem = cache(Stemmer("english").stemWord)


class Headline(NamedTuple):
    title: str
    names: tuple[Name, ...]
    english: str


def translated_headlines(split: Split) -> Iterator[Headline]:
    stories, analyser = {story.id: story for story in split.stories}, Analyser(Config())
    for record in map(json.loads, (split.folder / "names.jsonl").read_bytes().splitlines()):
        if english := record.get("english_title"):
            story = stories[record["id"]]
            translated = analyser.translate(analyser.segment(story))
            yield Headline(story.title, analyser.vectorize.names_and_terms(translated)[0], english)


def english_words(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", re.sub(r"['’]s\b", "", text))


def stems(text: str, ignored: frozenset[str] = _GRAMMAR) -> set[str]:
    return {_stem(word) for word in english_words(text.lower()) if word not in ignored}


def table_senses() -> Senses:
    table = GlossTable.load(shipped_table("aligned"))
    english, weights = split_lines(table.english), (table.weights / PARTS).tolist()
    rows = iter(zip(table.senses.tolist(), weights, strict=True))
    return {
        word: {english[sense]: weight for sense, weight in islice(rows, count)}
        for word, count in zip(split_lines(table.chinese), table.counts.tolist(), strict=True)
    }


def aligned(pairs: list[tuple[list[str], list[str]]], prior: Senses) -> Senses:
    """IBM Model 1, for the words of these headlines. English words are stems."""
    seen = Counter(word for chinese, _ in pairs for word in chinese)
    counts: dict[str, Counter[str]] = defaultdict(Counter)

    def likelihood(word: str, stem: str) -> float:
        known, count = prior[word].get(stem, 0), counts[word][stem]
        evidence = count + _PRIOR_WEIGHT * known if known else max(count - _DOUBT, 0)
        return evidence / (seen[word] + _PRIOR_WEIGHT)

    for done in range(_ROUNDS):
        found: dict[str, Counter[str]] = defaultdict(Counter)
        # At first any sense is possible.
        floor = _FIRST_FLOOR / 4**done
        for chinese, english in pairs:
            for stem in english:
                shares = [likelihood(word, stem) + floor for word in chinese]
                total = sum(shares) + _UNALIGNED
                for word, share in zip(chinese, shares, strict=True):
                    found[word][stem] += share / total
        counts = found
    return {
        word: {stem: likelihood(word, stem) for stem in [*prior[word], *counts[word]]}
        for word in seen
    }


def best_phrase(candidates: Iterable[str], likelihoods: dict[str, float]) -> str:
    def worth(phrase: str) -> float:
        held = sum(likelihoods.get(stem, 0) for stem in sorted(stems(phrase)))
        # Of near equals, the one without "to" or "the".
        return held - _WORTH_A_WORD * max(len(stems(phrase)), 1) - 0.02 * phrase.count(" ")

    plain = (one.removeprefix("to ") for one in candidates if not has_chinese(one))
    short = (" ".join(one.split()) for one in plain if len(one.split()) <= _MOST_WORDS)
    return max(short, key=worth, default="")


def completed(phrase: str, translations: list[str], likelihoods: dict[str, float]) -> str:
    """The whole translation, where alignment found a piece of it: "vice" for 副主席."""
    if any(stems(one) <= stems(phrase) for one in translations):
        return phrase
    wholes = [one for one in translations if stems(phrase) < stems(one)]
    return best_phrase(wholes, likelihoods) or phrase


def from_parts(word: str, phrases: dict[str, str], senses: Senses) -> str:
    """The phrase of a compound that no dictionary has, of two words or a word and a suffix.

    Alignment gives 货币政策 "monetary" and "policy", and its parts put those in order.
    """

    def english(part: str) -> str:
        shared = [one for one in senses.get(word, ()) if one in senses.get(part, ())]
        phrase = phrases[part]
        is_kept = not shared or part in _COMMON or " " in phrase or stems(phrase) <= found
        return phrase if is_kept else max(shared, key=senses[word].__getitem__)

    found = stems(" ".join(senses.get(word, ())))
    for cut in range(2, len(word)):
        parts = word[:cut], word[cut:] if len(word) - cut > 1 else AFTER_NOUN + word[cut:]
        if all(map(phrases.get, parts)):
            joined = " ".join(map(english, parts))
            if len(stems(joined)) > len(stems(phrases[word])):
                return joined
    return phrases[word]


def rarities(words: Iterable[str], headlines: Iterable[str]) -> list[int]:
    """By jieba's counts or by those in headlines, whichever make a word commoner."""
    known = {word: count for word, (count, _) in jieba_dictionary().items()}
    met = Counter(
        title[start : start + length]
        for title in map(plain_text, headlines)
        for length in range(2, 5)
        for start in range(len(title) - length + 1)
    )
    total = sum(known.values())

    def rarity(word: str) -> int:
        count = max(known.get(word, 0), _HEADLINE_WORTH * met[word], 1)
        found = min(round(math.log2(total / count)), RAREST)
        return max(found, _LONE_RARITY) if len(word) == 1 else found

    return list(map(rarity, words))


def runs(english: str, common: set[str]) -> Iterator[str]:
    """Of one to three words, with no grammar at either end."""
    for clause in re.split(r"[,:;] ", english):
        words = english_words(clause)
        # A capital that opens a headline says nothing of the word.
        words[:1] = [word.lower() if word.lower() in common else word for word in words[:1]]
        for length in (1, 2, 3):
            for start in range(len(words) - length + 1):
                run = words[start : start + length]
                if not {run[0].lower(), run[-1].lower()} & _GRAMMAR:
                    yield " ".join(run)


def read_headlines(
    headlines: list[Headline], entries: list[str]
) -> Iterator[tuple[list[str], str]]:
    """The entries that a glosser would use for each, and the English of its names and figures."""
    glosser = Glosser({entry: entry for entry in entries})
    for title, names, _ in headlines:
        glosses = [gloss for _, gloss in glosser.pieces(title, names)]
        yield [one for one in glosses if has_chinese(one)], " ".join(glosses)


def coinages(headlines: list[Headline], words: list[str]) -> list[str]:
    """Pairs of lone characters that keep meeting, as in 详讯."""
    pairs = Counter(
        a + b
        for chinese, _ in read_headlines(headlines, words)
        for a, b in pairwise(chinese)
        if len(a + b) == 2 and not {a, b} & _COMMON.keys()
    )
    return [pair for pair, count in pairs.items() if count >= _OFTEN]


def choose_phrases(
    headlines: list[Headline], senses: Senses, dictionary: Dictionary, names: dict[str, str]
) -> dict[str, str]:
    """`names` has the English of known names."""
    words = list(senses | _COMMON)
    openers = [word for word in words if len(word) == 1 and word not in _PLAIN]
    entries = [*words, *coinages(headlines, words), *(OPENING + word for word in openers)]
    likelihoods: Senses = defaultdict(dict)
    for entry in entries:
        weights = senses.get(entry.removeprefix(OPENING), {})
        likelihoods[entry] = {_stem(one.lower()): weights[one] ** _SHARPEN for one in weights}

    common = {one for weights in senses.values() for one in weights if one.islower()}
    met: dict[str, Counter[str]] = defaultdict(Counter)
    pairs = []
    read = read_headlines(headlines, entries)
    for headline, (chinese, given) in zip(headlines, read, strict=True):
        pairs.append((chinese, sorted(stems(headline.english) - stems(given))))
        for entry in chinese:
            met[entry].update(dict.fromkeys(runs(headline.english, common), 1))
    likelihoods |= aligned(pairs, likelihoods)

    phrases, seen = {}, Counter(entry for chinese, _ in pairs for entry in chinese)
    for entry in entries:
        word = entry.removeprefix(OPENING)
        likely = {stem for stem, chance in likelihoods[entry].items() if chance >= _WORTH_A_WORD}
        in_headlines = [
            run
            for run, count in met[entry].most_common()
            if count >= _OFTEN and stems(run) <= likely
        ]
        # The table's names for a lone character are chance meetings with transliterations.
        written = [one for one in senses.get(word, ()) if len(word) > 1 or one.islower()]
        candidates = [*dictionary.get(word, []), *written, *in_headlines]
        if _NEGATIONS & set(word):
            # Alignment finds "border" for 无国界. Only the dictionary keeps the "without".
            candidates = dictionary.get(word, [])
        phrase = best_phrase(candidates, likelihoods[entry])
        if seen[entry] < _OFTEN and (len(word) > 2 or (len(word) == 2 and phrase.istitle())):
            whole = [names[word]] if word in names else []
            phrase = completed(phrase, dictionary.get(word, whole), likelihoods[entry])
        if phrase and (word == entry or seen[entry] >= _OFTEN):
            phrases[entry] = phrase
    phrases |= _COMMON | _SUFFIXES
    listed = dictionary.keys() | names.keys() | _COMMON.keys() | _SUFFIXES.keys()
    return phrases | {word: from_parts(word, phrases, senses) for word in phrases.keys() - listed}


def main(corpora: Path) -> None:
    headlines = list(translated_headlines(Split(corpora, "dense", "train")))
    names = {form: label for form, (_, label) in known_names().items()}
    phrases = choose_phrases(headlines, table_senses(), read_dictionary(cedict_entries()), names)
    phrases |= {AFTER_NUMBER + character: english for character, english in _MEASURES.items()}
    tags = {word: tag for word, (_, tag) in jieba_dictionary().items()}
    save_table(
        WORDS_FILE,
        chinese="\n".join(phrases),
        english="\n".join(phrases.values()),
        non_nouns="\n".join(word for word in phrases if tags.get(word) in _NON_NOUN_TAGS),
        rarities=np.array(rarities(phrases, (one.title for one in headlines)), np.uint8),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
