"""The form in which a stateful part hands itself to a snapshot: plain arrays, nested by name.

What is large is an iterator of arrays, so that neither saving nor loading needs a second copy.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

State = dict[str, Any]

PIECE_BYTES = 4 << 20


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


def pack_rows(table: NDArray[Any]) -> Iterator[NDArray[Any]]:
    step = PIECE_BYTES // table.strides[0]
    return (table[start : start + step] for start in range(0, len(table), step))


def unpack_rows(pieces: Iterable[NDArray[Any]], table: NDArray[Any]) -> None:
    for rows in pieces:
        if (rows.dtype, rows.shape[1:]) != (table.dtype, table.shape[1:]):
            raise ValueError("its rows have another layout")
        # As bytes: numpy would copy records a field at a time.
        table[: len(rows)].view(np.uint8)[...] = rows.view(np.uint8)
        table = table[len(rows) :]
