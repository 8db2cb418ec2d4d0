"""`newsloom delete`: forget stories."""

import argparse

from newsloom.errors import NotFoundError
from newsloom_services.cli.connection import add_server_arguments, connect
from newsloom_services.cli.terminal import printable, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="a story's id")
    add_server_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    status = 0
    with connect(arguments) as client:
        for story_id in arguments.ids:
            try:
                client.delete(story_id)
                print(f"Deleted {printable(story_id)}.")
            except NotFoundError as error:
                warn(error)
                status = 1
    return status
