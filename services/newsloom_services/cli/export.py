"""`newsloom export`: the files of `run`, from a running system."""

import argparse
from pathlib import Path

from newsloom_services.cli.connection import add_server_arguments, connect
from newsloom_services.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    parser.add_argument("--csv", action="store_true", help="write CSV files too")
    add_server_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        client.export(arguments.out, csv=arguments.csv)
    print(f"Wrote the assignments, events, topics and report.html to {printable(arguments.out)}")
    return 0
