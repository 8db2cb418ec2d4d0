"""A running `newsloom up`, and what it costs."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil

from newsloom.client import Client

NEWSLOOM = (sys.executable, "-m", "newsloom_services")
# Measuring proportional memory walks every page.
_SAMPLE_SECONDS = 10

_open = build_opener(ProxyHandler({})).open


class System:
    def __init__(self, data: Path, *options: str) -> None:
        self._options = ["--data", str(data), *options]
        self._port = free_ports()
        self.server = f"127.0.0.1:{self._port}"
        self.page = f"http://127.0.0.1:{self._port + 1}"
        self.nats = f"nats://127.0.0.1:{self._port + 3}"

    def __enter__(self) -> Self:
        start = time.perf_counter()
        command = [*NEWSLOOM, "up", "--port", str(self._port), *self._options]
        self._up = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        if not (self._up.stdout and "ready" in self._up.stdout.readline()):
            raise SystemExit("`newsloom up` did not start")
        self.start_seconds = time.perf_counter() - start
        self.client = Client(self.server)
        self.processes = {one.service: one for one in self.client.status().processes}
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()
        self._up.terminate()
        self._up.communicate()

    def feed_command(self, path: Path) -> list[str]:
        return [*NEWSLOOM, "feed", str(path), "--wait", "--server", self.server]

    def get(self, path: str, /, **query: object) -> None:
        with _open(f"{self.page}{path}?{urlencode(query)}") as response:
            # The stream of changes never ends.
            response.readline() if path == "/api/changes" else response.read()

    def post(self, path: str, /, **form: object) -> str:
        """Send a form, load the page that it leads to, and give that one's address."""
        with _open(self.page + path, urlencode(form).encode()) as response:
            response.read()
            return str(response.url)

    def feed(self, path: Path) -> tuple[float, float]:
        """The seconds until the last story is decided, and the most `megabytes` on the way."""
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen(self.feed_command(path), stdout=subprocess.DEVNULL) as feeder:
            while feeder.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    feeder.wait(_SAMPLE_SECONDS)
                seconds, peak = time.perf_counter() - start, max(peak, self.megabytes())
        if feeder.returncode:
            raise SystemExit("`newsloom feed` failed")
        return seconds, peak

    def children(self) -> list[int]:
        return [child.pid for child in psutil.Process(self._up.pid).children()]

    def megabytes(self) -> float:
        """The proportional memory of `up` and its children, on Linux: a shared page counts once."""
        pids = (self._up.pid, *self.children())
        return sum(psutil.Process(pid).memory_full_info().pss for pid in pids) / 1e6

    def cpu_seconds(self) -> dict[str, float]:
        """Of each service and of nats-server so far, and of the commands that have ended."""
        services = {one.pid: name for name, one in self.processes.items()}
        seconds = {
            services.get(pid, "nats-server"): sum(psutil.Process(pid).cpu_times()[:2])
            for pid in self.children()
        }
        return seconds | {"the client": sum(os.times()[2:4])}


def free_ports() -> int:
    for first in range(18000, 20000, 100):
        try:
            for port in range(first, first + 100):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return first
    raise SystemExit("no hundred ports in a row are free")
