"""The form in which a stateful part hands itself to a snapshot: plain arrays, nested by name."""

from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

State = dict[str, Any]


class Stateful(Protocol):
    def state(self) -> State: ...

    def restore(self, state: State) -> None:
        """Take on `state`. The part must be newly made."""


def pack_values(values: object) -> NDArray[np.uint8]:
    """Numbers and strings, in any nesting of lists and dicts."""
    return np.frombuffer(msgspec.msgpack.encode(values), np.uint8)


def unpack_values(packed: NDArray[np.uint8]) -> Any:
    return msgspec.msgpack.decode(packed.data)


def pack_sparse(array: NDArray[Any]) -> State:
    positions = np.flatnonzero(array != 0).astype(np.uint32)
    return {"positions": positions, "values": array.ravel()[positions]}


def unpack_sparse(state: State, array: NDArray[Any]) -> None:
    array.ravel()[state["positions"]] = state["values"]


def unpack_rows(rows: NDArray[Any], table: NDArray[Any]) -> None:
    table[: len(rows)] = rows
