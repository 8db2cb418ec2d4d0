"""Logs as JSON Lines on standard error. What is passed as `extra` becomes fields."""

import json
import logging
import re
from datetime import UTC, datetime

_STANDARD = frozenset(vars(logging.makeLogRecord({}))) | {"message", "taskName"}
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def without_credentials(text: str) -> str:
    return _URL_CREDENTIALS.sub("", text)


class _JsonFormatter(logging.Formatter):
    def __init__(self, service: str, collection: str) -> None:
        super().__init__()
        self._origin = {"service": service, "collection": collection}

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            **self._origin,
            "pid": record.process,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        # ASCII only, so that no story's id can act on a terminal.
        return json.dumps(entry, default=str)


def start_logging(service: str, collection: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter(service, collection))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("newsloom_services").setLevel(level.upper())
