"""The folder in which `run --state` keeps what it has learned.

Each save writes new files and then replaces the manifest that names them, so a crash at any moment
leaves either the earlier state or the new one.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import filelock
import msgspec

from newsloom.catalog.catalog import Catalog
from newsloom.config import Config
from newsloom.errors import NewsloomError
from newsloom.pipeline import Pipeline

FORMAT = 1


class _Version(msgspec.Struct):
    format: int


class _Manifest(_Version):
    generation: int
    fingerprint: str
    checksums: list[str]


class SavedRun:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifest = folder / "state.json"
        self._generation = 0

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(folder / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise NewsloomError(f"another run is using the state in {folder}") from None
        with lock:
            yield cls(folder)

    def load(self, config: Config, *, reconfigure: bool) -> tuple[Pipeline, Catalog] | None:
        """What the last run saved; None if this is the first."""
        if not self._manifest.exists():
            return None
        manifest = self._read_manifest()
        if manifest.fingerprint != config.fingerprint() and not reconfigure:
            raise NewsloomError(
                f"the state in {self._folder} was saved with another configuration or model: "
                "give the same --preset and --config, or --reconfigure to go on with these"
            )
        self._generation = manifest.generation
        trackers, catalog = files = self._files(self._generation)
        if not all(map(Path.is_file, files)) or [*map(_checksum, files)] != manifest.checksums:
            raise self._damaged("its files are not as they were saved")
        return Pipeline.load(trackers, config, keep_text=False), Catalog.load(catalog)

    def save(self, pipeline: Pipeline, catalog: Catalog) -> None:
        old, new = self._files(self._generation), self._files(self._generation + 1)
        # A crash may have left either of these.
        for path in (*new, *self._files(self._generation - 1)):
            path.unlink(missing_ok=True)
        pipeline.save(new[0])
        catalog.save(new[1])
        fingerprint = pipeline.config.fingerprint()
        manifest = _Manifest(FORMAT, self._generation + 1, fingerprint, [*map(_checksum, new)])
        partial = self._manifest.with_suffix(".partial")
        partial.write_bytes(msgspec.json.encode(manifest))
        for path in (*new, partial):
            # Windows syncs only a file that is open for writing.
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        _sync_folder(self._folder)
        partial.replace(self._manifest)
        _sync_folder(self._folder)
        self._generation += 1
        for path in old:
            path.unlink(missing_ok=True)

    def _read_manifest(self) -> _Manifest:
        content = self._manifest.read_bytes()
        try:
            if (found := msgspec.json.decode(content, type=_Version).format) > FORMAT:
                raise NewsloomError(
                    f"the state in {self._folder} has the newer format {found}; upgrade Newsloom"
                )
            return msgspec.json.decode(content, type=_Manifest)
        except ValueError as error:
            raise self._damaged(error) from error

    def _files(self, generation: int) -> tuple[Path, Path]:
        folder = self._folder
        return folder / f"trackers-{generation}.npz", folder / f"catalog-{generation}.sqlite"

    def _damaged(self, cause: object) -> NewsloomError:
        return NewsloomError(
            f"the state in {self._folder} is damaged ({cause}): "
            "restore a copy, or run all stories again with an empty folder"
        )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sync_folder(folder: Path) -> None:
    # Windows cannot open a folder.
    if not hasattr(os, "O_DIRECTORY"):
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
