"""`newsloom nist`: pairs, labels and results, printed in NIST's formats."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.evaluation.files import (
    Groups,
    assignments_in,
    read_key,
    read_output,
    rereadable,
    score_of,
    story_rows,
)
from newsloom.formats import tdt_nist
from newsloom.formats.options import ReadOptions
from newsloom.formats.pairs import read_pairs
from newsloom.formats.tdt_nist import NistPair, Origins
from newsloom_services.cli.inputs import Inputs, add_input_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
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


def main(arguments: argparse.Namespace) -> int:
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
