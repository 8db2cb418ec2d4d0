"""`newsloom watch`: changes, as they happen."""

import argparse

from newsloom.catalog.records import Change, ChangeKind
from newsloom_services.cli.connection import connect
from newsloom_services.cli.listing import headline
from newsloom_services.cli.querying import add_filter_arguments, filters, print_json
from newsloom_services.cli.terminal import printable

_WORDS = {
    ChangeKind.TOPIC_CREATED: "new topic {topic}",
    ChangeKind.EVENT_CREATED: "new event {event} in topic {topic}",
    ChangeKind.STORY_ASSIGNED: "story {story} in event {event}, topic {topic}: {headline}",
    ChangeKind.STORY_REVISED: "story {story} revised: {headline}",
    ChangeKind.STORY_MOVED: "story {story} moved from event {former} to {event}",
    ChangeKind.STORY_DELETED: "story {story} deleted",
    ChangeKind.EVENT_MOVED: "event {event} moved from topic {former} to {topic}",
    ChangeKind.EVENTS_MERGED: "event {former} merged into {event}",
    ChangeKind.TOPICS_MERGED: "topic {former} merged into {topic}",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cursor", default="", help="resume after this change; 0 is the beginning (default: now)"
    )
    parser.add_argument("--no-follow", action="store_true", help="end on catching up")
    add_filter_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        follow = not arguments.no_follow
        for change in client.watch(arguments.cursor, follow=follow, **filters(arguments)):
            if arguments.json:
                print_json(change)
            else:
                print(change.cursor, _worded(change), flush=True)
    return 0


def _worded(change: Change) -> str:
    return _WORDS[change.kind].format(
        story=printable(change.story_id),
        event=change.event,
        topic=change.topic,
        former=change.former,
        headline=headline(change.story) if change.story else "(deleted since)",
    )
