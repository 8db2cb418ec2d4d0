"""What `up` runs: which processes, on which ports, in which folder."""

import errno
import json
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import filelock

import newsloom
from newsloom.errors import NewsloomError
from newsloom_services.disk import disk_fault
from newsloom_services.launcher.nats_server import credentials_in, nats_command
from newsloom_services.launcher.supervisor import Child, require_unix, stop
from newsloom_services.settings import (
    METRICS_OFFSET,
    NATS_OFFSET,
    InvalidSettingError,
    Settings,
    address,
)

MAX_PROCESSES = 33
_PORTS_EACH = 3
_PORT_GRACE_SECONDS = 3.0


class InUseError(NewsloomError):
    """Another `up` has the data folder."""


class LocalStack:
    def __init__(self, settings: Settings, replicas: dict[str, int]) -> None:
        require_unix()
        self.settings = settings
        self._logs = settings.data / "logs"
        names = [(name, k) for name, count in replicas.items() for k in range(1, count + 1)]
        if len(names) > MAX_PROCESSES:
            raise InvalidSettingError(f"100 ports are room for {MAX_PROCESSES} processes at most")
        others = range(settings.port + NATS_OFFSET + 1, settings.port + 100, _PORTS_EACH)
        self.ports = dict(zip(names, (settings.port, *others), strict=False))
        self.nats_port = 0 if settings.nats else settings.port + NATS_OFFSET
        self.nats_url = settings.nats or f"nats://127.0.0.1:{self.nats_port}"
        # Where a client on this machine finds the services.
        self.host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)

    def check_ports(self) -> None:
        for (name, _), first in self.ports.items():
            for offset in range(_PORTS_EACH) if name == "gateway" else (0, METRICS_OFFSET):
                _check_port(self.settings.host, first + offset)
        if self.nats_port:
            _check_port("127.0.0.1", self.nats_port)

    def bus(self) -> list[Child]:
        if not self.nats_port:
            return []
        self._logs.mkdir(exist_ok=True)
        command = nats_command(self.settings, self.nats_port)
        (self.settings.data / "nats" / "url").write_text(self.nats_url)
        return [Child("nats-server", command, self._logs / "nats-server.log")]

    def services(self) -> list[Child]:
        self._logs.mkdir(exist_ok=True)
        children = []
        for (name, replica), port in self.ports.items():
            settings = replace(self.settings, port=port, nats=self.nats_url)
            if (name, replica) != ("gateway", 1):
                settings = replace(settings, feeds=None)
            # By the environment, which other users cannot read as they can a command line.
            environment = os.environ | settings.environment()
            command = [sys.executable, "-P", "-m", "newsloom_services", "serve", name]
            children.append(Child(name, command, self._logs / f"{name}-{replica}.log", environment))
        return children

    def compilers(self) -> list[Child]:
        """They fill numba's cache once, so that the services do not each compile the same code."""
        command = [sys.executable, "-P", "-m", "newsloom_services.runtime.warm_up"]
        parts = ("analysis", "trackers")
        return [Child(part, [*command, part], self._logs / "compile.log") for part in parts]

    def write_targets(self) -> None:
        """For Prometheus's `file_sd_configs`."""
        targets = [address(self.host, port + METRICS_OFFSET) for port in self.ports.values()]
        path = self.settings.data / "prometheus-targets.json"
        path.write_text(json.dumps([{"targets": targets}], indent=2))

    def readiness(self) -> Iterator[bool]:
        """Of each of `services`, in order."""
        return (_is_ready(self.host, port + METRICS_OFFSET) for port in self.ports.values())


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Two servers on one store would ruin it."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InUseError(f"another `newsloom up` is using {folder}") from None
    except OSError as error:
        raise InvalidSettingError(f"cannot keep data in {folder}: {error.strerror}") from None
    with lock:
        if fault := disk_fault(folder):
            raise InvalidSettingError(fault)
        yield


@contextmanager
def reach_bus(settings: Settings) -> Iterator[Settings]:
    """Settings that name a server: the user's, that of a running `up`, or one for the moment."""
    if settings.nats:
        yield settings
        return
    try:
        with lock_folder(settings.data), socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
            spare.close()
            stack = LocalStack(replace(settings, port=port - NATS_OFFSET), {})
            (server,) = stack.bus()
            server.start()
            try:
                yield replace(settings, nats=stack.nats_url)
            finally:
                stop([server])
    except InUseError:
        try:
            url = (settings.data / "nats" / "url").read_text()
        except FileNotFoundError:
            raise InUseError(f"{settings.data} is kept on another server: give --nats") from None
        yield replace(credentials_in(settings), nats=url)


def compiled_stamp() -> Path:
    """The file whose presence says that numba's cache has been filled for this code."""
    package = Path(newsloom.__file__).parent
    sources = sorted((str(path), path.stat().st_mtime_ns) for path in package.rglob("*.py"))
    version = sha256(repr((sys.version, sources)).encode()).hexdigest()[:16]
    folder = os.environ.get("NUMBA_CACHE_DIR") or package / "__pycache__"
    return Path(folder, f"compiled-{version}")


def _check_port(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # The processes of a system that has just been killed hold their ports for a moment.
    deadline = time.monotonic() + _PORT_GRACE_SECONDS
    while True:
        try:
            return socket.create_server((host, port), family=family).close()
        except OSError as error:
            taken = error.errno == errno.EADDRINUSE
            if not taken or time.monotonic() > deadline:
                cause = "is taken" if taken else f"is unusable ({error})"
                raise InvalidSettingError(f"port {port} {cause}: choose another --port") from None
        time.sleep(0.05)


def _is_ready(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=1) as connection:
        connection.sendall(b"GET /readyz HTTP/1.0\r\n\r\n")
        return b" 200 " in connection.makefile("rb").read()[:16]
    return False
