"""`newsloom restore`: fill an empty collection from a backup."""

import argparse
from pathlib import Path

from newsloom_services.cli.on_bus import add_bus_arguments, on_bus
from newsloom_services.runtime.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a file that `backup` wrote")
    add_bus_arguments(parser, "stream_replicas", "queue_mib")


def main(arguments: argparse.Namespace) -> int:
    from newsloom_services.runtime.backups import check_backup, restore

    check_backup(arguments.file)
    settings = Settings.read(arguments)
    position = on_bus(settings, lambda bus: restore(bus, arguments.file), existing=False)
    print(f"Restored every submission up to position {position:,}. The services may start.")
    return 0
