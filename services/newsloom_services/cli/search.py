"""`newsloom search`: `newsloom stories`, with the query as its argument."""

import argparse

from newsloom_services.cli import stories


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD", help="English or Chinese")
    stories.add_arguments(parser, query=False)


def main(arguments: argparse.Namespace) -> int:
    arguments.query = " ".join(arguments.words)
    return stories.main(arguments)
