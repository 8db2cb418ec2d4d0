"""The commands that need no server, each on a small input and on a large one."""

import gzip
import json
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.report import Figure, print_figures, print_table
from benchmarks.speed.usage import Usage, newsloom, run, warm_start
from benchmarks.workload import scaled
from newsloom import sample
from newsloom.config import PRESETS
from newsloom.gloss.files import read_parallel

Records = list[dict[str, Any]]
_REPEATS = 5
_TYPES = "sport=sports business=finance politics=elections tech=science entertainment=celebrity"


def startup(corpora: Path, scale: float) -> None:
    warm_start()
    helping = median(newsloom("--help").wall for _ in range(_REPEATS))
    running = median(run(sample.STORIES).wall for _ in range(_REPEATS))
    print_figures(
        f"Start-up: by the clock, median of {_REPEATS}",
        [
            Figure("`newsloom --help`", helping, "s", at_most=0.3),
            Figure("`newsloom run` on the sample", running, "s", at_most=2),
        ],
    )


def features(corpora: Path, scale: float) -> None:
    entities = _read(corpora / "entities" / "knowledge-base.jsonl.gz")
    labels = _read(sample.LABELS)
    pairs = [
        {"a": a["id"], "b": b["id"], "linked": a["event"] == b["event"]}
        for a, b in combinations(labels, 2)
    ]
    small = {
        "stories": _read(sample.STORIES),
        "labels": labels,
        "pairs": pairs,
        "entities": entities[:100],
    }
    large = _shrunk(corpora / "bilingual" / "dev", scale)
    large["entities"] = entities[: scaled(len(entities), scale)]
    texts = read_parallel(corpora / "parallel" / "news-commentary-10k.tsv.gz")
    for kind, records in (
        ("typed stories", _read(corpora / "categories" / "en-bbc.jsonl.gz")),
        ("translations", [{"zh": chinese, "en": english} for chinese, english in texts]),
    ):
        small[kind] = Random(0).sample(records, 100)
        large[kind] = Random(0).sample(records, scaled(len(records), scale))
    # This first pass leaves every preset's compiled code on disk.
    list(_commands(small))
    print_table(
        "Commands: by the clock, start-up included",
        ["Command", f"Small: {_sizes(small)}", f"Large: {_sizes(large)}", "Large: CPU", "Memory"],
        (
            [name, f"{a.wall:.2f} s", f"{b.wall:.2f} s", f"{b.cpu:.2f} s", f"{b.memory >> 20} MiB"]
            for (name, a), (_, b) in zip(_commands(small), _commands(large), strict=True)
        ),
    )


def _commands(inputs: dict[str, Records]) -> Iterator[tuple[str, Usage]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        stories, labels, pairs, entities, typed, parallel = (
            _write(folder / f"{kind}.jsonl", inputs[kind])
            for kind in ("stories", "labels", "pairs", "entities", "typed stories", "translations")
        )
        out, links = folder / "out", folder / "links.jsonl"
        running = ("run", stories, "--out", out)
        linking = ("link", "--stories", stories, "--pairs", pairs)
        for preset in PRESETS:
            yield f"`run --preset {preset}`", newsloom(*running, "--preset", preset)
            yield f"`link --preset {preset}`", newsloom(*linking, "--preset", preset)
        yield "`run --csv --state`", newsloom(*running, "--csv", "--state", folder / "state")
        yield "`link --evidence`", newsloom(*linking, "--evidence", output=links)
        yield "`evaluate`, clusters", newsloom("evaluate", out, "--key", labels)
        scoring = ("evaluate", links, "--key", pairs)
        yield "`evaluate`, links", newsloom(*scoring)
        yield "`evaluate --det`", newsloom(*scoring, "--det", folder / "det.png")
        yield "`import-entities`", newsloom("import-entities", entities, "--out", folder / "a.kb")
        yield "`run --state`, all repeats", newsloom(*running, "--state", folder / "state")
        yield "`run --summaries`", newsloom(*running, "--summaries")
        yield "`brief` of a run", newsloom("brief", out, "--format", "html")
        tuning = ("tune", "--stories", stories, "--out", folder / "tuned.toml")
        yield "`tune --pairs`", newsloom(*tuning, "--pairs", pairs)
        yield "`tune --labels`", newsloom(*tuning, "--labels", labels)
        typing = ("train-types", typed, *(f"--map={pair}" for pair in _TYPES.split()))
        yield "`train-types`", newsloom(*typing, "--out", folder / "types.npz")
        yield "`train-gloss`", newsloom("train-gloss", parallel, "--out", folder / "gloss.npz")


def _shrunk(split: Path, scale: float) -> dict[str, Records]:
    """A share of a labelled split's pairs and stories, and every story that those pairs name."""
    stories, pairs = _read(split / "stories.jsonl"), _read(split / "event-pairs.jsonl")
    pairs = Random(0).sample(pairs, scaled(len(pairs), scale))
    ids = {story["id"] for story in stories[: scaled(len(stories), scale)]}
    ids |= {pair[side] for pair in pairs for side in "ab"}
    return {
        "stories": [story for story in stories if story["id"] in ids],
        "labels": [label for label in _read(split / "labels.jsonl") if label["id"] in ids],
        "pairs": pairs,
    }


def _sizes(inputs: dict[str, Records]) -> str:
    return ", ".join(f"{len(inputs[kind]):,} {kind}" for kind in inputs if kind != "labels")


def _read(path: Path) -> Records:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def _write(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path
