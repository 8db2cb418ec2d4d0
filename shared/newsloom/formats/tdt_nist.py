"""NIST's index, key and report files for TDT's link and detection tasks, read and written."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from itertools import islice, product
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from newsloom.errors import InvalidFileError
from newsloom.formats.source import Source
from newsloom.formats.tdt_tags import finite_number, read_tags
from newsloom.story import Story

# Each story's metadata, by id: a tokenised file leaves `source_file` and `recid` there.
Origins = Mapping[str, Mapping[str, Any]]

SYSTEM = "newsloom"
# In source files. `link` reads every story before it decides, so this is the longest that TDT has.
_LINK_DEFERRAL = 100
# In place of the source file or the topic of what has none.
_NOTHING = "-"
# A link index lists every source file in remarks before its first pair.
_HEAD = 1 << 20
_YES_NO = {"YES": True, "NO": False}
_TARGET = {"TARGET": True, "NONTARGET": False}


class Layout(Enum):
    """Each value matches a line that only that kind of file has."""

    RELEVANCE_TABLE = r"<ontopic\b.*"
    DETECTION_REPORT = r"\S+ (yes|no) \d+ (recid|time)"
    LINK_KEY = r"\S+ \S+ (non)?target( \S+)?"
    LINK_REPORT = r"[^\s:]+:\S+ [^\s:]+:\S+ (yes|no) \S+"
    LINK_INDEX = r"[^\s:,;\"]+:[^\s,;\"]+ [^\s:,;\"]+:[^\s,;\"]+"

    @property
    def noun(self) -> str:
        return self.name.lower().replace("_", " ")


class NistPair(NamedTuple):
    place: str
    # Each is `file:docno`.
    pointers: tuple[str, str]
    # In a key or a report.
    linked: bool | None = None
    # In a key.
    topic: str = ""
    # In a report.
    score: float | None = None

    @property
    def ids(self) -> tuple[str, str]:
        a, b = (pointer.split(":", 1)[-1] for pointer in self.pointers)
        return a, b


def layout_of(source: Source) -> Layout | None:
    """Which of NIST's files this is, if it is one."""
    # Past any BOM and NULs, these files are ASCII in every encoding.
    head = (
        source.file.read(_HEAD).replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", "ignore")
    )
    source.file.seek(0)
    lines = [" ".join(fields) for _, fields in islice(_lines(head), 3)]
    if lines and lines[0].startswith(("{", "[")):
        return None
    for line, layout in product(lines, Layout):
        if re.fullmatch(layout.value, line, re.IGNORECASE):
            return layout
    return None


def read_link_file(text: str, layout: Layout) -> Iterator[NistPair]:
    """The pairs of a link index, key or report. A key's OTHER and BRIEF pairs are not scored."""
    for index, (place, fields) in enumerate(_lines(text)):
        match layout, fields:
            case Layout.LINK_INDEX, [a, b]:
                yield NistPair(place, (a, b))
            case Layout.LINK_KEY, [_, _, word, *_] if word.upper() in ("OTHER", "BRIEF"):
                pass
            case Layout.LINK_KEY, [a, b, word, *topic] if len(topic) <= 1:
                yield NistPair(place, (a, b), _choice(word, _TARGET, place), _topic(*topic))
            case Layout.LINK_REPORT, [a, b, word, score]:
                number = finite_number(score, f"{place}: the score")
                yield NistPair(place, (a, b), _choice(word, _YES_NO, place), score=number)
            case Layout.LINK_REPORT, [_] | [_, _] if index == 0:
                pass  # the system's name and its deferral
            case _:
                raise InvalidFileError(f"{place}: this is no line of a NIST {layout.noun}")


def read_relevance(text: str) -> tuple[dict[str, str], set[str]]:
    """Each on-topic story's topic; and the stories that are BRIEF or on several, so not scored."""
    topics: dict[str, str] = {}
    unscored: set[str] = set()
    for tag in read_tags(text):
        if tag.name == "ontopic":
            story, topic = tag.required("docno"), tag.required("topicid")
            level = tag.required("level").upper()
            if level not in ("YES", "NO", "BRIEF"):
                raise InvalidFileError(f"line {tag.line}: level must be YES, NO or BRIEF")
            if level == "BRIEF" or (level == "YES" and topics.setdefault(story, topic) != topic):
                unscored.add(story)
    return {story: topic for story, topic in topics.items() if story not in unscored}, unscored


