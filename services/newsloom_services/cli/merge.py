"""`newsloom merge`: make two events or two topics one."""

import argparse

from newsloom.catalog.wording import counted
from newsloom_services.cli.connection import add_server_arguments, connect
from newsloom_services.cli.querying import positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=["event", "topic"])
    parser.add_argument("ids", nargs=2, type=positive, metavar="ID", help="the earlier survives")
    add_server_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    level, (a, b) = arguments.level, arguments.ids
    with connect(arguments) as client:
        get = client.event if level == "event" else client.topic
        merged = get(a, min_position=client.merge(level, a, b))
    stories = counted(merged.story_count, "story")
    print(f"{level.title()}s {a} and {b} are now {level} {merged.id}, with {stories}")
    return 0
