"""The original that a Chinese story gives after a name: 爱泼斯坦（Jeffrey Epstein）."""

import re

from newsloom.analysed import Kind, Name

_LATIN = r"(?:al-|de |van )?[A-ZÀ-Þ][A-Za-zÀ-ž0-9 .&'’-]{1,80}"
_ORIGINAL = re.compile(rf"(?<=[\u3400-\u9fff])[」”』》]? ?[（(]({_LATIN})[）)，,；;]")
# AAPL.US, Q3
_CODE = re.compile(r"[A-Z]+\.[A-Z]{1,2}|.*\d.*")


def gives_originals(text: str) -> bool:
    return not text.isascii() and bool(_ORIGINAL.search(text))


def find_originals(text: str, names: list[Name]) -> dict[str, str]:
    """By the text of each name that has one."""
    originals: dict[str, str] = {}
    for found in _ORIGINAL.finditer(text):
        original = found[1].strip()
        before = [name for name in names if text.endswith(name.text, 0, found.start())]
        if before and not _CODE.fullmatch(original):
            name = max(before, key=lambda name: len(name.text))
            # Capitals after a person or a place are a party, an agency or a code.
            if name.kind == Kind.ORGANISATION or not original.isupper():
                originals.setdefault(name.text, original)
    return originals
