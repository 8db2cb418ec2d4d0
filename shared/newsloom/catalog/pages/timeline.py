"""Events with their stories in each language, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsloom.catalog.columns import LANGUAGES
from newsloom.catalog.reader import Reader
from newsloom.catalog.records import Event
from newsloom.decisions import Level


class Moment(NamedTuple):
    event: Event
    # Story numbers by language.
    stories: dict[str, list[int]]


def timeline(reader: Reader, events: Sequence[Event], depth: int) -> list[Moment]:
    """Up to `depth` of each event's stories in each language: the earliest, and reprints last."""
    columns = reader.columns
    members = columns.members(Level.EVENT, [event.id for event in events])
    members = members[np.lexsort((columns.time[members], columns.original[members] != members))]
    cells = columns.event[members] * len(LANGUAGES) + columns.language[members]
    return [
        Moment(
            event,
            {
                language: members[cells == cell][:depth].tolist()
                for cell, language in enumerate(LANGUAGES, event.id * len(LANGUAGES))
            },
        )
        for event in events
    ]


def numbers_of(moments: Sequence[Moment]) -> list[int]:
    return [number for moment in moments for side in moment.stories.values() for number in side]
