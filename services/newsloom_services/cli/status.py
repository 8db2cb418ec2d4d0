"""`newsloom status`: a row a process."""

import argparse
import json

from newsloom_services.cli.connection import add_server_arguments, connect
from newsloom_services.cli.terminal import printable

_FIELDS = ("service", "pid", "grpc", "metrics", "ready", "pending", "leader")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of objects")
    add_server_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        client.patience, client.timeout = 0, 15
        processes = client.status().processes
    rows = [{field: getattr(process, field) for field in _FIELDS} for process in processes]
    if arguments.json:
        print(json.dumps(rows, indent=2))
    else:
        table = [[field.upper() for field in _FIELDS]]
        table += [[_cell(value) for value in row.values()] for row in rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for line in table:
            print("  ".join(map(str.ljust, line, widths)).rstrip())
    return 0 if all(process.ready for process in processes) else 1


def _cell(value: object) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else printable(value) or "-"
