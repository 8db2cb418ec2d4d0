"""`newsloom rejections`: list what could not be processed, or submit it again."""

import argparse
import json

from newsloom_services.cli.connection import add_server_arguments, connect
from newsloom_services.cli.terminal import printable

_FIELDS = ("number", "position", "index", "id", "stage", "cause", "message", "resubmittable")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument(
        "--resubmit",
        type=_number,
        nargs="*",
        metavar="NUMBER",
        help="submit these again, or with no number every story that a stage crashed on",
    )
    add_server_arguments(parser)


def _number(text: str) -> int:
    if not 0 < int(text) < 1 << 63:
        raise argparse.ArgumentTypeError("give a number from the list")
    return int(text)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        if arguments.resubmit is not None:
            print(f"Resubmitted {len(client.resubmit(arguments.resubmit).ids):,}.")
            return 0
        for one in client.rejections():
            time = one.reject_time.ToJsonString()
            if arguments.json:
                print(
                    json.dumps({field: getattr(one, field) for field in _FIELDS} | {"time": time})
                )
            else:
                row = (
                    one.number,
                    f"{time[:19]}Z",
                    one.id or "-",
                    one.stage,
                    one.cause,
                    one.message,
                )
                print("  ".join(map(printable, row)))
    return 0
