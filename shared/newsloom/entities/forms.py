"""The ways of writing a name: one key for its spellings, and its shorter forms."""

import re
import unicodedata
from functools import lru_cache

from newsloom.analysed import Kind
from newsloom.text.character_table import plain_form

_IGNORED = ".'’·•‧・．"


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in _IGNORED or unicodedata.combining(character):
            plain = ""
        else:
            plain = plain_form(character) if character.isalnum() else " "
        self[code] = plain
        return plain


_PLAIN = _PlainCharacters()


def form_key(form: str) -> str:
    if form.startswith(("the ", "The ", "THE ")):
        form = form[4:]
    if form.endswith(("'s", "’s", "'S", "’S")):
        form = form[:-2]
    if form.startswith(("US ", "U.S. ")):
        form = "United States " + form.partition(" ")[2]
    key = " ".join(form.translate(_PLAIN).split())
    # Only case tells "US" and "WHO" from words.
    return key.upper() if len(key) <= 3 and form.isupper() and key.isascii() else key


_INTERPUNCT = re.compile("[·•‧・．]")
_GENERATION = re.compile(r",? (?:Jr|Sr|II|III)\.?$")
_LEGAL_FORMS = (
    *(" Inc", " Corp", " Corporation", " Co", " Ltd", " Limited", " LLC", " Plc", " PLC", " AG"),
    *(" SA", " NV", " Group", " Holdings", "股份有限公司", "有限公司", "公司", "集团", "集團"),
)


@lru_cache(maxsize=1 << 12)
def short_forms(name: str, kind: Kind) -> tuple[str, ...]:
    """A person's surname and given name, or an organisation's initials and its bare name."""
    if kind == Kind.PERSON:
        parts = _INTERPUNCT.sub(" ", _GENERATION.sub("", name)).split()
        if len(parts) > 1:
            return parts[-1], parts[0], *([" ".join(parts[-2:])] if len(parts) > 2 else [])
        # A Japanese surname, or a married woman's two: 安倍 for 安倍晋三.
        return (name[:2],) if len(name) == 4 and name > "\u3400" else ()
    if kind == Kind.ORGANISATION:
        initials = "".join(word[0] for word in name.split() if word[0].isupper())
        # Its place may be left out: Minnesota's BCA, the Cubs of Chicago.
        forms = [letters for letters in (initials, initials[1:]) if len(letters) > 2]
        forms += [_bare_name(name), name.rpartition(" ")[2] if name.endswith("s") else name]
        return tuple(form for form in forms if form != name)
    return ()


def plainer_form(name: str, kind: Kind | None) -> str:
    """What a knowledge base may list in place of "Acme Inc" or "Ann B. Cole"; else the name."""
    if kind == Kind.PERSON and len(parts := name.split()) == 3 and len(parts[1].rstrip(".")) == 1:
        return f"{parts[0]} {parts[2]}"
    return _bare_name(name) if kind != Kind.PERSON else name


def _bare_name(company: str) -> str:
    name = company.removesuffix(".")
    if not name.endswith(_LEGAL_FORMS):
        return company
    bare = name.removesuffix(next(filter(name.endswith, _LEGAL_FORMS))).removesuffix(",")
    return bare if len(bare) > 1 else company
