"""Keys and systems' outputs, from tables in any format that stories come in, or NIST's files."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import normalize

from newsloom.decisions import Level
from newsloom.errors import InvalidFileError, InvalidStoryError
from newsloom.evaluation.links import Answer, Trial
from newsloom.formats import tdt_nist
from newsloom.formats.columns import read_table
from newsloom.formats.fields import STORY_FIELDS, plain_name
from newsloom.formats.opening import STANDARD_INPUT, file_faults, open_binary, open_path
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.pairs import read_pairs
from newsloom.formats.records import identifier
from newsloom.formats.tdt_nist import Layout
from newsloom.formats.tdt_tags import finite_number
from newsloom.story import Story

_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "target", "是"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "nontarget", "否"), False),
}
_EMPTY = ("", "-", "none", "null", "nan", "na", "n/a", "#n/a", "\\n")
_LINKED = ("linked", "label", "target", "decision")


@dataclass(frozen=True, slots=True)
class Groups:
    """Stories' labels in a key, or their clusters in an output, at each level that it has."""

    levels: dict[Level, dict[str, str | None]]
    # NIST's key lists on-topic stories only: all others are off topic, except for these.
    unscored: set[str] | None = None

    def scored(self, chosen: Level | None) -> list[Level]:
        """The levels to score against this key. NIST's is of topics, unless the user says not."""
        if chosen or self.unscored is not None:
            return [chosen or Level.TOPIC]
        return list(self.levels)

    def labels(self, level: Level, stories: Iterable[str]) -> dict[str, str | None]:
        """The key for an output of `stories`."""
        labels = self.at(level)
        if self.unscored is None:
            return labels
        return {story: labels.get(story) for story in stories if story not in self.unscored}

    def clusters(self, level: Level) -> dict[str, Hashable]:
        """A story in no cluster is alone."""
        return {story: cluster or (story,) for story, cluster in self.at(level).items()}

    def at(self, level: Level) -> dict[str, str | None]:
        if level not in self.levels:
            raise InvalidFileError(f"a file of labels or assignments has no {level} column")
        return self.levels[level]


def read_key(path: Path | str, options: ReadOptions = DEFAULTS) -> list[Trial] | Groups:
    """Pairs with `linked`, or stories with an `event` or a `topic`."""
    with rereadable(Path(path)) as file:
        return _read_key(file, options)


def _read_key(path: Path, options: ReadOptions) -> list[Trial] | Groups:
    typed = _first_spellings()
    layout, text = _as_nist(path, options)
    if layout == Layout.RELEVANCE_TABLE:
        with file_faults(str(path)):
            topics, unscored = tdt_nist.read_relevance(text)
        return Groups({level: dict(topics) for level in (Level.TOPIC, Level.EVENT)}, unscored)
    if layout not in (None, Layout.LINK_KEY):
        raise InvalidFileError(f"{path}: this is a NIST {layout.noun}, not a key")
    if not (layout or _has_pairs(path, options)):
        return _read_groups(path, options, typed)
    trials: dict[frozenset[str], Trial] = {}
    listed = []
    for a, b, place, record in read_pairs(path, options):
        cells = _cells(record)
        topic = _label(cells.get("topic"), place)
        listed.append(Trial(a, b, _linked(cells, place), (typed(topic),) if topic else ()))
        if trials.setdefault(frozenset((a, b)), listed[-1]).linked != listed[-1].linked:
            raise InvalidFileError(f"{place}: this pair is both linked and not linked")
    if not listed:
        raise InvalidFileError(f"{path}: the key is empty")
    return listed


def read_output(
    path: Path | str, stories: Iterable[Story] = (), options: ReadOptions = DEFAULTS
) -> list[Answer] | Groups:
    """What `newsloom link` printed, what `newsloom run` wrote, or a NIST report of either."""
    with rereadable(assignments_in(Path(path))) as file:
        return _read_output(file, stories, options)


