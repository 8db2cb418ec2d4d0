"""What is known of each English and Chinese word, found by the key of its spelling."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from newsloom.analysed import Kind
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import Bits, expect, keys_of, prefix_filter, slot_for, table_for
from newsloom.arrays.lines import Indices, encode, join_lines
from newsloom.arrays.tables import load_table
from newsloom.text.characters import spelling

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
ENTRY = record_type([("spelling", "u8"), ("key", "u8"), ("value", "f8"), *TRAITS])
RAREST = 160
# The rarity of the user's own words, which no shipped word has.
OWN_WORD = 0
_FILTER_SIZE = 1 << 17


class Lexicon(Bundle):
    """`entry_of` finds a word among the `entries`, whose empty rows describe an unknown one."""

    entries: Table
    # The prefix filter of the compounds, which saves most attempts to find one.
    compounds: Bits


def load_lexicon(own_words: Mapping[str, str]) -> Lexicon:
    """The shipped lexicon, under the user's own words and their kinds."""
    if not own_words:
        return _shipped()
    own_words = dict(sorted(own_words.items()))
    lines = join_lines(map(spelling, own_words))
    own = np.zeros(len(own_words), ENTRY)
    own["spelling"] = own["key"] = keys_of(lines)
    own["role"], own["compound"], own["rarity"] = Role.WORD, True, OWN_WORD
    own["kind"] = [Kind[kind.upper()] for kind in own_words.values()]
    own["capitalised"] = np.where(own["kind"] == Kind.CONTENT, 0, 90)
    shipped, compounds = _shipped_entries()
    return _lexicon(
        np.concatenate([own, shipped], dtype=ENTRY),
        compounds | prefix_filter(encode(lines), own["compound"].copy(), _FILTER_SIZE),
    )


def unknown_words(words: Iterable[str]) -> list[str]:
    spelt = [word for word in map(spelling, words) if word]
    known = np.isin(keys_of(join_lines(spelt)), _shipped().entries["spelling"])
    return list(compress(spelt, ~known))


@cache
def _shipped() -> Lexicon:
    return _lexicon(*_shipped_entries())


def _shipped_entries() -> tuple[Table, Bits]:
    table = load_table(LEXICON_FILE)
    entries = np.zeros(len(table["role"]), ENTRY)
    entries["spelling"] = entries["key"] = keys_of(table["spellings"])
    entries["key"][table["changed"]] = keys_of(table["normal_forms"])
    entries["value"][table["valued"]] = table["values"]
    for trait, _ in TRAITS:
        entries[trait] = table[trait]
    return entries, prefix_filter(encode(table["spellings"]), table["compound"], _FILTER_SIZE)


def _lexicon(entries: Table, compounds: Bits) -> Lexicon:
    table = table_for(len(entries), ENTRY)
    table["kind"], table["rarity"] = Kind.CONTENT, RAREST
    # The commonest words go in first, and so are found at the first try.
    _put(table, entries, entries["rarity"].argsort(kind="stable"))
    return Lexicon(entries=table, compounds=compounds)


@compiled
def _put(table: Table, entries: Table, order: Indices) -> None:
    """Of two entries for a word the first counts, but it stays the term that glosses lead to."""
    for at, row in enumerate(order):
        expect(table, entries[order[min(at + 16, len(order) - 1)]].spelling)
        entry = entries[row]
        place = slot_for(table, entry.spelling)
        if table[place].spelling:
            table[place].key = entry.key
        else:
            table[place] = entry
