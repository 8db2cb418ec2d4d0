"""A search, parsed: words, quoted phrases, OR, NOT and brackets.

Any text is a search. An open quotation or bracket ends with the text, and an operator that has
nothing to work on is a word.
"""

import re
from dataclasses import dataclass

from newsloom.catalog.filters import InvalidQueryError

_DEEPEST = 16
_QUOTES = '"“”„＂「」『』'
_TOKEN = re.compile(
    rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|[()]"
    rf"|(?<![^\s(])(?P<minus>-)(?=[^\W\d_]|[({_QUOTES}])|[^\s(){_QUOTES}]+"
)
_BRACKETS = str.maketrans("（）", "()")


@dataclass(frozen=True, slots=True)
class Words:
    """Adjacent words, all of which must occur. Some of them together may be a name."""

    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str


@dataclass(frozen=True, slots=True)
class Not:
    part: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Expression", ...]


Expression = Words | Phrase | Not | And | Or


def parse(query: str) -> Expression:
    """NOT binds most tightly, and OR least."""
    # A stack, with the next token on top.
    found = _TOKEN.finditer(query.translate(_BRACKETS))
    tokens = ["NOT" if token["minus"] else token[0] for token in found][::-1]
    return _alternatives(tokens, 0)


def _alternatives(tokens: list[str], depth: int) -> Expression:
    alternatives: list[list[Expression]] = [[]]
    adjacent = False
    while tokens:
        parts = alternatives[-1]
        if tokens[-1] == ")":
            tokens.pop()
            if depth:
                break
        elif tokens[-1] in ("OR", "AND") and parts and _has_operand(tokens):
            alternatives += [[]] * (tokens.pop() == "OR")
            adjacent = False
        else:
            is_word, part = tokens[-1] != "(", _operand(tokens, depth)
            if adjacent and is_word and isinstance(part, Words) and isinstance(parts[-1], Words):
                parts[-1] = Words(parts[-1].words + part.words)
            else:
                parts.append(part)
            adjacent = is_word
    options = tuple(parts[0] if len(parts) == 1 else And(tuple(parts)) for parts in alternatives)
    return options[0] if len(options) == 1 else Or(options)


def _operand(tokens: list[str], depth: int) -> Expression:
    if depth > _DEEPEST:
        raise InvalidQueryError(f"a search nests at most {_DEEPEST} brackets or NOTs")
    negates = tokens[-1] == "NOT" and _has_operand(tokens)
    token = tokens.pop()
    if negates:
        return Not(_operand(tokens, depth + 1))
    if token == "(":
        return _alternatives(tokens, depth + 1)
    return Phrase(token.strip(_QUOTES)) if token[0] in _QUOTES else Words((token,))


def _has_operand(tokens: list[str]) -> bool:
    return len(tokens) > 1 and tokens[-2] != ")"
