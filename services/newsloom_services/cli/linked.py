"""`newsloom linked`: the stories that are linked to a story or a text, with the evidence."""

import argparse
import sys
from contextlib import suppress

from newsloom.catalog.pages.evidence import evidence_record, shared_words
from newsloom.errors import NotFoundError
from newsloom.story import MAX_STORY_BYTES, Story
from newsloom_services.cli.connection import connect
from newsloom_services.cli.listing import headline
from newsloom_services.cli.querying import add_common_arguments, positive, print_json
from newsloom_services.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("id", nargs="?", metavar="ID", help="a stored story")
    subject.add_argument("--text", help="a text, which is not stored; - reads standard input")
    parser.add_argument("--level", choices=["event", "topic"], default="event")
    parser.add_argument("--limit", type=positive, default=10, metavar="N", help="(default: 10)")
    add_common_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    subject = arguments.id
    if subject is None:
        piped = arguments.text == "-"
        subject = Story(text=sys.stdin.read(MAX_STORY_BYTES + 1) if piped else arguments.text)
    with connect(arguments) as client:
        found = client.linked(subject, arguments.level, limit=arguments.limit)
        for story_id, link in found:
            # It may have been deleted a moment ago.
            with suppress(NotFoundError):
                story = client.story(story_id)
                if arguments.json:
                    place = {"event": story.event, "topic": story.topic, "title": story.title}
                    print_json({"id": story_id, **place, **evidence_record(link)})
                else:
                    shared = ", ".join(word.label for word in shared_words(link)[:6])
                    print(f"{link.score:.2f}  {printable(story_id)}  {headline(story)}")
                    print(f"      shared: {printable(shared)}")
    if not (found or arguments.json):
        print("No story is linked to it.")
    return 0
