"""Users' files of entities, streamed into a knowledge base."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NoReturn, cast

from newsloom.entities.facts import Fact
from newsloom.entities.records import record_facts
from newsloom.entities.triples import triple_facts
from newsloom.errors import InvalidFileError, NewsloomError
from newsloom.formats.json_files import read_json_lines
from newsloom.formats.opening import file_faults
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
_TRIPLES_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+[<_]")


def _stop(error: NewsloomError) -> NoReturn:
    raise error


def read_facts(
    paths: Iterable[Path], refuse: Callable[[NewsloomError], None] = _stop
) -> Iterator[Fact]:
    """The facts in JSON Lines and N-Triples files, for `store.write`.

    A faulty line goes to `refuse`, and if that returns, reading goes on. A faulty file raises.
    """
    for path in paths:
        with file_faults(str(path)), _decompressed(path) as file:
            triples = _TRIPLES_START.match(file.read(1 << 16))
            file.seek(0)
            rows = _lines(file) if triples else read_json_lines(Source(str(path), file))
            parse: Callable[[Any], Iterator[Fact]] = _line_facts if triples else record_facts
            for place, record in rows:
                try:
                    if isinstance(record, NewsloomError):
                        raise record
                    yield from parse(record)
                except ValueError as error:
                    refuse(NewsloomError(f"{path}, {place}: {error}"))


def _lines(file: IO[bytes]) -> Iterator[Row]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES), b""), 1):
        if len(line) == MAX_RECORD_BYTES:
            raise InvalidFileError(f"line {number} is over 8 MiB")
        for part in line.splitlines():
            yield Row(f"line {number}", part)


def _line_facts(line: bytes) -> Iterator[Fact]:
    return triple_facts(line.decode().removeprefix("\ufeff"))


@contextmanager
def _decompressed(path: Path) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        if not file.seekable():
            raise InvalidFileError("it must be a file, not a pipe")
        decompress = _DECOMPRESSORS.get(file.peek(2)[:2])
        try:
            yield cast(IO[bytes], stack.enter_context(decompress(file))) if decompress else file
        except (EOFError, lzma.LZMAError) as error:
            raise InvalidFileError(f"damaged or cut short: {error}") from error
