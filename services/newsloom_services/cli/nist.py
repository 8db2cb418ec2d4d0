"""`newsloom nist`: pairs, labels and results, printed in NIST's formats."""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path

from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.evaluation.files import (
    Groups,
    assignments_in,
    read_key,
    read_output,
    score_of,
    story_rows,
)
from newsloom.formats import tdt_nist
from newsloom.formats.options import ReadOptions
from newsloom.formats.pairs import read_pairs
from newsloom.formats.tdt_nist import NistPair
from newsloom.story import Story
from newsloom_services.cli.inputs import Inputs, add_input_arguments

Stories = Mapping[str, Story]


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
    stories = {story.id: story for story in inputs}
    if arguments.file:
        write = {"index": _index, "key": _key, "report": _report}[arguments.kind]
        lines = write(arguments.file, stories, arguments.level, inputs.options)
    elif arguments.kind == "index" and stories:
        lines = tdt_nist.detection_index(stories.values())
    else:
        raise NewsloomError(f"give the FILE to make the {arguments.kind} from")
    print("\n".join(lines))
    return 1 if inputs.refused else 0


def _index(path: Path, stories: Stories, _: Level, options: ReadOptions) -> Iterable[str]:
    pairs = read_pairs(path, options)
    return tdt_nist.link_index(NistPair("", _pointers(a, b, stories)) for a, b, *_ in pairs)


def _key(path: Path, stories: Stories, level: Level, options: ReadOptions) -> Iterable[str]:
    key = read_key(path, options)
    if isinstance(key, Groups):
        return tdt_nist.relevance(key.at(level))
    return tdt_nist.link_key(
        NistPair("", _pointers(t.a, t.b, stories), t.linked, "".join(t.topics)) for t in key
    )


def _report(path: Path, stories: Stories, level: Level, options: ReadOptions) -> Iterable[str]:
    output = read_output(path, stories.values(), options)
    if not isinstance(output, Groups):
        return tdt_nist.link_report(
            NistPair("", _pointers(answer.a, answer.b, stories), answer.linked, score=answer.score)
            for answer in output
        )
    clusters = output.clusters(level)
    assigned = [
        (story, clusters[story], score_of({"score": 1} | cells, "score", place))
        for place, story, cells in story_rows(assignments_in(path), options)
        if story in clusters
    ]
    return tdt_nist.detection_report(assigned, stories)


def _pointers(a: str, b: str, stories: Stories) -> tuple[str, str]:
    return tdt_nist.pointer(a, stories), tdt_nist.pointer(b, stories)
