"""Find the user's own names in a story, however the segmenter would have cut or classed them."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from newsloom.arrays.compiled import compiled
from newsloom.arrays.keys import EMPTY, Keys, Slots, extend, find, index, keys_of
from newsloom.arrays.lines import Codes, Indices, encode, join_lines
from newsloom.entities.forms import form_key
from newsloom.text.characters import Char, Classes, read_characters, spelling

# Ends the start of a name that has a stop of its own there, as "Warner Bros. Discovery" has.
_OWN_STOP = ord(".")


class Spotter:
    def __init__(self, forms: Iterable[str]) -> None:
        forms = sorted(set(forms))
        self._keys = set(map(form_key, forms))
        self._lower_case = {form_key(form) for form in forms if form.islower()}
        whole = [spelt for spelt in map(spelling, forms) if spelt]
        starts = sorted({spelt[:end] for spelt in whole for end in range(1, len(spelt))})
        starts += sorted({start for form in forms for start in _before_stops(form)})
        # Whole names come first, so a row tells a name from the mere start of one.
        spellings = keys_of(join_lines(whole + starts))
        self._table = index(spellings), spellings, len(whole)

    def __call__(self, text: str) -> Counter[str]:
        """The names as written, in order of appearance, and how often each occurs."""
        plain, classes = read_characters(encode(text))
        spans = _spans(plain, classes, *self._table)
        return Counter(filter(self._is_name, (text[start:end] for start, end in spans.tolist())))

    def _is_name(self, text: str) -> bool:
        # Spellings have no case, but "apple" is not "Apple".
        ordinary = text.isascii() and text.islower()
        return form_key(text) in (self._lower_case if ordinary else self._keys)


def _before_stops(form: str) -> Iterator[str]:
    classes = read_characters(encode(form))[1]
    for at in np.flatnonzero((classes == Char.PERIOD) | (classes == Char.STOP)):
        yield spelling(form[:at]) + chr(_OWN_STOP)


@compiled
def _spans(plain: Codes, classes: Classes, slots: Slots, keys: Keys, whole: int) -> Indices:
    """The longest name that starts at each word, without overlaps."""
    spans = np.empty((len(plain), 2), np.int64)
    count = start = 0
    while start < len(plain):
        end = start
        if classes[start] >= Char.HAN and not _inside_word(classes, start):
            key, gap = EMPTY, 0
            for at in range(start, len(plain)):
                gap = gap + 1 if classes[at] < Char.HAN else 0
                if gap > 3 or classes[at] == Char.LINE:
                    break
                if _ends_sentence(classes, at) and find(slots, keys, extend(key, _OWN_STOP)) < 0:
                    break
                if not gap:
                    key = extend(key, plain[at])
                    row = find(slots, keys, key)
                    if row < 0:
                        break
                    if row < whole and not _inside_word(classes, at + 1):
                        end = at + 1
        if end > start:
            spans[count, 0], spans[count, 1] = start, end
            count += 1
        start = max(end, start + 1)
    return spans[:count]


@compiled
def _inside_word(classes: Classes, at: int) -> bool:
    return bool(0 < at < len(classes) and min(classes[at - 1], classes[at]) > Char.HAN)


@compiled
def _ends_sentence(classes: Classes, at: int) -> bool:
    """A full stop does, but not after an initial or the like of "St", nor in "Amazon.com"."""
    if classes[at] != Char.PERIOD:
        return bool(classes[at] == Char.STOP)
    if at + 1 < len(classes) and classes[at + 1] == Char.LOWER:
        return False
    start = at - 2 if _inside_word(classes, at - 1) else at - 1
    return bool(classes[start] != Char.UPPER or _inside_word(classes, start))
