"""What the stateless stages make of a story. Arrays travel as packed bytes."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Analysis, Kind, Language, Name, Vector
from newsloom.gloss.translated import Translated
from newsloom.story import Excerpt, Story
from newsloom.text.segmented import Segmented
from newsloom.v1 import analysis_pb2

Element = TypeVar("Element", bound=np.generic)

# Protobuf keeps 0 for "unspecified".
_KINDS = {kind + 1: kind for kind in Kind}
_PACKED_KINDS = tuple(Kind)
_LANGUAGES = {language.value: language for language in Language}


def write_kind(kind: int) -> analysis_pb2.Kind.ValueType:
    return analysis_pb2.Kind.ValueType(kind + 1)


def read_kind(kind: int) -> Kind:
    return _KINDS[kind]


def write_segmented(segmented: Segmented, message: analysis_pb2.Segmentation) -> None:
    message.language = segmented.language
    message.words = segmented.words
    message.keys = segmented.keys.tobytes()
    message.native = segmented.native.tobytes()
    message.order = segmented.order.tobytes()
    message.sentences = segmented.sentences.tobytes()
    message.kinds = segmented.kinds.tobytes()
    message.capitals = segmented.capitals.tobytes()
    message.names = "".join([f"{name.text}\n" for name in segmented.names])
    message.name_kinds = bytes([name.kind for name in segmented.names])
    message.name_credits = bytes([name.credit for name in segmented.names])
    message.name_counts = segmented.name_counts.tobytes()


def read_segmented(excerpt: Excerpt, message: analysis_pb2.Segmentation) -> Segmented:
    names = zip(message.names.split("\n"), message.name_kinds, strict=False)
    credits = message.name_credits.ljust(len(message.name_kinds), b"\0")
    return Segmented(
        excerpt=excerpt,
        language=_LANGUAGES[message.language],
        words=message.words,
        keys=_array(message.keys, np.uint64),
        native=_array(message.native, np.bool_),
        order=_array(message.order, np.uint32),
        sentences=_array(message.sentences, np.uint16),
        kinds=_array(message.kinds, np.uint8),
        capitals=_array(message.capitals, np.bool_),
        names=tuple(
            Name(text, _PACKED_KINDS[kind], credit=bool(credit))
            for (text, kind), credit in zip(names, credits, strict=True)
        ),
        name_counts=_array(message.name_counts, np.uint16),
    )


def write_translated(translated: Translated, message: analysis_pb2.Translation) -> None:
    message.senses = translated.senses
    message.sources = translated.sources.tobytes()
    message.terms = translated.terms.tobytes()
    message.weights = translated.weights.tobytes()


def read_translated(segmented: Segmented, message: analysis_pb2.Translation) -> Translated:
    return Translated(
        segmented=segmented,
        senses=message.senses,
        sources=_array(message.sources, np.uint32),
        terms=_array(message.terms, np.uint32),
        weights=_array(message.weights, np.float32),
    )


def write_analysed(analysed: Analysis, message: analysis_pb2.Analysis) -> None:
    vector = analysed.vector
    message.language = analysed.language
    message.ids = vector.ids.tobytes()
    message.weights = vector.weights.tobytes()
    message.kinds = vector.kinds.tobytes()
    message.sentences = vector.sentences.tobytes()
    message.labels = vector.labels
    message.routine = analysed.routine
    message.gloss = analysed.gloss
    add = message.names.add
    for name in analysed.names:
        add(
            text=name.text,
            kind=write_kind(name.kind),
            entity=name.entity,
            label=name.label,
            within=name.within,
            credit=name.credit,
        )
    for topic_type, score in analysed.types:
        message.types.add(name=topic_type, score=score)


def read_analysed(story: Story, message: analysis_pb2.Analysis) -> Analysed:
    vector = Vector(
        ids=_array(message.ids, np.uint32),
        weights=_array(message.weights, np.float32),
        kinds=_array(message.kinds, np.uint8),
        sentences=_array(message.sentences, np.uint8),
        labels=message.labels,
    )
    names = tuple(map(_read_name, message.names[:]))
    types = tuple([(scored.name, scored.score) for scored in message.types[:]])
    return Analysed(
        _LANGUAGES[message.language],
        vector,
        names,
        types,
        message.routine,
        message.gloss,
        story=story,
    )


def _read_name(name: analysis_pb2.Name) -> Name:
    within = tuple(name.within[:])
    return Name(name.text, _KINDS[name.kind], name.entity, name.label, within, name.credit)


def _array(packed: bytes, element: type[Element]) -> NDArray[Element]:
    # A copy is writable: numba would compile each loop a second time for read-only arrays.
    return np.frombuffer(packed, element).copy()
