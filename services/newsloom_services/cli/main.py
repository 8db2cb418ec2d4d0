"""The entry point. Only the chosen subcommand's module is imported, which keeps start-up quick.

A subcommand is a module with `add_arguments(parser)` and `main(arguments) -> int`.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from newsloom.errors import NewsloomError

COMMANDS = {
    "run": "group the stories in files into events and topics, with no server",
    "link": "decide whether pairs of stories are linked",
    "up": "start nats-server and all services on this machine",
    "serve": "start one service",
    "feed": "submit stories to a running system",
    "export": "write a running system's assignments, events and topics",
    "status": "show every process of a running system",
    "import-entities": "build a knowledge base from JSON Lines or DBpedia's N-Triples",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="newsloom", description="Topic detection and tracking for English and Chinese news."
    )
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            module = import_module(f"{__package__}.{name.replace('-', '_')}")
            module.add_arguments(subparser)
            subparser.set_defaults(main=module.main)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.main(arguments))
    except NewsloomError as error:
        print(f"newsloom: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
