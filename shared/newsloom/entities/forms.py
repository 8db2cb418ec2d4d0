"""One key for all the spellings of a name: "the U.S." and "US", 美國 and 美国."""

import unicodedata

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
