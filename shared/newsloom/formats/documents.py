"""Plain text and saved web pages, which hold one story each."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.dates import DateReader
from newsloom.formats.delimited import read_delimited
from newsloom.formats.markup import html_text
from newsloom.formats.options import ReadOptions
from newsloom.formats.source import MAX_RECORD_BYTES, Row, Source
from newsloom.formats.tables import story_header

_MAX_TITLE_LENGTH = 200
# The lines with which news databases part the stories of an export.
_EXPORTS = {
    "LexisNexis": re.compile(r"^\s?[ \t]*(\d+ of \d+ DOCUMENTS|End of Document)[ \t]*$", re.M),
    "Factiva": re.compile(r"^Document [A-Za-z0-9]{20,30}[ \t]*$", re.M),
    "ProQuest": re.compile(r"^(Document \d+ of \d+|ProQuest document ID: .*)$", re.M),
}
_SENTENCE_END = re.compile(r"[.。][\"”’」)]?[ \t]*$", re.M)
_FEWEST_LISTED = 5
_DATE_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')


def read_text(source: Source) -> Iterator[Row]:
    text = source.text(MAX_RECORD_BYTES).strip()
    if not source.options.format:
        _check_is_one_story(text)
        _check_is_no_list(text)
    yield Row("", titled(text))


def titled(text: str) -> dict[str, Any]:
    title, _, body = text.partition("\n")
    is_titled = body and len(title) <= _MAX_TITLE_LENGTH
    return {"title": title, "text": body} if is_titled else {"text": text}


def read_text_or_table(source: Source) -> Iterator[Row]:
    """Spreadsheets and corpora save tables as .txt."""
    header = story_header(source.options)
    with source.utf8() as file:
        first = file.readline(1000).decode(errors="replace").partition("\r")[0]
    is_headed = any(len(header.known(tuple(first.split(mark)))) > 1 for mark in "\t,;|")
    return read_delimited(source) if is_headed or header.numbered else read_text(source)


def read_lines(source: Source) -> Iterator[Row]:
    with source.utf8() as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES), b""), 1):
            if text := line.decode().strip():
                field = "title" if len(text) <= _MAX_TITLE_LENGTH else "text"
                yield Row(f"line {number}", {field: text})


def _check_is_one_story(text: str) -> None:
    for database, mark in _EXPORTS.items():
        if (count := len(mark.findall(text))) > 1:
            raise InvalidFileError(
                f"a {database} export of about {count:,} stories is not read as one; "
                "export them as a spreadsheet, or as a file each"
            )


def _check_is_no_list(text: str) -> None:
    lines = text.split("\n")
    if (
        all(line.startswith(("http://", "https://", "#")) for line in lines if line.strip())
        and "://" in text
    ):
        raise InvalidFileError("a list of addresses; if they are feeds, give --format feed-list")
    if len(lines) > 1 and len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0]:
        raise InvalidFileError("a table with no header; give its columns, as in --field text=2")
    is_short = all(0 < len(line.strip()) <= _MAX_TITLE_LENGTH for line in lines)
    if (
        len(lines) >= _FEWEST_LISTED
        and is_short
        and len(_SENTENCE_END.findall(text)) * 10 < len(lines)
        and not _SENTENCE_END.search(lines[-1])
    ):
        raise InvalidFileError(
            "it looks like a list of headlines; give --format lines, or --format txt for one story"
        )


def read_page(source: Source) -> Iterator[Row]:
    markup = source.text(MAX_RECORD_BYTES)
    if not source.options.format and "document" in markup.lower():
        _check_is_one_story(html_text(markup))
    yield Row("", page_record(markup, source.options))


def page_record(markup: str, options: ReadOptions) -> dict[str, Any]:
    # Its downloader, which is never used here, warns that it cannot use SOCKS.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    tree = trafilatura.load_html(markup if "<html" in markup.lower() else f"<html>{markup}</html>")
    if tree is None:
        raise InvalidFileError("empty: the page has no text")
    # The date that the page declares keeps its time and zone. Fixed bounds keep the clock out of
    # the search for another, which gives a day alone.
    linked_data = "".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    declared = [
        *tree.xpath("//meta[@property='article:published_time']/@content"),
        *tree.xpath("//*[@itemprop='datePublished']/@*[name()='content' or name()='datetime']"),
        *_DATE_PUBLISHED.findall(linked_data.replace("\\/", "/").replace("\\u002B", "+")),
    ]
    dates = {"extensive_search": False, "original_date": True, "max_date": "2200-01-01"}
    about = trafilatura.extract_metadata(tree, date_config=dates)
    text = trafilatura.extract(tree, include_comments=False) or html_text(markup)
    title = about.title or ""
    return {
        "title": title,
        "text": text.removeprefix(f"{title}\n"),
        "published": _most_exact(declared, options) or about.date,
        "source": about.sitename,
        "url": about.url,
    }


def _most_exact(dates: list[str], options: ReadOptions) -> str | None:
    for date in sorted(dates, key=lambda date: ":" not in date):
        with suppress(InvalidStoryError):
            DateReader(options.timezone, options.date_order)(date)
            return str(date)
    return None
