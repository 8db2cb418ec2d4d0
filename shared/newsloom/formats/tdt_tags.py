"""The line-by-line SGML of LDC's corpora: a tag with attributes, then perhaps a word."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from newsloom.errors import InvalidFileError

_TAG = re.compile(r"<(\w+)([^<>]*+)>(?:</\w+>)?([^<]*)")
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


class Tag(NamedTuple):
    line: int
    # The name and the attributes' names are in lower case.
    name: str
    attributes: dict[str, str]
    text: str

    def required(self, attribute: str) -> str:
        if not self.attributes.get(attribute):
            raise InvalidFileError(f"line {self.line}: <{self.name.upper()}> has no {attribute}")
        return self.attributes[attribute]

    def number(self, attribute: str) -> float:
        return finite_number(self.required(attribute), f"line {self.line}: {attribute}")


def finite_number(text: str, what: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InvalidFileError(f"{what} must be a number, not {text[:40]!r}")


def read_tags(text: str) -> Iterator[Tag]:
    for number, line in enumerate(text.split("\n"), 1):
        for name, attributes, content in _TAG.findall(line):
            found = _ATTRIBUTE.findall(attributes.removesuffix("/"))
            values = {key.lower(): "".join(forms) for key, *forms in found}
            yield Tag(number, name.lower(), values, content.strip())
