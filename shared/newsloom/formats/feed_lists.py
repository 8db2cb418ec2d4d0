"""Lists of feeds: OPML, or an address a line."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from newsloom.errors import InvalidFileError
from newsloom.formats.opening import file_faults, open_path
from newsloom.formats.options import DEFAULTS
from newsloom.formats.registry import FORMATS, format_of
from newsloom.formats.source import Source


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_opml(path: Path) -> bool:
    # Reading a pipe would use it up.
    with suppress(InvalidFileError), file_faults(str(path)):
        if path.is_file():
            with open_path(path, DEFAULTS) as source:
                return format_of(source) is FORMATS["feed-list"]
    return False


def read_feed_list(path: Path) -> list[str]:
    """The feeds' addresses, each once."""
    with file_faults(str(path)), open_path(path, DEFAULTS) as source:
        text = source.text().strip()
        names = _outlines(text) if text.startswith("<") else _lines(text)
        urls = [
            re.sub("^feed:(//)?(?!http)", "http://", name).removeprefix("feed:") for name in names
        ]
        if wrong := [url for url in urls if not is_url(url)]:
            raise InvalidFileError(f"{wrong[0][:100]!r} is no http or https address")
        if not urls:
            raise InvalidFileError("it lists no feeds")
    return list(dict.fromkeys(urls))


def refuse_as_stories(_: Source) -> NoReturn:
    raise InvalidFileError("OPML is a list of feeds, not of stories; name it to `newsloom feed`")


def _outlines(opml: str) -> list[str]:
    from lxml import etree

    # HTML's parser, since readers write a bare & in addresses, and xmlUrl in any case.
    tree = etree.HTML(opml.encode(), etree.HTMLParser(encoding="utf-8"))
    return (
        [] if tree is None else [str(url).strip() for url in tree.xpath("//outline/@xmlurl") if url]
    )


def _lines(text: str) -> list[str]:
    return [words[0] for words in map(str.split, text.split("\n")) if words and words[0][0] != "#"]
