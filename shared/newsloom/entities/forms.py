"""One key for all the spellings of a name: "the U.S." and "US", 美國 and 美国."""

import re
import unicodedata

from newsloom.text.characters import fold

_IGNORED = re.compile(r"^[Tt]he |^THE |['’][Ss]$|[.'’·•‧・\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def form_key(form: str) -> str:
    if not form.isalnum() or not form.isascii():
        form = " ".join(_WORD.findall(_IGNORED.sub("", unicodedata.normalize("NFKD", form))))
    if not form.isascii():
        return fold(form)
    # Only case tells "US" and "WHO" from words.
    return form if len(form) <= 3 and form.isupper() else form.lower()
