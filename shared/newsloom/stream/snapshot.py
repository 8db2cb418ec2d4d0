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
                part.restore(_nest(arrays, f"{type(part).__name__}/"))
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


def _nest(arrays: Any, prefix: str) -> State:
    state: State = {}
    for path in arrays.files:
        if path.startswith(prefix):
            *folders, name = path.removeprefix(prefix).split("/")
            branch = state
            for folder in folders:
                branch = branch.setdefault(folder, {})
            branch[name] = arrays[path]
    return state
