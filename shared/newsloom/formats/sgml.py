"""Corpora with an element for each story: LDC, TREC, Reuters-21578, Sogou, WikiExtractor."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from html.parser import HTMLParser

from newsloom.errors import InvalidFileError
from newsloom.formats.fields import find_fields
from newsloom.formats.registry import STORY_TAGS
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source

_BLOCK = 1 << 16
_NAMES = {"hl": "headline", "head": "headline", "main": "text", "newid": "id"}
# Kept apart from the text that they lie in.
_ASIDES = ("dateline", "author", "byline", "slug", "trailer", "annotation", "comments")
_PARAGRAPHS = ("p", "turn", "d", "br")
# Such as APW19980120.0880 and XIN_CMN_20040115.0001: the source and the day.
_DOCNO = re.compile(r"([A-Z]+)[A-Z_]*((?:19|20)\d\d)([01]\d)([0-3]\d)\.\d[\d.]*")
_TIME = re.compile(r" \d\d:\d\d(:\d\d)?")
_WRAPPED_LINE = re.compile(r"(?<=[^\n])\n(?=[^\n])")
_WRAPPED_CHINESE = re.compile("(?<=[\u2e80-\uffef])\n(?=[\u2e80-\uffef])")


def read_sgml(source: Source) -> Iterator[Row]:
    parser = _Stories()
    with source.utf8() as file:
        text = codecs.getreader("utf-8")(file, "replace")
        while block := text.read(_BLOCK):
            parser.held += len(block)
            parser.feed(block)
            yield from parser.rows
            parser.rows.clear()
            if parser.held > MAX_RECORD_BYTES:
                raise InvalidFileError(f"too large: no story ends near line {parser.getpos()[0]}")
    if parser.line:
        raise InvalidFileError(f"it is cut off in the story at line {parser.line}")
    if not parser.story_tag:
        raise InvalidFileError("it has no <DOC> elements")


class _Stories(HTMLParser):
    """HTML's parser, since these files have bare ampersands and tags that are never closed."""

    CDATA_CONTENT_ELEMENTS = RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.story_tag = ""
        # Where the story in hand starts, or 0 between stories; and about how long it is.
        self.line = self.held = 0
        self._attributes: dict[str, str] = {}
        self._parts: defaultdict[str, list[str]] = defaultdict(list)
        self._open: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in STORY_TAGS and self.story_tag in ("", tag):
            self.handle_endtag(tag)
            self.story_tag, self.line = tag, self.getpos()[0]
            self._attributes = {_NAMES.get(name, name): value or "" for name, value in attrs}
        elif tag in _PARAGRAPHS:
            self.handle_data("\n\n")
        elif self.line and (not self._open or tag in _ASIDES or find_fields((tag,))):
            self._open.append(tag)
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self.story_tag and self.line:
            self.rows.append(Row(f"line {self.line}", self._record()))
            self.line = self.held = 0
            self._parts.clear()
            self._open.clear()
        elif tag in self._open:
            del self._open[self._open.index(tag) :]

    def handle_data(self, data: str) -> None:
        if self.line:
            tag = self._open[-1] if self._open else "text"
            self._parts[_NAMES.get(tag, tag)].append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _record(self) -> dict[str, str]:
        parts = {
            name: text for name, pieces in self._parts.items() if (text := "".join(pieces).strip())
        }
        record = self._attributes | parts
        if "topics" in self._attributes:  # Reuters-21578's says only whether there are any
            record["topics"] = parts.get("topics", "")
        if record.get("source", "").startswith("http"):  # trafilatura's
            record["url"] = record.pop("source")
        if docno := _DOCNO.fullmatch(record.get("docno") or record.get("id", "")):
            time = _TIME.search(record.get("date_time", ""))
            record["published"] = "-".join(docno.groups()[1:]) + (time[0] if time else "")
            record.setdefault("source", docno[1])
            # LDC wraps its lines.
            text = _WRAPPED_LINE.sub(" ", _WRAPPED_CHINESE.sub("", record.get("text", "")))
            record["text"] = re.sub(r"\n{3,}", "\n\n", text)
        return record
