"""A running `newsloom up`, and what it costs."""

import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Self
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from newsloom.client import Client

NEWSLOOM = (sys.executable, "-m", "newsloom_services")


class System:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._port = _free_ports()
        self.server = f"127.0.0.1:{self._port}"
        self.page = f"http://127.0.0.1:{self._port + 1}"
        self.nats = f"nats://127.0.0.1:{self._port + 3}"

    def __enter__(self) -> Self:
        start = time.perf_counter()
        command = [*NEWSLOOM, "up", "--data", str(self._data), "--port", str(self._port)]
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

    def children(self) -> list[int]:
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
        rows = (map(int, line.split()) for line in table.splitlines())
        return [pid for pid, parent in rows if parent == self._up.pid]

    def megabytes(self, measure: str = "Pss") -> float:
        """Of `up` and its children, on Linux. Pss counts a shared page once; Rss does not."""
        files = (Path(f"/proc/{pid}/smaps_rollup") for pid in (self._up.pid, *self.children()))
        rows = (line.split() for file in files for line in file.read_text().splitlines())
        return sum(int(row[1]) for row in rows if row[0] == f"{measure}:") * 1024 / 1e6

    def cpu_seconds(self) -> dict[str, float]:
        return {
            service: self._metric(service, "process_cpu_seconds_total")
            for service in self.processes
        }

    def _metric(self, service: str, name: str) -> float:
        with urlopen(f"http://{self.processes[service].metrics}/metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
        return sum(one.value for family in families for one in family.samples if one.name == name)


def _free_ports() -> int:
    for first in range(18000, 20000, 100):
        try:
            for port in range(first, first + 100):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return first
    raise SystemExit("no hundred ports in a row are free")
