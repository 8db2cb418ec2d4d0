"""Commands that score results as TDT does, and write them in NIST's formats."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.evaluation import report
from newsloom.evaluation.cost import TDT, CostModel, EvaluationError
from newsloom.evaluation.files import (
    Groups,
    assignments_in,
    read_key,
    read_output,
    rereadable,
    score_of,
    story_rows,
)
from newsloom.evaluation.links import Answer, Trial, Weighting, with_topics
from newsloom.formats import tdt_nist
from newsloom.formats.options import ReadOptions
from newsloom.formats.pairs import read_pairs
from newsloom.formats.tdt_nist import NistPair, Origins
from newsloom.story import Story
from newsloom_services.cli.inputs import Inputs, add_input_arguments
from newsloom_services.cli.terminal import printable

Outputs = dict[str, list[Answer] | Groups]
Rows = list[dict[str, Any]]


def evaluate_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "outputs",
        nargs="+",
        metavar="[NAME=]OUTPUT",
        help="what `link` printed, the folder that `run` wrote, or a NIST report",
    )
    parser.add_argument(
        "--key",
        type=Path,
        required=True,
        metavar="FILE",
        help="pairs (a, b, linked), labels (id, event, topic), or a NIST key",
    )
    parser.add_argument(
        "--level", type=Level, choices=Level, help="of clusters (default: each that the key has)"
    )
    add_cost_arguments(parser)
    parser.add_argument(
        "--stories",
        action="append",
        default=[],
        metavar="FILE",
        help="the stories: for a breakdown by language pair, and to read a NIST detection report",
    )
    parser.add_argument("--det", type=Path, metavar="PICTURE", help="draw a .png, .svg or .pdf")
    parser.add_argument("--matches", action="store_true", help="list each label's best cluster")
    parser.add_argument("--json", action="store_true", help="print a list of objects")
    add_input_arguments(parser)


def add_cost_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--weight",
        type=Weighting,
        choices=Weighting,
        help="what counts equally (default: topic if the key has topics, else pair)",
    )
    parser.add_argument("--labels", type=Path, metavar="FILE", help="stories' events and topics")
    for option, default, meaning in (
        ("--miss-cost", TDT.miss, "the cost of a miss"),
        ("--false-alarm-cost", TDT.false_alarm, "the cost of a false alarm"),
        ("--target-prior", TDT.target, "the prior of a linked pair"),
    ):
        summary = f"{meaning} (default: {default})"
        parser.add_argument(option, type=float, default=default, metavar="X", help=summary)


def cost_model(arguments: argparse.Namespace) -> CostModel:
    return CostModel(arguments.miss_cost, arguments.false_alarm_cost, arguments.target_prior)


def read_labels(path: Path, options: ReadOptions) -> Groups:
    labels = read_key(path, options)
    if not isinstance(labels, Groups):
        raise EvaluationError(f"{path}: --labels takes stories' events and topics, not pairs")
    return labels


def weighted(
    key: list[Trial], labels: Groups | None, level: Level | None, weighting: Weighting | None
) -> tuple[list[Trial], Weighting]:
    """The key, with topics from `labels`; and the weighting that was asked for, or suits it."""
    if labels:
        widest = Level.TOPIC if Level.TOPIC in labels.levels else Level.EVENT
        key = with_topics(key, labels.at(level or widest))
    return key, weighting or (Weighting.TOPIC if all(t.topics for t in key) else Weighting.PAIR)


def evaluate_command(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments.stories, arguments)
    key = read_key(arguments.key, inputs.options)
    stories = list(inputs)
    outputs: Outputs = {}
    for given in arguments.outputs:
        name, _, path = given.partition("=")
        if not path or Path(given).exists():
            name = path = given
        if name in outputs:
            raise NewsloomError(f"two outputs are named {name!r}")
        outputs[name] = read_output(Path(path), stories, inputs.options)

    if isinstance(key, Groups):
        rows = _cluster_rows(key, outputs, arguments)
    else:
        labels = read_labels(arguments.labels, inputs.options) if arguments.labels else None
        key, weighting = weighted(key, labels, arguments.level, arguments.weight)
        rows = _link_rows(key, outputs, weighting, stories, arguments)

    if arguments.json:
        print(json.dumps(rows, indent=2))
    else:
        print(table([{k: v for k, v in row.items() if k != "matches"} for row in rows]))
        for row in rows:
            if arguments.matches and "matches" in row:
                print(f"\n{printable(row['system'])}, {row['level']}s\n{table(row['matches'])}")
    return 1 if inputs.refused else 0


def _link_rows(
    key: list[Trial],
    outputs: Outputs,
    weighting: Weighting,
    stories: Sequence[Story],
    arguments: argparse.Namespace,
) -> Rows:
    languages, level = _languages(stories), arguments.level or Level.EVENT
    scores = {
        name: report.link_scores(key, output, level, languages, weighting, cost_model(arguments))
        for name, output in outputs.items()
    }
    if arguments.det:
        from newsloom.evaluation.det import plot_det

        curves = {printable(name): parts[report.ALL] for name, parts in scores.items()}
        plot_det(curves, arguments.det)
    return [
        {"system": name, "languages": part, "weight": weighting, **report.link_row(score)}
        for name, parts in scores.items()
        for part, score in parts.items()
    ]


def _cluster_rows(key: Groups, outputs: Outputs, arguments: argparse.Namespace) -> Rows:
    if arguments.det:
        raise EvaluationError("a DET curve needs scored links and a key of pairs")
    weighting, model = arguments.weight or Weighting.TOPIC, cost_model(arguments)
    return [
        {"system": name, "level": level, "weight": weighting, **report.cluster_row(score)}
        for name, output in outputs.items()
        for level in key.scored(arguments.level)
        for score in [report.cluster_score(key, output, level, weighting, model)]
    ]


def _languages(stories: Sequence[Story]) -> dict[str, str]:
    if not stories:
        return {}
    from newsloom.config import Config
    from newsloom.text.language import declared_language
    from newsloom.text.segmenter import Segmenter

    segment = Segmenter(Config())
    return {s.id: declared_language(s.lang) or segment(s).language for s in stories}


def table(rows: Rows) -> str:
    """Text to the left and numbers to the right, under the rows' keys."""
    columns = []
    for name in rows[0]:
        cells = [name.replace("_", " "), *(_cell(row[name]) for row in rows)]
        align = str.ljust if any(isinstance(row[name], str) for row in rows) else str.rjust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _cell(value: object) -> str:
    return (
        f"{value:.4f}" if isinstance(value, float) else printable("-" if value is None else value)
    )


