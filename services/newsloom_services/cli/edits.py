"""Commands that correct a running system, or tell it what to watch."""

import argparse
import sys
from urllib.parse import unquote_plus

from newsloom.catalog.corrections import Correction, describe, splitting
from newsloom.catalog.wording import counted
from newsloom.client import Client
from newsloom.decisions import Edit, Level, Merge, Move, MoveEvents, Undo, Watch
from newsloom.errors import NewsloomError, NotFoundError
from newsloom.story import Story
from newsloom_services.cli.options import add_server_arguments, connect
from newsloom_services.cli.querying import (
    add_common_arguments,
    add_filter_arguments,
    add_page_arguments,
    filters,
    positive,
    print_json,
    print_listing,
)
from newsloom_services.cli.terminal import printable, warn


def merge_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=["event", "topic"])
    parser.add_argument("ids", nargs=2, type=positive, metavar="ID", help="the earlier survives")
    add_server_arguments(parser)


def merge_command(arguments: argparse.Namespace) -> int:
    level, (a, b) = arguments.level, arguments.ids
    with connect(arguments) as client:
        get = client.event if level == "event" else client.topic
        correction = client.correct(Merge(Level(level), a, b))
        merged = get(a)
    stories = counted(merged.story_count, "story")
    print(f"{level.title()}s {a} and {b} are now {level} {merged.id}, with {stories}")
    _offer_undo(correction)
    return 0


def move_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="STORY", help="the story's id")
    parser.add_argument(
        "event",
        type=_destination,
        metavar="EVENT",
        help='an event\'s id, or "new" for an event of its own',
    )
    add_server_arguments(parser)


def move_command(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        correction = client.correct(Move(arguments.id, arguments.event))
        story = client.story(arguments.id)
    print(f"Story {printable(story.id)} is now in event {story.event}, topic {story.topic}")
    _offer_undo(correction)
    return 0


def move_events_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("events", nargs="+", type=positive, metavar="EVENT", help="of one topic")
    parser.add_argument(
        "--to", required=True, type=_destination, metavar="TOPIC", help='a topic\'s id, or "new"'
    )
    add_server_arguments(parser)


def move_events_command(arguments: argparse.Namespace) -> int:
    return _correct(arguments, MoveEvents(tuple(arguments.events), arguments.to))


def split_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("level", choices=["event", "topic"], help="what to split")
    parser.add_argument("ids", nargs="+", metavar="ID", help="the stories or events that leave it")
    add_server_arguments(parser)


def split_command(arguments: argparse.Namespace) -> int:
    return _correct(arguments, splitting(Level(arguments.level), arguments.ids))


def undo_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", type=positive, metavar="N", help="as `corrections` lists it")
    add_server_arguments(parser)


def undo_command(arguments: argparse.Namespace) -> int:
    return _correct(arguments, Undo(arguments.number))


def corrections_arguments(parser: argparse.ArgumentParser) -> None:
    add_page_arguments(parser)
    add_common_arguments(parser)


def corrections_command(arguments: argparse.Namespace) -> int:
    def table(corrections: list[Correction]) -> str:
        return "\n".join(f"{one.number:>5}  {printable(describe(one))}" for one in corrections)

    with connect(arguments) as client:
        return print_listing(client.corrections(), arguments, table)


def _destination(text: str) -> int:
    return 0 if text == "new" else positive(text)


def _correct(arguments: argparse.Namespace, edit: Edit) -> int:
    with connect(arguments) as client:
        correction = client.correct(edit)
    print(printable(describe(correction)) if correction else "Nothing has changed.")
    _offer_undo(correction)
    return 0


def _offer_undo(correction: Correction | None) -> None:
    if correction and not correction.restored:
        sys.stdout.flush()
        print(f"To take it back: newsloom undo {correction.number}", file=sys.stderr)


def track_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`newsloom stories --tracked NAME` lists its stories."
    parser.add_argument("name", nargs="?", metavar="NAME", help="with none, list them all")
    parser.add_argument("examples", nargs="*", metavar="ID", help="stored stories on the topic")
    parser.add_argument("--file", help="a file of further examples, which are submitted first")
    parser.add_argument("--stop", action="store_true", help="stop following it")
    parser.add_argument("--replace", action="store_true", help="even if the name is in use")
    add_common_arguments(parser)


def track_command(arguments: argparse.Namespace) -> int:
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
        if examples and not arguments.replace:
            _check_unused(client, name)
        position = client.track(name or "", examples) if examples or arguments.file else 0
        tracked = client.tracked(min_position=position)
        topics = [topic for topic in tracked if name in (None, topic.name)]
    if name is not None and not topics:
        raise NotFoundError(f"{name!r} is not tracked: give the ids of some example stories")
    for topic in topics:
        if arguments.json:
            print_json(topic)
        else:
            stories, ids = counted(topic.story_count, "story"), ", ".join(topic.example_ids)
            print(printable(f"{topic.name}: {stories}; examples: {ids}"))
    if not (topics or arguments.json):
        print("Nothing is tracked. Start with: newsloom track NAME ID...")
    return 0


def _check_unused(client: Client, name: str) -> None:
    if any(watch.name == name for watch in client.watches()):
        raise NewsloomError(f"the name {name!r} is in use: choose another, or give --replace")


def watches_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`newsloom stories --watch NAME` lists the stories that match."
    parser.add_argument("name", nargs="?", metavar="NAME", help="with none, list them all")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--stop", action="store_true", help="stop watching it")
    action.add_argument("--mark-read", action="store_true", help="count new matches from now")
    action.add_argument("--replace", action="store_true", help="even if the name is in use")
    add_filter_arguments(parser)


def watches_command(arguments: argparse.Namespace) -> int:
    name, wanted = (arguments.name or "").strip(), filters(arguments)
    with connect(arguments) as client:
        if arguments.stop:
            client.stop_watch(name)
            print(f"No longer watching {printable(name)}")
            return 0
        if any(value is not None for value in wanted.values()):
            # This also refuses a filter that names something which does not exist.
            client.stories(**wanted).page(1)
            if not arguments.replace:
                _check_unused(client, name)
            client.save_watch(name, **wanted)
        watches = [watch for watch in client.watches() if name in ("", watch.name)]
        if name and not watches:
            raise NotFoundError(f"there is no watch {name!r}: give --query, --entity or the like")
        for watch in watches:
            if arguments.json:
                print_json(watch)
            else:
                counts = f"{watch.new_count:,} new of {counted(watch.story_count, 'story')}"
                print(printable(f"{watch.name}: {counts}; {unquote_plus(watch.filter)}"))
            if arguments.mark_read:
                client.edit(Watch(watch.name, watch.filter))
    if not (watches or arguments.json):
        print("Nothing is watched. Start with: newsloom watches NAME --query WORDS")
    return 0


def mute_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`newsloom topics --muted` lists them."
    parser.add_argument("topic", type=positive, metavar="TOPIC", help="a topic's id")
    parser.add_argument("--stop", action="store_true", help="let it in again")
    add_server_arguments(parser)


def mute_command(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        client.mute(arguments.topic, muted=not arguments.stop)
    print(f"Topic {arguments.topic} is {'no longer muted' if arguments.stop else 'muted'}")
    return 0


def delete_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="a story's id")
    add_server_arguments(parser)


def delete_command(arguments: argparse.Namespace) -> int:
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
