"""The entry point. Only the chosen subcommand's module is imported, which keeps start-up quick.

A subcommand NAME is two functions: `NAME_arguments(parser)` and `NAME_command(arguments) -> int`.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from newsloom.arrays.startup import collect_seldom, do_without_blas
from newsloom.errors import NewsloomError
from newsloom_services.cli.terminal import warn

# By the module that holds them.
COMMANDS = {
    "local": {
        "run": "group the stories in files into events and topics, with no server",
        "link": "decide whether pairs of stories are linked",
    },
    "system": {
        "demo": "start everything and feed it an invented sample",
        "up": "start nats-server and all services on this machine",
        "serve": "start one service",
    },
    "feed": {
        "feed": "submit stories to a running system",
    },
    "following": {
        "export": "write a running system's assignments, events and topics",
        "status": "show every process of a running system",
        "watch": "print changes as they happen, or post them to a webhook",
    },
    "brief": {
        "brief": "write what is new in a period, as Markdown or as HTML for mail",
    },
    "queries": {
        "topics": "list or search a running system's topics",
        "events": "list or search its events",
        "stories": "list its stories",
        "search": "search its stories, in either language",
        "entities": "list or search the people, places and organisations that it names",
        "sources": "list or search its outlets",
        "show": "show one story, event or topic",
        "linked": "rank the stories that are linked to a story or a text",
    },
    "edits": {
        "track": "follow a topic that example stories define, or list such topics",
        "watches": "save a search or a list of names, list such watches, or stop one",
        "mute": "keep a topic out of briefings",
        "merge": "make two events or two topics one",
        "move": "put a story in another event",
        "move-events": "put events in another topic",
        "split": "make some of an event's stories a new event, or of a topic's events a new topic",
        "corrections": "list the merges, moves and splits that were made",
        "undo": "take back a merge, a move or a split",
        "delete": "delete stories from a running system, text and all",
    },
    "training": {
        "import-entities": "build a knowledge base from JSON Lines or DBpedia's N-Triples",
        "train-gloss": "weigh English senses of Chinese words by your own lexicon and texts",
        "train-types": "train a topic-type model on your own labelled stories",
    },
    "evaluation": {
        "evaluate": "score links or clusters against a key, as TDT does",
        "nist": "print pairs, labels or results in NIST's formats",
    },
    "tuning": {
        "tune": "fit thresholds and language factors to labelled data, and write a config",
    },
    "maintenance": {
        "rejections": "list what could not be processed, or submit it again",
        "pin": "change the configuration that a collection's services must have",
        "backup": "write a collection's submissions and decisions to a file",
        "restore": "fill an empty collection from a backup",
    },
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
        _prepare_process(argv[0] if argv else "")
    # The work is sparse, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(
        prog="newsloom", description="Topic detection and tracking for English and Chinese news."
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for group, commands in COMMANDS.items():
        for name, summary in commands.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            if argv and argv[0] == name:
                module, stem = import_module(f"{__package__}.{group}"), name.replace("-", "_")
                getattr(module, f"{stem}_arguments")(subparser)
                subparser.set_defaults(main=getattr(module, f"{stem}_command"))
    if list(argv) == ["--version"]:
        from importlib.metadata import version

        print("newsloom", version("newsloom"))
        return 0
    arguments = parser.parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = int(arguments.main(arguments))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # As `| head` leaves it. Python would fail again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else error)
    except UnicodeEncodeError as error:
        # Python keeps such bytes of an argument as surrogates, which only a file's name may hold.
        warn(f"{error.object[:100]!r} is not UTF-8")
    except NewsloomError as error:
        warn(error)
    return 1


def _prepare_process(command: str) -> None:
    if command not in COMMANDS["system"]:
        collect_seldom()
    # scikit-learn needs it.
    if command != "train-types":
        do_without_blas()
