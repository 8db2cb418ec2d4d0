"""The text of a story whose body came as HTML."""

import html
import re

_BLOCKS = frozenset(
    "address article aside blockquote body dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 "
    "header hr html li main nav ol p pre section table tr ul".split()
)
_UNSEEN = frozenset("head iframe noscript script style svg template title".split())
_INLINE = frozenset("a b br em font i img small span strong sub sup td th u".split())
# Only markup counts, so that Reuters' "<AAPL.O>" and a mention of "a <script> tag" stay text.
_NAMES = "|".join(sorted(_BLOCKS | _UNSEEN | _INLINE))
_TAG = re.compile(rf"</(?:{_NAMES})>|<(?:br|hr|img|p)(?:\s*/?>|\s+[\w:-]+=)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")


def unescaped(text: str) -> str:
    """Text with its HTML entities replaced. The semicolon is required, to spare "?a=1&copy=2"."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def plain_text(body: str) -> str:
    """A body as plain text, with a blank line between paragraphs if it was HTML."""
    return html_text(body) if "<" in body and _TAG.search(body) else unescaped(body)


def html_text(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(target=_Paragraphs(), encoding="utf-8")  # type: ignore[call-overload]
    return str(etree.fromstring(b"<body>" + markup.encode(errors="replace"), parser))


class _Paragraphs:
    """A parser target: it builds no tree, so no depth of nesting loses text."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._unseen = 0

    def start(self, tag: str, _attributes: object) -> None:
        self._unseen += tag in _UNSEEN
        self._pieces.append("\n" if tag == "br" else _gap(tag))

    def end(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        self._pieces.append(_gap(tag))

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(text.replace("\n", " "))

    def close(self) -> str:
        lines = (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _gap(tag: str) -> str:
    return "\n\n" if tag in _BLOCKS else " " if tag in ("td", "th") else ""
