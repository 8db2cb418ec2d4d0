"""The labels of the window's terms. They are large and only evidence reads them: so, on disk."""

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import numpy as np
from numpy.typing import NDArray

from newsloom.errors import TemporaryFileError
from newsloom.store.graph import GUESTS
from newsloom.store.snapshot import PIECE_BYTES, State

# A file stays in memory up to this size, and is not replaced before it.
_SMALL_BYTES = 1 << 20
# So that compacting a large window does not hold up calls.
_MOVED_AT_ONCE = 1000


class _File:
    """Holds the addresses from `base` on."""

    def __init__(self, base: int) -> None:
        self.base = self.end = base
        self.rows = 0
        self._file = tempfile.SpooledTemporaryFile(_SMALL_BYTES, buffering=1 << 15)  # noqa: SIM115
        self._position = base
        weakref.finalize(self, _discard, self._file)

    def write(self, address: int, content: bytes) -> None:
        try:
            self._move(address, len(content))
            self._file.write(content)
        except OSError as error:
            raise TemporaryFileError(tempfile.tempdir, error.strerror) from error
        self.end = max(self.end, self._position)

    def read(self, address: int, size: int) -> bytes:
        try:
            self._move(address, size)
            return self._file.read(size)
        except OSError as error:
            raise TemporaryFileError(tempfile.tempdir, error.strerror) from error

    def flush(self) -> None:
        try:
            self._file.flush()
        except OSError as error:
            raise TemporaryFileError(tempfile.tempdir, error.strerror) from error

    def _move(self, address: int, size: int) -> None:
        if address != self._position:
            self._file.seek(address - self.base)
        self._position = address + size


def _discard(file: IO[bytes]) -> None:
    # Closing writes the buffer out, which a full disk refuses and nobody will read.
    with suppress(OSError):
        file.close()


class Labels:
    """A text for each row, appended to the newer of two files.

    As the window goes round, the older file loses its last row and is dropped. If revisions
    or deletions leave more dead bytes than live ones first, its rows are moved to the newer.
    """

    def __init__(self, rows: int, *, kept: bool) -> None:
        self._kept = kept
        self._guests = [""] * GUESTS
        # Memory is claimed only as rows are written, and a view gives plain integers.
        self._sizes = np.zeros(rows, np.uint32).data
        self._addresses = np.zeros(rows, np.int64).data
        self._older, self._newer = _File(0), _File(0)
        self._live_bytes = 0

    def __getitem__(self, row: int) -> str:
        return self._guests[row] if row < GUESTS else self._read(row).decode()

    def __setitem__(self, row: int, labels: str) -> None:
        if row < GUESTS:
            self._guests[row] = labels
        elif self._kept:
            self._erase(row)
            self._append(row, labels.encode())
            if self._newer.end - self._older.base > 2 * self._live_bytes + _SMALL_BYTES:
                self._compact()

    def flush(self) -> None:
        """Until this, erased labels may still be on the disk."""
        self._older.flush()
        self._newer.flush()

    def version(self, row: int) -> tuple[int, int]:
        """It changes whenever a stored story's labels do, and when they are moved."""
        return self._addresses[row], self._sizes[row]

    def _file_of(self, row: int) -> _File:
        return self._newer if self._addresses[row] >= self._newer.base else self._older

    def _read(self, row: int) -> bytes:
        size = self._sizes[row]
        return self._file_of(row).read(self._addresses[row], size) if size else b""

    def _erase(self, row: int) -> None:
        if size := self._sizes[row]:
            file = self._file_of(row)
            file.write(self._addresses[row], bytes(size))
            file.rows -= 1
            self._live_bytes -= size
            self._sizes[row] = 0

    def _append(self, row: int, content: bytes) -> None:
        file = self._newer
        if not self._older.rows and file.end - file.base > _SMALL_BYTES:
            self._older, self._newer = file, (file := _File(file.end))
        if content:
            self._addresses[row], self._sizes[row] = file.end, len(content)
            file.write(file.end, content)
            file.rows += 1
            self._live_bytes += len(content)

    def _compact(self) -> None:
        if self._older.rows:
            older = np.less(self._addresses, self._newer.base) & np.greater(self._sizes, 0)
            for row in np.flatnonzero(older)[:_MOVED_AT_ONCE].tolist():
                content = self._read(row)
                self._erase(row)
                self._append(row, content)

    def state(self) -> State:
        return {"sizes": np.array(self._sizes), "texts": self._pieces()}

    def _pieces(self) -> Iterator[NDArray[np.uint8]]:
        piece = bytearray()
        for row in np.flatnonzero(self._sizes).tolist():
            piece += self._read(row)
            if len(piece) >= PIECE_BYTES:
                yield np.frombuffer(piece, np.uint8)
                piece = bytearray()
        yield np.frombuffer(piece, np.uint8)

    def restore(self, state: State) -> None:
        if self._kept:
            sizes, file = state["sizes"], self._newer
            self._sizes = sizes.data
            self._addresses = (sizes.cumsum(dtype=np.int64) - sizes).data
            file.rows = int(np.count_nonzero(sizes))
            for piece in state["texts"]:
                file.write(file.end, piece.tobytes())
            self._live_bytes = file.end
