"""Whether a story is in English, Chinese or neither."""

import re
from functools import lru_cache

import numpy as np

from newsloom.analysed import Language
from newsloom.arrays.compiled import compiled
from newsloom.arrays.lines import Codes
from newsloom.text.characters import Char, Classes
from newsloom.text.lexicon import Role
from newsloom.text.tokens import Shape, Tokens

# Compiled code knows a language by its place here.
LANGUAGES = (Language.ENGLISH, Language.CHINESE, Language.OTHER)
ENGLISH, CHINESE, OTHER = range(3)
UNDECLARED = -1

_TAGS = {
    **dict.fromkeys(("en", "eng", "english", "英文", "英语", "英語"), Language.ENGLISH),
    **dict.fromkeys(("zh", "zho", "chi", "cmn", "yue", "cn", "chs", "cht"), Language.CHINESE),
    **dict.fromkeys(("chinese", "mandarin", "中文", "汉语", "漢語"), Language.CHINESE),
    **dict.fromkeys(("简体中文", "繁體中文", "繁体中文"), Language.CHINESE),
}
_UNDETERMINED = {"", "und", "mul", "auto", "unknown", "none", "null", "nan"}
# An English word rarer than this is as likely to be a loan.
_COMMON = 140


@lru_cache(maxsize=256)
def declared_language(tag: str) -> Language | None:
    """The language of a tag such as en-US, zh_TW or "Chinese"; None if it names none."""
    primary = re.split(r"[\W_]", tag.strip().lower())[0]
    return None if primary in _UNDETERMINED else _TAGS.get(primary, Language.OTHER)


@compiled
def detect_language(classes: Classes, tokens: Tokens) -> int:
    counts = np.zeros(Char.LETTER + 1, np.int64)
    for character in classes:
        counts[character] += 1
    han, japanese = counts[Char.HAN.value], counts[Char.JAPANESE.value]
    # The other scripts' shares, roughly in words.
    latin = (counts[Char.LOWER.value] + counts[Char.UPPER.value]) / 5
    other = (counts[Char.LETTER.value] + japanese) / 3
    # Chinese headlines borrow Latin names freely; English ones borrow no characters.
    if other > max(han, latin) or (2 * han >= latin and japanese > 1 + han / 12):
        return OTHER
    if han and 2 * han >= latin:
        return CHINESE
    return ENGLISH if _reads_as_english(tokens) else OTHER


@compiled
def _reads_as_english(tokens: Tokens) -> bool:
    """Weigh common English words against strange ones. Names belong to no language."""
    english = foreign = 0.0
    for token in tokens:
        if token.shape < Shape.LOWER or token.end == token.start + 1:
            continue
        lower = token.shape == Shape.LOWER
        if token.role == Role.FOREIGN:
            foreign += 1.0 if lower else 0.4
        elif token.role == Role.UNKNOWN:
            foreign += 1.0 if lower else 0.3
        elif token.capitalised >= 90:
            foreign += 0.3 * lower
            english += 0.2 * (not lower)
        else:
            english += 1.0 if token.rarity < _COMMON else 0.3
    return foreign < 0.9 or foreign < 0.7 * english


# From Latin to Arabic, a word of two letters is nearly always grammar.
_LAST_ALPHABET = 0x6FF
_SHORT = 2
_HIRAGANA = (0x3041, 0x309F)


@compiled
def mark_function_words(tokens: Tokens, plain: Codes) -> None:
    """Make them stop words. Otherwise any two stories in the language would look alike."""
    low, high = _HIRAGANA
    for token in tokens:
        first, last = plain[token.start], plain[token.end - 1]
        short = token.end - token.start <= _SHORT and first <= _LAST_ALPHABET
        word = token.shape == Shape.LOWER or token.shape == Shape.CAPITALISED
        particle = low <= first <= high and low <= last <= high
        if (short and word) or particle or token.role == Role.FOREIGN:
            token.role = Role.STOP
