"""What a reader is given, and what it yields."""

import codecs
import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from newsloom.errors import InvalidFileError, NewsloomError
from newsloom.formats.options import DEFAULTS, ReadOptions

# No story within the limit takes more than this, however it is escaped or marked up.
MAX_RECORD_BYTES = 8 * 1024 * 1024

_BLOCK = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp950"]
_ENCODINGS += ["big5hkscs", "cp1252"]


class Row(NamedTuple):
    # Such as "line 3"; empty if the record is the whole file.
    place: str
    # A dict of fields, or the `NewsloomError` that says why there is none.
    record: object


@dataclass(frozen=True, slots=True)
class Source:
    # As messages show it.
    name: str
    # Seekable, and already decompressed.
    file: IO[bytes]
    options: ReadOptions = DEFAULTS
    # None for standard input and downloads.
    path: Path | None = None

    @contextmanager
    def utf8(self) -> Iterator[IO[bytes]]:
        """The content in UTF-8, past any BOM. Faulty bytes stay faulty, for a reader to refuse."""
        encoding = self.options.encoding or self._encoding()
        self.file.seek(0)
        if codecs.lookup(encoding).name == "utf-8":
            yield _past_bom(self.file)
            return
        with tempfile.SpooledTemporaryFile(16 * _BLOCK) as copy:
            text = codecs.getreader(encoding)(self.file, "surrogateescape")
            shutil.copyfileobj(text, codecs.getwriter("utf-8")(copy, "surrogatepass"))
            copy.seek(0)
            yield _past_bom(copy)

    def text(self, limit: int = -1) -> str:
        """The whole content, which may be `limit` bytes at most."""
        with self.utf8() as file:
            content = file.read(limit)
            if file.read(1):
                raise InvalidFileError("too large: a story may be 256 KiB")
        return io.StringIO(content.decode(), newline=None).read()

    def _encoding(self) -> str:
        self.file.seek(0)
        while (sample := self.file.read(_BLOCK)).isascii() and 0 not in sample:
            if not sample:
                return "utf-8"
        # One damaged row must cost that row alone, and not have the rest read as something else.
        text = sample.decode(errors="replace")
        faults = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", "ignore")) - faults
        if faults <= sound and sample.count(0) * 20 < len(sample):
            return "utf-8"
        from charset_normalizer import from_bytes

        self.file.seek(0)
        match = from_bytes(self.file.read(), cp_isolation=_ENCODINGS).best()
        return match.encoding if match else "utf-8"


Reader = Callable[[Source], Iterator[Row]]
# Is handed each fault. If it returns, reading goes on.
Refuse = Callable[[NewsloomError], None]


def stop(error: NewsloomError) -> NoReturn:
    raise error


def _past_bom(file: IO[bytes]) -> IO[bytes]:
    if file.read(3) != codecs.BOM_UTF8:
        file.seek(0)
    return file
