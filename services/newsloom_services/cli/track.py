"""`newsloom track`: define a topic by example, stop following it, or list such topics."""

import argparse

from newsloom.catalog.wording import counted
from newsloom.errors import NewsloomError, NotFoundError
from newsloom_services.cli.connection import connect
from newsloom_services.cli.querying import add_common_arguments, print_json
from newsloom_services.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`newsloom stories --tracked NAME` lists the stories that were flagged."
    parser.add_argument("name", nargs="?", metavar="NAME", help="with none, list them all")
    parser.add_argument("examples", nargs="*", metavar="ID", help="stored stories on the topic")
    parser.add_argument("--stop", action="store_true", help="stop following it")
    add_common_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    name = arguments.name and arguments.name.strip()
    if arguments.stop and (arguments.examples or not name):
        raise NewsloomError("--stop takes a name and no examples")
    with connect(arguments) as client:
        if arguments.stop:
            client.untrack(name)
            print(f"No longer tracking {printable(name)}")
            return 0
        position = client.track(name, arguments.examples) if arguments.examples else 0
        tracked = client.tracked(min_position=position)
        topics = [topic for topic in tracked if name in (None, topic.name)]
    if name is not None and not topics:
        raise NotFoundError(f"{name!r} is not tracked: give the ids of some example stories")
    for topic in topics:
        if arguments.json:
            print_json(topic)
        else:
            flagged, examples = counted(topic.story_count, "story"), ", ".join(topic.example_ids)
            print(printable(f"{topic.name}: {flagged} flagged; examples: {examples}"))
    if not (topics or arguments.json):
        print("Nothing is tracked. Start with: newsloom track NAME ID...")
    return 0
