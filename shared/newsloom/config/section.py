"""What the sections of the configuration are made of."""

from hashlib import file_digest, sha256
from pathlib import Path
from typing import Annotated

import msgspec

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
Count = Annotated[int, msgspec.Meta(ge=1)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table of the TOML file.

    A setting of type `Path` names a file or folder. It must exist, is taken relative to the TOML
    file, and counts in the fingerprint by its content, so replicas may keep it where they like.
    """


def existing_path(folder: Path, value: object) -> Path:
    if not isinstance(value, str | Path) or not str(value):
        raise TypeError("Expected the path of a file")
    path = (folder / Path(value).expanduser()).absolute()
    if not path.exists():
        raise ValueError(f"No such file: {path}")
    return path


def content_digest(path: Path) -> str:
    if path.is_dir():
        return sha256("".join(map(content_digest, sorted(path.iterdir()))).encode()).hexdigest()
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
