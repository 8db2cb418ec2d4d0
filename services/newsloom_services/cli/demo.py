"""`newsloom demo`: `up`, fed with the invented sample, in a folder that goes when it stops."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from newsloom import sample
from newsloom.decisions import Level
from newsloom.formats.reading import read_stories
from newsloom_services.cli.up import supervise
from newsloom_services.runtime.settings import DEFAULT_PORT, Settings, address


def add_arguments(parser: argparse.ArgumentParser) -> None:
    Settings.add_arguments(parser, only=["port"])


def main(arguments: argparse.Namespace) -> int:
    # No other setting is taken from the environment: invented news must never reach a real system.
    port = Settings.read(arguments).port
    with TemporaryDirectory(prefix="newsloom-demo-") as folder:
        settings = Settings(port=port, data=Path(folder))
        supervise(settings, {}, when_ready=partial(_show, settings))
    return 0


def _show(settings: Settings) -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from newsloom.client import Client
    from newsloom_services.cli.listing import group_table

    server = address(settings.host, settings.port)
    stories = list(read_stories(sample.STORIES))
    with Client(server, token="") as client:
        client.wait(client.submit(stories).position, timeout=300)
        topics = list(client.topics())
    option = "" if settings.port == DEFAULT_PORT else f" --server {server}"
    print(
        f"\n{len(stories)} invented stories in English and Chinese make these topics:\n",
        group_table(Level.TOPIC, topics),
        f"\nRead them at http://{address(settings.host, settings.page_port)}/",
        f"Add your own with: {sys.argv[0]} feed FILE{option}",
        "Ctrl-C stops the demo and discards its stories.",
        sep="\n",
        flush=True,
    )
