"""TDT's tokenised files: a word a line, with the stories' boundaries in a side file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.formats.opening import file_faults, open_path
from newsloom.formats.source import Row, Source
from newsloom.formats.tdt_broadcast import STATIONS, without_sign_off
from newsloom.formats.tdt_tags import Tag, read_tags

# Such as 19981231_1553_1649_APW_ENG: the day, the start and end times, the source, the programme.
_FILE_NAME = re.compile(r"(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)_\d{4}_([A-Za-z0-9]+)_")
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_SPACE_IN_CHINESE = re.compile(f"(?<=[{_WIDE}]) | (?=[{_WIDE}])")


class _Word(NamedTuple):
    recid: int
    text: str
    # In a broadcast: when it starts, and the seconds of silence before it.
    start: float | None
    pause: float


def read_tokens(source: Source) -> Iterator[Row]:
    tags = list(read_tags(source.text()))
    words = sorted(_words(tags), key=lambda word: word.recid)
    recids = [word.recid for word in words]
    if len(set(recids)) < len(recids):
        raise InvalidFileError("two words have the same recid; give each source file by itself")
    shared = _file_fields(source.path)
    inline = [tag for tag in tags if tag.name == "boundary"]
    for docno, first, last in _stories(inline) if inline else _side_file_stories(source):
        own = words[bisect_left(recids, first) : bisect_right(recids, last)]
        if not own or own[-1].recid < last:
            cause = f"the file has no word {last}: it is cut short, or has another's boundaries"
            yield Row(f"story {docno}", InvalidStoryError(cause))
            continue
        record = {"id": docno, "text": _text(own, source, shared), **shared, "recid": first}
        yield Row(
            f"recid {first}", record | ({} if own[0].start is None else {"bsec": own[0].start})
        )


def read_detection_index(source: Source) -> Iterator[Row]:
    """The stories of the files that a NIST index lists, from its own folder or the one above."""
    folder = source.path.absolute().parent if source.path else Path()
    lines = [line.strip() for line in source.text().split("\n")]
    if any(line.upper().lstrip("# ").startswith("LINK_DETECTION") for line in lines):
        raise InvalidFileError("a link index lists pairs, not stories; give it as --pairs")
    for number, name in enumerate(lines, 1):
        if not name or name.startswith("#"):
            continue
        try:
            with file_faults(name):
                path = next(filter(Path.exists, (folder / name, folder.parent / name)), Path(name))
                with open_path(path, source.options) as listed:
                    for place, record in read_tokens(listed):
                        if isinstance(record, dict):
                            record["source_file"] = name
                        yield Row(f"{name}, {place}", record)
        except InvalidFileError as error:
            yield Row(f"line {number}", error)


def _words(tags: Sequence[Tag]) -> Iterator[_Word]:
    silence, ended = 0.0, None
    for tag in tags:
        if tag.name == "x" and "dur" in tag.attributes:
            silence += tag.number("dur")
        elif tag.name == "w":
            start = tag.number("bsec") if "bsec" in tag.attributes else None
            if start is not None and ended is not None:
                silence = max(silence, round(start - ended, 3))
            yield _Word(int(tag.number("recid")), tag.text, start, silence)
            timed = start is not None and "dur" in tag.attributes
            silence, ended = 0.0, (start or 0.0) + tag.number("dur") if timed else None


def _stories(boundaries: Sequence[Tag]) -> list[tuple[str, int, int]]:
    """Advertisements and stretches with no words have boundaries too, but are not stories."""
    return [
        (tag.required("docno"), int(tag.number("brecid")), int(tag.number("erecid")))
        for tag in boundaries
        if tag.attributes.get("doctype", "").upper() not in ("MISCELLANEOUS", "UNTRANSCRIBED")
        and tag.attributes.keys() & {"brecid", "erecid"}
    ]


def _side_file_stories(source: Source) -> list[tuple[str, int, int]]:
    if not source.path:
        raise InvalidFileError("no story boundaries: put the <BOUNDARY> lines in the same stream")
    folder, plain = source.path.absolute().parent, Path(source.path.name.removesuffix(".gz"))
    kind = plain.suffix.removeprefix(".")
    names = [f"{plain.stem}.{suffix}" for suffix in (f"{kind}_bnd", f"bnd{kind}", "bnd")]
    names += [f"{plain.name}.bnd", *(f"{name}.gz" for name in names)]
    folders = (folder, folder.parent / f"{kind}_bnd")
    path = next(filter(Path.is_file, (place / name for place in folders for name in names)), None)
    if not path:
        raise InvalidFileError(
            f"no story boundaries: expected {names[0]} beside it, or in ../{kind}_bnd/"
        )
    options = replace(source.options, encoding=None)
    with file_faults(str(path)), open_path(path, options) as side:
        boundaries = [tag for tag in read_tags(side.text()) if tag.name == "boundary"]
        if not boundaries:
            raise InvalidFileError("it has no <BOUNDARY docno=.. Brecid=.. Erecid=..> lines")
        return _stories(boundaries)


def _file_fields(path: Path | None) -> dict[str, str]:
    if not path:
        return {}
    name, folder = path.name.removesuffix(".gz"), path.absolute().parent.name
    # In LDC's layout, NIST knows a file by its folder too: tkn/NAME.tkn.
    fields = {"source_file": f"{folder}/{name}" if name.endswith(f".{folder}") else name}
    if match := _FILE_NAME.match(name):
        fields["published"] = "{}-{}-{}T{}:{}".format(*match.groups())
        fields["source"] = match[6].upper()
    return fields


def _text(words: Sequence[_Word], source: Source, fields: dict[str, str]) -> str:
    sentences: list[list[str]] = [[]]
    for word in words:
        if word.pause > source.options.silence and sentences[-1]:
            sentences.append([])
        sentences[-1] += word.text.split()
    if words[0].start is not None or fields.get("source") in STATIONS:
        sentences = without_sign_off(sentences)
    return "\n".join(_SPACE_IN_CHINESE.sub("", " ".join(sentence)) for sentence in sentences)
