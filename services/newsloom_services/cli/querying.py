"""What the commands that read a running system share: filters, paging and JSON."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any

import msgspec

from newsloom.analysed import TOPIC_TYPES
from newsloom.catalog.filters import Filter, Order
from newsloom.client import Client
from newsloom.client.queries import Item, Listing
from newsloom_services.cli.options import add_server_arguments
from newsloom_services.cli.terminal import printable_json, warn

_CHOICES = 5


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    add_server_arguments(parser)


def add_filter_arguments(parser: argparse.ArgumentParser, *, query: bool = True) -> None:
    group = parser.add_argument_group("filters", "Repeat one to pass any of its values.")
    add = partial(group.add_argument, action="append")
    if query:
        add("--query", "--search", "-q", metavar="WORDS", help='words, "phrases", OR and NOT')
    add("--since", metavar="TIME", help="such as 2025-09-01, 2025-09-01T08:00Z, yesterday or 24h")
    add("--until", metavar="TIME", help="before this time")
    add("--lang", metavar="en|zh|other", help="a language")
    add("--type", metavar="TYPE", help=f"one of {', '.join(TOPIC_TYPES)}")
    add("--entity", metavar="NAME", help="a person, place or organisation, by any of its names")
    add("--source", metavar="NAME", help="an outlet, or some words of its name")
    add("--tracked", metavar="NAME", help="on this tracked topic")
    add("--watch", metavar="NAME", help="matching this saved watch")
    add("--event", metavar="ID", help="in this event")
    add("--topic", metavar="ID", help="in this topic")
    group.add_argument(
        "--routine",
        action=argparse.BooleanOptionalAction,
        help="only market ticks, forecasts, listings and digests, or none of them",
    )
    group.add_argument(
        "--muted", action=argparse.BooleanOptionalAction, help="only muted topics, or none of them"
    )
    add_common_arguments(parser)


def add_list_arguments(parser: argparse.ArgumentParser, orders: Sequence[Order]) -> None:
    choices = [order.value for order in orders]
    parser.add_argument("--order", choices=choices, default="top", help="(default: top)")
    add_page_arguments(parser)


def add_page_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", type=positive, default=20, metavar="N", help="(default: 20)")
    parser.add_argument("--all", action="store_true", help="list all of them")
    parser.add_argument("--page-token", default="", metavar="TOKEN", help="go on from a page")


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 up, not {text!r}")
    return int(text)


def filters(arguments: argparse.Namespace) -> Any:
    return {name: getattr(arguments, name) for name in Filter.__struct_fields__}


def offer_sources(client: Client, typed: Iterable[str] | None) -> None:
    """A source that matches no outlet would otherwise look like one that has no news."""
    for name in typed or ():
        if not client.sources(source=name).page(1).total:
            known = {one.name.casefold(): one.name for one in islice(client.sources(), 2000)}
            close = get_close_matches(name.casefold(), known, _CHOICES, 0.5) or list(known)
            choices = ", ".join(known[key] for key in close[:_CHOICES])
            warn(f"no source is called {name!r}; `newsloom sources` lists them, such as {choices}")


def print_json(record: object) -> None:
    print(printable_json(msgspec.json.encode(record).decode()), flush=True)


def print_listing(
    listing: Listing[Item], arguments: argparse.Namespace, table: Callable[[list[Item]], str]
) -> int:
    limit = 2**31 if arguments.all else arguments.limit
    items: list[Item] = []
    count, token = 0, arguments.page_token
    while count < limit:
        page = listing.page(limit - count, token)
        count, token = count + len(page.items), page.next_page_token
        if arguments.json:
            for item in page.items:
                print_json(item)
        else:
            items += page.items
        if not token:
            break
    if not arguments.json:
        print(table(items) if items else "Nothing matches.", flush=True)
    if token:
        print(f"{count:,} of {page.total:,}; for more: --page-token {token}", file=sys.stderr)
    return 0
