"""Commands that follow a running system: its processes, its changes and its results."""

import argparse
import json
from pathlib import Path

from newsloom.catalog.records import Change, ChangeKind
from newsloom_services.cli.listing import headline
from newsloom_services.cli.options import add_server_arguments, add_summaries_argument, connect
from newsloom_services.cli.querying import add_filter_arguments, filters, offer_sources, print_json
from newsloom_services.cli.terminal import printable, warn
from newsloom_services.cli.webhook import Webhook

_FIELDS = ("service", "pid", "grpc", "metrics", "ready", "pending", "leader")


def status_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of objects")
    add_server_arguments(parser)


def status_command(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        client.patience, client.timeout = 0, 15
        processes = client.status().processes
    rows = [{field: getattr(process, field) for field in _FIELDS} for process in processes]
    if arguments.json:
        print(json.dumps(rows, indent=2))
    else:
        table = [[field.upper() for field in _FIELDS]]
        table += [[_cell(value) for value in row.values()] for row in rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for line in table:
            print("  ".join(map(str.ljust, line, widths)).rstrip())
    for fault in sorted({process.fault for process in processes if process.fault}):
        warn(f"not ready: {fault}")
    return 0 if all(process.ready for process in processes) else 1


def _cell(value: object) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else printable(value) or "-"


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


def watch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cursor", default="", help="resume after this change; 0 is the beginning (default: now)"
    )
    parser.add_argument("--no-follow", action="store_true", help="end on catching up")
    parser.add_argument("--webhook", metavar="URL", help="post each change there too, as JSON")
    parser.add_argument(
        "--cursor-file",
        type=Path,
        metavar="FILE",
        help="keep the cursor here and resume from it (with --webhook, by default, a file in "
        "this folder that is named for the address and the filters)",
    )
    add_filter_arguments(parser)


def watch_command(arguments: argparse.Namespace) -> int:
    webhook = arguments.webhook and Webhook(arguments.webhook)
    wanted, file = filters(arguments), arguments.cursor_file
    with connect(arguments) as client:
        offer_sources(client, arguments.source)
        cursor = arguments.cursor
        if file := file or (webhook and webhook.cursor_file(client.server, wanted)):
            cursor = cursor or (file.read_text("utf-8").strip() if file.exists() else "")
            cursor = cursor or client.cursor()
        changes = client.watch(cursor, follow=not arguments.no_follow, **wanted)
        _save(cursor, file)
        for change in changes:
            if webhook:
                webhook.post(change)
            if arguments.json:
                print_json(change)
            else:
                print(change.cursor, _worded(change), flush=True)
            _save(change.cursor, file)
    return 0


def _save(cursor: str, file: Path | None) -> None:
    if file:
        partial = Path(f"{file}.partial")
        partial.write_text(cursor, "utf-8")
        partial.replace(file)


def _worded(change: Change) -> str:
    return _WORDS[change.kind].format(
        story=printable(change.story_id),
        event=change.event,
        topic=change.topic,
        former=change.former,
        headline=headline(change.story) if change.story else "(deleted since)",
    )


def export_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    parser.add_argument("--csv", action="store_true", help="write CSV files too")
    add_summaries_argument(parser)
    add_server_arguments(parser)


def export_command(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        client.export(arguments.out, csv=arguments.csv, summaries=arguments.summaries)
    print(f"Wrote the assignments, events, topics and report.html to {printable(arguments.out)}")
    return 0
