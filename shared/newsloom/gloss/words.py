"""Chinese put into English word for word, for people to read."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

from numpy.typing import ArrayLike

from newsloom.analysed import Kind, Name
from newsloom.arrays.tables import load_table
from newsloom.gloss.readings import CHINA, readings
from newsloom.story import Excerpt
from newsloom.text.character_table import plain_text

WORDS_FILE = Path(__file__).with_name("words.npz")

# Marks the entry for a lone character that opens a clause, where 中 is China and not "in".
OPENING = "^"
# These mark the entries for a lone character that follows a noun, and for one that follows any
# longer word and closes the clause. There 法 is a suffix, "law", and not France.
AFTER_NOUN, _CLOSING = "-", "$"
# Marks the entry for one that follows a number, where 间 counts buildings and is not "between".
AFTER_NUMBER = "#"
# A rarity is minus the logarithm of a word's frequency, to base 2.
RAREST = 24

_LONGEST_LEAD, _LONGEST_TITLE = 60, 200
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
# Years and the like count nothing: 2026台北.
_NUMBER = re.compile(r"(?:\d(?<!19\d\d)(?<!20\d\d)|[两二三四五六七八九十])[百千万亿余多]{0,2}$")
_UNITS = {"成": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6}
_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_PUNCTUATION = dict(zip("，、。：；？！（）「」『』《》【】｜", ",,.:;?!()“”‘’“”[]|", strict=True))
_LOOSE_SPACE = re.compile(r" (?=[,.:;?!)\]”’])|(?<=[(\[“‘]) |(?<=[a-z]-) ")
# Chinese headlines part their clauses with a space.
_CLAUSE_BREAK = re.compile(rf"(?<=[{_HAN}])\s+(?=[{_HAN}])|\u3000")


class Glosser:
    """`phrases` has the English of Chinese words, which are in plain form.

    Those that are not in `non_nouns` may take a suffix. `rarities` are in the order of `phrases`;
    without them, a text is cut into the fewest words.
    """

    def __init__(
        self,
        phrases: Mapping[str, str],
        non_nouns: Container[str] = (),
        rarities: ArrayLike = RAREST,
    ) -> None:
        self.phrases, self._non_nouns, self._rarities = phrases, non_nouns, rarities

    def story(self, story: Excerpt, names: Iterable[Name]) -> str:
        """Its title or, with none, the start of its first sentence."""
        if title := story.title.strip():
            return self.headline(title[:_LONGEST_TITLE], names)
        return self.headline(_SENTENCE_END.split(story.text.lstrip()[:_LONGEST_LEAD])[0], names)

    def headline(self, title: str, names: Iterable[Name]) -> str:
        pieces = self.pieces(_CLAUSE_BREAK.sub("；", title), names)
        gloss = _LOOSE_SPACE.sub("", " ".join([english for _, english in pieces if english]))
        return gloss[:1].upper() + gloss[1:]

    def term(self, term: str) -> str:
        """A key term: a known word, or a compound of two. Empty for anything else."""
        plain = plain_text(term)
        for cut in range(len(plain), 1, -1):
            head, tail = plain[:cut], plain[cut:]
            if head in self.phrases and (not tail or tail in self.phrases):
                ending = self._suffix(head, tail, closes=True) or self.phrases.get(tail, "")
                return f"{self.phrases[head]} {ending}".strip()
        return ""

    def pieces(self, text: str, names: Iterable[Name]) -> Iterator[tuple[str, str]]:
        """All of a text, in order, each piece with its English."""
        labels = {name.text: name.label or self._sound(name) for name in names if name.text in text}
        plain, start = plain_text(text), 0
        for at, name in _names_in(text, filter(labels.get, labels)):
            yield from self._between_names(text, plain, start, at)
            yield name, labels[name]
            start = at + len(name)
        yield from self._between_names(text, plain, start, len(text))

    def _sound(self, name: Name) -> str:
        """An unknown person goes by the sound, since the characters' meanings say nothing."""
        if name.kind != Kind.PERSON:
            return ""
        plain = plain_text(name.text)
        sounds = [readings().place(part, CHINA) for part in plain.split("·")]
        return " ".join(sounds) if all(sounds) and plain not in self.phrases else ""

    def _between_names(
        self, text: str, plain: str, start: int, end: int
    ) -> Iterator[tuple[str, str]]:
        for match in _PIECE.finditer(plain, start, end):
            start, written = match.start(), text[match.start() : match.end()]
            if match.lastgroup == "chinese":
                for before, word in pairwise(["", *self._cut(match[0])]):
                    yield text[start : start + len(word)], self._english(before, word, plain, start)
                    start += len(word)
            elif match.lastgroup:
                yield written, _figure(match)
            else:
                yield written, _PUNCTUATION.get(written, written.strip())

    def _english(self, before: str, word: str, text: str, start: int) -> str:
        if len(word) > 1:
            return self.phrases[word]
        if AFTER_NUMBER + word in self.phrases and _NUMBER.search(text, max(start - 8, 0), start):
            return self.phrases[AFTER_NUMBER + word]
        if text[start - 1 : start].isalnum():
            in_place = self._suffix(before, word, closes=not text[start + 1 : start + 2].isalnum())
        else:
            in_place = self.phrases.get(OPENING + word)
        return in_place or self.phrases.get(word, word)

    def _suffix(self, before: str, character: str, closes: bool) -> str | None:
        """Its English as the ending of the word before it, if it is one there."""
        if len(before) < 2:
            return None
        left = "" if before in self._non_nouns else AFTER_NOUN
        right = _CLOSING if closes else ""
        entries = left + character + right, left + character, character + right
        return next((self.phrases[one] for one in entries if one in self.phrases), None)

    @cached_property
    def _cut(self) -> Callable[[str], list[str]]:
        # Imported late: the gateway glosses key terms without compiled code, and so stays small.
        from newsloom.gloss.cutting import Cutter

        return Cutter(self.phrases, self._rarities, RAREST)


@cache
def shipped_glosser() -> Glosser:
    table = load_table(WORDS_FILE)
    phrases = dict(zip(table["chinese"].split("\n"), table["english"].split("\n"), strict=True))
    return Glosser(phrases, frozenset(table["non_nouns"].split("\n")), table["rarities"])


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
