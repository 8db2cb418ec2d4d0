"""Snapshots of the stateful stages: a zip of plain arrays, each with a checksum."""

import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from newsloom.errors import NewsloomError
from newsloom.stream.state import State, Stateful

FORMAT_VERSION = 1


class DamagedSnapshotError(NewsloomError):
    """A snapshot cannot be read, or is not of these stages."""


class NewerFormatError(NewsloomError):
    """Stored data was written by a later release."""


def save(file: IO[bytes], *parts: Stateful) -> None:
    state = {type(part).__name__: part.state() for part in parts}
    np.savez(file, allow_pickle=False, version=FORMAT_VERSION, **dict(_flatten(state)))


def load(file: IO[bytes], *parts: Stateful) -> None:
    """Fill newly made `parts`. After an error they must be thrown away."""
    try:
        with np.load(file, allow_pickle=False) as arrays:
            if (version := int(arrays["version"])) > FORMAT_VERSION:
                raise NewerFormatError(
                    f"the snapshot has format {version} and this release reads {FORMAT_VERSION}; "
                    "upgrade Newsloom"
                )
            for part in parts:
                part.restore(_Folder(arrays, "")[type(part).__name__])
    except NewsloomError:
        raise
    # zipfile and numpy report damage through many unrelated exceptions.
    except (zipfile.BadZipFile, EOFError, LookupError, OSError, RuntimeError, ValueError) as error:
        raise DamagedSnapshotError(f"the snapshot is damaged: {error}") from error


def _flatten(state: State, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in state.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}/")
        else:
            yield prefix + name, value


class _Folder(dict[str, Any]):
    """The arrays under a prefix. Each is read when it is asked for, so that few are in memory."""

    def __init__(self, arrays: Any, prefix: str) -> None:
        self._arrays, self._prefix = arrays, prefix

    def __missing__(self, name: str) -> Any:
        path = self._prefix + name
        if any(other.startswith(f"{path}/") for other in self._arrays.files):
            return _Folder(self._arrays, f"{path}/")
        return self._arrays[path]
