"""Commands that do the whole job with no server."""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.decisions import Level, Outcome, Update
from newsloom.errors import NewsloomError
from newsloom.formats.identity import Version
from newsloom.formats.opening import STANDARD_INPUT
from newsloom.formats.pairs import Pair, read_pairs
from newsloom_services.cli.inputs import FILES_HELP, Inputs, add_input_arguments
from newsloom_services.cli.options import add_model_arguments, add_summaries_argument, load_config
from newsloom_services.cli.terminal import printable, progress, warn

if TYPE_CHECKING:
    from newsloom.catalog.catalog import Catalog
    from newsloom.config import Config
    from newsloom.link import Link


def run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILES_HELP)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="where to write assignments.jsonl, events.jsonl, topics.jsonl and report.html",
    )
    parser.add_argument("--csv", action="store_true", help="write the three tables as CSV too")
    add_summaries_argument(parser)
    parser.add_argument(
        "--state", type=Path, metavar="DIR", help="continue from the runs saved here, and save this"
    )
    parser.add_argument(
        "--reconfigure",
        action="store_true",
        help="continue a state that was saved with another configuration or model",
    )
    add_model_arguments(parser)
    add_input_arguments(parser)


def run_command(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments.files, arguments, summarise=True)
    config = load_config(arguments)
    _check_writable(arguments.out)

    from newsloom.catalog.database import temporary_file_named
    from newsloom.catalog.files import write_files
    from newsloom.catalog.reader import Reader
    from newsloom_services.cli.listing import largest_topics

    with temporary_file_named():
        catalog, outcomes = _decide(inputs, config, arguments)
        reader = Reader(catalog.connection)
        write_files(reader, arguments.out, csv=arguments.csv, summaries=arguments.summaries)

    if not outcomes:
        warn("the input holds no stories")
    print(largest_topics(reader), end="\n\n")
    notes = {
        "Repeats ignored": outcomes[Outcome.REPEATED],
        "Revisions of an earlier story with the same id": outcomes[Outcome.REVISED],
        "Refused, as listed above": inputs.refused,
    }
    for note, count in notes.items():
        if count:
            print(f"{note}: {count:,}")
    print(f"Results are in {printable(arguments.out)}; open report.html to read them.")
    return 1 if inputs.refused else 0


def _decide(
    inputs: Inputs, config: "Config", arguments: argparse.Namespace
) -> tuple["Catalog", Counter[Outcome]]:
    """The pipeline ends here, which leaves its memory to the writing of the files."""
    from newsloom.catalog.catalog import Catalog
    from newsloom.pipeline import Pipeline
    from newsloom_services.cli.compiling import announce_compiling

    announce_compiling()
    outcomes: Counter[Outcome] = Counter()
    with ExitStack() as stack:
        if state := arguments.state:
            from newsloom_services.saved_run import SavedRun

            state = stack.enter_context(SavedRun.open(arguments.state))
        earlier = state and state.load(config, reconfigure=arguments.reconfigure)
        pipeline, catalog = earlier or (
            Pipeline(config, keep_text=False, keep_labels=bool(state)),
            Catalog(),
        )
        catalog.openings = arguments.summaries
        if earlier:
            inputs.beware_of(partial(_stored, catalog))
        updates = pipeline.stream(inputs, parallel=True)
        catalog.extend(_counted(progress(updates, inputs.found), outcomes))
        if inputs.refused and not outcomes:
            raise NewsloomError("no story could be read, so nothing was written")
        if state:
            state.save(pipeline, catalog)
    return catalog, outcomes


def _stored(catalog: "Catalog", story_id: str) -> Version | None:
    if not (card := catalog.card(story_id)):
        return None
    return Version(card.title, card.lead, card.source, card.url, card.published)


def _check_writable(folder: Path) -> None:
    """Fail before the work, and not after it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if folder.is_file() else error.strerror
        raise NewsloomError(f"cannot write to {folder}: {cause}") from error


def _counted(updates: Iterable[Update], outcomes: Counter[Outcome]) -> Iterator[Update]:
    for update in updates:
        outcomes[update.events.outcome] += 1
        yield update


_BATCH = 4096


def link_arguments(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument(
        "--evidence", action="store_true", help="add what each pair shares, and how it differs"
    )
    add_model_arguments(parser)
    add_input_arguments(parser)


def link_command(arguments: argparse.Namespace) -> int:
    if arguments.pairs == "-" and "-" in arguments.stories:
        raise NewsloomError("standard input can hold the stories or the pairs, but not both")
    inputs = Inputs(arguments.stories, arguments, summarise=True)
    config = load_config(arguments)
    path = STANDARD_INPUT if arguments.pairs == "-" else Path(arguments.pairs)
    pairs = list(read_pairs(path, refuse=inputs.refuse))
    if not pairs:
        warn(f"{path} holds no pairs")

    from newsloom.pipeline import Pipeline
    from newsloom_services.cli.compiling import announce_compiling

    announce_compiling()
    pipeline = Pipeline(config)
    updates = pipeline.stream(inputs, parallel=True)
    known = {update.events.story_id for update in progress(updates, inputs.found)}
    answerable = []
    for pair in pairs:
        if unknown := [story_id for story_id in (pair.a, pair.b) if story_id not in known]:
            inputs.refuse(f"{pair.place}: no story has the id {unknown[0][:100]!r}")
        elif shared := inputs.shared_ids() & {pair.a, pair.b}:
            inputs.refuse(f"{pair.place}: different stories have the id {min(shared)[:100]!r}")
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
    from newsloom.catalog.pages.evidence import evidence_record

    evidence = evidence_record(link)["evidence"] or {}
    line = {"a": pair.a, "b": pair.b, "linked": link.linked, "score": link.score, **evidence}
    return json.dumps(line, ensure_ascii=False)
