"""What a reader is given, and what it yields."""

import codecs
import io
import re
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
_DECLARED = re.compile(rb"""<(?:\?xml[^>]*encoding|meta[^>]*charset) ?= ?["']?([\w-]+)""", re.I)
# Files that declare one of these use the characters of its successor.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso8859-1": "cp1252"}
# What has to be in memory at once may be this large, or this many times its size on disk.
_WHOLE_BYTES = 8 << 20
_WHOLE_GROWTH = 10
_FREE_COUNT = 50_000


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
    # In bytes, before it was decompressed.
    size: int = 0
    # Of a download: its address, and the encoding that its server named.
    url: str = ""
    charset: str | None = None

    @property
    def whole_limit(self) -> int:
        """The most bytes that a reader may hold at once."""
        return max(_WHOLE_BYTES, _WHOLE_GROWTH * self.size)

    def check_count(self, count: int, things: str) -> None:
        """However well a file compresses, each real row or element adds some bytes to it."""
        if count > _FREE_COUNT + self.size // 2:
            raise InvalidFileError(
                f"too large: it has more {things} than its size can hold as news"
            )

    def head(self, size: int = 4096) -> bytes:
        self.file.seek(0)
        head = self.file.read(size)
        self.file.seek(0)
        return head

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

    def text(self, limit: int | None = None, errors: str = "strict") -> str:
        """The whole content, which may be `limit` bytes at most."""
        limit = limit or self.whole_limit
        content = bytearray()
        with self.utf8() as file:
            while block := file.read(_BLOCK):
                content += block
                if len(content) > limit:
                    raise InvalidFileError(f"too large: over {limit >> 20} MiB in one piece")
        return io.StringIO(content.decode(errors=errors), newline=None).read()

    def _encoding(self) -> str:
        self.file.seek(0)
        while (sample := self.file.read(_BLOCK)).isascii() and 0 not in sample:
            if not sample:
                return "utf-8"
        # One damaged row must cost that row alone, and not have the rest read as something else.
        text = sample.decode(errors="replace")
        faults = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", "ignore")) - faults
        is_wide = sample.count(0) * 20 >= len(sample)
        if faults <= sound and not is_wide:
            return "utf-8"
        if not is_wide:
            # No character of these encodings spans a line's end.
            sample += self.file.readline(MAX_RECORD_BYTES)
            if declared := self._declared_encoding():
                return declared
        from charset_normalizer import from_bytes

        match = from_bytes(sample, cp_isolation=_ENCODINGS).best()
        return match.encoding if match else "utf-8"

    def _declared_encoding(self) -> str | None:
        """What markup or its server says, unless that is a default which the bytes belie."""
        head = self.head()
        own = _DECLARED.search(head) if head.lstrip().startswith(b"<") else None
        try:
            name = codecs.lookup(own[1].decode() if own else self.charset or "utf-8").name
            "a".encode(name)
        except (LookupError, ValueError):
            return None
        if name.startswith(("utf", "ascii")) or (name == "iso8859-1" and not own):
            return None
        return _SUPERSETS.get(name, name)


Reader = Callable[[Source], Iterator[Row]]
# Is handed each fault. If it returns, reading goes on.
Refuse = Callable[[NewsloomError], None]


def stop(error: NewsloomError) -> NoReturn:
    raise error


def _past_bom(file: IO[bytes]) -> IO[bytes]:
    if file.read(3) != codecs.BOM_UTF8:
        file.seek(0)
    return file
