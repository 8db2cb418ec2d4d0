"""Signals: the numbers that the model decides by.

Each module here declares a group of signals and measures it. To add one, name it in the group's
`Signals`, set it in the function below, and retrain the combiners.
"""

from enum import IntEnum

import numpy as np

from newsloom.arrays.compiled import Record, compiled, record_type


class Direction(IntEnum):
    """What more of a signal can speak for. Training holds the trees to it."""

    AGAINST = -1
    EITHER = 0
    FOR = 1


AGAINST, EITHER, FOR = Direction


class Signals:
    """A group of signals, or of other groups. Compiled code fills a record of type `row`."""

    def __init__(self, **members: "Direction | Signals") -> None:
        self.row = record_type(
            [(name, getattr(member, "row", np.float32)) for name, member in members.items()]
        )
        # By full name, such as "overlap.title.cosine", in the order of a row's columns.
        self.directions: dict[str, Direction] = {}
        for name, member in members.items():
            if isinstance(member, Signals):
                self.directions |= {f"{name}.{own}": way for own, way in member.directions.items()}
            else:
                self.directions[name] = member
        self.names = tuple(self.directions)


def both_sides(direction: Direction) -> Signals:
    """A signal that each of two stories has. Their order must not matter, so the two are sorted."""
    return Signals(lesser=direction, greater=direction)


@compiled
def sort_sides(out: Record, a: float, b: float) -> None:
    out.lesser, out.greater = min(a, b), max(a, b)
