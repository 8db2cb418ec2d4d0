"""Learn how Chinese syllables are spelt in English names, and list the names to choose from."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from pypinyin import lazy_pinyin

from newsloom.arrays.lines import join_lines
from newsloom.arrays.tables import save_table
from newsloom.gloss.dictionary import cedict_entries, read_dictionary
from newsloom.gloss.romanisation import FIRST_CHARACTER, SOUNDS_FILE
from newsloom.text.character_table import plain_text
from newsloom.text.characters import spelling
from training.background import news, sentence_pairs
from training.lexicon_entry import rarity
from training.name_pairs import read_list

Example = tuple[list[str], str]
Model = dict[str, dict[str, float]]

_ROUNDS = 7
_LONGEST_SPELLING = 5
_MOST_SPELLINGS = 24
_USUAL = 0.02
# These may stand for no letter at all: 恩 only closes the syllable before it.
_SILENT = ("er", "en", "yi", "wu")
# How these are read in names, which is not their commonest reading.
_IN_NAMES = {
    "什": "shi",
    "勒": "le",
    "佛": "fo",
    "曾": "zeng",
    "单": "shan",
    "都": "du",
    "地": "di",
}


def main(corpora: Path) -> None:
    characters = map(chr, range(FIRST_CHARACTER, 0xA000))
    readings = [_syllable(character) for character in characters]
    syllables, numbers = np.unique(readings, return_inverse=True)
    model = learn_spellings([*_examples(corpora).values(), *_name_parts(corpora)])
    names = _english_names(corpora)
    save_table(
        SOUNDS_FILE,
        syllables=join_lines(syllables),
        readings=numbers.astype(np.uint16),
        spellings=join_lines(
            f"{syllable} {letters} {rarity(probability)}"
            for syllable in sorted(model)
            for letters, probability in Counter(model[syllable]).most_common(_MOST_SPELLINGS)
            if probability > 0.001
        ),
        names=join_lines(names),
        costs=np.array(list(names.values()), np.uint8),
    )


@cache
def _syllable(character: str) -> str:
    reading = _IN_NAMES.get(character) or lazy_pinyin(character)[0]
    return reading.replace("v", "u") if reading.isascii() else ""


def transliterations(corpora: Path) -> set[str]:
    """The Chinese words that sound like their English names: 伦敦, but not 周一."""
    examples = _examples(corpora)
    model = learn_spellings(list(examples.values()))
    return {
        chinese
        for (chinese, _), example in examples.items()
        # Any pair teaches the model its own spellings, but a true one has the usual spellings.
        if sum(
            share * (model[syllable].get(letters, 0) > _USUAL)
            for syllable, letters, share in _expected_pieces(*example, model)
        )
        > 0.6 * len(chinese)
    }


def _examples(corpora: Path) -> dict[tuple[str, str], Example]:
    """Capitalised words in Chinese and in English. Some are translations, not sounds."""
    pairs = set()
    for chinese, english in _full_names(corpora):
        parts, words = re.split("[·・‧-]", chinese), re.split("[ -]", english)
        if len(parts) == 1:
            words = words[-1:]
        for part, word in zip(parts, map(spelling, words), strict=False):
            foreign = re.fullmatch("[\u4e00-\u9fff]{2,7}", part) and re.fullmatch("[a-z]+", word)
            if len(parts) == len(words) and foreign and word not in "".join(lazy_pinyin(part)):
                pairs.add((part, word))
    return {
        (chinese, name): ([*map(_syllable, chinese)], name)
        for chinese, name in sorted(pairs)
        if len(chinese) <= len(name) <= 4 * len(chinese)
    }


def _name_parts(corpora: Path) -> list[Example]:
    """An even sample of the parts of people's names in Wikidata."""
    pairs = (
        (plain_text(row["zh"]), spelling(row["en"])) for row in read_list(corpora, "name-tokens")
    )
    return [
        ([*map(_syllable, chinese)], name)
        for chinese, name in pairs
        if re.fullmatch("[\u4e00-\u9fff]{2,7} [a-z]+", f"{chinese} {name}")
        and len(chinese) <= len(name) <= 4 * len(chinese)
        and name not in "".join(map(_syllable, chinese))
    ][::4]


def _full_names(corpora: Path) -> Iterator[tuple[str, str]]:
    proper = (entry for entry in cedict_entries() if entry.pinyin[0].isupper())
    for chinese, translations in read_dictionary(
        e for e in proper if e.pinyin[1:].islower()
    ).items():
        yield from (
            (chinese, name) for name in translations if name.istitle() and name.count(" ") < 2
        )
    for record in read_list(corpora, "knowledge-base"):
        if record["label_zh"] and "·" in record["label_zh"]:
            yield plain_text(record["label_zh"]), record["label"]


def learn_spellings(examples: list[Example]) -> Model:
    """Expectation maximisation over the ways of cutting each name into a piece a syllable."""
    model: Model = {}
    for _ in range(_ROUNDS):
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for syllables, name in examples:
            for syllable, letters, share in _expected_pieces(syllables, name, model):
                counts[syllable][letters] += share  # type: ignore[assignment]
        model = {
            syllable: {letters: count / total for letters, count in seen.items() if count > 1e-3}
            for syllable, seen in counts.items()
            if (total := seen.total())
        }
    return model


def _expected_pieces(
    syllables: list[str], name: str, model: Model
) -> Iterator[tuple[str, str, float]]:
    steps = [
        (at, start, end, probability)
        for at, syllable in enumerate(syllables)
        for start in range(len(name) + 1)
        for end in range(start, min(len(name), start + _LONGEST_SPELLING) + 1)
        if (probability := _probability(syllable, name[start:end], model))
    ]
    before: defaultdict[tuple[int, int], float] = defaultdict(float, {(0, 0): 1})
    after: defaultdict[tuple[int, int], float] = defaultdict(float)
    after[len(syllables), len(name)] = 1
    for at, start, end, probability in steps:
        before[at + 1, end] += before[at, start] * probability
    for at, start, end, probability in reversed(steps):
        after[at, start] += probability * after[at + 1, end]
    # A pair that reads no better than random letters is a translation, and counts for little.
    total = after[0, 0] + (0.1 ** len(name) if model else 0)
    for at, start, end, probability in steps:
        if share := before[at, start] * probability * after[at + 1, end]:
            yield syllables[at], name[start:end], share / total


def _probability(syllable: str, letters: str, model: Model) -> float:
    if model:
        return model.get(syllable, {}).get(letters, 0)
    # To begin with, a piece is short and starts as its pinyin does.
    return (0.3 * (syllable in _SILENT), 1, 1, 0.5, 0.1, 0.02)[len(letters)] * (
        4 if letters[:1] == syllable[:1] else 1
    )


def _english_names(corpora: Path) -> dict[str, int]:
    """Words that nearly always have a capital. The commoner ones cost less."""
    stories: Counter[str] = Counter()
    english = (sentence for _, sentence in sentence_pairs(corpora))
    for text in chain(english, (story.text for story in news(corpora, "en"))):
        stories.update(set(re.findall(r"[^\W\d_]{3,}", text)))
    names: Counter[str] = Counter()
    for word, count in stories.items():
        if word.istitle() and count > 2 * stories[word.lower()] and spelling(word).isascii():
            names[spelling(word)] += count
    return {
        name: rarity(min(1, count / 100) ** 0.5)
        for name, count in sorted(names.items())
        if count > 1
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))
