"""Find names with a conditional random field. Its weights are integers, so replicas agree.

A unit is outside any name, which scores 0, or has a tag: a kind of name and a `Part` of it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.bundles import Bundle
from newsloom.arrays.compiled import Table, compiled, prefetch, record_type
from newsloom.arrays.keys import Keys, entry_of, expect, table_of
from newsloom.arrays.lines import Indices
from newsloom.arrays.tables import load_table
from newsloom.text.chinese_names import NameCharacters, name_characters
from newsloom.text.gazetteer import Gazetteer
from newsloom.text.lexicon import OWN_WORD
from newsloom.text.name_features import FEATURES, REACH, Part, Units, read_units, unit_features
from newsloom.text.sentences import Styles
from newsloom.text.tokens import Shape, Text, Tokens

TAGGER_FILE = Path(__file__).with_name("tagger.npz")
KINDS, PARTS = int(Kind.CONTENT), len(Part)
# A tag is `kind * PARTS + part`.
TAGS = KINDS * PARTS
# A feature's weights: one for each tag of each unit within its reach, which makes 60. They run on
# into the next unit's, since the processor adds 64 in one step, ten times as fast.
WIDTH = 64
# A lone word that could be of any kind scores too little as each, though it is likely a name.
_LONE_WORD = 20
_CERTAIN = 20_000
_AHEAD = 32
_IMPOSSIBLE = -(1 << 40)

Scores = NDArray[np.int16]
_FEATURE = record_type([("spelling", "u8"), ("row", "u4")], align=False)


class Tagger(Bundle):
    # Each feature's row of `weights`. An unknown one has the first, which is all zeros.
    features: Table
    weights: NDArray[np.int8]
    gazetteer: Gazetteer
    characters: NameCharacters


@cache
def load_tagger() -> Tagger:
    table = load_table(TAGGER_FILE)
    gazetteer = Gazetteer.of(table["spellings"], table["listings"], table["word_classes"])
    count = len(table["features"])
    features = np.empty(count, _FEATURE)
    features["spelling"], features["row"] = table["features"], np.arange(1, count + 1)
    # Aligned, so that a row is one line of the processor's cache.
    room = np.zeros((count + 2) * WIDTH, np.int8)
    weights = room[-room.ctypes.data % WIDTH :][: (count + 1) * WIDTH].reshape(-1, WIDTH)
    weights[1:] = table["weights"]
    return Tagger(
        features=table_of(features),
        weights=weights,
        gazetteer=gazetteer,
        characters=name_characters(),
    )


@compiled
def tag(tokens: Tokens, styles: Styles, text: Text, tagger: Tagger) -> Indices:
    """A row for each name, in reading order: its start and end in the text, and its kind."""
    units = read_units(tokens, text, tagger.gazetteer, tagger.characters)
    features = unit_features(units, tokens, styles, text.plain, tagger.characters)
    scores = _scores(_rows(features.ravel(), tagger), tagger.weights)
    _obey_own_words(scores, units, tokens)
    return _best_names(scores, units)


@compiled
def _rows(features: Keys, tagger: Tagger) -> NDArray[np.uint32]:
    rows = np.empty(len(features), np.uint32)
    for at, feature in enumerate(features):
        expect(tagger.features, features[min(at + _AHEAD, len(features) - 1)])
        rows[at] = entry_of(tagger.features, feature).row
        prefetch(tagger.weights, rows[at])
    return rows


@compiled
def _scores(rows: NDArray[np.uint32], weights: NDArray[np.int8]) -> Scores:
    """A row for each unit, and a column for each tag."""
    units = len(rows) // FEATURES
    scores = np.zeros((units + 2 * REACH + 1) * TAGS, np.int16)
    for at in range(units):
        # Three rows at a time, since each sum has to wait until the last is stored.
        for column in range(at * FEATURES, (at + 1) * FEATURES, 3):
            one, two, three = rows[column], rows[column + 1], rows[column + 2]
            for cell in range(weights.shape[1]):
                total = np.int16(weights[one, cell]) + weights[two, cell] + weights[three, cell]
                scores[np.uint64(at * TAGS + cell)] += total
    return scores.reshape((-1, TAGS))[REACH : REACH + units]


@compiled
def _obey_own_words(scores: Scores, units: Units, tokens: Tokens) -> None:
    for at, unit in enumerate(units):
        token = tokens[unit.token]
        if token.rarity == OWN_WORD and token.shape != Shape.LOWER:
            for other in range(TAGS):
                scores[at, other] = (
                    _CERTAIN if other == token.kind * PARTS + unit.part else -_CERTAIN
                )


@compiled
def _best_names(scores: Scores, units: Units) -> Indices:
    """Viterbi's algorithm. Between two units no name is open, or one of some kind is."""
    closed = 0
    opened, firsts = np.full(KINDS, _IMPOSSIBLE), np.zeros(KINDS, np.int64)
    # The first unit and the kind of the name that the best path ends at each unit; else -1.
    starts, kinds = np.full(len(units), -1), np.zeros(len(units), np.int64)
    for at, unit in enumerate(units):
        best, lone = closed, _LONE_WORD * (unit.end > unit.start + 1)
        for kind in range(KINDS):
            tags, so_far = kind * PARTS, _IMPOSSIBLE if unit.parted else opened[kind]
            first = closed + int(scores[at, tags + Part.FIRST.value])
            middle = so_far + int(scores[at, tags + Part.MIDDLE.value])
            last = so_far + int(scores[at, tags + Part.LAST.value])
            whole = closed + int(scores[at, tags + Part.WHOLE.value]) + lone
            if max(whole, last) > best:
                starts[at], kinds[at] = at if whole >= last else firsts[kind], kind
            best, opened[kind] = max(best, whole, last), max(first, middle)
            firsts[kind] = at if first > middle else firsts[kind]
        closed = best
    names, count, at = np.empty((len(units), 3), np.int64), len(units), len(units) - 1
    while at >= 0:
        if starts[at] >= 0:
            count -= 1
            names[count, 0], names[count, 1] = units[starts[at]].start, units[at].end
            names[count, 2], at = kinds[at], starts[at]
        at -= 1
    return names[count:]
