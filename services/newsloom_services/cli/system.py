"""Commands that start the services."""

import argparse
import asyncio
import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from newsloom import sample
from newsloom.decisions import Level
from newsloom.errors import InvalidConfigError, NewsloomError
from newsloom.formats.feed_lists import read_feed_list
from newsloom.formats.reading import read_stories
from newsloom_services.cli.terminal import warn
from newsloom_services.launcher.disk_watch import DiskWatch
from newsloom_services.launcher.local_stack import LocalStack, compiled_stamp, lock_folder
from newsloom_services.launcher.supervisor import REFUSED, require_unix, stop
from newsloom_services.logs import start_logging, without_credentials
from newsloom_services.settings import (
    DEFAULT_PORT,
    SERVICES,
    InvalidSettingError,
    Settings,
    address,
)

if TYPE_CHECKING:
    from newsloom_services.runtime.process import Service

_TICK_SECONDS = 0.1
_MAX_START_FAILURES = 4
# The services' share of the 20 seconds that a stop may take, and then nats-server's.
_SERVICES_STOP_SECONDS, _BUS_STOP_SECONDS = 15, 4


def up_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--replicas",
        type=_replicas,
        action="append",
        default=[],
        metavar="SERVICE=K",
        help="run K processes of a service; may be repeated",
    )
    Settings.add_arguments(parser)


def _replicas(text: str) -> tuple[str, int]:
    service, _, count = text.partition("=")
    if service not in SERVICES or not count.isdecimal() or not 0 < int(count) < 100:
        raise argparse.ArgumentTypeError(f"give SERVICE=K, K from 1, of {', '.join(SERVICES)}")
    return service, int(count)


def up_command(arguments: argparse.Namespace) -> int:
    supervise(Settings.read(arguments), dict(arguments.replicas))
    return 0


def supervise(
    settings: Settings, replicas: dict[str, int], when_ready: Callable[[], None] = lambda: None
) -> None:
    settings.check_exposure()
    if settings.config or settings.preset:
        settings.model()
    if settings.feeds:
        read_feed_list(settings.feeds)
    start_logging("up", settings.collection, settings.log_level)
    stack = LocalStack(settings, dict.fromkeys(SERVICES, 1) | replicas)
    stack.check_ports()
    with lock_folder(settings.data):
        stack.write_targets()
        _Launcher(stack).until_signalled(when_ready)


class _Launcher:
    def __init__(self, stack: LocalStack) -> None:
        self._stack = stack
        self._bus, self._services = stack.bus(), stack.services()
        self._disk_watches = [DiskWatch(stack.settings.data, server) for server in self._bus]
        self._stopping = False

    def until_signalled(self, when_ready: Callable[[], None]) -> None:
        signal.signal(signal.SIGINT, self._stop)
        signal.signal(signal.SIGTERM, self._stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self._stop)
        try:
            self._compile()
            self._start()
            if not self._stopping:
                when_ready()
            while not self._stopping:
                self._supervise()
        finally:
            stop(self._services, _SERVICES_STOP_SECONDS)
            stop(self._bus, _BUS_STOP_SECONDS)

    def _stop(self, *signalled: object) -> None:
        self._stopping = True

    def _compile(self) -> None:
        stamp = compiled_stamp()
        if stamp.exists():
            return
        print("Compiling, which only the first start needs to.", file=sys.stderr, flush=True)
        compilers = self._stack.compilers()
        running = [compiler.start() for compiler in compilers]
        while any(process.poll() is None for process in running) and not self._stopping:
            time.sleep(_TICK_SECONDS)
        stop(compilers)
        if not any(process.returncode for process in running):
            with suppress(OSError):
                stamp.parent.mkdir(exist_ok=True)
                stamp.touch()

    def _start(self) -> None:
        slow = time.monotonic() + 15
        while not self._stopping:
            self._supervise()
            for child in (*self._bus, *self._services):
                if child.refused or child.failures > _MAX_START_FAILURES:
                    raise NewsloomError(f"{child.name} cannot start: {child.last_log_message()}")
            states = zip(self._services, self._stack.readiness(), strict=True)
            if not (late := next((child for child, ready in states if not ready), None)):
                return self._announce()
            if time.monotonic() > slow:
                slow = float("inf")
                news = late.last_log_message() or "nothing yet"
                warn(f"still waiting for {late.name}; {late.log_file} ends with: {news}")
        return None

    def _supervise(self) -> None:
        for watch in self._disk_watches:
            watch.supervise()
        for child in self._services:
            child.supervise()
        time.sleep(_TICK_SECONDS)

    def _announce(self) -> None:
        stack, settings = self._stack, self._stack.settings
        scheme = "https" if settings.tls_cert else "http"
        print(
            "Newsloom is ready. Ctrl-C stops it.",
            f"  gRPC  {address(stack.host, settings.port)}",
            f"  page  {scheme}://{address(stack.host, settings.page_port)}/",
            f"  NATS  {without_credentials(stack.nats_url)}",
            f"  logs  {settings.data / 'logs'}",
            sep="\n",
            flush=True,
        )


def demo_arguments(parser: argparse.ArgumentParser) -> None:
    Settings.add_arguments(parser, only=["port"])


def demo_command(arguments: argparse.Namespace) -> int:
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


_CLASSES = {
    "segmentation": "segmentation.Segmentation",
    "translation": "translation.Translation",
    "vectorization": "vectorization.Vectorization",
    "clustering": "clustering.service.Clustering",
    "topics": "topics.service.Topics",
    "linking": "linking.service.Linking",
    "gateway": "gateway.service.Gateway",
}

log = logging.getLogger(__name__)


def serve_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("service", choices=_CLASSES, metavar="SERVICE", help=", ".join(_CLASSES))
    Settings.add_arguments(parser)


def serve_command(arguments: argparse.Namespace) -> int:
    require_unix()
    settings = Settings.read(arguments)
    settings.check_exposure()
    start_logging(arguments.service, settings.collection, settings.log_level)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from newsloom.store.snapshot import NewerFormatError
    from newsloom_services.bus.collection import IncompatibleError
    from newsloom_services.runtime.process import Process

    def build(process: Process) -> "Service":
        module, _, name = _CLASSES[arguments.service].rpartition(".")
        service: Service = getattr(import_module(f"newsloom_services.{module}"), name)(process)
        return service

    async def serve() -> None:
        await Process(arguments.service, settings).serve(build)

    try:
        asyncio.run(serve())
    except NewsloomError as error:
        log.error(str(error))
        permanent = IncompatibleError | InvalidConfigError | InvalidSettingError | NewerFormatError
        return REFUSED if isinstance(error, permanent) else 1
    except Exception:
        log.exception("crashed")
        return 1
    return 0
