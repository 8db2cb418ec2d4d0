"""Commands that ask a running system about its stories."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import msgspec

from newsloom.catalog.filters import Order, parse_number
from newsloom.catalog.pages.evidence import differences, evidence_record, shared_words
from newsloom.catalog.records import Record
from newsloom.client import Client
from newsloom.decisions import Level
from newsloom.errors import NotFoundError
from newsloom.story import MAX_STORY_BYTES, Story
from newsloom_services.cli.listing import (
    entity_table,
    group_table,
    headline,
    source_table,
    story_table,
)
from newsloom_services.cli.options import connect
from newsloom_services.cli.querying import (
    add_common_arguments,
    add_filter_arguments,
    add_list_arguments,
    add_page_arguments,
    filters,
    offer_sources,
    positive,
    print_json,
    print_listing,
)
from newsloom_services.cli.terminal import printable


@contextmanager
def _connect(arguments: argparse.Namespace) -> Iterator[Client]:
    with connect(arguments) as client:
        offer_sources(client, arguments.source)
        yield client


def topics_arguments(parser: argparse.ArgumentParser) -> None:
    add_list_arguments(parser, list(Order))
    add_filter_arguments(parser)


def topics_command(arguments: argparse.Namespace) -> int:
    with _connect(arguments) as client:
        topics = client.topics(order=arguments.order, **filters(arguments))
        return print_listing(topics, arguments, partial(group_table, Level.TOPIC))


def events_arguments(parser: argparse.ArgumentParser) -> None:
    add_list_arguments(parser, list(Order))
    add_filter_arguments(parser)


def events_command(arguments: argparse.Namespace) -> int:
    with _connect(arguments) as client:
        events = client.events(order=arguments.order, **filters(arguments))
        return print_listing(events, arguments, partial(group_table, Level.EVENT))


def stories_arguments(parser: argparse.ArgumentParser, *, query: bool = True) -> None:
    add_list_arguments(parser, [Order.TOP, Order.NEWEST, Order.OLDEST])
    add_filter_arguments(parser, query=query)


def stories_command(arguments: argparse.Namespace) -> int:
    with _connect(arguments) as client:
        stories = client.stories(order=arguments.order, **filters(arguments))
        return print_listing(stories, arguments, story_table)


def search_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="+", metavar="WORD", help='English or Chinese, with "phrases", OR and NOT'
    )
    stories_arguments(parser, query=False)


def search_command(arguments: argparse.Namespace) -> int:
    arguments.query = " ".join(arguments.words)
    return stories_command(arguments)


def entities_arguments(parser: argparse.ArgumentParser) -> None:
    sources_arguments(parser)
    parser.add_argument("--kind", choices=["person", "place", "organisation"], default="")


def entities_command(arguments: argparse.Namespace) -> int:
    with _connect(arguments) as client:
        name = " ".join(arguments.name)
        entities = client.entities(name, kind=arguments.kind, **filters(arguments))
        return print_listing(entities, arguments, entity_table)


def sources_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="*", metavar="NAME", help="any part of a name")
    add_page_arguments(parser)
    add_filter_arguments(parser)


def sources_command(arguments: argparse.Namespace) -> int:
    with _connect(arguments) as client:
        sources = client.sources(" ".join(arguments.name), **filters(arguments))
        return print_listing(sources, arguments, source_table)


# These repeat other fields, or need a chart.
_LEFT_OUT = ("headline", "excerpt", "coverage")


def show_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=["story", "event", "topic"])
    parser.add_argument("id", metavar="ID", help="the id of a merged one shows its survivor")
    add_common_arguments(parser)


def show_command(arguments: argparse.Namespace) -> int:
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
            lines = value if name == "summary" else [value]
            if name in ("headlines", "terms"):
                lines = [{code: value[code]} for code in value]
            for line in lines:
                print(f"{name.replace('_', ' '):<15}{printable(_worded(line))}")
                name = ""
    if text:
        print("", *map(printable, text.splitlines()), sep="\n")
    return 0


def _worded(value: object) -> str:
    match value:
        case {"id": group, "score": score, **more} if not more:
            return f"{group} ({score})"
        case {"text": text, "source": source, "story_id": story}:
            return f"{text} ({source or story})"
        case dict():
            return ", ".join(f"{key}: {_worded(part)}" for key, part in value.items())
        case list():
            return ", ".join(map(_worded, value))
    return str(value)


def linked_arguments(parser: argparse.ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("id", nargs="?", metavar="ID", help="a stored story")
    subject.add_argument("--text", help="a text, which is not stored; - reads standard input")
    parser.add_argument("--level", choices=["event", "topic"], default="event")
    parser.add_argument("--limit", type=positive, default=10, metavar="N", help="(default: 10)")
    add_common_arguments(parser)


def linked_command(arguments: argparse.Namespace) -> int:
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
                    if link.corrected:
                        print("      linked by an editor")
                    elif against := "; ".join(differences(link)):
                        print(f"      differs: {printable(against)}")
    if not (found or arguments.json):
        print("No story is linked to it.")
    return 0
