"""Chinese put into English word for word, for people to read. It needs no compiled code."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np

from newsloom.analysed import Kind, Name
from newsloom.arrays.tables import load_table
from newsloom.gloss.readings import CHINA, readings
from newsloom.story import Excerpt
from newsloom.text.character_table import character_table

WORDS_FILE = Path(__file__).with_name("words.npz")

# Marks the entry for a lone character that opens a clause, where 中 is China and not "in".
OPENING = "^"

_LONGEST_WORD, _LONGEST_LEAD, _LONGEST_TITLE = 6, 60, 200
_SENTENCE_END = re.compile("(?<=[。！？\n])")
_HAN = "\u3400-\u9fff"
_PIECE = re.compile(
    r"(?P<month>1[0-2]|0?[1-9])月(?:(?P<day>\d\d?)[日号])?"
    r"|(?P<date>[12]?\d|3[01])日(?![本元圆])"
    r"|(?P<year>(?:19|20)\d\d)年"
    r"|(?P<amount>\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?)(?P<over>[余多]?)"
    r"(?P<unit>万亿|[百千]?[万亿]|[百千]|成(?![员功立为]))"
    rf"|(?P<chinese>[{_HAN}]+)"
    rf"|\d[\d.,]*%?|[^\W\d{_HAN}][^\W{_HAN}]*(?:[-.'&][^\W{_HAN}]+)*|\s+|."
)
_UNITS = {"成": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6}
_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_PUNCTUATION = dict(zip("，、。：；？！（）「」『』《》【】｜", ",,.:;?!()“”‘’“”[]|", strict=True))
_LOOSE_SPACE = re.compile(r" (?=[,.:;?!)\]”’])|(?<=[(\[“‘]) ")
# Chinese headlines part their clauses with a space.
_CLAUSE_BREAK = re.compile(rf"(?<=[{_HAN}])\s+(?=[{_HAN}])|\u3000")


class Glosser:
    """`phrases` has the English of Chinese words, which are in plain form."""

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self.phrases = phrases
        forms = character_table()[0]
        changed = np.flatnonzero(forms != np.arange(len(forms)))
        self._plain = dict(zip(changed.tolist(), forms[changed].tolist(), strict=True))

    def story(self, story: Excerpt, names: Iterable[Name]) -> str:
        """Its title or, with none, the start of its first sentence."""
        if title := story.title.strip():
            return self.headline(title[:_LONGEST_TITLE], names)
        return self.headline(_SENTENCE_END.split(story.text.lstrip()[:_LONGEST_LEAD])[0], names)

    def headline(self, title: str, names: Iterable[Name]) -> str:
        pieces = self.pieces(_CLAUSE_BREAK.sub("；", title), names)
        gloss = _LOOSE_SPACE.sub("", " ".join([english for _, english in pieces if english]))
        return gloss[:1].upper() + gloss[1:]

    def pieces(self, text: str, names: Iterable[Name]) -> Iterator[tuple[str, str]]:
        """All of a text, in order, each piece with its English."""
        labels = {name.text: self._label(name) for name in names if name.text in text}
        plain, start = text.translate(self._plain), 0
        for at, name in _names_in(text, filter(labels.get, labels)):
            yield from self._between_names(text, plain, start, at)
            yield name, labels[name]
            start = at + len(name)
        yield from self._between_names(text, plain, start, len(text))

    def _label(self, name: Name) -> str:
        """An unknown person goes by the sound, since the characters' meanings say nothing."""
        if name.label or name.kind != Kind.PERSON:
            return name.label
        plain = name.text.translate(self._plain)
        sounds = [readings().place(part, CHINA) for part in plain.split("·")]
        return " ".join(sounds) if all(sounds) and plain not in self.phrases else ""

    def _between_names(
        self, text: str, plain: str, start: int, end: int
    ) -> Iterator[tuple[str, str]]:
        for match in _PIECE.finditer(plain, start, end):
            start, written = match.start(), text[match.start() : match.end()]
            if match.lastgroup == "chinese":
                for word in self._cut(match[0]):
                    yield text[start : start + len(word)], self._english(word, plain, start)
                    start += len(word)
            elif match.lastgroup:
                yield written, _figure(match)
            else:
                yield written, _PUNCTUATION.get(written, written.strip())

    def _english(self, word: str, text: str, start: int) -> str:
        opens_clause = len(word) == 1 and not text[start - 1 : start].isalnum()
        return (opens_clause and self.phrases.get(OPENING + word)) or self.phrases.get(word, word)

    def _cut(self, run: str) -> list[str]:
        """The longest words, from the end, which in Chinese errs less than from the start."""
        words, end, phrases = [], len(run), self.phrases
        while end:
            start = max(end - _LONGEST_WORD, 0)
            while start < end - 1 and run[start:end] not in phrases:
                start += 1
            words.append(run[start:end])
            end = start
        return words[::-1]


@cache
def shipped_glosser() -> Glosser:
    table = load_table(WORDS_FILE)
    return Glosser(
        dict(zip(table["chinese"].split("\n"), table["english"].split("\n"), strict=True))
    )


def _names_in(text: str, names: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Where they stand, the longest of any that overlap."""
    found, end = [], 0
    for name in filter(None, names):
        at = -1
        while (at := text.find(name, at + 1)) >= 0:
            found.append((at, -len(name), name))
    for at, _, name in sorted(found):
        if at >= end:
            yield at, name
            end = at + len(name)


def _figure(match: re.Match[str]) -> str:
    """A date or an amount, as English writes it."""
    if match["month"]:
        return f"{_MONTHS[int(match['month']) - 1]} {match['day'] or ''}".strip()
    if match["date"]:
        return f"day {match['date']}"
    if match["year"]:
        return match["year"]
    over, amount = "over " if match["over"] else "", Decimal(match["amount"].replace(",", ""))
    for unit in match["unit"]:
        amount *= _UNITS[unit]
    for word, scale in _SCALES.items():
        if amount >= scale:
            return f"{over}{(amount / scale).normalize():,f} {word}"
    return f"{over}{amount.normalize():,f}{'%' if match['unit'] == '成' else ''}"
