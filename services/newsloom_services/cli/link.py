"""`newsloom link`: decide whether pairs of stories are linked, with no server."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.formats.pairs import Pair, read_pairs
from newsloom_services.cli.inputs import FILES_HELP, Inputs, add_input_arguments
from newsloom_services.cli.model import add_model_arguments, load_config
from newsloom_services.cli.terminal import progress, warn

if TYPE_CHECKING:
    from newsloom.links.link import Link

_BATCH = 4096


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stories", nargs="+", action="extend", required=True, metavar="FILE", help=FILES_HELP
    )
    parser.add_argument(
        "--pairs",
        required=True,
        metavar="FILE",
        help="the ids to compare, as a and b, in JSON Lines, CSV or xlsx; - for standard input",
    )
    parser.add_argument(
        "--level",
        choices=[level.value for level in Level],
        default=Level.EVENT.value,
        help="what linked stories share (default: event)",
    )
    parser.add_argument("--evidence", action="store_true", help="add what each pair has in common")
    add_model_arguments(parser)
    add_input_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    if arguments.pairs == "-" and "-" in arguments.stories:
        raise NewsloomError("standard input can hold the stories or the pairs, but not both")
    inputs = Inputs(arguments.stories, arguments)
    config = load_config(arguments)
    path = Path("/dev/stdin" if arguments.pairs == "-" else arguments.pairs)
    pairs = list(read_pairs(path, refuse=inputs.refuse))
    if not pairs:
        warn(f"{path} holds no pairs")

    from newsloom.pipeline import Pipeline
    from newsloom_services.cli.compiling import announce_compiling

    announce_compiling()
    pipeline = Pipeline(config)
    updates = pipeline.extend(inputs, parallel=True)
    known = {update.events.story_id for update in progress(updates, inputs.found)}
    answerable = []
    for pair in pairs:
        if unknown := [story_id for story_id in (pair.a, pair.b) if story_id not in known]:
            inputs.refuse(f"{pair.place}: no story has the id {unknown[0][:100]!r}")
        else:
            answerable.append(pair)

    def lines() -> Iterator[str]:
        for start in range(0, len(answerable), _BATCH):
            batch = answerable[start : start + _BATCH]
            ids = [(pair.a, pair.b) for pair in batch]
            links = pipeline.linker.link(ids, arguments.level, evidence=arguments.evidence)
            yield from map(_line, batch, links)

    # Gathered first, so that the bar and the lines do not share a terminal.
    for line in list(progress(lines(), lambda: len(answerable), "pairs")):
        print(line)
    return 1 if inputs.refused else 0


def _line(pair: Pair, link: "Link") -> str:
    line = {"a": pair.a, "b": pair.b, "linked": link.linked, "score": link.score}
    if evidence := link.evidence:
        line["terms"] = [
            {"a": term.a, "b": term.b, "kind": term.kind.name.lower(), "share": term.share}
            for term in evidence.terms
        ]
        line["components"] = evidence.components
    return json.dumps(line, ensure_ascii=False)
