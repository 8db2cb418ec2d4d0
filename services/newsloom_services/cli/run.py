"""`newsloom run`: the whole job, with no server."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from newsloom.decisions import Outcome, Update
from newsloom.errors import NewsloomError
from newsloom.garbage import collect_seldom
from newsloom_services.cli.inputs import FILES_HELP, Inputs, add_input_arguments
from newsloom_services.cli.model import add_model_arguments, load_config
from newsloom_services.cli.terminal import printable, progress, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILES_HELP)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="where to write assignments.jsonl, events.jsonl, topics.jsonl and report.html",
    )
    parser.add_argument("--csv", action="store_true", help="write the three tables as CSV too")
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


def main(arguments: argparse.Namespace) -> int:
    collect_seldom()
    inputs = Inputs(arguments.files, arguments)
    config = load_config(arguments)
    _check_writable(arguments.out)

    from newsloom.catalog.catalog import Catalog
    from newsloom.catalog.files import write_files
    from newsloom.catalog.reader import Reader
    from newsloom.pipeline import Pipeline
    from newsloom_services.cli.compiling import announce_compiling
    from newsloom_services.cli.listing import largest_topics
    from newsloom_services.saved_run import SavedRun

    announce_compiling()
    outcomes: Counter[Outcome] = Counter()
    with ExitStack() as stack:
        state = arguments.state and stack.enter_context(SavedRun.open(arguments.state))
        earlier = state and state.load(config, reconfigure=arguments.reconfigure)
        pipeline, catalog = earlier or (
            Pipeline(config, keep_text=False, keep_labels=bool(state)),
            Catalog(),
        )
        updates = pipeline.extend(inputs, parallel=True)
        catalog.extend(_counted(progress(updates, inputs.found), outcomes))
        if inputs.refused and not outcomes:
            raise NewsloomError("no story could be read, so nothing was written")
        if state:
            state.save(pipeline, catalog)
    reader = Reader(catalog.connection)
    write_files(reader, arguments.out, csv=arguments.csv)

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
