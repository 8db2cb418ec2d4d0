"""`newsloom track`: define a topic by example, stop following it, or list such topics."""

import argparse

from newsloom.catalog.wording import counted
from newsloom.errors import NewsloomError, NotFoundError
from newsloom.story import Story
from newsloom_services.cli.connection import connect
from newsloom_services.cli.querying import add_common_arguments, print_json
from newsloom_services.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`newsloom stories --tracked NAME` lists the stories that were flagged."
    parser.add_argument("name", nargs="?", metavar="NAME", help="with none, list them all")
    parser.add_argument("examples", nargs="*", metavar="ID", help="stored stories on the topic")
    parser.add_argument("--file", help="a file of further examples, which are submitted first")
    parser.add_argument("--stop", action="store_true", help="stop following it")
    add_common_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    name = arguments.name and arguments.name.strip()
    examples: list[str | Story] = list(arguments.examples)
    if arguments.file:
        from newsloom.formats.reading import read_stories

        examples += read_stories(arguments.file)
    if arguments.stop and (examples or not name):
        raise NewsloomError("--stop takes a name and no examples")
    with connect(arguments) as client:
        if arguments.stop:
            if all(topic.name != name for topic in client.tracked()):
                raise NotFoundError(f"{name!r} is not tracked")
            client.untrack(name)
            print(f"No longer tracking {printable(name)}")
            return 0
        position = client.track(name or "", examples) if examples or arguments.file else 0
        tracked = client.tracked(min_position=position)
        topics = [topic for topic in tracked if name in (None, topic.name)]
    if name is not None and not topics:
        raise NotFoundError(f"{name!r} is not tracked: give the ids of some example stories")
    for topic in topics:
        if arguments.json:
            print_json(topic)
        else:
            flagged, ids = counted(topic.story_count, "story"), ", ".join(topic.example_ids)
            print(printable(f"{topic.name}: {flagged} flagged; examples: {ids}"))
    if not (topics or arguments.json):
        print("Nothing is tracked. Start with: newsloom track NAME ID...")
    return 0
