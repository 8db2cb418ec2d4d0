"""`newsloom feed`: submit the stories in files to a running system."""

import argparse
import sys
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from newsloom.errors import NotFoundError
from newsloom.formats.identity import Version
from newsloom.story import Story, about_story
from newsloom_services.cli.inputs import FILES_HELP, Inputs, add_input_arguments
from newsloom_services.cli.options import add_server_arguments, connect
from newsloom_services.cli.terminal import progress, warn

if TYPE_CHECKING:
    from newsloom.client import Client

_STALL_SECONDS = 30


def feed_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILES_HELP)
    parser.add_argument(
        "--wait",
        action="store_true",
        help="return when every story has its event and topic, and linking and queries know it",
    )
    parser.add_argument(
        "--patience",
        type=float,
        default=60.0,
        metavar="SECONDS",
        help="how long to keep trying through an outage or a full queue (default: 60)",
    )
    add_server_arguments(parser)
    add_input_arguments(parser, follow=True)


def feed_command(arguments: argparse.Namespace) -> int:
    inputs = Inputs(arguments.files, arguments, summarise=True)
    with connect(arguments) as client:
        client.patience = arguments.patience
        inputs.beware_of(partial(_stored, client), client.deletions)
        feed = _Feed(client, inputs, arguments.wait)
        try:
            for _ in progress(feed.submit(), inputs.found):
                pass
        finally:
            if feed.count:
                print(f"Submitted {feed.count:,} {'story' if feed.count == 1 else 'stories'}.")
        if arguments.wait and feed.count:
            for _ in progress(feed.wait(), lambda: feed.count):
                pass
            feed.report_rejections()
    return 1 if inputs.refused else 0


def _stored(client: "Client", story_id: str) -> Version | None:
    try:
        story = client.story(story_id)
    except NotFoundError:
        return None
    return Version.of(story)


class _Feed:
    def __init__(self, client: "Client", inputs: Inputs, will_wait: bool) -> None:
        self._client = client
        self._inputs = inputs
        self._will_wait = will_wait
        self._start = client.poll(0, 0).position
        self.count = 0
        # For each call: the position of its last story, and its stories' ids.
        self._receipts: list[tuple[int, list[str]]] = []

    def submit(self) -> Iterator[Story]:
        from newsloom.client import STORIES_A_CALL

        for batch in self._inputs.batches(STORIES_A_CALL):
            receipt = self._client.submit(batch)
            if self._will_wait:
                self._receipts.append((receipt.position, receipt.ids))
            self.count += len(batch)
            yield from batch

    def wait(self) -> Iterator[str]:
        """Each story's id, once it is through."""
        waiting = self._receipts[::-1]
        as_of, moved = 0, time.monotonic()
        while waiting:
            answer = self._client.poll(waiting[0][0], 0.5 if sys.stderr.isatty() else 5)
            # The last call's stories are through only once linking has them too.
            while waiting and (answer.reached or (waiting[1:] and waiting[-1][0] <= answer.as_of)):
                yield from waiting.pop()[1]
            if answer.as_of != as_of:
                as_of, moved = answer.as_of, time.monotonic()
            elif time.monotonic() - moved > _STALL_SECONDS:
                moved = time.monotonic()
                down = {one.service for one in self._client.status().processes if not one.ready}
                warn("still waiting" + (f"; not ready: {', '.join(sorted(down))}" if down else ""))

    def report_rejections(self) -> None:
        ours = {story_id for _, ids in self._receipts for story_id in ids}
        for one in self._client.rejections():
            if one.position > self._start and one.id in ours:
                self._inputs.refuse(about_story(one.id, f"{one.stage} rejected it: {one.message}"))