def nist_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=("index", "key", "report"), help="the file to print")
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="pairs for an index; pairs or labels for a key; the output of `link` or `run` for a "
        "report. With none, the index lists the source files of --stories",
    )
    parser.add_argument(
        "--stories",
        action="append",
        default=[],
        metavar="FILE",
        help="TDT's tokenised files, by which NIST points to stories",
    )
    parser.add_argument(
        "--level", type=Level, choices=Level, default=Level.TOPIC, help="default: topic"
    )
    add_input_arguments(parser)


def nist_command(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments.stories, arguments)
    origins = {story.id: story.metadata for story in inputs}
    if arguments.file:
        write = {"index": _index, "key": _key, "report": _report}[arguments.kind]
        with rereadable(arguments.file) as file:
            lines = list(write(file, origins, arguments.level, inputs.options))
    elif arguments.kind == "index" and origins:
        lines = list(tdt_nist.detection_index(origins))
    else:
        raise NewsloomError(f"give the FILE to make the {arguments.kind} from")
    print("\n".join(lines))
    return 1 if inputs.refused else 0


def _index(path: Path, origins: Origins, _: Level, options: ReadOptions) -> Iterable[str]:
    pairs = read_pairs(path, options)
    return tdt_nist.link_index(NistPair("", _pointers(a, b, origins)) for a, b, *_ in pairs)


def _key(path: Path, origins: Origins, level: Level, options: ReadOptions) -> Iterable[str]:
    key = read_key(path, options)
    if isinstance(key, Groups):
        return tdt_nist.relevance(key.at(level))
    return tdt_nist.link_key(
        NistPair("", _pointers(t.a, t.b, origins), t.linked, "".join(t.topics)) for t in key
    )


def _report(path: Path, origins: Origins, level: Level, options: ReadOptions) -> Iterable[str]:
    output = read_output(path, (), options)
    if not isinstance(output, Groups):
        return tdt_nist.link_report(
            NistPair("", _pointers(answer.a, answer.b, origins), answer.linked, score=answer.score)
            for answer in output
        )
    clusters, origins, assigned = output.clusters(level), dict(origins), []
    for place, story, cells in story_rows(assignments_in(path), options):
        if story in clusters:
            assigned.append(
                (story, clusters[story], score_of({"score": 1} | cells, "score", place))
            )
        if isinstance(cells.get("metadata"), dict):
            origins.setdefault(story, cells["metadata"])
    return tdt_nist.detection_report(assigned, origins)


def _pointers(a: str, b: str, origins: Origins) -> tuple[str, str]:
    return tdt_nist.pointer(a, origins), tdt_nist.pointer(b, origins)
