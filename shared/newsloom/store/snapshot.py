"""Snapshots of the stateful stages: a zip of plain arrays, nested by name, each with a checksum.

What is large is an iterator of arrays, so that neither saving nor loading needs a second copy.
"""

import zipfile
from collections import ChainMap
from collections.abc import Iterable, Iterator
from typing import IO, Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.errors import NewsloomError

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
    """Fields go by name, so that a field can be added: older rows leave it zero."""
    for rows in pieces:
        if rows.dtype == table.dtype:
            # As bytes: numpy would copy records a field at a time.
            table[: len(rows)].view(np.uint8)[...] = rows.view(np.uint8)
        elif rows.dtype.names and table.dtype.names:
            for field in rows.dtype.names:
                table[field][: len(rows)] = rows[field]
        else:
            raise ValueError("its rows have another type")
        table = table[len(rows) :]


FORMAT_VERSION = 2
# zipfile and numpy report damage through many unrelated exceptions.
_DAMAGE = (zipfile.BadZipFile, EOFError, LookupError, OSError, RuntimeError, ValueError)


class DamagedSnapshotError(NewsloomError):
    """A snapshot cannot be read, or is not of these stages."""


class NewerFormatError(NewsloomError):
    """Stored data was written by a later release."""


def save(file: IO[bytes], **parts: Stateful) -> None:
    state = {"version": FORMAT_VERSION} | {name: part.state() for name, part in parts.items()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, value in _flatten(state):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)


def load(file: IO[bytes], **parts: Stateful) -> None:
    """Fill newly made `parts`. After an error they must be thrown away."""
    try:
        with np.load(file, allow_pickle=False) as arrays:
            if (version := int(arrays["version"])) > FORMAT_VERSION:
                raise NewerFormatError(
                    f"the snapshot has format {version} and this release reads {FORMAT_VERSION}; "
                    "upgrade Newsloom"
                )
            current = ChainMap(_upgraded(arrays) if version < 2 else {}, arrays)
            for name, part in parts.items():
                part.restore(_Folder(current, "")[name])
    except NewsloomError:
        raise
    except _DAMAGE as error:
        raise DamagedSnapshotError(f"the snapshot is damaged: {error}") from error


def _upgraded(arrays: Any) -> State:
    # It makes the state of parts that import this module.
    from newsloom.store.migration import from_format_1

    return dict(_flatten(from_format_1(_Folder(arrays, ""))))


def _flatten(state: State, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in state.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}/")
        elif isinstance(value, Iterator):
            count = 0
            for count, piece in enumerate(value, 1):
                yield f"{prefix}{name}#{count}", piece
            yield f"{prefix}{name}#", count
        else:
            yield prefix + name, value


class _Folder(dict[str, Any]):
    """The arrays under a prefix. Each is read when it is asked for, so that few are in memory."""

    def __init__(self, arrays: Any, prefix: str) -> None:
        self._arrays, self._prefix = arrays, prefix

    def __missing__(self, name: str) -> Any:
        path = self._prefix + name
        if any(other.startswith(f"{path}/") for other in self._arrays):
            return _Folder(self._arrays, f"{path}/")
        if f"{path}#" in self._arrays:
            numbers = range(1, int(self._arrays[f"{path}#"]) + 1)
            return (self._arrays[f"{path}#{number}"] for number in numbers)
        return self._arrays[path]
