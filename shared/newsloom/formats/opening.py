"""Opening a user's file, and naming what is wrong with it."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from newsloom.errors import InvalidFileError
from newsloom.formats.options import ReadOptions
from newsloom.formats.records import NOT_TEXT
from newsloom.formats.source import MAX_RECORD_BYTES, Source

# This very object stands for it, since Windows has no /dev/stdin.
STANDARD_INPUT = Path("standard input")

# With the usual buffer, each story would take a system call.
_BUFFER_BYTES = 1 << 17
# News shrinks to a third, and the most repetitive tables to a fiftieth.
_MOST_GROWTH = 250
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}


@contextmanager
def open_path(path: Path, options: ReadOptions) -> Iterator[Source]:
    with (
        open_binary(path) as file,
        open_stream(str(path), file, options, path) as source,
    ):
        yield source


def open_binary(path: Path) -> IO[bytes]:
    if path is STANDARD_INPUT:
        # Not sys.stdin, whose lock a reading thread would hold while Python exits.
        return open(0, "rb", closefd=False)
    return path.open("rb", _BUFFER_BYTES)


@contextmanager
def open_stream(
    name: str, file: IO[bytes], options: ReadOptions, path: Path | None = None, head: bytes = b""
) -> Iterator[Source]:
    """A file as readers need it: seekable and decompressed. `head` was read from it already."""
    with ExitStack() as stack:
        # Standard input may be a file that the shell has read a part of.
        if not file.seekable() or file.tell():
            copy = stack.enter_context(tempfile.TemporaryFile())
            copy.write(head)
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            file = copy
        size = file.seek(0, os.SEEK_END)
        yield Source(name, _decompressed(file, size), options, path, size)


@contextmanager
def zip_members(
    archive: Source,
) -> Iterator[dict[str, Callable[[], AbstractContextManager[Source]]]]:
    """For each file in a zip, by name, a function that opens it."""

    @contextmanager
    def open_member(member: zipfile.ZipInfo) -> Iterator[Source]:
        if member.flag_bits & 1:
            raise InvalidFileError("it is locked with a password; unpack it first")
        name, size = f"{archive.name}/{member.filename}", member.compress_size
        with zipped.open(member) as file:
            unpacked = _decompressed(io.BufferedReader(file, _BUFFER_BYTES), size)  # type: ignore[type-var]
            yield Source(name, unpacked, archive.options, size=size)

    with zipfile.ZipFile(archive.file) as zipped:
        members = sorted(zipped.infolist(), key=lambda member: member.filename)
        check_growth(archive.size, sum(member.file_size for member in members))
        yield {one.filename: partial(open_member, one) for one in members if not one.is_dir()}


def check_growth(packed: int, unpacked: int, most: int = _MOST_GROWTH) -> None:
    if unpacked > max(MAX_RECORD_BYTES, most * packed):
        raise InvalidFileError(
            f"too large: it unpacks to over {most} times its size, as no file of news does"
        )


def _decompressed(file: IO[bytes], size: int) -> IO[bytes]:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(_Unpacking(file, decompress(file), size), _BUFFER_BYTES)
    return file


class _Unpacking(io.RawIOBase):
    """A decompressed file that is refused as soon as it outgrows what was read of the original."""

    def __init__(self, packed: IO[bytes], unpacked: io.BufferedIOBase, size: int) -> None:
        self._packed, self._unpacked, self._size = packed, unpacked, size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            while self.read(_BUFFER_BYTES):
                pass
        return self._unpacked.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto1(buffer)
        check_growth(min(self._size, self._packed.tell()), self._unpacked.tell())
        return count


@contextmanager
def file_faults(name: str) -> Iterator[None]:
    """Turn any fault of a file as a whole into an `InvalidFileError` that names it."""
    try:
        yield
    except (_NamedFileError, BrokenPipeError):
        raise
    except UnicodeError as error:
        raise _NamedFileError(f"{name}: {NOT_TEXT}") from error
    except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
        raise _NamedFileError(
            f"{name}: damaged gzip, bzip2 or xz, read no further: {error}"
        ) from error
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise _NamedFileError(f"{name}: not a readable zip: {error}") from error
    except (InvalidFileError, OSError) as error:
        raise _NamedFileError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


class _NamedFileError(InvalidFileError):
    """A fault whose message names its file already."""
