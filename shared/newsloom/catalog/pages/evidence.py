"""The evidence for a link, ready to show."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from newsloom.analysed import Kind
from newsloom.link import Link

_NAMES = (Kind.PERSON, Kind.PLACE, Kind.ORGANISATION, Kind.NATIVE_NAME)
_LEAST_SHARE = 0.01


class SharedWord(NamedTuple):
    # As each story writes it.
    a: str
    b: str
    is_name: bool
    share: float

    @property
    def label(self) -> str:
        return self.a if self.a.casefold() == self.b.casefold() else f"{self.a} = {self.b}"


def shared_words(link: Link) -> list[SharedWord]:
    """The names and terms that count for something, the weightiest first."""
    terms = link.evidence.terms if link.evidence else ()
    return [
        SharedWord(term.a, term.b, term.kind in _NAMES, term.share)
        for term in terms
        if term.a and term.b and term.share >= _LEAST_SHARE
    ]


def differences(link: Link) -> list[str]:
    """What speaks against a link, such as "Japan against Chile"."""
    found = link.evidence.differences if link.evidence else ()
    return [f"{', '.join(one.a)} against {', '.join(one.b)}" for one in found]


def evidence_record(link: Link) -> dict[str, Any]:
    """A link as JSON."""
    evidence = link.evidence and {
        "terms": [
            {"a": term.a, "b": term.b, "kind": term.kind.name.lower(), "share": term.share}
            for term in link.evidence.terms
        ],
        "components": link.evidence.components,
        "similarity": link.evidence.similarity,
        "differences": [
            {"kind": one.kind.name.lower(), "a": one.a, "b": one.b}
            for one in link.evidence.differences
        ],
    }
    return {
        "linked": link.linked,
        "score": link.score,
        "corrected": link.corrected,
        "evidence": evidence,
    }


def marked(text: str, labels: Mapping[str, int]) -> Iterator[tuple[str, int | None]]:
    """The text in pieces, each with the number of the label that it spells, if any."""
    ordered = sorted(labels, key=len, reverse=True)
    pattern = "|".join(f"({_pattern(label)})" for label in ordered)
    end = 0
    for match in re.finditer(pattern, text, re.IGNORECASE) if labels else ():
        yield text[end : match.start()], None
        yield match[0], labels[ordered[(match.lastindex or 1) - 1]]
        end = match.end()
    yield text[end:], None


def _pattern(label: str) -> str:
    if not label.isascii():
        return re.escape(label)
    # "US" is not "us", while "Flood" is also "floods" and "flooded".
    word = f"(?-i:{re.escape(label)})" if label.isupper() else re.escape(label)
    if label.isalpha() and len(label) > 3 and not label.isupper():
        stem = re.sub(r"(?<=\w{4})(?:ing|e[sd]?|s)$", "", label)
        word = f"{stem}(?:ing|e[sd]?|s)?"
    return f"(?<![A-Za-z0-9]){word}(?![A-Za-z0-9])"
