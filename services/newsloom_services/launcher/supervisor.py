"""Child processes that are restarted when they die, and that do not outlive their parent."""

import ctypes
import json
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from newsloom.errors import NewsloomError

# The exit status by which a child says that a restart would not help.
REFUSED = 78
_MAX_LOG_BYTES = 20 << 20
_SET_PARENT_DEATH_SIGNAL = 1

log = logging.getLogger(__name__)


def require_unix() -> None:
    if sys.platform == "win32":
        raise NewsloomError("the services need Linux or macOS: use WSL, Docker or `newsloom run`")


@dataclass
class Child:
    name: str
    command: list[str]
    log_file: Path
    environment: dict[str, str] = field(default_factory=os.environ.copy, repr=False)
    process: subprocess.Popen[bytes] | None = None
    # When it was last started or is next to be, and how often in a row it has died soon after.
    start_time: float = 0.0
    failures: int = 0
    refused: bool = False

    def start(self) -> subprocess.Popen[bytes]:
        with self.log_file.open("ab") as output:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self.environment,
                preexec_fn=self._prepare,
            )
        self.start_time = time.monotonic()
        return self.process

    def _prepare(self) -> None:
        # Ctrl-C reaches the supervisor alone, which stops the services before their bus.
        os.setpgrp()
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)

    def supervise(self) -> None:
        if not self.process:
            if time.monotonic() >= self.start_time:
                self.start()
        elif (status := self.process.poll()) is not None:
            self._schedule_restart(status)
        elif self.log_file.exists() and self.log_file.stat().st_size > _MAX_LOG_BYTES:
            # On a full disk the old lines are given up.
            with suppress(OSError):
                self.log_file.with_suffix(".old").write_bytes(self.log_file.read_bytes())
            os.truncate(self.log_file, 0)

    def _schedule_restart(self, status: int) -> None:
        self.process = None
        self.refused = status == REFUSED
        now = time.monotonic()
        self.failures = self.failures + 1 if now - self.start_time < 20 else 1
        self.start_time = now + min(0.1 * 2 ** min(self.failures, 6), 4)
        about = {"child": self.name, "status": status, "log": str(self.log_file)}
        cause = {"cause": self.last_log_message()} if status > 0 else {}
        log.warning("a process ended; restarting it", extra=about | cause)

    def last_log_message(self) -> str:
        if not self.log_file.exists():
            return ""
        line = self.log_file.read_text("utf-8", "replace").rstrip().rpartition("\n")[2]
        try:
            entry = json.loads(line)
            detail = str(entry.get("traceback") or entry.get("error", "")).rpartition("\n")[2]
            return f"{entry['message']} ({detail})" if detail else str(entry["message"])
        except (ValueError, LookupError, AttributeError):
            return line


def stop(children: Sequence[Child], seconds: float = 20) -> None:
    """Let them drain, and kill any that takes too long."""
    running = [child.process for child in children if child.process]
    for process in running:
        process.terminate()
        process.send_signal(signal.SIGCONT)
    end = time.monotonic() + seconds
    for process in running:
        try:
            process.wait(max(end - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