def _read_output(
    path: Path, stories: Iterable[Story], options: ReadOptions
) -> list[Answer] | Groups:
    layout, text = _as_nist(path, options)
    if layout == Layout.DETECTION_REPORT:
        with file_faults(str(path)):
            return Groups(dict.fromkeys(Level, tdt_nist.read_detection_report(text, stories)))
    if layout not in (None, Layout.LINK_REPORT):
        raise InvalidFileError(f"{path}: this is a NIST {layout.noun}, not a system's output")
    if not (layout or _has_pairs(path, options)):
        return _read_groups(path, options, str)
    answers = [
        Answer(a, b, _linked(cells, place), score_of(cells, "score", place))
        for a, b, place, record in read_pairs(path, options)
        for cells in [_cells(record)]
    ]
    if not answers:
        raise InvalidFileError(f"{path}: the output is empty")
    return answers


def assignments_in(path: Path) -> Path:
    return path / "assignments.jsonl" if path.is_dir() else path


def story_rows(path: Path, options: ReadOptions) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each row's place, story id and cells."""
    for place, record in read_table(path, {"id": f"{STORY_FIELDS['id']} story"}, options):
        if not (story := _label(record["id"], place, empty=("",))):
            raise InvalidFileError(f"{place}: it has no id")
        yield place, story, _cells(record)


def score_of(cells: Mapping[str, Any], column: str, place: str) -> float:
    if column not in cells:
        raise InvalidFileError(f"{place}: it has no {column!r}; is this a key, not an output?")
    text = str(cells[column]).strip()
    # Spreadsheets in much of the world write 0,25.
    return finite_number(text.replace(",", "."), f"{place}: {column}")


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """A file's kind is told before it is read, so a pipe is first copied. "-" is standard input."""
    if str(path) == "-":
        path = STANDARD_INPUT
    elif not (path.is_fifo() or path.is_char_device()):
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        with open_binary(path) as pipe, copy.open("wb") as file:
            copyfileobj(pipe, file)
        yield copy


def _as_nist(path: Path, options: ReadOptions) -> tuple[Layout | None, str]:
    with file_faults(str(path)), open_path(path, options) as source:
        layout = tdt_nist.layout_of(source)
        return layout, source.text() if layout else ""


def _has_pairs(path: Path, options: ReadOptions) -> bool:
    """Faulty rows are passed over here: the reader that is then chosen names them."""
    faults: list[Exception] = []
    try:
        return any(read_pairs(path, options, faults.append)) or not faults
    except InvalidFileError:
        return False


def _read_groups(path: Path, options: ReadOptions, spell: Callable[[str], str]) -> Groups:
    rows = [row for row in story_rows(path, options) if not _is_unjudged(row[0], row[2])]
    levels: dict[Level, dict[str, str | None]] = {}
    for level in Level:
        if not any(level in cells or f"{level}id" in cells for _, _, cells in rows):
            continue
        labels = levels[level] = {}
        for place, story, cells in rows:
            label = _label(cells.get(level, cells.get(f"{level}id")), place)
            label = label and spell(label)
            if labels.setdefault(story, label) != label:
                raise InvalidFileError(f"{place}: story {story!r} has two different {level}s")
    if not levels:
        raise InvalidFileError(f"{path}: no row has 'a' and 'b', or 'id' and 'event' or 'topic'")
    return Groups(levels)


def _first_spellings() -> Callable[[str], str]:
    """People type a key: "Ferry", "ferry." and "ｆｅｒｒｙ" are one label, as first spelt."""
    first: dict[str, str] = {}
    return lambda label: first.setdefault(
        " ".join(normalize("NFKC", label).casefold().split()).rstrip(".。"), label
    )


def _cells(record: dict[str, Any]) -> dict[str, Any]:
    return {plain_name(name): value for name, value in record.items()}


def _label(value: object, place: str, empty: tuple[str, ...] = _EMPTY) -> str | None:
    if value is None or str(value).strip().lower() in empty:
        return None
    try:
        return identifier(value)
    except InvalidStoryError:
        raise InvalidFileError(f"{place}: an id or a label must be text or a number") from None


def _linked(cells: Mapping[str, Any], place: str) -> bool:
    column = next((name for name in _LINKED if name in cells), None)
    if not column:
        raise InvalidFileError(f"{place}: it has no 'linked'")
    return _truth(cells[column], column, place)


def _is_unjudged(place: str, cells: Mapping[str, Any]) -> bool:
    value = cells.get("unjudged")
    return str(value).strip().lower() not in _EMPTY and _truth(value, "unjudged", place)


def _truth(value: object, column: str, place: str) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUTHS:
        raise InvalidFileError(f"{place}: {column} must be true or false, not {word[:40]!r}")
    return _TRUTHS[word]
