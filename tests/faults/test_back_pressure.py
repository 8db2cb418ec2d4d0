"""A full queue or disk refuses producers, and drops nothing."""

import pytest
from nats.js.errors import APIError

from newsloom.client import Client
from newsloom.wire.status import QueueFullError
from tests.faults.feeding import assert_equals_run, padded
from tests.support.nats import NatsServer, on_nats, publish
from tests.support.news import stream, write_stories
from tests.support.stack import Stack, wait_until


def submit_until_refused(client, stories):
    for count, story in enumerate(stories):
        try:
            client.submit([story])
        except QueueFullError as error:
            assert "full" in str(error)
            return count
    raise AssertionError("nothing was refused")


def test_a_full_queue_and_a_full_disk(tmp_path):
    stack = Stack(tmp_path, "--queue-mib", "4")
    stack.options += ["--nats", stack.nats]
    stories = padded(stream(40))
    hasty = Client(stack.server, patience=0)
    with NatsServer(tmp_path / "nats", stack.port + 3, "jetstream { max_file: 200MB }"), hasty:
        # With only a gateway, nothing takes from the queue.
        gateway = stack.serve("gateway", "--queue-mib", "4", "--port", stack.port)
        wait_until(hasty.status)
        taken = submit_until_refused(hasty, stories)
        assert taken == 16
        with pytest.raises(APIError, match="maximum bytes"):
            publish(stack.nats, b" " * 300_000)
        rest = write_stories(tmp_path / "rest.jsonl", stories[taken:20])
        assert "full" in stack.cli("feed", rest, "--patience", "0", status=1).stderr
        assert "no" in stack.cli("status", status=1).stdout
        gateway.terminate()
        gateway.wait()

        with stack:
            stack.cli("feed", rest, "--wait", "--patience", "240")

            async def fill(jetstream):
                await jetstream.add_stream(name="BALLAST", subjects=["ballast"])
                for size in (1_000_000, 1000):
                    with pytest.raises(APIError):
                        while True:
                            await jetstream.publish("ballast", bytes(size))

            on_nats(stack.nats, fill)
            taken = 20 + submit_until_refused(hasty, stories[20:])
            on_nats(stack.nats, lambda jetstream: jetstream.delete_stream("BALLAST"))
            stack.feed(stories[taken : taken + 5])
            assert_equals_run(stack, stories[: taken + 5])
