"""What is known of each English and Chinese word, found by the key of its spelling."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.text.characters import spelling
from newsloom.text.keys import Bits, Keys, Slots, find, index, keys_of, prefix_filter
from newsloom.text.lines import encode, join_lines
from newsloom.text.tables import load_table

LEXICON_FILE = Path(__file__).with_name("lexicon.npz")
# Ends the spelling of a word that means something else in capitals: "who^" is WHO.
ACRONYM = ord("^")


class Role(IntEnum):
    UNKNOWN = 0
    WORD = 1
    TITLE = 2  # President, Sheriff: comes before a person's name
    ORGANISATION_HEAD = 3  # Ministry, 公司
    PLACE_HEAD = 4  # County, River
    DEMONYM = 5  # Chinese: the same term as its country, but no mention of it
    FOREIGN = 6  # der, les: shows a third language, or joins the parts of a name
    NAMELESS = 7  # Monday, GDP: has capitals, but names nobody
    MONTH = 8
    NUMBER = 9
    SCALE = 10  # million, bn
    # The rest are stop words.
    STOP = 11
    HONORIFIC = 12  # Mr
    CONNECTOR = 13  # of, for: continues the name of an organisation
    LOCATIVE = 14  # in, near
    CONJUNCTION = 15


TRAITS = [
    ("role", "u1"),
    # What the word names, if it is a name. CONTENT means no opinion.
    ("kind", "u1"),
    # How often it has a capital inside a sentence, in hundredths.
    ("capitalised", "u1"),
    # Minus the logarithm of its frequency, in tenths.
    ("rarity", "u1"),
    # Whether a full stop after it leaves the sentence open.
    ("abbreviation", "?"),
    # Whether adjacent words that spell it are joined into it.
    ("compound", "?"),
    # Whether it is a Chinese word that a numeral is cut from: 人 in 三人.
    ("unit", "?"),
]
# `key` is that of the normal form; `value` belongs to numbers and months.
ENTRY = np.dtype([("key", "u8"), ("value", "f8"), *TRAITS], align=True)
RAREST = 160


class Lexicon(NamedTuple):
    """`entries` ends with one more row, for unknown words, which is where row -1 leads."""

    slots: Slots
    spellings: Keys
    entries: NDArray[Any]
    # The prefix filter of the compounds, which saves most attempts to find one.
    compounds: Bits


def load_lexicon(own_words: Mapping[str, str]) -> Lexicon:
    """The shipped lexicon, under the user's own words and their kinds."""
    shipped = _shipped()
    if not own_words:
        return shipped
    own_words = dict(sorted(own_words.items()))
    lines = join_lines(map(spelling, own_words))
    spellings = keys_of(lines)
    own = np.zeros(len(own_words), ENTRY)
    own["key"], own["role"], own["compound"] = spellings, Role.WORD, True
    own["kind"] = [Kind[kind.upper()] for kind in own_words.values()]
    own["capitalised"] = np.where(own["kind"] == Kind.CONTENT, 0, 90)
    # A word that was known already stays the term that glosses lead to.
    known = np.array([find(shipped.slots, shipped.spellings, key) for key in spellings])
    own["key"][known >= 0] = shipped.entries["key"][known[known >= 0]]
    spellings = np.concatenate([spellings, shipped.spellings])
    entries = np.concatenate([own, shipped.entries], dtype=ENTRY)
    compounds = shipped.compounds | prefix_filter(encode(lines), own["compound"].copy())
    return Lexicon(index(spellings), spellings, entries, compounds)


def unknown_words(words: Iterable[str]) -> list[str]:
    shipped, spelt = _shipped(), [word for word in map(spelling, words) if word]
    known = np.isin(keys_of(join_lines(spelt)), shipped.spellings)
    return list(compress(spelt, ~known))


@cache
def _shipped() -> Lexicon:
    table = load_table(LEXICON_FILE)
    spellings = keys_of(table["spellings"])
    entries = np.zeros(len(spellings) + 1, ENTRY)
    known = entries[:-1]
    known["key"] = spellings
    known["key"][table["changed"]] = keys_of(table["normal_forms"])
    known["value"][table["valued"]] = table["values"]
    for trait, _ in TRAITS:
        known[trait] = table[trait]
    entries[-1]["kind"], entries[-1]["rarity"] = Kind.CONTENT, RAREST
    compounds = prefix_filter(encode(table["spellings"]), table["compound"])
    return Lexicon(index(spellings), spellings, entries, compounds)
