"""`newsloom show`: one story, event or topic."""

import argparse

import msgspec

from newsloom.catalog.filters import parse_number
from newsloom.catalog.records import Record
from newsloom_services.cli.connection import connect
from newsloom_services.cli.querying import add_common_arguments, print_json
from newsloom_services.cli.terminal import printable

# These repeat other fields, or need a chart.
_LEFT_OUT = ("headline", "excerpt", "coverage")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=["story", "event", "topic"])
    parser.add_argument("id", metavar="ID", help="the id of a merged one shows its survivor")
    add_common_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    record: Record
    with connect(arguments) as client:
        if arguments.kind == "story":
            record = client.story(arguments.id)
        else:
            get = client.event if arguments.kind == "event" else client.topic
            record = get(parse_number("ID", arguments.id))
    if arguments.json:
        print_json(record)
        return 0
    fields = msgspec.to_builtins(record)
    text = fields.pop("text", "")
    for name, value in fields.items():
        if value and name not in _LEFT_OUT:
            by_language = name in ("headlines", "terms")
            for line in [{code: value[code]} for code in value] if by_language else [value]:
                print(f"{name.replace('_', ' '):<15}{printable(_worded(line))}")
                name = ""
    if text:
        print("", *map(printable, text.splitlines()), sep="\n")
    return 0


def _worded(value: object) -> str:
    match value:
        case {"id": group, "score": score, **more} if not more:
            return f"{group} ({score})"
        case dict():
            return ", ".join(f"{key}: {_worded(part)}" for key, part in value.items())
        case list():
            return ", ".join(map(_worded, value))
    return str(value)
