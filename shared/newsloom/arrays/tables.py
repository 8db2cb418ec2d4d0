"""Shipped and user-trained tables: named arrays and texts in a compressed NumPy archive."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from newsloom.errors import InvalidConfigError

FORMAT = 1
_TEXT = ".txt"


def save_table(path: Path, **columns: Any) -> None:
    arrays: dict[str, Any] = {"format": FORMAT}
    for name, column in columns.items():
        if isinstance(column, str):
            arrays[name + _TEXT] = np.frombuffer(column.encode(), np.uint8)
        else:
            arrays[name] = column
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_table(path: Path) -> dict[str, Any]:
    try:
        with np.load(path) as archive:
            columns = {
                name.removesuffix(_TEXT): str(array, "utf-8") if name.endswith(_TEXT) else array
                for name, array in archive.items()
            }
        version = columns.pop("format")
    except OSError as error:
        raise InvalidConfigError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InvalidConfigError(f"{path}: not a table that Newsloom wrote") from error
    if version != FORMAT:
        raise InvalidConfigError(f"{path}: format {version}, but this version reads {FORMAT}")
    return columns