def read_detection_report(text: str, stories: Iterable[Story]) -> dict[str, str | None]:
    """Each story's cluster. A story judged NO has none. `stories` turn pointers into ids."""
    (_, header), *lines = _lines(text)
    unit = "recid" if header[-1].upper() == "RECID" else "bsec"
    ids = {
        (_stem(story.metadata["source_file"]), story.metadata.get(unit)): story.id
        for story in stories
        if "source_file" in story.metadata
    }
    clusters: dict[str, str | None] = {}
    for place, fields in lines:
        if len(fields) != 5:
            raise InvalidFileError(f"{place}: expected cluster, file, pointer, YES or NO, score")
        cluster, file, pointer, word, _ = fields
        if file.startswith(f"{_NOTHING}:"):
            story = file.split(":", 1)[1]
        elif not (story := ids.get((_stem(file), finite_number(pointer, f"{place}: pointer")), "")):
            raise InvalidFileError(
                f"{place}: no story is known to start at {pointer} in {file}; "
                "give the tokenised files with --stories"
            )
        clusters[story] = cluster if _choice(word, _YES_NO, place) else clusters.get(story)
    return clusters


def pointer(story_id: str, origins: Origins) -> str:
    """A story as link files name it."""
    return f"{_field(_source_file(story_id, origins) or _NOTHING)}:{_field(story_id)}"


def link_index(pairs: Iterable[NistPair]) -> Iterator[str]:
    yield "# LINK_DETECTION"
    yield from (" ".join(pair.pointers) for pair in pairs)


def link_key(pairs: Iterable[NistPair]) -> Iterator[str]:
    yield "# LINK_DETECTION"
    for pair in pairs:
        verdict = "TARGET" if pair.linked else "NONTARGET"
        yield f"{' '.join(pair.pointers)} {verdict} {_label(pair.topic) or _NOTHING}"


def link_report(pairs: Iterable[NistPair]) -> Iterator[str]:
    yield f"{SYSTEM} {_LINK_DEFERRAL}"
    for pair in pairs:
        yield f"{' '.join(pair.pointers)} {'YES' if pair.linked else 'NO'} {pair.score:.6f}"


def detection_index(origins: Origins) -> Iterator[str]:
    yield "# DETECTION RECID"
    yield from dict.fromkeys(filter(None, (_source_file(story, origins) for story in origins)))


def relevance(labels: Mapping[str, str | None]) -> Iterator[str]:
    for story, label in labels.items():
        if label is not None:
            yield f"<ONTOPIC topicid={_label(label)} level=YES docno={_field(story)}>"


def detection_report(
    assigned: Sequence[tuple[str, Hashable, float]], origins: Origins
) -> Iterator[str]:
    """A line for each story, cluster and score. Clusters are numbered from 1, as they appear."""
    yield f"{SYSTEM} YES 1 RECID"
    numbers: dict[Hashable, int] = {}
    for story, cluster, score in assigned:
        if file := _source_file(story, origins):
            where = f"{_field(file)} {origins[story].get('recid', 1)}"
        else:
            where = f"{pointer(story, origins)} 1"
        yield f"{numbers.setdefault(cluster, len(numbers) + 1)} {where} YES {score:.6f}"


def _lines(text: str) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if (fields := line.split()) and not fields[0].startswith("#"):
            yield f"line {number}", fields


def _choice(word: str, meanings: dict[str, bool], place: str) -> bool:
    if word.upper() not in meanings:
        raise InvalidFileError(f"{place}: expected {' or '.join(meanings)}, not {word[:40]!r}")
    return meanings[word.upper()]


def _topic(text: str = "") -> str:
    return "" if text == _NOTHING else text


def _source_file(story_id: str, origins: Origins) -> str:
    return str(origins.get(story_id, {}).get("source_file", ""))


def _stem(file: object) -> str:
    return PurePosixPath(str(file)).name.split(".")[0]


def _field(text: str) -> str:
    if not text.isprintable() or re.search(r"""[\s<>"']""", text):
        raise InvalidFileError(f"{text!r} has a space, quote or bracket, which NIST's files cannot")
    return text


def _label(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text)
