"""`newsloom events`: list or search events."""

import argparse
from functools import partial

from newsloom.catalog.filters import Order
from newsloom.decisions import Level
from newsloom_services.cli import querying
from newsloom_services.cli.connection import connect
from newsloom_services.cli.listing import group_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    querying.add_list_arguments(parser, list(Order))
    querying.add_filter_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        events = client.events(order=arguments.order, **querying.filters(arguments))
        return querying.print_listing(events, arguments, partial(group_table, Level.EVENT))
