"""The labelled sets, for training and for benchmarks: fit on `train`, report on `dev`."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.decisions import Level
from newsloom.formats.reading import read_stories
from newsloom.story import Story


class Row(NamedTuple):
    """A set at one level: a row of the tables in the docs."""

    name: str
    level: Level
    # `zh-short` has pairs only.
    has_clusters: bool = True

    def __str__(self) -> str:
        return f"{self.name} {self.level}"


ROWS = (
    Row("incidents", Level.EVENT),
    Row("politics", Level.EVENT),
    Row("lookalikes", Level.EVENT),
    Row("zh-events", Level.EVENT),
    Row("zh-short", Level.EVENT, has_clusters=False),
    Row("zh-topics", Level.TOPIC),
    Row("digest", Level.TOPIC),
    Row("bilingual", Level.EVENT),
    Row("bilingual", Level.TOPIC),
)
SETS = tuple(dict.fromkeys(row.name for row in ROWS))


class Pairs(NamedTuple):
    ids: list[tuple[str, str]]
    linked: NDArray[np.bool_]


class Judgement(NamedTuple):
    """Of a pair of `dense`: `same` is "event", "topic" or "none"."""

    a: str
    b: str
    same: str

    def linked(self, level: Level) -> bool:
        return self.same in ("event", level)


@dataclass(frozen=True)
class Split:
    """`train` or `dev` of one set."""

    corpora: Path
    name: str
    split: str

    @property
    def folder(self) -> Path:
        return self.corpora / self.name / self.split

    @property
    def rows(self) -> list[Row]:
        return [row for row in ROWS if row.name == self.name]

    @cached_property
    def stories(self) -> list[Story]:
        """As `newsloom run` reads them, and in its order."""
        return list(read_stories(self.folder / "stories.jsonl"))

    def pairs(self, level: Level) -> Pairs:
        records = self._records(f"{level}-pairs.jsonl")
        linked = np.array([record["linked"] for record in records], bool)
        return Pairs([(record["a"], record["b"]) for record in records], linked)

    def judgements(self) -> list[Judgement]:
        return [Judgement(one["a"], one["b"], one["same"]) for one in self._records("pairs.jsonl")]

    def labels(self, level: Level) -> dict[str, str | None]:
        """Each judged story's label; None if it is on none of the labelled events or topics."""
        records = self._records("labels.jsonl")
        return {record["id"]: record[level] for record in records if not record.get("unjudged")}

    def _records(self, name: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]


def splits(corpora: Path, split: str) -> list[Split]:
    return [Split(corpora, name, split) for name in SETS]
