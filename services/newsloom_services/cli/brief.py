"""The command that tells what is new in a period, from a running system or from a run's results."""

import argparse
from datetime import datetime
from pathlib import Path

from msgspec.structs import asdict

from newsloom.catalog.filters import Filter, parse_filter
from newsloom.catalog.pages.templating import Preferences, environment
from newsloom.catalog.records import Briefing
from newsloom_services.cli.options import connect
from newsloom_services.cli.querying import add_filter_arguments, filters, offer_sources, print_json
from newsloom_services.cli.terminal import printable

_TEMPLATES = {"markdown": "briefing.md", "html": "mail.html"}


def brief_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no --since, the period is the 24 hours up to the latest story."
    parser.add_argument(
        "results",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="what `run` or `export` wrote (default: ask the server)",
    )
    parser.add_argument("--format", choices=_TEMPLATES, default="markdown", help="html suits mail")
    parser.add_argument("--lead", choices=["en", "zh"], default="en", help="the leading language")
    parser.add_argument(
        "--timezone", default="", metavar="ZONE", help="such as Asia/Taipei (default: UTC)"
    )
    add_filter_arguments(parser)


def brief_command(arguments: argparse.Namespace) -> int:
    preferences = Preferences.parse(arguments.lead, arguments.timezone)
    told = _briefing(arguments, parse_filter(filters(arguments), datetime.now(preferences.zone)))
    if arguments.json:
        print_json(told)
    else:
        template = environment(preferences).get_template(_TEMPLATES[arguments.format])
        print(*map(printable, template.render(briefing=told).strip().split("\n")), sep="\n")
    return 0


def _briefing(arguments: argparse.Namespace, wanted: Filter) -> Briefing:
    if arguments.results:
        from newsloom.catalog.briefing import briefing
        from newsloom.catalog.results import read_results

        return briefing(read_results(arguments.results), wanted)
    with connect(arguments) as client:
        offer_sources(client, arguments.source)
        return client.briefing(**asdict(wanted))
