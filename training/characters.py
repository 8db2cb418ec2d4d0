"""Build the table of characters from Unicode's database and OpenCC."""

import sys
import unicodedata
from pathlib import Path

import numpy as np
from opencc import OpenCC

from newsloom.arrays.tables import save_table
from newsloom.text.character_table import CHARACTERS_FILE, CODE_POINTS
from newsloom.text.characters import Char

_SEPARATORS = {
    Char.NONE: "\u00ad\u200c\u200d\u2060\ufeff",
    Char.HYPHEN: "-‐‑&",
    Char.INTERPUNCT: "·•‧・",
    Char.OPENING: "\"'“”「」『』《》:—–|([【",
    Char.PERIOD: ".",
    Char.STOP: "!?。…",
    Char.LINE: "\n\u2028\u2029",
}
# What normalisation does not do, or does and should not: a Chinese comma is no decimal mark.
_PLAIN = dict(zip("‘’ʼ，…øłđıß麽妳", "'''、…oldis么你", strict=True))


def main(corpora: Path) -> None:
    simplify, from_hong_kong = OpenCC("t2s").convert, OpenCC("hk2s").convert
    plain, classes = [], []
    for character in map(chr, range(CODE_POINTS)):
        form = _plain(character)
        if _is_han(form):
            form = (simplify if _is_in(form, "gb2312") else from_hong_kong)(form)
        plain.append(ord(form))
        classes.append(_class(character, form))
    changes = np.array(plain, np.uint32) ^ np.arange(CODE_POINTS, dtype=np.uint32)
    save_table(CHARACTERS_FILE, changes=changes, classes=np.array(classes, np.uint8))


def _plain(character: str) -> str:
    if character in _SEPARATORS[Char.LINE]:
        return "\n"
    if character == "〇":  # which jieba does not take for Chinese
        return "零"
    if unicodedata.category(character) in ("Cc", "Cs", "Zs"):
        return " "
    lower = unicodedata.normalize("NFKC", character).lower()
    bare = "".join(part for part in unicodedata.normalize("NFD", lower) if not _is_accent(part))
    form = next((form for form in (bare, lower) if len(form) == 1), character)
    return _PLAIN.get(character) or _PLAIN.get(form, form)


def _class(character: str, form: str) -> Char:
    for separator, members in _SEPARATORS.items():
        if form in members:
            return separator
    if form == " ":
        return Char.SPACE
    if _is_accent(form):
        return Char.NONE
    if _is_han(form):
        chinese = _is_in(form, "gb2312") or _is_in(form, "big5")
        return Char.JAPANESE if not chinese and _is_in(form, "shift_jis") else Char.HAN
    if form in "0123456789":
        return Char.DIGIT if character.isdecimal() else Char.COMMA
    if unicodedata.category(form)[0] not in "LM" or "\ufe00" <= form <= "\ufe0f":
        return Char.COMMA
    script = unicodedata.name(form, "")
    if script.startswith("LATIN"):
        return Char.UPPER if character.isupper() else Char.LOWER
    return Char.JAPANESE if script.startswith(("HIRAGANA", "KATAKANA")) else Char.LETTER


def _is_accent(character: str) -> bool:
    return "\u0300" <= character <= "\u036f"


def _is_han(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK UNIFIED")


def _is_in(character: str, encoding: str) -> bool:
    return bool(character.encode(encoding, "ignore"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
