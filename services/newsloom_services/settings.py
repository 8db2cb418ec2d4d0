"""An operator's settings. Each is a flag and a NEWSLOOM_* variable; secrets are never flags."""

import argparse
import os
import re
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from newsloom.errors import NewsloomError

if TYPE_CHECKING:
    from newsloom.config import Config

SERVICES = (
    "gateway",
    "segmentation",
    "translation",
    "vectorization",
    "clustering",
    "topics",
    "linking",
)

DEFAULT_PORT = 7400
# From a process's gRPC port to its others, and from `up`'s first port to its nats-server.
PAGE_OFFSET, METRICS_OFFSET, NATS_OFFSET = 1, 2, 3

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class InvalidSettingError(NewsloomError, ValueError):
    """A setting is impossible or unsafe."""


def _collection(text: str) -> str:
    # It becomes part of subjects, and of folders on file systems that ignore case.
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", text):
        raise ValueError("give up to 40 lower-case letters, digits, hyphens and underscores")
    return text


def _duration(text: str) -> float:
    match = re.fullmatch(r"(\d{1,10}(?:\.\d+)?)([smhd])", text)
    if not match or not 1 <= (seconds := float(match[1]) * _SECONDS[match[2]]) < 4e9:
        raise ValueError("give a period such as 90d, 12h, 30m or 45s")
    return seconds


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise ValueError(f"give a number from {low} to {high}")
        return int(text)

    return number


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise ValueError(f"there is no file {text}")
    return Path(text)


def _program(text: str) -> Path:
    if not (found := shutil.which(text)):
        raise ValueError(f"there is no program {text}")
    return Path(found).absolute()


def _level(text: str) -> str:
    if text.lower() not in ("debug", "info", "warning", "error"):
        raise ValueError("give debug, info, warning or error")
    return text.lower()


def _setting(default: Any, parse: Callable[[str], Any], metavar: str, summary: str) -> Any:
    return field(default=default, metadata={"parse": parse, "metavar": metavar, "help": summary})


def _secret() -> Any:
    return field(default="", repr=False, metadata={"parse": str})


@dataclass(frozen=True, kw_only=True)
class Settings:
    collection: str = _setting("default", _collection, "NAME", "a separate body of stories")
    data: Path = _setting(Path("newsloom-data"), Path, "DIR", "where data is kept")
    host: str = _setting("127.0.0.1", str, "HOST", "where to listen; beyond loopback needs a token")
    port: int = _setting(DEFAULT_PORT, _between(1, 65436), "N", "the first port")
    config: Path | None = _setting(None, _file, "FILE", "the model's configuration, in TOML")
    preset: str | None = _setting(None, str, "NAME", "a paper's method in place of the default")
    retention: float | None = _setting(
        None, _duration, "PERIOD", "delete each story this long after it came, such as 90d"
    )
    feeds: Path | None = _setting(None, _file, "FILE", "feeds to poll: OPML, or an address a line")
    feed_interval: float = _setting(300, _duration, "PERIOD", "between polls, such as 10m or 90s")
    queue_mib: int = _setting(
        256, _between(4, 1 << 20), "MIB", "undecided submissions to hold before refusing more"
    )
    stream_replicas: int = _setting(1, _between(1, 5), "K", "copies of each stream on a cluster")
    page_hosts: str = _setting("", str, "NAMES", "other host names of the web page, with commas")
    tls_cert: Path | None = _setting(None, _file, "FILE", "serve TLS with this certificate")
    tls_key: Path | None = _setting(None, _file, "FILE", "that certificate's key")
    nats: str = _setting("", str, "URL", "an existing NATS server, or several with commas")
    nats_server: Path | None = _setting(None, _program, "PROGRAM", "the nats-server for `up`")
    nats_ca: Path | None = _setting(None, _file, "FILE", "the authority of NATS's certificate")
    nats_cert: Path | None = _setting(None, _file, "FILE", "a client certificate for NATS")
    nats_key: Path | None = _setting(None, _file, "FILE", "that certificate's key")
    nats_creds: Path | None = _setting(None, _file, "FILE", "a NATS credentials file")
    log_level: str = _setting("info", _level, "LEVEL", "debug logs every story")
    token: str = _secret()
    read_token: str = _secret()
    nats_token: str = _secret()
    nats_user: str = _secret()
    nats_password: str = _secret()

    @classmethod
    def add_arguments(
        cls, parser: argparse.ArgumentParser, only: Collection[str] | None = None
    ) -> None:
        group = parser.add_argument_group("settings (each is also a NEWSLOOM_* variable)")
        for setting in fields(cls):
            if "help" in setting.metadata and (only is None or setting.name in only):
                default = f" (default: {setting.default})" if setting.default else ""
                group.add_argument(
                    _flag(setting.name),
                    metavar=setting.metadata["metavar"],
                    help=setting.metadata["help"] + default,
                )

    @classmethod
    def read(cls, arguments: argparse.Namespace) -> Self:
        """The flags, else the environment, else the defaults."""
        values = {}
        for setting in fields(cls):
            flag = getattr(arguments, setting.name, None)
            if text := flag or os.environ.get(variable(setting.name)):
                try:
                    values[setting.name] = setting.metadata["parse"](text)
                except ValueError as error:
                    name = _flag(setting.name) if flag else variable(setting.name)
                    raise InvalidSettingError(f"{name}: {error}") from None
        return cls(**values)

    def environment(self) -> dict[str, str]:
        """The variables that give another process these settings."""
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        values["retention"] = self.retention and f"{self.retention:f}s"
        values["feed_interval"] = f"{self.feed_interval:f}s"
        return {variable(name): str(value or "") for name, value in values.items()}

    def check_exposure(self) -> None:
        if not (self.token or is_loopback(self.host)):
            raise InvalidSettingError(
                f"listening on {self.host} needs a token: set NEWSLOOM_TOKEN to a long secret"
            )
        if not re.fullmatch(r"[!-~]*", self.token + self.read_token):
            raise InvalidSettingError(
                "NEWSLOOM_TOKEN and NEWSLOOM_READ_TOKEN must be ASCII, with no spaces"
            )
        if self.read_token and self.token in ("", self.read_token):
            raise InvalidSettingError("NEWSLOOM_READ_TOKEN needs a different NEWSLOOM_TOKEN")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InvalidSettingError("TLS needs both --tls-cert and --tls-key")

    def model(self) -> "Config":
        from newsloom.config import Config

        return Config.load(self.config, preset=self.preset)

    @property
    def nats_servers(self) -> list[str]:
        urls = map(str.strip, (self.nats or f"127.0.0.1:{DEFAULT_PORT + NATS_OFFSET}").split(","))
        return [url if "://" in url else f"nats://{url}" for url in urls]

    @property
    def token_for_nats(self) -> str:
        """NEWSLOOM_TOKEN guards `up`'s bus if nothing else does. No other machine is sent it."""
        if self.nats_token or self.nats_user or self.nats_creds or self.nats_cert:
            return self.nats_token
        # What is left of a URL that has credentials of its own is no address.
        hosts = (url.partition("://")[2].rpartition(":")[0] for url in self.nats_servers)
        return self.token if all(is_loopback(host.strip("[]")) for host in hosts) else ""

    @property
    def page_port(self) -> int:
        return self.port + PAGE_OFFSET

    @property
    def metrics_port(self) -> int:
        return self.port + METRICS_OFFSET


BUS_SETTINGS = ("collection", "nats", "nats_ca", "nats_cert", "nats_key", "nats_creds")


def variable(name: str) -> str:
    return f"NEWSLOOM_{name.upper()}"


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
