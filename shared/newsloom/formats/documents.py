"""Files that hold one story each: plain text and saved web pages."""

import warnings
from collections.abc import Iterator

from newsloom.errors import InvalidFileError
from newsloom.formats.delimited import read_delimited
from newsloom.formats.markup import html_text
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source
from newsloom.formats.tables import story_header

_MAX_TITLE_LENGTH = 200


def read_text(source: Source) -> Iterator[Row]:
    text = source.text(MAX_RECORD_BYTES).strip()
    title, _, body = text.partition("\n")
    is_titled = body and len(title) <= _MAX_TITLE_LENGTH
    yield Row("", {"title": title, "text": body} if is_titled else {"text": text})


def read_text_or_table(source: Source) -> Iterator[Row]:
    """Spreadsheets save tab-separated tables as .txt."""
    with source.utf8() as file:
        first = file.readline(1000).decode(errors="replace")
    is_table = len(story_header(source.options).known(tuple(first.split("\t")))) > 1
    return read_delimited(source) if is_table else read_text(source)


def read_page(source: Source) -> Iterator[Row]:
    # Its downloader, which is never used here, warns that it cannot use SOCKS.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    markup = source.text(MAX_RECORD_BYTES)
    tree = trafilatura.load_html(markup if "<html" in markup.lower() else f"<html>{markup}</html>")
    if tree is None:
        raise InvalidFileError("empty: the page has no text")
    # The date that the page declares keeps its time and zone. Fixed bounds keep the clock out of
    # the search for another, which gives a day alone.
    declared = tree.xpath(
        "//meta[@property='article:published_time' or @itemprop='datePublished']/@content"
    )
    dates = {"extensive_search": False, "original_date": True, "max_date": "2200-01-01"}
    about = trafilatura.extract_metadata(tree, date_config=dates)
    text = trafilatura.extract(tree, include_comments=False) or html_text(markup)
    title = about.title or ""
    record = {
        "title": title,
        "text": text.removeprefix(f"{title}\n"),
        "published": declared[0] if declared else about.date,
        "source": about.sitename,
        "url": about.url,
    }
    yield Row("", record)
