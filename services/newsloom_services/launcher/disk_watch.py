"""Restarts nats-server once a full disk has room again, since it would never write another byte."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from newsloom_services.disk import ROOM_BYTES, disk_fault
from newsloom_services.launcher.supervisor import Child, stop

log = logging.getLogger(__name__)


class DiskWatch:
    def __init__(self, folder: Path, server: Child) -> None:
        self._folder = folder
        self._server = server
        self._log_offset = 0
        self._log_complains()
        self._was_full = False

    def supervise(self) -> None:
        """In place of the server's own `supervise`."""
        if not self._was_full and (disk_fault(self._folder) or self._log_complains()):
            self._was_full = True
            log.error("the disk is full; waiting for room", extra={"data": str(self._folder)})
        if not self._was_full:
            self._server.supervise()
        elif not disk_fault(self._folder, ROOM_BYTES):
            log.warning("the disk has room again; restarting nats-server")
            # NATS 2.9 hangs at a failed write, and heeds no request to stop.
            stop([self._server], seconds=1)
            self._log_complains()
            self._server.start()
            self._was_full = False

    def _log_complains(self) -> bool:
        """Since the last look. The disk may have been full for only a moment between two."""
        with suppress(FileNotFoundError), self._server.log_file.open("rb") as file:
            file.seek(min(self._log_offset, file.seek(0, os.SEEK_END)))
            news = file.read()
            self._log_offset = file.tell()
            return b"no space left on device" in news
        return False
