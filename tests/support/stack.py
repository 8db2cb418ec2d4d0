"""A real system for tests: `newsloom up`, with nats-server and a process for each service.

with Stack(tmp_path) as stack:
    stack.feed(stories)
    stack.client.link("a", "b")
"""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import psutil

from newsloom.client import Client
from newsloom.errors import NewsloomError
from tests.support.tools import nats_server, run, tool

PATIENCE = 240


def wait_until(condition, seconds=PATIENCE):
    """The condition's first true value. An error of Newsloom's counts as false."""
    end = time.monotonic() + seconds
    while True:
        error = None
        try:
            if value := condition():
                return value
        except NewsloomError as raised:
            error = raised
        assert time.monotonic() < end, f"still waiting after {seconds} s ({error})"
        time.sleep(0.1)


class Ports:
    """A hundred ports below the ephemeral range. Holding the last keeps other test runs off."""

    def __init__(self):
        for first in range(20000 + os.getpid() % 50 * 100, 32000, 100):
            with suppress(OSError):
                self._claim = socket.create_server(("127.0.0.1", first + 99))
                for port in range(first, first + 99):
                    socket.create_server(("127.0.0.1", port)).close()
                self.first = first
                return
        raise AssertionError("no free ports")

    def release(self):
        self._claim.close()


class Stack:
    def __init__(self, folder, *options, environment=None):
        """`options` go to `newsloom up`, and `environment` to it and to `cli`."""
        self.data = folder / "data"
        self.options = list(options)
        self._ports = Ports()
        self.port = self._ports.first
        self.server = f"127.0.0.1:{self.port}"
        self.page = f"http://127.0.0.1:{self.port + 1}"
        self.nats = f"nats://127.0.0.1:{self.port + 3}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("NEWSLOOM_")}
        own = {"NEWSLOOM_SERVER": self.server, "NEWSLOOM_NATS_SERVER": nats_server()}
        self.environment = inherited | own | (environment or {})
        self.client = self.connect(self.server)
        self.output = folder / "up.log"
        self.up = None
        self._extras = []
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exception):
        self.close()

    def connect(self, server):
        token = self.environment.get("NEWSLOOM_TOKEN", "")
        authority = self.environment.get("NEWSLOOM_TLS_CA")
        return Client(server, token=token, tls_ca=authority, patience=PATIENCE)

    def start(self):
        arguments = ["up", "--data", self.data, "--port", self.port, *self.options]
        self.up = self._spawn(arguments, self.output)

        def announced():
            assert self.up.poll() is None, self.output.read_text()
            return "Newsloom is ready" in self.output.read_text()

        # Long enough for the first start to compile everything on a busy machine.
        wait_until(announced, 900)
        self.wait_ready()
        return self

    def serve(self, service, *options):
        """Add a process beside those of `up`. It gets `address`, and its `log` file."""
        port = self.port + 96 - 3 * len(self._extras)
        nats = [] if "--nats" in options else ["--nats", self.nats]
        arguments = ["serve", service, "--data", self.data, "--port", port, *nats, *options]
        log = self.output.with_name(f"{service}-{port}.log")
        process = self._spawn(arguments, log)
        process.address, process.log = f"127.0.0.1:{port}", log
        self._extras.append(process)
        return process

    def _spawn(self, arguments, log):
        with log.open("wb") as output:
            command = [tool("newsloom"), *map(str, arguments)]
            return subprocess.Popen(command, stdout=output, stderr=output, env=self.environment)

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status of `up`."""
        for process in filter(None, (*self._extras, self.up)):
            process.send_signal(how)
            process.send_signal(signal.SIGCONT)
            process.wait(PATIENCE)
        return self.up and self.up.returncode

    def close(self):
        self.client.close()
        self.stop()
        self._ports.release()

    def processes(self, service=None):
        return [one for one in self.client.status().processes if service in (None, one.service)]

    def nats_pid(self):
        children = psutil.Process(self.up.pid).children
        return wait_until(lambda: [one.pid for one in children() if "nats" in one.name()])[0]

    def wait_ready(self):
        wait_until(lambda: all(process.ready for process in self.processes()))

    def feed(self, stories):
        """Submit stories, and wait until queries and links know them."""
        receipt = self.client.submit(stories)
        assert self.client.wait(receipt.position, PATIENCE), self.client.status()
        return receipt

    def cli(self, *arguments, **options):
        """Run a `newsloom` command against this system."""
        return run("newsloom", *arguments, env=self.environment, **options)

    def log(self, service):
        """The log entries of all of a service's replicas under `up`."""
        files = sorted((self.data / "logs").glob(f"{service}-*.log"))
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]
