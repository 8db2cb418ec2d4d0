"""WARC: the pages of a crawl, or the texts that Common Crawl took from them."""

import io
from collections.abc import Iterator
from email.message import Message
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from newsloom.errors import InvalidFileError
from newsloom.formats.documents import page_record, titled
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source


def read_crawl(source: Source) -> Iterator[Row]:
    try:
        for number, record in enumerate(WARCIterator(source.file), 1):
            try:
                if story := _story(record, source):
                    yield Row(f"record {number}", story)
            except InvalidFileError as error:
                yield Row(f"record {number}", error)
    except ArchiveLoadFailed as error:
        raise InvalidFileError(f"damaged WARC, read no further: {str(error)[:100]}") from None
    # warcio takes a gzip that is cut short for the end of the crawl.
    source.file.read(1)


def _story(record: Any, source: Source) -> dict[str, Any] | None:
    """None for requests, redirects, pictures and the like."""
    http, header = record.http_headers, Message()
    header["Content-Type"] = (http or record.rec_headers).get_header("Content-Type", "text/html")
    is_text = record.rec_type == "conversion"
    is_page = record.rec_type in ("response", "resource") and "html" in header.get_content_type()
    if not (is_text or is_page) or (http and http.get_statuscode() != "200"):
        return None
    content = record.content_stream().read(MAX_RECORD_BYTES + 1)
    if (
        len(content) <= MAX_RECORD_BYTES
        and not record.raw_stream.read(1)
        and record.raw_stream.limit
    ):
        raise InvalidFileError("the WARC is cut off here")
    page = Source(
        source.name, io.BytesIO(content), source.options, charset=header.get_content_charset()
    )
    text = page.text(MAX_RECORD_BYTES, errors="replace")
    story = titled(text.strip()) if is_text else page_record(text, source.options)
    about = record.rec_headers.get_header
    return story | {"url": about("WARC-Target-URI"), "crawled": about("WARC-Date")}
