"""Opening a user's file, and naming what is wrong with it."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from newsloom.errors import InvalidFileError
from newsloom.formats.options import ReadOptions
from newsloom.formats.records import NOT_TEXT
from newsloom.formats.source import Source

# With the usual buffer, each story would take a system call.
_BUFFER_BYTES = 1 << 17


@contextmanager
def open_path(path: Path, options: ReadOptions) -> Iterator[Source]:
    with (
        path.open("rb", _BUFFER_BYTES) as file,
        open_stream(str(path), file, options, path) as source,
    ):
        yield source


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
        is_gzip = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        if is_gzip:
            file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
        yield Source(name, file, options, path)


@contextmanager
def file_faults(name: str) -> Iterator[None]:
    """Turn any fault of a file as a whole into an `InvalidFileError` that names it."""
    try:
        yield
    except (_NamedFileError, BrokenPipeError):
        raise
    except UnicodeError as error:
        raise _NamedFileError(f"{name}: {NOT_TEXT}") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise _NamedFileError(f"{name}: damaged gzip, read no further: {error}") from error
    except (InvalidFileError, OSError) as error:
        raise _NamedFileError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


class _NamedFileError(InvalidFileError):
    """A fault whose message names its file already."""
