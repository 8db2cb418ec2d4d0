"""The English phrase for a Chinese word that stands alone, as a key term. No compiled code.

`words` has the shorter English that suits a running headline.
"""

from bisect import bisect_left
from functools import cache
from pathlib import Path

from newsloom.arrays.tables import load_table
from newsloom.text.character_table import plain_form

PHRASES_FILE = Path(__file__).with_name("phrases.npz")


def english_phrase(word: str) -> str:
    """Empty if it is not known. A compound of two known words is glossed by those."""
    word = "".join(map(plain_form, word))
    if whole := _listed(word):
        return whole
    for cut in range(len(word) - 1, 1, -1):
        if (head := _listed(word[:cut])) and (tail := _listed(word[cut:])):
            return f"{head} {tail}"
    return ""


def _listed(word: str) -> str:
    lines = _lines()
    found, _, phrase = lines[bisect_left(lines, word, hi=len(lines) - 1)].partition("\t")
    return phrase if found == word else ""


@cache
def _lines() -> list[str]:
    """Each is a word in plain form, a tab and its phrase, in ascending order."""
    return str(load_table(PHRASES_FILE)["lines"]).splitlines()
