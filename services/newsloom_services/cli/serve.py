"""`newsloom serve`: one service, as containers run it."""

import argparse
import asyncio
import logging
import os
import re
from contextlib import nullcontext
from importlib import import_module
from typing import TYPE_CHECKING

from newsloom.errors import InvalidConfigError, NewsloomError
from newsloom_services.runtime.footprint import hidden
from newsloom_services.runtime.logs import start_logging
from newsloom_services.runtime.settings import InvalidSettingError, Settings
from newsloom_services.runtime.supervisor import REFUSED

if TYPE_CHECKING:
    from newsloom_services.runtime.process import Service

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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("service", choices=_CLASSES, metavar="SERVICE", help=", ".join(_CLASSES))
    Settings.add_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    settings = Settings.read(arguments)
    settings.check_exposure()
    start_logging(arguments.service, settings.collection, settings.log_level)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # nats-py imports aiohttp in case the bus is behind a WebSocket.
    with hidden("aiohttp") if not re.search("wss?://", settings.nats) else nullcontext():
        from newsloom.stream.snapshot import NewerFormatError
        from newsloom_services.runtime.collection import IncompatibleError
        from newsloom_services.runtime.process import Process

    def build(process: Process) -> "Service":
        module, _, name = _CLASSES[arguments.service].rpartition(".")
        # numba imports scipy only to learn if it could.
        with hidden("scipy"):
            service: Service = getattr(import_module(f"newsloom_services.{module}"), name)(process)
        return service

    async def serve() -> None:
        await Process(arguments.service, settings).serve(build)

    try:
        asyncio.run(serve())
    except NewsloomError as error:
        log.error(str(error))
        hopeless = IncompatibleError | InvalidConfigError | InvalidSettingError | NewerFormatError
        return REFUSED if isinstance(error, hopeless) else 1
    except Exception:
        log.exception("crashed")
        return 1
    return 0
