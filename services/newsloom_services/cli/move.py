"""`newsloom move`: put a story in another event."""

import argparse

from newsloom_services.cli.connection import add_server_arguments, connect
from newsloom_services.cli.querying import positive
from newsloom_services.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="STORY", help="the story's id")
    parser.add_argument(
        "event",
        type=lambda text: None if text == "new" else positive(text),
        metavar="EVENT",
        help='an event\'s id, or "new" for an event of its own',
    )
    add_server_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        story = client.story(arguments.id, min_position=client.move(arguments.id, arguments.event))
    print(f"Story {printable(story.id)} is now in event {story.event}, topic {story.topic}")
    return 0
