"""Words as 64-bit hashes: finding them, numbering them, and the term ids that they give."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import TERM_IDS
from newsloom.arrays.compiled import Record, Table, compiled, inlined, prefetch
from newsloom.arrays.lines import NEWLINE, Codes, Indices, encode

Keys = NDArray[np.uint64]
Slots = NDArray[np.int32]
Bits = NDArray[np.uint8]

EMPTY = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(32)
_ONE, _THREE = np.uint64(1), np.uint64(3)


@compiled
def extend(key: np.uint64, code: Any) -> np.uint64:
    """The key of a text with one more character. Nothing is finalised, so phrases grow freely."""
    key = (key ^ np.uint64(code)) * _MULTIPLIER
    return key ^ (key >> _SHIFT)


@inlined
def extend_by_span(key: np.uint64, codes: Codes, start: int, end: int) -> np.uint64:
    for at in range(start, end):
        key = extend(key, codes[np.uint64(at)])
    return key


def keys_of(lines: str) -> Keys:
    return _line_keys(encode(lines), lines.count("\n"))


@compiled
def _line_keys(codes: Codes, count: int) -> Keys:
    keys = np.empty(count, np.uint64)
    line, key = 0, EMPTY
    for code in codes:
        if code == NEWLINE:
            keys[line] = key
            line, key = line + 1, EMPTY
        else:
            key = extend(key, code)
    return keys


@compiled
def prefix_filter(lines: Codes, chosen: NDArray[np.bool_], size: int) -> Bits:
    """A table of the chosen lines for `may_continue` and `may_be`. `size` is a power of two."""
    marks = np.zeros(size, np.uint8)
    line, key = 0, EMPTY
    for code in lines:
        if chosen[line]:
            marks[home(marks, key)] |= _mark(key, code == NEWLINE)
        line, key = (line + 1, EMPTY) if code == NEWLINE else (line, extend(key, code))
    return marks


@inlined
def may_continue(marks: Bits, key: np.uint64) -> bool:
    """False only if no longer line begins with the text that has this key."""
    return bool(marks[home(marks, key)] & _mark(key, False))


@inlined
def may_be(marks: Bits, key: np.uint64) -> bool:
    """False only if no line has this key."""
    return bool(marks[home(marks, key)] & _mark(key, True))


@compiled
def _mark(key: np.uint64, whole: bool) -> int:
    return (16 if whole else 1) << int(np.int64(key & _THREE))


@inlined
def home(table: Table, key: np.uint64) -> np.uint64:
    """The row of a table at which the search for a key starts."""
    return key >> _SHIFT & np.uint64(len(table) - 1)


def table_for(count: int, dtype: np.dtype[Any]) -> Table:
    """An empty table with room for so many rows, each at the `entry_of` its field `spelling`.

    A row is then one read from memory away, where `find` and a column take three.
    """
    return np.zeros(2 << count.bit_length(), dtype)


def table_of(entries: Table) -> Table:
    """A `table_for` these rows. Earlier ones are found sooner, and win over their equals."""
    table = table_for(len(entries), entries.dtype)
    _insert(table, entries)
    return table


@compiled
def _insert(table: Table, entries: Table) -> None:
    for row, entry in enumerate(entries):
        expect(table, entries[min(row + 16, len(entries) - 1)].spelling)
        slot = slot_for(table, entry.spelling)
        if not table[slot].spelling:
            table[slot] = entry


@inlined
def expect(table: Table, key: np.uint64) -> None:
    """Call this some time before `entry_of`, so that reads from memory overlap."""
    prefetch(table, home(table, key))


@inlined
def entry_of(table: Table, key: np.uint64) -> Record:
    """The row that has this spelling, or else the empty one where it would go."""
    return table[slot_for(table, key)]


@inlined
def slot_for(table: Table, key: np.uint64) -> np.uint64:
    slot = home(table, key)
    # One test for both ways of ending, since it is a toss-up which it will be.
    while min(table[slot].spelling ^ key, table[slot].spelling):
        slot = (slot + _ONE) & np.uint64(len(table) - 1)
    return slot


@inlined
def slot_of(slots: Slots, keys: Keys, key: np.uint64) -> int:
    """The slot of an open-addressed table that holds the key's row, or -1 where it would go."""
    mask = len(slots) - 1
    slot = int(np.int64(key >> _SHIFT)) & mask
    while len(keys) and (slots[slot] >= 0) & (keys[slots[slot]] != key):
        slot = (slot + 1) & mask
    return slot


@inlined
def find(slots: Slots, keys: Keys, key: np.uint64) -> int:
    """The row of a key in `keys`, or -1."""
    return int(slots[slot_of(slots, keys, key)])


@compiled
def index(keys: Keys) -> Slots:
    """The table through which `find` finds these keys. Of equal keys, the first is found."""
    slots = _empty_slots(len(keys))
    for row in range(len(keys)):
        slot = slot_of(slots, keys, keys[row])
        if slots[slot] < 0:
            slots[slot] = row
    return slots


@compiled
def number_distinct(keys: Keys) -> tuple[Indices, Indices]:
    """Each key's number among the distinct keys, and where each of those first occurs."""
    # Mostly empty, so that the first slot is nearly always the one.
    slots = _empty_slots(4 * len(keys))
    numbers, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    count = 0
    for row in range(len(keys)):
        slot = slot_of(slots, keys, keys[row])
        first = row if slots[slot] < 0 else slots[slot]
        slots[slot], numbers[row], firsts[count] = first, count, row
        numbers[row] = numbers[first]
        count += first == row
    return numbers, firsts[:count]


@compiled
def _empty_slots(count: int) -> Slots:
    size = 4
    while size < 2 * count:
        size *= 2
    return np.full(size, -1, np.int32)


def term_ids(keys: Keys) -> NDArray[np.uint32]:
    return keys.astype(np.uint32) & np.uint32(TERM_IDS - 1)


def term_id(text: str) -> int:
    """The id of a term in its normal form: "protest", "抗议" or "100000"."""
    return int(keys_of(text + "\n")[0]) % TERM_IDS
