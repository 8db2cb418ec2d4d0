"""`newsloom stories`: list stories."""

import argparse

from newsloom.catalog.filters import Order
from newsloom_services.cli import querying
from newsloom_services.cli.connection import connect
from newsloom_services.cli.listing import story_table


def add_arguments(parser: argparse.ArgumentParser, *, query: bool = True) -> None:
    querying.add_list_arguments(parser, [Order.TOP, Order.NEWEST, Order.OLDEST])
    querying.add_filter_arguments(parser, query=query)


def main(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        stories = client.stories(order=arguments.order, **querying.filters(arguments))
        return querying.print_listing(stories, arguments, story_table)
