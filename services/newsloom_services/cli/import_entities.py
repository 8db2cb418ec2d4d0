"""`newsloom import-entities`: users' files of entities into a knowledge base."""

import argparse
import json
from pathlib import Path

from newsloom.entities.importing import read_facts
from newsloom.entities.store import write
from newsloom.errors import InvalidFileError, NewsloomError
from newsloom_services.cli.terminal import printable, progress, warn

# A file of the wrong kind has a fault on every line.
_MAX_WARNINGS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="JSON Lines or N-Triples, plain or compressed with gzip, bzip2 or xz",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="such as names.kb")


def main(arguments: argparse.Namespace) -> int:
    for path in arguments.files:
        if not path.exists():
            raise InvalidFileError(f"{path}: no such file")
        if arguments.out.exists() and path.samefile(arguments.out):
            raise InvalidFileError(f"{path}: --out would overwrite this input")
    refused = 0

    def refuse(error: NewsloomError) -> None:
        nonlocal refused
        refused += 1
        if refused <= _MAX_WARNINGS:
            warn(printable(error))

    facts = progress(read_facts(arguments.files, refuse), lambda: 0, "facts")
    entities, forms = write(arguments.out, facts)
    path = json.dumps(str(arguments.out), ensure_ascii=False)
    print(f"Imported {entities:,} entities with {forms:,} names. To use them, put in your config:")
    print(f"\n[entities]\nknowledge_bases = [{path}]")
    if refused:
        warn(f"{refused:,} faulty lines were left out")
    return int(refused > 0)
