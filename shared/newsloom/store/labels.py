"""The labels of the window's terms. They are large and only evidence reads them: so, on disk."""

from collections.abc import Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysis, Name
from newsloom.store.graph import GUESTS
from newsloom.store.scratch import ScratchDatabase
from newsloom.store.snapshot import PIECE_BYTES, State

# A commit writes a temporary database to disk only if a quarter of its cache has changed.
_CACHE_PAGES = 4
# Erased records are dropped this often, and only this far behind the first live one.
_SWEEP = 512


_encode_names = msgspec.json.Encoder().encode
_decode_names = msgspec.json.Decoder(list[Name]).decode


def pack_labels(analysis: Analysis) -> str:
    """The terms' labels and, after a NUL, the whole names."""
    return f"{analysis.vector.labels}\0{_encode_names(analysis.names).decode()}"


def unpack_labels(packed: str) -> tuple[list[str], list[Name]]:
    labels, _, names = packed.partition("\0")
    return labels.split("\n") if labels else [], _decode_names(names or "[]")


class Labels(ScratchDatabase):
    """A text for each row of the window.

    SQLite leaves stray copies of a record that it moves between pages. So records are appended,
    and are erased by overwriting them at the same size.
    """

    def __init__(self, rows: int, *, kept: bool) -> None:
        super().__init__("CREATE TABLE labels (key INTEGER PRIMARY KEY, text BLOB)", _CACHE_PAGES)
        self.kept = kept
        self._guests = [""] * GUESTS
        # Each row's record, or 0. It changes whenever the row's text does.
        self.keys = np.zeros(rows, np.int64)
        self._last_key = 0
        # Rows that were read and had no text, as they came from a snapshot without labels.
        self.missed: set[int] = set()

    def __getitem__(self, row: int) -> str:
        if row < GUESTS:
            return self._guests[row]
        if not self.keys[row]:
            self.missed.add(row)
        return self._read(row).decode()

    def __setitem__(self, row: int, labels: str) -> None:
        """Until `commit`, the text before may still be on the disk."""
        if row < GUESTS:
            self._guests[row] = labels
        else:
            self._write(row, labels.encode())
            if labels and not self._last_key % _SWEEP:
                self._sweep()

    def _read(self, row: int) -> bytes:
        found = self._execute("SELECT text FROM labels WHERE key = ?", (self.keys.item(row),))
        return bytes(found[0][0]) if found else b""

    def _write(self, row: int, text: bytes) -> None:
        if key := self.keys.item(row):
            self._execute("UPDATE labels SET text = zeroblob(length(text)) WHERE key = ?", (key,))
            self.keys[row] = 0
        if text:
            self.keys[row] = self._last_key = self._last_key + 1
            self._execute("INSERT INTO labels VALUES (?, ?)", (self._last_key, text))

    def _sweep(self) -> None:
        rows = np.flatnonzero(self.keys)
        first = int(self.keys[rows].min())
        self._execute("DELETE FROM labels WHERE key < ?", (first - _SWEEP,))
        # After many revisions, a few old records would keep all the erased ones after them.
        if self._last_key - first > 2 * len(rows) + _SWEEP:
            for row in rows[self.keys[rows] < first + 2 * _SWEEP].tolist():
                self._write(row, self._read(row))

    def state(self) -> State:
        sizes = np.zeros(len(self.keys), np.uint32)
        # The sizes are saved after the texts, by when they are known.
        return {"texts": self._pieces(sizes), "sizes": sizes}

    def _pieces(self, sizes: NDArray[np.uint32]) -> Iterator[NDArray[np.uint8]]:
        piece = bytearray()
        for row in np.flatnonzero(self.keys).tolist():
            piece += (text := self._read(row))
            sizes[row] = len(text)
            if len(piece) >= PIECE_BYTES:
                yield np.frombuffer(piece, np.uint8)
                piece = bytearray()
        yield np.frombuffer(piece, np.uint8)

    def restore(self, state: State) -> None:
        sizes, pieces, piece = state["sizes"], state["texts"], b""
        for row in np.flatnonzero(sizes).tolist() if self.kept else ():
            piece = piece or next(pieces).data
            self._write(row, piece[: sizes[row]])
            piece = piece[sizes[row] :]
