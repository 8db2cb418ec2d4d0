"""NATS as any other program sees it, and servers that a test runs itself."""

import asyncio
import json
import socket
import subprocess
from contextlib import suppress

import nats

from tests.support.stack import wait_until
from tests.support.tools import nats_server


def on_nats(url, job, **options):
    """Run `job(jetstream)`, a coroutine function, on a connection of its own."""

    async def session():
        async with await nats.connect(url, **options) as connection:
            return await job(connection.jetstream(timeout=60))

    return asyncio.run(session())


def publish(url, *payloads, collection="default", **options):
    """Submit payloads, and return the position of the last."""

    async def job(jetstream):
        subject = f"newsloom.{collection}.stories.submitted"
        return [await jetstream.publish(subject, payload) for payload in payloads][-1].seq

    return on_nats(url, job, **options)


def consume(url, subject):
    """Every message that is stored under a subject, as JSON."""

    async def job(jetstream):
        stream = await jetstream.find_stream_name_by_subject(subject)
        count = (await jetstream.stream_info(stream)).state.messages
        subscription = await jetstream.subscribe(subject, ordered_consumer=True)
        return [json.loads((await subscription.next_msg(60)).data) for _ in range(count)]

    return on_nats(url, job)


def stream_state(url, name):
    return on_nats(url, lambda jetstream: jetstream.stream_info(name)).state


class NatsServer:
    def __init__(self, folder, port, config=""):
        folder.mkdir(parents=True)
        self.port = port
        self.url = f"nats://127.0.0.1:{port}"
        self._folder = folder
        self.configure(config)

    def configure(self, config):
        (self._folder / "nats.conf").write_text(f"listen: 127.0.0.1:{self.port}\n{config}")

    def start(self):
        folder = self._folder
        command = ["-c", folder / "nats.conf", "-js", "-sd", folder, "-l", folder / "nats.log"]
        self.process = subprocess.Popen([nats_server(), *command])
        wait_until(self._is_listening)
        return self

    def _is_listening(self):
        assert self.process.poll() is None, (self._folder / "nats.log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()
