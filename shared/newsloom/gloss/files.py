"""Read a user's lexicon and parallel texts."""

import re
from collections.abc import Iterator
from pathlib import Path

from newsloom.errors import InvalidFileError
from newsloom.formats.columns import table_entries
from newsloom.formats.opening import file_faults, open_path
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.source import Source, stop
from newsloom.gloss.dictionary import Dictionary, parse_entries, read_dictionary

_COLUMNS = {"zh": "chinese cn 中文", "en": "english 英文"}
_HAN = re.compile("[\u3400-\u9fff]")


def read_parallel(path: Path, options: ReadOptions = DEFAULTS) -> list[tuple[str, str]]:
    """A table with the columns `zh` and `en`, or lines of two texts with a tab between."""
    with file_faults(str(path)), open_path(path, options) as source:
        return list(_pairs(source, _lines(source)))


def read_lexicon(path: Path, options: ReadOptions = DEFAULTS) -> Dictionary:
    """CC-CEDICT's format, or that of parallel texts with ; or / between a word's translations."""
    with file_faults(str(path)), open_path(path, options) as source:
        lines = _lines(source)
        lexicon = read_dictionary(parse_entries(lines))
        for word, english in () if lexicon else _pairs(source, lines):
            translations = map(str.strip, re.split("[;/；]", english))
            lexicon.setdefault(word, []).extend(filter(None, translations))
        return lexicon


def _lines(source: Source) -> list[str]:
    is_workbook = source.file.read(4) == b"PK\x03\x04"
    lines = [] if is_workbook else source.text().split("\n")
    source.file.seek(0)
    return lines


def _pairs(source: Source, lines: list[str]) -> Iterator[tuple[str, str]]:
    rows = [(number, line.strip().split("\t")) for number, line in enumerate(lines, 1)]
    rows = [(number, cells) for number, cells in rows if any(cells)]
    names = {name for column, others in _COLUMNS.items() for name in (column, *others.split())}
    headed = any({cell.strip('" ').lower() for cell in cells} & names for _, cells in rows[:5])
    if headed or not rows or len(rows[0][1]) == 1:
        for place, record in table_entries(source, _COLUMNS, stop):
            yield _checked(place, str(record["zh"] or ""), str(record["en"] or ""))
        return
    for number, cells in rows:
        if len(cells) < 2 or _HAN.search(" ".join(cells[2:])):
            raise InvalidFileError(f"line {number}: give two texts with one tab between them")
        chinese, english = sorted(cells[:2], key=lambda cell: -len(_HAN.findall(cell)))
        yield chinese.strip('" '), english.strip('" ')


def _checked(place: str, chinese: str, english: str) -> tuple[str, str]:
    if _HAN.search(english) and not _HAN.search(chinese):
        raise InvalidFileError(f"{place.rpartition(', ')[2]}: the Chinese is in the English column")
    return chinese.strip(), english.strip()
