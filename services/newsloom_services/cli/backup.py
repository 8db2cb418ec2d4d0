"""`newsloom backup`: a collection's submissions and decisions, in one file."""

import argparse
from pathlib import Path

from newsloom_services.cli.on_bus import add_bus_arguments, on_bus
from newsloom_services.runtime.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="where to write the backup")
    add_bus_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    from newsloom_services.runtime.backups import back_up

    position = on_bus(Settings.read(arguments), lambda bus: back_up(bus, arguments.file))
    print(f"Wrote {arguments.file}, with every submission up to position {position:,}.")
    return 0
