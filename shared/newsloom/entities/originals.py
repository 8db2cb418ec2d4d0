"""The original that a Chinese story gives after a name: 爱泼斯坦（Jeffrey Epstein）."""

import re

from newsloom.analysed import MAX_NAME, Kind, Name
from newsloom.gloss.readings import has_chinese

_LATIN = r"(?:al-|de |van )?[A-ZÀ-Þ][A-Za-zÀ-ž0-9 .&'’-]{1,80}"
# One kind of bracket, since a search for a single character is several times as quick.
_ORIGINAL = re.compile(rf"\(({_LATIN})[）)，,；;]")
# AAPL.US, Q3
_CODE = re.compile(r"[A-Z]+\.[A-Z]{1,2}|.*\d.*")


def gives_originals(text: str) -> bool:
    return has_chinese(text) and bool(_ORIGINAL.search(text.replace("（", "(")))


def find_originals(text: str, names: list[Name]) -> dict[str, str]:
    """By the text of each name that has one."""
    originals: dict[str, str] = {}
    for found in _ORIGINAL.finditer(text.replace("（", "(")):
        original = found[1].strip()
        lead = text[max(0, found.start() - MAX_NAME) : found.start()].rstrip(" 」”』》")
        before = [name for name in names if lead.endswith(name.text) and has_chinese(name.text)]
        if before and not _CODE.fullmatch(original):
            name = max(before, key=lambda name: len(name.text))
            # Capitals after a person or a place are a party, an agency or a code.
            if name.kind == Kind.ORGANISATION or not original.isupper():
                originals.setdefault(name.text, original)
    return originals
